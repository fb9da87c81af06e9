"""Logs each import when it finishes: its depth, its self time in nanoseconds, and its file."""

import os
import sys
import time

machinery = vars(sys.modules["_frozen_importlib"])
find_and_load = machinery["_find_and_load"]
log = os.open(f"{os.environ['MCPFINE_IMPORT_LOG']}/{os.getpid()}", os.O_WRONLY | os.O_APPEND | os.O_CREAT, 0o600)
in_children = [0]


def timed_find_and_load(name: str, importer: object) -> object:
    if name in sys.modules:
        return find_and_load(name, importer)
    in_children.append(0)
    start = time.perf_counter_ns()
    try:
        return find_and_load(name, importer)
    finally:
        own = time.perf_counter_ns() - start - in_children.pop()
        file = getattr(sys.modules.get(name), "__dict__", {}).get("__file__") or ""
        os.write(log, os.fsencode(f"{len(in_children) - 1}\t{max(own, 0)}\t{file}\n"))
        in_children[-1] += time.perf_counter_ns() - start


machinery["_find_and_load"] = timed_find_and_load
