"""Takes heap snapshots by walking from modules and stack frames.

The third snapshot reports which objects have grown. It contains names only, never values.
"""

import collections
import contextlib
import functools
import gc
import json
import os
import sys
import sysconfig
import tracemalloc
import types
import weakref
from collections.abc import Iterator
from typing import Any

# A link is a reference to an object: its kind, its name and the object.
Link = tuple[str, str, Any]

OWN_FOLDER = os.path.dirname(__file__)
LRU_CACHE = type(functools.lru_cache(print))
PLAIN = (str, bytes, int, float, bool, type(None), types.CodeType)
WEAK = (weakref.WeakKeyDictionary, weakref.WeakValueDictionary, weakref.WeakSet)
earlier_sizes: list[dict[int, int]] = []


def named(kind: str, names: Any, prefix: str = "") -> Iterator[Link]:
    for name, value in list(names.items()):
        yield kind, prefix + str(name), value


def links_of(parent: Any) -> Iterator[Link]:
    """Yields an object's references. Uses only type() and base class methods, so that no server code runs."""
    kind = type(parent)
    if issubclass(kind, types.ModuleType):
        return  # module variables are already roots
    if issubclass(kind, type):
        yield from named("variable", vars(parent), parent.__name__ + ".")
    elif kind is types.FunctionType:
        for name, cell in zip(parent.__code__.co_freevars, parent.__closure__ or ()):
            yield from (("variable", name, value) for value in gc.get_referents(cell))
    elif kind is types.CoroutineType and parent.cr_frame:
        yield from named("variable", parent.cr_frame.f_locals)
    if kind.__dictoffset__ and not issubclass(kind, type):
        with contextlib.suppress(AttributeError, TypeError):
            yield from named("field", object.__getattribute__(parent, "__dict__"))
    for name, slot in slots_of(kind):
        with contextlib.suppress(AttributeError):
            yield "field", name, slot.__get__(parent)
    if issubclass(kind, dict):  # the GC does not visit string keys
        yield from (("item", "", key) for key in list(dict.keys(parent)))
    link = "item" if issubclass(kind, (dict, list, set, tuple, collections.deque)) else ""
    yield from ((link, "", value) for value in gc.get_referents(parent))


def slots_of(kind: type) -> list[tuple[str, Any]]:
    with_slots = [vars(base) for base in kind.__mro__ if "__slots__" in vars(base)]
    return [
        (name, slot) for names in with_slots for name, slot in names.items() if type(slot) is types.MemberDescriptorType
    ]


def roots() -> Iterator[Link]:
    modules = [vars(module) for module in list(sys.modules.values()) if issubclass(type(module), types.ModuleType)]
    # Visit the server's own modules first, so that a variable imported by several modules gets the server's name.
    for names in sorted(modules, key=lambda names: distance(str(names.get("__file__")))):
        if not str(names.get("__file__")).startswith(OWN_FOLDER):
            yield from named("variable", names)
    for top in sys._current_frames().values():
        frame: types.FrameType | None = top
        while frame and not frame.f_code.co_filename.startswith(OWN_FOLDER):
            yield from named("variable", frame.f_locals)
            frame = frame.f_back


@functools.cache
def distance(file: str) -> int:
    """Ranks a file by its origin: 0 for the server's own code, 1 for an installed package, 2 for Python itself."""
    if "-packages" + os.sep in file:
        return 1
    return 2 if not file.endswith(".py") or file.startswith((sysconfig.get_path("stdlib"), OWN_FOLDER)) else 0


def is_bounded(value: Any) -> bool:
    if type(value) is LRU_CACHE:
        return bool(value.cache_info().maxsize)
    return issubclass(type(value), collections.deque) and value.maxlen is not None


def walk() -> list[tuple[int, Link]]:
    """Returns every reachable object with the index of its parent on a shortest path from the roots."""
    found: list[tuple[int, Link]] = []
    seen = {id(vars(module)) for module in list(sys.modules.values()) if issubclass(type(module), types.ModuleType)}

    def visit(parent: int, links: Iterator[Link]) -> None:
        with contextlib.suppress(Exception):  # inspecting an object from a C extension may raise
            for link in links:
                if id(link[2]) not in seen:
                    seen.add(id(link[2]))
                    found.append((parent, link))

    visit(-1, roots())
    weak: list[int] = []  # weak containers are visited last, so they get only objects that nothing else retains
    place = 0
    while place < len(found) or weak:
        if place == len(found):
            last = weak.pop()
            visit(last, links_of(found[last][1][2]))
            continue
        value = found[place][1][2]
        if type(value) in WEAK:
            weak.append(place)
        elif type(value) not in PLAIN:
            visit(place, links_of(value))
        place += 1
    return found


def size_of(value: Any) -> int:
    try:
        return sys.getsizeof(value)
    except Exception:
        return 0


def growth(found: list[tuple[int, Link]], sizes: dict[int, int]) -> list[dict[str, object]]:
    first, second = earlier_sizes
    needed = {place for place, (_, link) in enumerate(found) if first.get(id(link[2])) != sizes[id(link[2])]}
    for place in reversed(range(len(found))):
        if place in needed:
            needed.add(found[place][0])
    places = {place: index for index, place in enumerate(sorted(needed), start=-1)}
    objects: list[dict[str, object]] = []
    for place in sorted(needed - {-1}):
        parent, (link, name, value) = found[place]
        before = first.get(id(value), 0)
        between = second.get(id(value), before)
        objects.append(
            {
                "parent": places[parent],
                "link": link,
                "name": name,
                "class": type(value).__name__,
                "new": id(value) not in first,
                "grew": [between - before, sizes[id(value)] - between],
                "bounded": is_bounded(value),
            }
        )
    return objects


def take() -> str:
    gc.collect()
    found = walk()
    sizes = {id(value): size_of(value) for _, (_, _, value) in found}
    objects = growth(found, sizes) if len(earlier_sizes) == 2 else []
    earlier_sizes.append(sizes)
    return json.dumps({"bytes": sum(sizes.values()), "objects": objects})


def source() -> str:
    """Returns the source of every loaded module. mcpfine shows only the names that occur in it."""
    modules = [vars(module) for module in list(sys.modules.values()) if issubclass(type(module), types.ModuleType)]
    texts = []
    for path in (str(names.get("__file__")) for names in modules):
        if not path.endswith((".pyc", ".pyd", ".so")):
            with contextlib.suppress(OSError), open(path, encoding="utf-8", errors="replace") as file:
                texts.append(file.read())
    return "\n".join(texts)


def start_tracing() -> str:
    """Starts tracemalloc. Tracing slows down every allocation, so it starts only after the snapshots."""
    earlier_sizes.clear()
    tracemalloc.start(8)
    return ""


def sites() -> str:
    """Returns the live bytes by allocation site, which is the innermost line outside the standard library."""
    gc.collect()
    snapshot = tracemalloc.take_snapshot()
    tracemalloc.stop()
    live: collections.Counter[str] = collections.Counter()
    for group in snapshot.statistics("traceback"):
        frame = min(reversed(group.traceback), key=lambda frame: distance(frame.filename) == 2)
        if frame.filename.startswith(OWN_FOLDER):
            continue
        _, is_installed, in_package = frame.filename.partition("-packages" + os.sep)
        live[f"{in_package if is_installed else os.path.basename(frame.filename)}:{frame.lineno}"] += group.size
    return json.dumps(live)
