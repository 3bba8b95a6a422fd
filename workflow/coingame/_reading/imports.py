"""Which files a Python file needs, found by reading its imports. Nothing is run."""

import ast
import sys
from collections.abc import Callable, Iterable, Iterator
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
    try:
        imports = set(_imports_in(ast.parse(source or file.read_bytes())))
    except (SyntaxError, ValueError):  # Whoever loads the file reports that.
        return []
    return [
        found
        for level, name in imports
        if level or name.partition(".")[0] not in sys.stdlib_module_names
        for found in _files_of(name, file.parents[:level][-1] if level else root)
    ]


def _files_of(name: str, folder: Path) -> Iterator[Path]:
    for part in filter(None, name.split(".")):
        folder /= part
        candidates = folder / "__init__.py", folder.with_name(f"{part}.py")
        yield from filter(Path.is_file, candidates)


def _imports_in(node: ast.AST) -> Iterator[tuple[int, str]]:
    """Each import's count of leading dots, and its name."""
    if isinstance(node, ast.Import):
        yield from ((0, alias.name) for alias in node.names)
    elif isinstance(node, ast.ImportFrom):
        yield from ((node.level, f"{node.module or ''}.{alias.name}") for alias in node.names)
    elif isinstance(node, ast.If) and getattr(node.test, "id", "") == "TYPE_CHECKING":
        yield from _imports_in(ast.Module(node.orelse, []))
    elif not isinstance(node, ast.expr):
        for child in ast.iter_child_nodes(node):
            yield from _imports_in(child)
