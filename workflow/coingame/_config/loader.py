"""The one way in for a config: a file and overrides to a Config, or every problem at once."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import yaml
from pydantic import ValidationError

from coingame._config.archive_settings import ArchiveSettings
from coingame._config.experiment_settings import ExperimentSettings, OwnStrategy
from coingame._config.fields import Section
from coingame._config.figure_settings import FigureSettings
from coingame._config.model import Config, Output
from coingame._config.user_files import Reader
from coingame._disk import project
from coingame._reading import limits
from coingame._reading.document import Map, parse
from coingame._reading.errors import InputError, located, quoted, suggestion
from coingame._reading.files import absolute, decode, read_bytes
from coingame._reading.names import folded

_MOST_PROBLEMS = 50


def default_config(folder: Path) -> Path:
    """The folder's own config, or else the built-in one."""
    own, misnamed = folder / "config.yaml", folder / "config.yml"
    if not own.exists() and misnamed.exists():
        raise InputError(f"{misnamed} would be ignored; rename it config.yaml, or pass --config")
    return own if own.exists() or own.is_symlink() else project.ROOT / "config.yaml"


def load(path: Path, overrides: Sequence[str] = (), confined: bool = False) -> Config:
    """`overrides` are `key=value`, with the value in YAML, and merge into the file's keys.

    A `confined` config, which comes from a stranger, may name no file outside its own folder.
    """
    tree, problems = read_tree(path)
    for override in overrides:
        key, equals, text = override.partition("=")
        if not equals:
            raise InputError(f"--config {quoted(override)}: expected key=value, like games=1000")
        value, more = parse(text, place := f"--config {key}")
        tree, problems = _merged(tree, Map({key: value}, {key: place})), problems + more
    config = from_tree(tree, problems, path, confined)
    config._source = absolute(path), overrides
    return config


def read_tree(path: Path) -> tuple[Map, list[str]]:
    data = read_bytes(path, limits.CONFIG_BYTES)
    with located(str(path)):
        text = decode(data)
    tree, problems = parse(text, str(path))
    if not isinstance(tree, Map):
        raise InputError(f"{path}: it holds no settings; `coingame init` writes an example")
    return tree, problems


def from_tree(tree: Map, problems: list[str], path: Path, confined: bool = False) -> Config:
    home = path.parent / str(tree.get(_key_in(tree, "home") or "home") or ".")
    try:
        config = Config.model_validate(tree, context=Reader(path.parent, home, confined))
    except ValidationError as error:
        problems += [
            _described(problem, tree, str(path)) for problem in error.errors()[:_MOST_PROBLEMS]
        ]
    if problems:
        raise InputError("\n".join(list(dict.fromkeys(problems))[:_MOST_PROBLEMS]))
    return config


def as_yaml(resolved: dict[str, Any]) -> str:
    return yaml.safe_dump(resolved, sort_keys=False, allow_unicode=True, default_flow_style=None)


def _key_in(node: Map, name: str) -> str | None:
    return name if name in node else next((k for k in node if folded(k) == folded(name)), None)


def _merged(base: Map, change: Map, depth: int = 1) -> Map:
    """A new Map, since aliases may share `base`."""
    is_setting = depth == 3  # An experiment's range or moves are replaced whole.
    merged = Map(base, base.places)
    for written, value in change.items():
        key = _key_in(base, written) or written
        nested = isinstance(base.get(key), Map) and isinstance(value, Map) and not is_setting
        merged[key] = _merged(base[key], value, depth + 1) if nested else value
        merged.places[key] = change.places[written]
    return merged


def _described(problem: Any, tree: Map, source: str) -> str:
    path = [part for part in problem["loc"] if part != "[key]"]
    place, node = source, tree
    for part in path:
        key = _key_in(node, part) if isinstance(node, Map) and isinstance(part, str) else part
        if key in getattr(node, "places", ()):
            place, node = node.places[key], node[key]  # type: ignore[index]
    keys = ".".join(part[:60] for part in path if isinstance(part, str))
    if problem["type"] == "extra_forbidden":
        cause = _unknown_key(path)
    elif problem["type"] == "missing":
        cause = "this key is missing; add it"
    else:
        cause = str(problem.get("ctx", {}).get("error", problem["msg"]))
    return ": ".join(filter(None, (place, keys, cause)))


def _unknown_key(path: list[Any]) -> str:
    key = path[-1]
    sections: dict[str, type[Section]] = {
        "figures": FigureSettings,
        "archive": ArchiveSettings,
        "outputs": Output,
    }
    section = sections.get(path[0], ExperimentSettings if len(path) == 3 else OwnStrategy)
    if len(path) == 1:
        if key.strip("_") == "use_yte":
            return "nothing in a config is evaluated; remove __use_yte__"
        if key in ExperimentSettings.model_fields:
            return f"it belongs under an experiment; write experiments: {{mine: {{{key}: ...}}}}"
        section = Config
    if ":" in key:
        return "unknown key; put a space after the colon"
    return f"unknown key; {suggestion(key, section.model_fields)}"
