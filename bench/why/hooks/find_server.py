"""Finds where Python files create an MCP server. The request is a JSON file with a list of paths.

For each file that creates a server, the output has the byte offsets of the top-level statement and of the class name.
"""

from __future__ import annotations

import ast
import codecs
import itertools
import json
import pathlib
import sys


def imported_names(statement: ast.stmt) -> dict[str, str]:
    """Maps each name that a statement imports at module level to its fully qualified name."""
    if isinstance(statement, ast.Import):
        return {
            a.asname or a.name.partition(".")[0]: a.name if a.asname else a.name.partition(".")[0]
            for a in statement.names
        }
    if isinstance(statement, ast.ImportFrom) and not statement.level:
        return {alias.asname or alias.name: f"{statement.module}.{alias.name}" for alias in statement.names}
    if isinstance(statement, ast.Try):
        return {name: full for inner in statement.body for name, full in imported_names(inner).items()}
    return {}


def is_server_class(callee: ast.expr, imported: dict[str, str]) -> bool:
    first, *rest = ast.unparse(callee).split(".")
    parts = [*imported.get(first, "").split("."), *rest]
    return parts[0] in ("mcp", "fastmcp") and parts[-1] in ("FastMCP", "MCPServer")


def find(code: bytes) -> dict[str, int] | None:
    mark = len(codecs.BOM_UTF8) if code.startswith(codecs.BOM_UTF8) else 0
    line_starts = list(itertools.accumulate(map(len, code[mark:].splitlines(keepends=True)), initial=mark))
    imported: dict[str, str] = {}
    for statement in ast.parse(code).body:
        for node in ast.walk(statement):
            if isinstance(node, ast.Call) and is_server_class(node.func, imported):
                first_line = min(part.lineno for part in [statement, *getattr(statement, "decorator_list", [])])
                return {
                    "statement": line_starts[first_line - 1],
                    "start": line_starts[node.func.lineno - 1] + node.func.col_offset,
                    "end": line_starts[(node.func.end_lineno or 0) - 1] + (node.func.end_col_offset or 0),
                }
        imported.update(imported_names(statement))
    return None


def lists_its_own_tools(code: bytes) -> bool:
    """Reports whether the code calls list_tools() and would see the edited list. Use as a decorator does not count."""
    nodes = list(ast.walk(ast.parse(code)))
    decorators = [decorator for node in nodes for decorator in getattr(node, "decorator_list", [])]
    calls = [node for node in nodes if isinstance(node, ast.Call) and node not in decorators]
    return any(isinstance(call.func, ast.Attribute) and call.func.attr == "list_tools" for call in calls)


def main() -> None:
    sites, listing = {}, []
    for path in json.loads(pathlib.Path(sys.argv[1]).read_bytes()):
        try:
            code = pathlib.Path(path).read_bytes()
            site = find(code)
            if lists_its_own_tools(code):
                listing.append(path)
        except (OSError, SyntaxError, ValueError):
            continue
        if site:
            sites[path] = site
    json.dump({"sites": sites, "listing": listing}, sys.stdout)


main()
