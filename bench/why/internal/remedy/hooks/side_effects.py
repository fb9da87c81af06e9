"""Lists the modules that do more than define names when they are imported.

Importing such a module later could change what the server does.
The request is a JSON file with a list of paths. A module is listed unless everything it runs is known to be harmless.
"""

from __future__ import annotations

import ast
import builtins
import json
import pathlib
import sys
from collections.abc import Iterator

# Calling these functions, or anything in these modules, has no side effects outside the caller.
HARMLESS = """
abc asyncio.Lock asyncio.Semaphore base64 collections contextlib contextvars dataclasses datetime decimal.Decimal enum
fractions functools hashlib importlib.metadata itertools json logging.getLogger math operator os.path pathlib.Path
pathlib.PurePath pydantic re string struct textwrap threading.Lock threading.RLock time types typing typing_extensions
urllib.parse uuid
""".split()
HARMLESS_BUILTINS = set(dir(builtins)) - {"__import__", "delattr", "eval", "exec", "input", "open", "print", "setattr"}
HARMLESS_METHODS = {name for kind in (bytes, dict, list, set, str, pathlib.PurePath) for name in dir(kind)} - {
    "replace"
}
HARMLESS_METHODS |= {"debug", "deleter", "getChild", "hexdigest", "info", "setter"}
# These functions depend on the working directory, unless their path is derived from __file__.
READS_A_PATH = set("absolute abspath cwd exists isdir isfile read_bytes read_text realpath relpath resolve".split())
# These values may have changed by the time a lazy import runs.
CHANGING_STATE = ("os.environ", "sys.argv")
CLOCKS = ("time.time", "time.monotonic", "time.perf_counter", "datetime.datetime.now", "datetime.datetime.utcnow")

Definition = (ast.FunctionDef, ast.AsyncFunctionDef)


def is_within(name: str, prefixes: list[str] | tuple[str, ...]) -> bool:
    return any(f"{name}.".startswith(f"{prefix}.") for prefix in prefixes)


def run_by(node: ast.AST) -> Iterator[ast.AST]:
    """Yields the nodes that run at import time. It skips function bodies and the __main__ guard."""
    yield node
    children: list[ast.AST] = list(ast.iter_child_nodes(node))
    if isinstance(node, Definition):
        children = [*node.decorator_list, node.args]
    elif isinstance(node, ast.Lambda):
        children = []
    elif isinstance(node, ast.If) and ast.unparse(node.test).endswith(("__name__ == '__main__'", "TYPE_CHECKING")):
        children = list(node.orelse)
    for child in children:
        yield from run_by(child)


class Module:
    def __init__(self, tree: ast.Module) -> None:
        self.tree = tree
        self.definitions = {node.name: node for node in tree.body if isinstance(node, (*Definition, ast.ClassDef))}
        self.followed: set[str] = set()
        # Maps each imported name, and each alias of one, to its fully qualified name.
        self.imported: dict[str, str] = {}
        for node in ast.walk(tree):
            if isinstance(node, ast.Import):
                for alias in node.names:
                    name = alias.name if alias.asname else alias.name.partition(".")[0]
                    self.imported[alias.asname or name] = name
            elif isinstance(node, ast.ImportFrom):
                for alias in node.names:
                    self.imported[alias.asname or alias.name] = f"{'.' * node.level}{node.module}.{alias.name}"
        for node in ast.walk(tree):
            if isinstance(node, ast.Assign) and isinstance(node.targets[0], ast.Name) and self.origin(node.value):
                self.imported[node.targets[0].id] = self.origin(node.value)

    def origin(self, node: ast.AST) -> str:
        """Returns the full name of an imported object, such as os.environ, or "" for the module's own objects."""
        if isinstance(node, ast.Name):
            return self.imported.get(node.id, "")
        if isinstance(node, ast.Attribute) and self.origin(node.value):
            return f"{self.origin(node.value)}.{node.attr}"
        return self.origin(node.value) if isinstance(node, ast.Subscript) else ""

    def is_harmless_callee(self, callee: ast.AST) -> bool:
        if isinstance(callee, (ast.Call, ast.Subscript)):  # as in @dataclass(frozen=True) and Generic[T]
            return self.is_harmless_callee(callee.func if isinstance(callee, ast.Call) else callee.value)
        if self.origin(callee):
            return is_within(self.origin(callee), HARMLESS)
        if isinstance(callee, ast.Attribute):
            return callee.attr in HARMLESS_METHODS
        if not isinstance(callee, ast.Name):
            return False
        if callee.id not in self.definitions:
            return callee.id in HARMLESS_BUILTINS
        if callee.id in self.followed:
            return True
        self.followed.add(callee.id)
        nodes = list(ast.walk(self.definitions[callee.id]))
        return not any(map(self.has_effect, nodes)) and not self.remembers_the_time(nodes)

    def has_effect(self, node: ast.AST) -> bool:
        if is_within(self.origin(node), CHANGING_STATE):
            return True
        if isinstance(node, (ast.Attribute, ast.Subscript)) and not isinstance(node.ctx, ast.Load):
            return bool(self.origin(node.value)) or any(isinstance(part, ast.Call) for part in ast.walk(node.value))
        if isinstance(node, ast.AugAssign):
            return bool(self.origin(node.target))
        if isinstance(node, ast.alias):
            return node.name == "*"  # a star import hides which module's names are changed
        if isinstance(node, ast.Call):
            return not self.is_harmless_call(node)
        callees = list(getattr(node, "decorator_list", []))
        if isinstance(node, ast.ClassDef):  # a base class or a metaclass can register its subclasses
            callees += [base for base in node.bases if self.origin(base)]
            callees += [keyword.value for keyword in node.keywords if keyword.arg == "metaclass"]
        return not all(map(self.is_harmless_callee, callees))

    def is_harmless_call(self, call: ast.Call) -> bool:
        name = self.origin(call.func) or ast.unparse(call.func)
        if name.rpartition(".")[2] in READS_A_PATH:
            return any(isinstance(part, ast.Name) and part.id == "__file__" for part in ast.walk(call))
        if name in self.definitions:  # the module's own function could modify an imported object that is passed to it
            given = [self.origin(argument) for argument in (*call.args, *(keyword.value for keyword in call.keywords))]
            if any(origin and not is_within(origin, HARMLESS) for origin in given):
                return False
        return self.is_harmless_callee(call.func)

    def remembers_the_time(self, nodes: list[ast.AST]) -> bool:
        """Reports whether the code stores the time, as in STARTED = time.time(), without using it as a timer would."""
        used = {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load)}
        for node in nodes:
            stores = isinstance(node, (ast.Assign, ast.AnnAssign, ast.Return))
            if stores and any(self.origin(part) in CLOCKS for part in ast.walk(node)):
                target = node.targets[0] if isinstance(node, ast.Assign) else None
                if not isinstance(target, ast.Name) or target.id not in used:
                    return True
        return False

    def only_defines_names(self) -> bool:
        nodes = list(run_by(self.tree))
        return not any(map(self.has_effect, nodes)) and not self.remembers_the_time(nodes)


def only_defines_names(path: str) -> bool:
    try:
        return Module(ast.parse(pathlib.Path(path).read_bytes())).only_defines_names()
    except (OSError, SyntaxError, ValueError, RecursionError):
        return False


json.dump(
    [path for path in json.loads(pathlib.Path(sys.argv[1]).read_bytes()) if not only_defines_names(path)], sys.stdout
)
