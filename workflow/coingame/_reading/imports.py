"""Which files a Python file needs, found by reading its imports. Nothing is run."""

import ast
import sys
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from pathlib import Path


def with_imports(entries: Iterable[Path], imported_by: Callable[[Path], list[Path]]) -> list[Path]:
    """`entries`, and all that they import, however indirectly."""
    found, waiting = set(), list(entries)
    while waiting:
        if (file := waiting.pop()) not in found:
            found.add(file)
            waiting += imported_by(file)
    return sorted(found)


def imported_by(file: Path, root: Path, source: bytes | None = None) -> list[Path]:
    """The files under `root` that it, or this part of it, imports. None hides Python's own."""
    modules = {
        (level, "/".join(parts[:length]))
        for level, parts in _imports(source or file.read_bytes())
        if level or parts[0] not in sys.stdlib_module_names
        for length in range(0 if level else 1, len(parts) + 1)
    }
    homes = ((file.parents[:level][-1] if level else root) / name for level, name in modules)
    candidates = (path for home in homes for path in (home / "__init__.py", Path(f"{home}.py")))
    return sorted(filter(Path.is_file, candidates))


def top_level_imports(source: bytes) -> set[str]:
    """The first part of each name that it imports without a leading dot."""
    return {parts[0] for level, parts in _imports(source) if not level}


@cache
def _imports(source: bytes) -> list[tuple[int, list[str]]]:
    try:
        return list(_imports_in(ast.parse(source)))
    except (SyntaxError, ValueError):  # Whoever loads the file reports that.
        return []


def _imports_in(node: ast.AST) -> Iterator[tuple[int, list[str]]]:
    """Each import's count of leading dots, and the parts of its name."""
    if isinstance(node, ast.Import):
        yield from ((0, alias.name.split(".")) for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        package = node.module.split(".") if node.module else []
        yield from ((node.level, [*package, alias.name]) for alias in node.names)
    elif isinstance(node, ast.If) and getattr(node.test, "id", "") == "TYPE_CHECKING":
        yield from _imports_in(ast.Module(node.orelse, []))
    elif not isinstance(node, ast.expr):
        for child in ast.iter_child_nodes(node):
            yield from _imports_in(child)
