"""The config, and the one way in for it: from a file and overrides, or every problem at once.

Its model is the source of validation, the JSON Schema and the reference page.
"""

import shutil
from collections.abc import Sequence
from graphlib import CycleError, TopologicalSorter
from pathlib import Path
from typing import Annotated, Any, Self, cast

import yaml
from pydantic import Field, PrivateAttr, ValidationError, ValidationInfo, model_validator

from coingame._reading import limits
from coingame._reading.errors import InputError, first_few, located, quoted, suggestion
from coingame._reading.files import absolute, decode, read_bytes
from coingame._reading.scalars import folded
from coingame._reading.yaml_tree import Map, parse
from coingame._study import fields
from coingame._study.experiment_settings import ExperimentSettings, OwnStrategy
from coingame._study.fields import FileName, Section, by_name
from coingame._study.output_settings import ArchiveSettings, Drawings, FigureSettings
from coingame._study.user_code import Home
from coingame._study.user_files import INPUTS, Reader, UserFile, contents_of

_MOST_PROBLEMS = 50


class Output(fields.Section):
    """An item of `outputs`: one `file.py:function`, which takes what `coingame.load` returns."""

    figure: fields.Function = None
    """Returns a Matplotlib figure, or axes or a seaborn grid that has one."""
    table: fields.Function = None
    """Returns a DataFrame, or a Styler."""
    numbers: fields.Function = None
    """Returns a dict of numbers."""
    needs: fields.Texts = Field(default=[])
    """The tables of your own that it reads from `results.tables`."""

    @model_validator(mode="after")
    def _check(self) -> Self:
        if len(self.model_fields_set - {"needs"}) != 1:
            raise InputError("an output is of one kind; give one of figure, table and numbers")
        return self

    @property
    def kind(self) -> str:
        return min(self.model_fields_set - {"needs"})

    @property
    def file(self) -> UserFile:
        return cast(UserFile, getattr(self, self.kind))

    def resolved(self) -> dict[str, Any]:
        return {self.kind: self.file.resolved} | ({"needs": self.needs} if self.needs else {})


class Config(fields.Section):
    """A coingame config."""

    experiments: Annotated[dict[FileName, ExperimentSettings], by_name("article: {turns: 10}")]
    """Experiments by name. Each gets a folder in results/ and in figures/."""
    games: fields.Games = 100_000
    """Games simulated for each game and strategy. 0 skips simulation."""
    seed: fields.Count = 2017
    """Fixes every random stream."""
    outputs: Annotated[dict[FileName, Output], by_name('mine: {table: "paper.py:mine"}')] = Field(
        {}
    )
    """Figures, tables and numbers of your own, by name."""
    files: fields.Data = Field(default=[])
    """Files or folders that your functions read. They are watched and archived."""
    home: fields.Text = "."
    """The folder in which your functions run, relative to the config. An archive's is `inputs`."""
    draw: Drawings = None
    """The built-in figures to draw where they apply, and `explorer`. The default is all of them."""
    figures: FigureSettings = Field(default_factory=FigureSettings)
    """How figures are drawn and saved."""
    archive: ArchiveSettings = Field(default_factory=ArchiveSettings)
    """What the archive says about itself."""

    _folder: Path = PrivateAttr()
    _source: tuple[Path, Sequence[str]] | None = None  # Its file and overrides, if it has a file.

    @model_validator(mode="after")
    def _check(self, info: ValidationInfo[Reader]) -> Self:
        self._folder = absolute(info.context.home)
        limits.GRID_POINTS.check(sum(e.grid.size for e in self.experiments.values()))
        for experiment in self.experiments.values():
            experiment.games = self.games if experiment.games is None else experiment.games
            experiment.seed = self.seed if experiment.seed is None else experiment.seed
            experiment.draw = self.draw if experiment.draw is None else experiment.draw
        for name in self.experiments:
            if name.rpartition(".")[0] in self.outputs:
                raise InputError(f"the experiment {quoted(name)} is an output's file; rename it")
        self._check_needs()
        for name in {".", "results"}.intersection(self.archive.include):
            raise InputError(f"archive.include: {name!r} would hold the archive; name your files")
        has_coins = not any(e.moves or e.rows for e in self.experiments.values())
        game = "the Chalkdust coin game" if has_coins else "a game of chance"
        self.archive.title = self.archive.title or f"Results for {game}"
        return self

    def _check_needs(self) -> None:
        tables = [name for name, output in self.outputs.items() if output.table]
        for name, output in self.outputs.items():
            for other in sorted(set(output.needs) - set(tables)):
                fix = suggestion(other, tables) if tables else "add it under `outputs`"
                raise InputError(f"outputs.{name}.needs: {other!r} is no table of yours; {fix}")
        try:
            TopologicalSorter({name: o.needs for name, o in self.outputs.items()}).prepare()
        except CycleError as error:
            circle = " needs ".join(reversed(error.args[1]))
            raise InputError(f"outputs: {circle}, which is a circle; remove one need") from None

    @property
    def data_files(self) -> list[UserFile]:
        return [file for group in self.files for file in group]

    @property
    def user_files(self) -> list[UserFile]:
        return [
            *(file for experiment in self.experiments.values() for file in experiment.user_files),
            *(output.file for output in self.outputs.values()),
            *self.data_files,
            *filter(None, [self.figures.style]),
        ]

    def files_behind(self, output: str) -> list[UserFile]:
        """The files behind an output: its function's, and the style sheet if it is a figure."""
        style = self.figures.style if self.outputs[output].figure else None
        return [self.outputs[output].file, *filter(None, [style])]

    def copies(self) -> dict[str, bytes]:
        """The user's files, by their paths from the resolved config."""
        return {f"{INPUTS}/{name}": data for name, data in contents_of(self.user_files).items()}

    def included(self, folder: Path) -> dict[str, Path]:
        """The files of `archive.include` as they are now in that `home`, named like `copies`."""
        found = (Reader(folder, folder).files_at(folder / name) for name in self.archive.include)
        return {f"{INPUTS}/{p.relative_to(folder).as_posix()}": p for each in found for p in each}

    @property
    def folder(self) -> Path:
        """`home`, on this machine."""
        return self._folder

    def freeze(self, copies: Path) -> Home:
        """Copy the user's files to that folder, in place of all that it holds."""
        shutil.rmtree(copies, ignore_errors=True)
        copies.mkdir(parents=True, exist_ok=True)
        for name, content in contents_of(self.user_files).items():
            (copies / name).parent.mkdir(parents=True, exist_ok=True)
            (copies / name).write_bytes(content)
        pairs = (pair for f in self.user_files for pair in zip(f.contents, f.paths, strict=True))
        listed = frozenset(file.name for file in self.data_files)
        return Home(self._folder, copies.absolute(), dict(pairs), listed)

    def resolved(self) -> dict[str, Any]:
        """Plain data with every default filled in. It reads back beside `copies`."""
        optional = {
            "outputs": {name: output.resolved() for name, output in self.outputs.items()},
            "files": [file.resolved for file in self.data_files],
            "home": (self.user_files or self.archive.include) and INPUTS,
        }
        about = vars(self.archive) | {"include": [f"{INPUTS}/{n}" for n in self.archive.include]}
        return {
            "seed": self.seed,
            "games": self.games,
            **({} if self.draw is None else {"draw": self.draw}),
            "experiments": {name: e.resolved() for name, e in self.experiments.items()},
            **{key: value for key, value in optional.items() if value},
            "figures": self.figures.resolved(),
            "archive": {key: value for key, value in about.items() if value},
        }

    def undated(self) -> dict[str, Any]:
        """`resolved` for the report, which must not change when an archive fills its date in."""
        resolved = self.resolved()
        resolved["archive"].pop("date", None)
        return resolved


def load(path: Path, overrides: Sequence[str] = (), confined: bool = False) -> Config:
    """Read and check a config. `overrides` are `key=value`, with the value in YAML.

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
        problems += [_described(problem, tree, str(path)) for problem in error.errors()]
    if problems:
        raise InputError("\n".join(first_few(list(dict.fromkeys(problems)), _MOST_PROBLEMS)))
    return config


def as_yaml(resolved: dict[str, Any]) -> str:
    return yaml.safe_dump(resolved, sort_keys=False, allow_unicode=True, default_flow_style=None)


def _key_in(node: Map, name: str) -> str | None:
    return name if name in node else next((k for k in node if folded(k) == folded(name)), None)


def _merged(base: Map, change: Map, depth: int = 1) -> Map:
    """`base` with `change` merged in, as a new Map, since aliases may share `base`."""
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
