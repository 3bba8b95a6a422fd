"""What a function can reach, found without running it: the files that it imports, and their parts.

A stale result is far worse than a slow run, so nothing is left out unless it surely cannot matter.
"""

import ast
import re
import sys
import unicodedata
from collections.abc import Iterable, Iterator, Mapping
from functools import cache
from pathlib import Path, PurePosixPath
from typing import NamedTuple

# With any of these, code can get at a function without spelling its name, or can read its source.
_INTROSPECTION = re.compile(
    r"globals|locals|vars|dir|getattr|hasattr|attrgetter|methodcaller|eval|exec|modules|builtins"
    r"|importlib|pkgutil|runpy|inspect|linecache|traceback|pydoc|doctest|gc|ctypes"
    r"|\w*pickle|dill|joblib|shelve|_getframe|f_(globals|locals)|__(?!name__|init__|future__|file__)\w+__"
)
# The usual ways to open data beside a file. Any other use of __file__ may read its source.
_OWN_FOLDER = re.compile(
    r"Path\(__file__\)(\.resolve\(\))?\.(parent|with_name)|dirname\((os\.path\.abspath\()?__file__"
)
# In a default or an annotation, these run code or bind a name as soon as a function is defined.
_ACTIONS = ast.Call, ast.NamedExpr, ast.Starred, ast.comprehension


def imported_by(file: Path, root: Path, source: bytes) -> list[Path]:
    """The files under `root` that `file`, with this source, imports. None hides Python's own."""
    modules = {
        (level, "/".join(parts[:length]))
        for level, parts in _imports(source)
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


class _Statement(NamedTuple):
    """A statement at the top level of a file, without its docstring."""

    node: ast.stmt
    words: set[str]
    function: str | None  # Its name, if it does nothing until it is called by that name.


def reachable(sources: Mapping[str, bytes], functions: Iterable[str]) -> dict[str, bytes]:
    """Each file without comments, and without the top-level functions that are out of reach.

    A function is in reach if its name occurs in what is kept of any file, strings included.
    Where names are not enough to tell, every file is returned whole.
    """
    return pruned(sources, functions) or dict(sources)


def pruned(sources: Mapping[str, bytes], functions: Iterable[str]) -> dict[str, bytes] | None:
    """What `reachable` gives, or None where names are not enough to tell."""
    try:
        trees = _reached({file: _statements(text) for file, text in sources.items()}, functions)
        modules = {part for file in sources for part in PurePosixPath(file).with_suffix("").parts}
        if any(_introspects(tree, modules) for tree in trees.values()):
            return None
        kept = {file: ast.unparse(tree) for file, tree in trees.items()}
    except (SyntaxError, ValueError, RecursionError):  # Whoever loads the file reports that.
        return None
    if any("__file__" in _OWN_FOLDER.sub("", text) for text in kept.values()):
        return None
    return {file: text.encode() for file, text in kept.items()}


@cache  # Each of a thousand rows may name its own function in one file.
def _statements(source: bytes) -> list[_Statement]:
    tree = ast.parse(source)
    plain = list(_plain_functions(tree))
    documented: list[ast.Module | ast.FunctionDef] = [tree, *plain]
    for node in documented:
        if ast.get_docstring(node) is not None:
            del node.body[0]
    names: dict[ast.stmt, str] = {node: node.name for node in plain}
    return [_Statement(node, _words(node), names.get(node)) for node in tree.body]


def _reached(files: dict[str, list[_Statement]], functions: Iterable[str]) -> dict[str, ast.Module]:
    names: set[str | None] = {None, *functions}
    every = [statement for statements in files.values() for statement in statements]
    while more := {word for s in every if s.function in names for word in s.words} - names:
        names |= more
    return {
        file: ast.Module([s.node for s in statements if s.function in names], [])
        for file, statements in files.items()
    }


def _plain_functions(tree: ast.Module) -> Iterator[ast.FunctionDef]:
    """The functions that do nothing until they are called by name, as `__getattr__` is not."""
    for node in tree.body:
        if isinstance(node, ast.FunctionDef) and not node.name.startswith("__"):
            signature = (n for part in (node.args, node.returns) if part for n in ast.walk(part))
            acts = any(isinstance(part, _ACTIONS) for part in signature)
            if not acts and not node.decorator_list:  # A decorator may call it, or register it.
                yield node


def _words(root: ast.AST) -> set[str]:
    """The words of its names, attributes and strings, as Python sees them: p̂ is one, ℓ is l."""
    fields = (value for node in ast.walk(root) for _, value in ast.iter_fields(node))
    text = unicodedata.normalize("NFKC", " ".join(f for f in fields if isinstance(f, str)))
    gaps = {ord(sign): " " for sign in set(text) if not f"_{sign}".isidentifier()}
    return set(text.translate(gaps).split())


def _introspects(tree: ast.Module, modules: set[str]) -> bool:
    """Whether the code may reach a function without naming it. `modules` are the user's own."""
    nodes = list(ast.walk(tree))
    imports = [node for node in nodes if isinstance(node, ast.alias)]
    users = {a.asname or a.name.split(".")[0] for a in imports if a.name.split(".")[-1] in modules}
    before_a_dot = {node.value for node in nodes if isinstance(node, ast.Attribute)}
    for node in nodes:
        match node:
            case ast.alias("*"):
                return True
            case ast.Name(name) if name in users and node not in before_a_dot:
                return True  # A whole module is handed on.
            case ast.Attribute(_, name) if users and name in modules and node not in before_a_dot:
                return True
            case ast.Constant(str(text)) if text.endswith(".py"):
                return True
            case ast.Call(ast.Attribute(_, "query"), args) if not _are_literal(args):
                return True  # In pandas, a query can call any function as @name.
            case ast.Name(name) | ast.Attribute(_, name) | ast.alias(name) | ast.ImportFrom(name):
                if any(map(_INTROSPECTION.fullmatch, (name or "").split("."))):
                    return True
    return False


def _are_literal(arguments: list[ast.expr]) -> bool:
    return bool(arguments) and all(isinstance(argument, ast.Constant) for argument in arguments)
