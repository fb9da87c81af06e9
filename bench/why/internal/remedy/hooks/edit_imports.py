"""Edits the imports in a server's files where the syntax tree shows that it is safe. This script writes no files.

The request is a JSON file. If it has a "project" key, the output lists the imports that could move. Otherwise the
output has the new text of each edited file.
"""

from __future__ import annotations

import ast
import json
import os
import re
import sys
from collections.abc import Iterator
from typing import Any, Union

Import = Union[ast.Import, ast.ImportFrom]
Function = Union[ast.FunctionDef, ast.AsyncFunctionDef]

PAUSE = """\
# ruff: noqa: E402
import gc

gc.disable()  # Imports create almost no garbage, so GC only slows them down.
"""
RESUME = "\ngc.freeze()\ngc.enable()\n"
DEFER = """\
import pydantic

# Build each model on first use. Before pydantic 2.14, this breaks the serialization of nested models.
if [int(part) for part in pydantic.VERSION.split(".")[:2]] >= [2, 14]:
    pydantic.BaseModel.model_config["defer_build"] = True

"""
STOP_DEFERRING = 'pydantic.BaseModel.model_config.pop("defer_build", None)\n'


def read(path: str) -> str:
    with open(path, encoding="utf-8", newline="") as file:
        return file.read()


def is_docstring(statement: ast.stmt) -> bool:
    return isinstance(statement, ast.Expr) and isinstance(getattr(statement.value, "value", None), str)


def bound_names(statement: Import) -> set[str]:
    return {alias.asname or alias.name.partition(".")[0] for alias in statement.names}


def outermost_functions(node: ast.AST) -> Iterator[Function]:
    for child in ast.iter_child_nodes(node):
        if isinstance(child, (ast.FunctionDef, ast.AsyncFunctionDef)):
            yield child
        else:
            yield from outermost_functions(child)


def names_in(nodes: list[Any]) -> list[ast.Name]:
    return [name for node in nodes for name in ast.walk(node) if isinstance(name, ast.Name)]


def words_that_must_stay(tree: ast.Module) -> set[str]:
    """Returns the names used in annotations, which an SDK may evaluate later, and those rebound or exported."""
    words: set[str] = set()
    for node in ast.walk(tree):
        annotation = getattr(node, "annotation", None) or getattr(node, "returns", None)
        if annotation:
            words.update(re.findall(r"\w+", ast.unparse(annotation)))
        if isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
            words.add(node.id)
        elif isinstance(node, (ast.Global, ast.Nonlocal)):
            words.update(node.names)
        elif isinstance(node, (ast.Import, ast.ImportFrom)) and node not in tree.body:
            words.update(bound_names(node))
        elif isinstance(node, ast.Constant) and isinstance(node.value, str) and node.value.isidentifier():
            words.add(node.value)
        elif not isinstance(node, ast.alias) and not isinstance(node, ast.keyword):
            words.update(word for key in ("name", "arg") if isinstance(word := getattr(node, key, None), str))
    return words


class OtherFile:
    """Records how a file, such as a test, may access the names of another module."""

    def __init__(self, path: str) -> None:
        self.path = path
        self.imported: set[tuple[str, str]] = set()
        # Names that appear after a dot, in a string or as a keyword argument. A fixture or alias can hide their module.
        self.reached: set[str] = set()
        self.mentioned: set[str] = set()
        self.is_test = bool(re.search(r"^(conf)?test|_test\.py$", os.path.basename(path)))
        try:
            with open(path, "rb") as file:
                code = file.read()
        except OSError:
            return
        try:
            for node in ast.walk(ast.parse(code)):
                self.note(node)
        except (SyntaxError, ValueError, RecursionError):
            self.reached = self.mentioned = set(re.findall(r"\w+", code.decode(errors="replace")))

    def note(self, node: ast.AST) -> None:
        if isinstance(node, ast.ImportFrom):
            self.imported.update(((node.module or "").rpartition(".")[2], alias.name) for alias in node.names)
        elif isinstance(node, ast.alias):
            self.mentioned.update(node.name.split("."))
        elif isinstance(node, ast.Attribute):
            self.reached.add(node.attr)
            self.is_test = self.is_test or node.attr in ("setattr", "patch")
        elif isinstance(node, ast.Name):
            self.is_test = self.is_test or node.id == "patch"
        elif isinstance(node, ast.keyword) and node.arg:
            self.reached.add(node.arg)
        elif isinstance(node, ast.Constant) and isinstance(node.value, str) and re.fullmatch(r"[\w.:]+", node.value):
            self.reached.update(re.findall(r"\w+", node.value))
            self.mentioned.update(re.findall(r"\w+", node.value))

    def may_use(self, module: str, name: str) -> bool:
        # "from . import name" takes the name from the package's __init__.py.
        if self.imported & {(module, name), (module, "*"), ("", name)}:
            return True
        return name in self.reached and (self.is_test or module in self.mentioned)


class Module:
    def __init__(self, path: str) -> None:
        self.path, text = path, read(path)
        self.mark = "\ufeff" if text.startswith("\ufeff") else ""
        self.newline = "\r\n" if "\r\n" in text else "\n"
        self.lines = [line + "\n" for line in text[len(self.mark) :].removesuffix("\n").split("\n")]
        self.tree = ast.parse("".join(self.lines))
        self.imports = [s for s in self.tree.body if isinstance(s, (ast.Import, ast.ImportFrom))]
        self.functions = list(outermost_functions(self.tree))

    def insert(self, before: int, text: str) -> None:
        """Inserts text before a line. Line numbers start at 1 and refer to the original file."""
        if before > len(self.lines):
            self.lines.append("")
        self.lines[before - 1] = text.replace("\n", self.newline) + self.lines[before - 1]

    def first_line_of(self, statement: ast.stmt) -> int:
        """Returns the first line of a statement, including its decorators and, if indented, its leading comment."""
        line = min([statement.lineno] + [d.lineno for d in getattr(statement, "decorator_list", [])])
        while line > 1 and re.match(r"\s*#(?!!|.*coding[:=]| ///)", self.lines[line - 2]) and statement.col_offset:
            line -= 1
        return line

    def stands_alone(self, statement: ast.stmt) -> bool:
        before = self.lines[statement.lineno - 1].encode()[: statement.col_offset]
        after = self.lines[(statement.end_lineno or 0) - 1].encode()[statement.end_col_offset :]
        return not before.strip() and b";" not in after.partition(b"#")[0]

    def users_of(self, statement: Import) -> list[Function]:
        return [f for f in self.functions if bound_names(statement) & {name.id for name in names_in(f.body)}]

    def user_elsewhere(self, statement: Import, others: list[OtherFile]) -> str:
        """Returns the path of a file that may import or patch one of the statement's names through this module."""
        module = os.path.basename(self.path.removesuffix(os.sep + "__init__.py")).removesuffix(".py")
        for other in others:
            if other.path != self.path and any(other.may_use(module, name) for name in bound_names(statement)):
                return other.path
        return ""

    def movable(self) -> list[Import]:
        """Returns the imports whose names are all used, and only used inside function bodies."""
        inside = {id(name) for function in self.functions for name in names_in(function.body)}
        all_names = names_in([self.tree])
        staying = words_that_must_stay(self.tree) | {name.id for name in all_names if id(name) not in inside}
        used = {name.id for name in all_names}
        if used & {"globals", "eval", "exec"}:
            return []
        bindings = [name for statement in self.imports for name in bound_names(statement)]
        return [
            statement
            for statement in self.imports
            if self.stands_alone(statement)
            and not any("#" in line for line in self.lines[statement.lineno - 1 : (statement.end_lineno or 0) - 1])
            and all(name in used - staying and bindings.count(name) == 1 for name in bound_names(statement))
            and all(self.stands_alone(function.body[0]) for function in self.users_of(statement))
        ]

    def move(self, lines: list[int]) -> None:
        moving = [statement for statement in self.imports if statement.lineno in lines]
        for function in self.functions:
            first = function.body[is_docstring(function.body[0]) and len(function.body) > 1]
            indent = self.lines[first.lineno - 1].encode()[: first.col_offset].decode()
            text = ""
            for statement in moving:
                if function in self.users_of(statement):
                    comment = self.lines[(statement.end_lineno or 0) - 1].encode()[statement.end_col_offset :].decode()
                    needed = narrowed(statement, {n.id for n in names_in(function.body)})
                    text += indent + ast.unparse(needed) + comment.rstrip() + "\n"
            if text:
                self.insert(self.first_line_of(first), text + "\n")
        for statement in moving:
            for line in range(statement.lineno, (statement.end_lineno or 0) + 1):
                self.lines[line - 1] = ""

    def guarded_lines(self) -> list[list[int]]:
        """Returns the first and last line of each try or with block, which may catch an import error."""
        blocks = [node for node in ast.walk(self.tree) if isinstance(node, (ast.Try, ast.With))]
        return [[block.lineno, block.body[-1].end_lineno or 0] for block in blocks]

    def submodules_not_imported(self) -> list[str]:
        """Returns names such as urllib.request in a file that only imports urllib. They rely on another import."""
        aliases = [alias for node in ast.walk(self.tree) if isinstance(node, ast.Import) for alias in node.names]
        modules = {alias.asname: alias.name for alias in aliases if alias.asname}
        modules.update((alias.name.partition(".")[0],) * 2 for alias in aliases if not alias.asname)
        used = set()
        for node in ast.walk(self.tree):
            first, _, rest = ast.unparse(node).partition(".") if isinstance(node, ast.Attribute) else ("", "", "")
            if first in modules and re.fullmatch(r"[\w.]+", rest):
                used.add(f"{modules[first]}.{rest}")
        return sorted(name for name in used if not any(f"{alias.name}.".startswith(f"{name}.") for alias in aliases))

    def may_start_server(self, node: ast.AST) -> bool:
        """Reports whether a node checks __name__, or calls one of this file's functions or something like run()."""
        if not isinstance(node, ast.Call):
            return isinstance(node, ast.Constant) and node.value == "__main__"
        name = getattr(node.func, "attr", getattr(node.func, "id", "run"))
        is_own = any(function.name == name for function in self.functions)
        return is_own or bool(re.search(r"run|serve|start|main|listen|launch|^(app|cli|loop)$", name, re.IGNORECASE))

    def last_leading_import(self, lines_that_ran: list[int]) -> Import:
        """Returns the import after which to enable GC again, before any code that could start the server."""
        last = self.imports[0]
        for statement in self.tree.body[self.tree.body.index(last) :]:
            is_block = isinstance(statement, (ast.If, ast.Try, ast.With, ast.For, ast.While))
            if is_block and any(self.may_start_server(node) for node in ast.walk(statement)):
                break
            if not self.stands_alone(statement):
                break
            if isinstance(statement, (ast.Import, ast.ImportFrom)) and statement.lineno in lines_that_ran:
                last = statement
        return last

    def pause_gc(self, lines_that_ran: list[int], defer_from: int | None) -> None:
        """Disables GC around the imports. defer_from is the line that first loads pydantic.

        pydantic may not be importable before that line, so the code that defers model builds goes there.
        """
        first = next(s for s in self.tree.body if not is_docstring(s) and getattr(s, "module", "") != "__future__")
        last = self.last_leading_import(lines_that_ran)
        if not self.stands_alone(last):
            return
        self.insert((last.end_lineno or 0) + 1, RESUME if defer_from is None else RESUME + STOP_DEFERRING)
        if defer_from is not None:
            earlier = [s for s in self.tree.body if first.lineno <= s.lineno <= min(defer_from, last.lineno)]
            self.insert(self.first_line_of((earlier or [first])[-1]), DEFER)
        self.insert(self.first_line_of(first), PAUSE + "\n")


def narrowed(statement: Import, used: set[str]) -> Import:
    names = [alias for alias in statement.names if (alias.asname or alias.name.partition(".")[0]) in used]
    if isinstance(statement, ast.Import):
        return ast.Import(names)
    return ast.ImportFrom(statement.module, names, statement.level)


def readable(paths: list[str]) -> Iterator[Module]:
    for path in paths:
        try:
            yield Module(path)
        except (OSError, SyntaxError, ValueError):
            continue


def main() -> None:
    request = json.loads(read(sys.argv[1]))
    if "project" in request:
        others = [OtherFile(path) for path in request["project"]]
        found = {
            module.path: {
                "movable": [
                    {
                        "first": s.lineno,
                        "last": s.end_lineno,
                        "users": len(module.users_of(s)),
                        "usedBy": module.user_elsewhere(s, others),
                    }
                    for s in module.movable()
                ],
                "guarded": module.guarded_lines(),
                "submodules": module.submodules_not_imported(),
            }
            for module in readable(request["loaded"])
        }
        json.dump(found, sys.stdout)
        return
    edited = {}
    for module in readable(sorted({*request["move"], *request["pause"]})):
        module.move(request["move"].get(module.path, []))
        if pause := request["pause"].get(module.path):
            module.pause_gc(pause["ran"], pause["defer"])
        edited[module.path] = module.mark + "".join(module.lines)
    json.dump(edited, sys.stdout)


main()
