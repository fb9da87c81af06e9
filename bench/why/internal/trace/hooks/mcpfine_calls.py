"""Samples the CPU time of a Python process's threads, to profile its tool calls."""

import _thread
import gc
import os
import sys
import threading
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType
    from typing import Any

GC = -1
samples: "list[dict[str, float]]" = []
stack_ids: "dict[tuple[Any, ...], int]" = {}
gc_started = 0.0


def now() -> float:
    return time.perf_counter() * 1000


def note_gc(phase: str, _: object) -> None:
    global gc_started
    if phase == "start":
        gc_started = now()
    else:
        samples.append({"at": now(), "busy": now() - gc_started, "stack": GC})


def stack_id(frame: "FrameType | None") -> int:
    functions = []
    while frame:
        functions.append((frame.f_code, frame.f_globals.get("__file__") or ""))
        frame = frame.f_back
    return stack_ids.setdefault(tuple(functions), len(stack_ids))


def cpu_of(thread: int) -> float:
    """Returns the CPU time of a thread. Where threads have no clock, that of the process has to do."""
    if sys.platform != "linux":
        return time.process_time() * 1000
    # A thread may end at any time. A clock named by its kernel id then fails safely, unlike pthread_getcpuclockid.
    native = getattr(getattr(threading, "_active", {}).get(thread), "native_id", None)
    try:
        return time.clock_gettime(~native << 3 | 6) * 1000 if native else 0
    except OSError:
        return 0


def sample_until_stopped(folder: str) -> "dict[str, Any]":
    sys.setswitchinterval(0.0005)  # otherwise a busy thread would keep this one waiting for 5 ms
    gc.callbacks.append(note_gc)
    before: "dict[int, float]" = {}
    last_at, turns = now(), 0
    while turns % 16 or not os.path.exists(folder + "/stop"):
        time.sleep(0.001)
        frames, at, turns = sys._current_frames(), now(), turns + 1
        frames.pop(_thread.get_ident(), None)
        cpu = {thread: cpu_of(thread) for thread in frames}
        used = {thread: cpu[thread] - before.get(thread, cpu[thread]) for thread in frames}
        busiest = max(used, key=used.__getitem__, default=None)
        if busiest is not None and used[busiest] > 0.02:
            busy = min(sum(used.values()), at - last_at)
            samples.append({"at": at, "busy": busy, "stack": stack_id(frames[busiest])})
        before, last_at = cpu, at
        del frames
    stacks = [
        [{"name": code.co_name, "file": file, "line": code.co_firstlineno} for code, file in reversed(functions)]
        for functions in stack_ids
    ]
    return {"callSamples": samples, "stacks": stacks}
