"""Finds where Python files create an MCP server. The request is a JSON file with a list of paths.

For each file that creates a server, the output has the byte offsets at which the file can be edited.
"""

from __future__ import annotations

import ast
import codecs
import itertools
import json
import pathlib
import sys
from typing import Any


def imported_names(statement: ast.stmt) -> dict[str, str]:
    """Maps each name that a statement imports at module level to its fully qualified name."""
    if isinstance(statement, ast.Import):
        return {
            a.asname or a.name.partition(".")[0]: a.name if a.asname else a.name.partition(".")[0]
            for a in statement.names
        }
    if isinstance(statement, ast.ImportFrom):
        module = "." * statement.level + (statement.module or "")
        return {alias.asname or alias.name: f"{module}.{alias.name}" for alias in statement.names}
    if isinstance(statement, ast.Try):
        return {name: full for inner in statement.body for name, full in imported_names(inner).items()}
    return {}


class File:
    def __init__(self, path: str) -> None:
        code = pathlib.Path(path).read_bytes()
        mark = len(codecs.BOM_UTF8) if code.startswith(codecs.BOM_UTF8) else 0
        self.path, self.tree = path, ast.parse(code)
        self.lines = code[mark:].splitlines(keepends=True)
        self.line_starts = list(itertools.accumulate(map(len, self.lines), initial=mark))
        self.imported = {name: full for s in self.tree.body for name, full in imported_names(s).items()}

    def package_of(self, expression: ast.expr, subclasses: dict[str, str]) -> str:
        """Returns "mcp" or "fastmcp" if the expression is that package's server class or a subclass, or else ""."""
        first, *rest = ast.unparse(expression).partition("[")[0].split(".")
        parts = [*self.imported.get(first, first).split("."), *rest]
        if parts[0] in ("mcp", "fastmcp") and len(parts) > 1 and parts[-1] in ("FastMCP", "MCPServer"):
            return parts[0]
        return subclasses.get(parts[-1], "")

    def offset(self, line: int | None, column: int | None = 0) -> int:
        return self.line_starts[(line or 1) - 1] + (column or 0)

    def start_of(self, statement: ast.stmt) -> int:
        """Returns the offset of a top-level statement, including its decorators and its leading comment."""
        line = min(part.lineno for part in [statement, *getattr(statement, "decorator_list", [])])
        while line > 1 and self.lines[line - 2].startswith(b"#"):
            line -= 1
        return self.offset(line)

    def site(self, subclasses: dict[str, str], mounted: set[str]) -> dict[str, Any] | None:
        """Describes the first call that creates a server. A server that is mounted in another one does not count."""
        for statement in self.tree.body:
            holders = [n for n in ast.walk(statement) if isinstance(n, (ast.Assign, ast.AnnAssign))]
            for call in [node for node in ast.walk(statement) if isinstance(node, ast.Call)]:
                package = self.package_of(call.func, subclasses)
                holder = next((h for h in holders if h.value is call), None)
                variable = ""
                if holder:
                    variable = ast.unparse(holder.targets[0] if isinstance(holder, ast.Assign) else holder.target)
                if not package or variable in mounted or package == "fastmcp" and not holder:
                    continue
                return {
                    "statement": self.start_of(statement),
                    "start": self.offset(call.func.lineno, call.func.col_offset),
                    "end": self.offset(call.func.end_lineno, call.func.end_col_offset),
                    "package": package,
                    "variable": variable,
                    "assignment": self.offset(holder.lineno) if holder else 0,
                    "afterAssignment": self.line_starts[holder.end_lineno or 0] if holder else 0,
                    "imports": self.import_places(statement),
                }
        return None

    def import_places(self, before: ast.stmt) -> list[dict[str, Any]]:
        """Describes the top-level imports that precede a statement."""
        return [
            {
                "module": s.module or "" if isinstance(s, ast.ImportFrom) else s.names[0].name,
                "names": [alias.name for alias in s.names if not alias.asname and isinstance(s, ast.ImportFrom)],
                "start": self.offset(s.lineno),
                "end": self.line_starts[s.end_lineno or 0],
            }
            for s in self.tree.body[: self.tree.body.index(before)]
            if isinstance(s, (ast.Import, ast.ImportFrom))
        ]

    def calls_to(self, *methods: str) -> list[ast.Call]:
        calls = [node for node in ast.walk(self.tree) if isinstance(node, ast.Call)]
        return [call for call in calls if isinstance(call.func, ast.Attribute) and call.func.attr in methods]

    def lists_its_own_tools(self) -> bool:
        """Reports whether the code calls list_tools() and would see the edited list.

        A decorator does not count. Neither does a subclass's method that answers tools/list.
        """
        harmless: list[ast.AST] = []
        for node in ast.walk(self.tree):
            harmless += getattr(node, "decorator_list", [])
            for method in node.body if isinstance(node, ast.ClassDef) else []:
                if "list_tools" in getattr(method, "name", "") and not getattr(method, "decorator_list", []):
                    harmless += ast.walk(method)
        return any(call not in harmless for call in self.calls_to("list_tools"))


def find_subclasses(files: list[File]) -> dict[str, str]:
    """Maps the name of each subclass of a server class to the package that it derives from."""
    classes = [(file, node) for file in files for node in ast.walk(file.tree) if isinstance(node, ast.ClassDef)]
    subclasses: dict[str, str] = {}
    while True:
        known = len(subclasses)
        for file, node in classes:
            for package in filter(None, (file.package_of(base, subclasses) for base in node.bases)):
                subclasses[node.name] = package
        if len(subclasses) == known:
            return subclasses


def main() -> None:
    files = []
    for path in json.loads(pathlib.Path(sys.argv[1]).read_bytes()):
        try:
            files.append(File(path))
        except (OSError, SyntaxError, ValueError):
            continue
    subclasses = find_subclasses(files)
    mounts = [call for file in files for call in file.calls_to("mount", "import_server")]
    mounted = {argument.id for call in mounts for argument in call.args if isinstance(argument, ast.Name)}
    sites = {file.path: site for file in files if (site := file.site(subclasses, mounted))}
    json.dump({"sites": sites, "listing": [file.path for file in files if file.lists_its_own_tools()]}, sys.stdout)


main()
