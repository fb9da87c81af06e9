"""Profiles the startup of a Python process, and writes a report when mcpfine asks for it or when the process exits.

Imports are timed at the same points as with -X importtime, but with their files, loading steps and importing lines.
A thread samples the stack to cover the time between imports. This module only imports what Python has already loaded.
"""

import _thread
import atexit
import builtins
import os
import sys
import time

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType
    from typing import Any, Callable

machinery = sys.modules["_frozen_importlib"]
source_loader = sys.modules["_frozen_importlib_external"].SourceLoader
hook_loader = os.path.join(os.path.dirname(__file__), "sitecustomize.py")
main_thread = _thread.get_ident()
writing = _thread.allocate_lock()

spans: "list[dict[str, Any]]" = []
samples: "list[dict[str, Any]]" = []
imports: "list[dict[str, Any]]" = []
repeated_imports: "list[dict[str, Any]]" = []
compiled: "list[str]" = []
changing: "list[str]" = []


def now() -> float:
    return time.perf_counter() * 1000


def file_of(name: str) -> str:
    file = getattr(sys.modules.get(name), "__dict__", {}).get("__file__")
    if file == hook_loader:  # The server has no sitecustomize. Without the hook, site would have done this search.
        return file_of("site")
    return file if isinstance(file, str) else ""


def is_plumbing(frame: "FrameType") -> bool:
    name, file = frame.f_globals.get("__name__"), frame.f_code.co_filename
    return name in (__name__, "importlib") or "<frozen importlib" in file or file == hook_loader


def importer() -> "dict[str, Any]":
    frame = sys._getframe()
    while frame.f_back and is_plumbing(frame):
        frame = frame.f_back
    return {"from": frame.f_globals.get("__file__") or "", "line": frame.f_lineno}


def time_calls(owner: object, name: str, step: str) -> None:
    function = getattr(owner, name)

    def timed(*args: "Any", **keywords: "Any") -> object:
        if _thread.get_ident() != main_thread:
            return function(*args, **keywords)
        span = {"from": now(), "step": step, "module": "" if step else args[0]}
        spans.append(span)
        try:
            return function(*args, **keywords)
        finally:
            span["to"] = now()

    setattr(owner, name, timed)


def process_state() -> object:
    """Returns the global state that an import may change and that other modules may depend on."""
    root = getattr(sys.modules.get("logging"), "root", None)
    logging = (root.level, root.handlers[:]) if root and (root.handlers or root.level != 30) else None
    return dict(getattr(os.environ, "_data", {})), os.getcwd(), sys.path[:], logging


def log_imports() -> None:
    find_and_load = machinery._find_and_load
    plain_import: "Callable[..., Any]" = builtins.__import__
    compile_source = source_loader.source_to_code

    def logged_load(name: str, *rest: object) -> object:
        imports.append({**importer(), "loads": name})
        before = process_state()
        module = find_and_load(name, *rest)
        if process_state() != before:
            changing.append(file_of(name))
        return module

    def logged_import(
        name: str, globals: "Any" = None, locals: "Any" = None, fromlist: "Any" = (), level: int = 0
    ) -> object:
        site = importer()
        module = plain_import(name, globals, locals, fromlist, level)
        whole = module.__name__ if level else name
        parents = [whole[:i] for i, letter in enumerate(whole) if letter == "."]
        for loads in [*parents, whole, *(f"{whole}.{member}" for member in fromlist or ())]:
            if loads in sys.modules:
                repeated_imports.append({**site, "specifier": "." * level + name, "loads": loads})
        return module

    def logged_compile(loader: object, data: object, path: str, *rest: object, **keywords: object) -> object:
        compiled.append(path)
        return compile_source(loader, data, path, *rest, **keywords)

    vars(machinery)["_find_and_load"] = logged_load
    vars(builtins)["__import__"] = logged_import
    source_loader.source_to_code = logged_compile


def stack_below_module(frame: "FrameType | None") -> "list[dict[str, Any]]":
    stack = []
    while frame:
        if not is_plumbing(frame):
            code = frame.f_code
            stack.append({"name": code.co_name, "file": frame.f_globals.get("__file__") or "", "line": frame.f_lineno})
            if code.co_name == "<module>" and not code.co_filename.startswith("<"):
                break
        frame = frame.f_back
    return stack[::-1]


def sample_until_stopped(folder: str, report: "dict[str, Any]") -> None:
    last_place, last_at, last_cpu = None, now(), time.process_time()
    while len(samples) % 8 or not os.path.exists(folder + "/stop"):
        time.sleep(0.003)
        frame = sys._current_frames().get(main_thread)
        place, at, cpu = frame and (id(frame), frame.f_lasti), now(), time.process_time()
        idle = place == last_place and (cpu - last_cpu) * 1000 < (at - last_at) / 4
        samples.append({"at": at, "idle": idle, "stack": stack_below_module(frame)})
        last_place, last_at, last_cpu = place, at, cpu
    write(folder, report)


def sample_calls(folder: str, report: "dict[str, Any]", sampler: "Any") -> None:
    report.update(sampler.sample_until_stopped(folder))
    write(folder, report)


def as_json(value: object) -> str:
    """Encodes JSON without the json module, which the server may be importing right now or may shadow."""
    if isinstance(value, dict):
        return "{" + ",".join(f'"{key}":{as_json(member)}' for key, member in list(value.items())) + "}"
    if isinstance(value, list):
        return "[" + ",".join(map(as_json, value[:])) + "]"
    if isinstance(value, str):
        return '"' + value.translate(escapes) + '"'
    return "null" if value is None else str(value).lower()


escapes = {code: f"\\u{code:04x}" for code in [*range(32), ord('"'), ord("\\")]}


def write(folder: str, report: "dict[str, Any]") -> None:
    path = f"{folder}/{report['pid']}"
    with writing:
        if "ended" in report or os.getpid() != report["pid"]:
            return
        report.update(ended=now(), epoch=time.time() * 1000 - now(), entry=file_of("__main__"), path=sys.path)
        report.update(spans=spans[:], samples=samples, imports=imports + repeated_imports, compiled=compiled)
        report.update(changing=changing)
        for span in report["spans"]:
            span["file"] = file_of(span["module"])
        for edge in report["imports"]:
            edge["to"] = file_of(edge["loads"])
        with open(path + ".started", "w", encoding="utf-8", errors="replace") as file:
            file.write(as_json(report))
        os.replace(path + ".started", path + ".json")


def watch(folder: str, started: float) -> None:
    report = {
        "runtime": "python",
        "version": sys.version.split()[0],
        "pid": os.getpid(),
        "argv": [sys.executable, *getattr(sys, "orig_argv", sys.argv)[1:]],
        "dir": os.getcwd(),
        "stdin": str(os.fstat(0).st_ino),
        "library": os.path.dirname(os.__file__),
        "started": started * 1000,
    }
    open(f"{folder}/{os.getpid()}.started", "w").close()
    if os.environ.get("MCPFINE_CALLS"):
        _thread.start_new_thread(sample_calls, (folder, report, __import__("mcpfine_calls")))
        return
    time_calls(machinery, "_find_and_load", "")
    time_calls(machinery, "_find_spec", "finding")
    time_calls(source_loader, "get_code", "reading")
    time_calls(source_loader, "source_to_code", "compiling")
    if os.environ.get("MCPFINE_SURVEY"):
        log_imports()
    atexit.register(write, folder, report)
    _thread.start_new_thread(sample_until_stopped, (folder, report))
    report["ready"] = now()
