"""What a config calls for: experiments, their shards and figures. The rules name the files."""

import datetime
import os
import sys
from collections.abc import Iterator
from contextlib import redirect_stdout
from dataclasses import replace
from functools import cached_property
from typing import Any

from coingame._config.experiment_settings import ExperimentSettings
from coingame._config.grid import stand_in
from coingame._config.model import Config
from coingame._config.strategy_settings import name_of
from coingame._config.user_files import UserFile, contents_of
from coingame._disk.digests import digest_of
from coingame._disk.project import code_used_by
from coingame._figures.catalogue import figures_for
from coingame._figures.experiment import ExperimentInfo
from coingame._game.game import first_state
from coingame._game.notes import notes_on
from coingame._game.strategies import TIE_RULES
from coingame._plan import shards
from coingame._plan.cost import Cost, Work, fits_page, fits_spreadsheet
from coingame._plan.sizing import measured
from coingame._reading import limits
from coingame._reading.errors import InputError, located, suggestion
from coingame._reading.reachable import reachable
from coingame._tables.macros import macro_words

READABLE_ROWS = 200  # A longer table is not written as text.
_OWN_SECONDS = 200


class ExperimentPlan:
    def __init__(self, name: str, config: Config, macro: str) -> None:
        self.name, self.macro = name, macro
        self.settings: ExperimentSettings = config.experiments[name]
        self.grid = self.settings.grid
        self._config = config
        strategies = tuple(map(name_of, self.settings.strategies))
        with located(f"experiments.{name}"), redirect_stdout(sys.stderr):
            size = measured(self.settings, config)
            own, games = len(self.settings.own_strategies), self.settings.games or 0
            self.work = Work(self.grid, strategies, own, games, self.settings.exact, size)
            if self.settings.policies:
                limits.POLICY_ROWS.check(self.work.listed_states())
        self.has_listings = self.work.rows <= READABLE_ROWS
        self.has_policy_csv = self.grid.size == 1 and fits_spreadsheet(self.work)
        self.has_explorer = self.grid.size == 1 and fits_page(self.work)

    @cached_property
    def info(self) -> ExperimentInfo:
        experiments, game = self._config.experiments.values(), self.grid.corner(stand_in)
        return ExperimentInfo(
            self.name,
            sizes={name: len(axis) for name, axis in self.grid.axes.items()},
            strategies=list(self.work.strategies),
            palette=sorted({name_of(s) for e in experiments for s in e.strategies}),
            axes=self.settings.axes,
            games=self.work.games,
            policies=bool(self.settings.policies),
            moves="coins" if not game.moves else "function" if callable(game.moves) else "named",
            payoff=game.payoff is not None,
            opponent=game.opponent is not None,
            point_value=any(self.grid.axes.get("point_value", [])),
            state=first_state(game) is not None,
        )

    @cached_property
    def figures(self) -> dict[str, tuple[str, ...]]:
        """The tables that each figure draws."""
        return figures_for(self.info)

    @cached_property
    def shards(self) -> dict[str, Work]:
        """By a digest of what each holds, so that no name and no other experiment affects it."""
        return {self._name(work): work for work in shards.split(self.work)}

    @cached_property
    def claims_shard(self) -> dict[str, Work]:
        """The claims are decided in exact arithmetic, on strategies of their own."""
        work = replace(self.work, strategies=("all_in", *TIE_RULES), own_strategies=0, exact=True)
        return {self._name(work): work} if self.settings.claims else {}

    def _name(self, work: Work) -> str:
        return digest_of([self.spec(work), self.watched(work)])[:20]

    def spec(self, work: Work) -> dict[str, Any]:
        """A shard, as its jobs are told it."""
        own = {s.name: s.spec(s.file.reference) for s in self.settings.own_strategies}
        # Figures and pages show optimal play, whether or not the tables do.
        unlisted = ["optimal"] * (self.grid.size == 1 or bool(self.settings.policies))
        return {
            "grid": work.grid.spec(),
            "strategies": [own.get(name, name) for name in work.strategies],
            "unlisted": [name for name in unlisted if name not in work.strategies],
            "exact": work.exact,
        }

    def watched(self, work: Work) -> dict[str, str]:
        own = [s.file for s in self.settings.own_strategies if s.name in work.strategies]
        return watched([*self.settings.functions.values(), *own], self._config)

    def layout(self) -> dict[str, Any]:
        """The shape of the grid, and each shard's box in it, which place its rows in a table."""
        axes = self.grid.axes
        indices = {name: {value: i for i, value in enumerate(axes[name])} for name in axes}
        boxes = [
            [[indices[name][value] for value in axis] for name, axis in work.grid.axes.items()]
            for work in self.shards.values()
        ]
        return {"shape": list(map(len, axes.values())), "boxes": boxes}

    def costs(self) -> Iterator[Cost]:
        """Of the stages that grow with the work."""
        for shard in self.shards.values():
            yield from [shard.solving(), *[shard.simulating()] * bool(shard.games)]
        yield from (self.work.summarising(), self.work.drawing())
        yield from [self.work.collecting()] * self.settings.distributions
        yield from [self.work.listing()] * bool(self.settings.policies)

    def notes(self) -> Iterator[str]:
        rates = range(min(len(self.grid.axes.get("opponent_rate", [0])), 100))
        turns = range(min(len(self.grid.axes["turns"]), 12))
        for rate in rates:
            games = (self.grid.corner(stand_in, opponent_rate=rate, turns=n) for n in turns)
            yield from next(filter(None, map(notes_on, games)), [])
        if self.grid.size == 1 and not self.has_policy_csv:
            yield "policy.csv is skipped, as the game is too large for a spreadsheet."
        if self.grid.size == 1 and not self.has_explorer:
            yield "explorer.html is skipped, as the game is too large to embed."


class Plan:
    def __init__(self, config: Config) -> None:
        self.config = config
        macros = macro_words(config.experiments)
        self.experiments = {n: ExperimentPlan(n, config, macros[n]) for n in config.experiments}
        self.date = config.archive.date or _source_date()

    @cached_property
    def shards(self) -> dict[str, tuple[ExperimentPlan, Work]]:
        return {
            name: (experiment, work)
            for experiment in self.experiments.values()
            for name, work in (experiment.shards | experiment.claims_shard).items()
        }

    def reading(self) -> Cost:
        """A guess for a function of the user's, which may read any table whole."""
        tables = sum(cost.disk_bytes for e in self.experiments.values() for cost in e.costs())
        return Cost(_OWN_SECONDS, 500 + 10 * tables / 10**6)

    def notes(self) -> list[str]:
        notes = (f"{name}: {note}" for name, e in self.experiments.items() for note in e.notes())
        return [*dict.fromkeys(notes), *self._unused_labels()]

    def _unused_labels(self) -> Iterator[str]:
        """The user's own functions may print any name, so with those no label is surely unused."""
        known: set[str] = set()
        for experiment in self.experiments.values():
            moves = experiment.grid.fixed.get("moves", {})
            if isinstance(moves, str) or self.config.outputs:
                return
            known |= {*experiment.work.strategies, *experiment.grid.axes, *moves}
        for name in (name for name in self.config.figures.labels if name not in known):
            yield f"figures.labels: nothing is called {name!r}; {suggestion(name, sorted(known))}"


def watched(files: list[UserFile], config: Config) -> dict[str, str]:
    """Of these files, by name. For a function, of all that it can reach or read."""
    functions = [file for file in files if file.function]
    python = reachable(contents_of(functions), (file.function or "" for file in functions))
    data = [file for file in files if not file.function] + config.data_files * bool(functions)
    theirs = {name: digest_of(content) for name, content in (python | contents_of(data)).items()}
    return code_used_by(list(python.values())) | theirs


def _source_date() -> str | None:
    seconds = os.environ.get("SOURCE_DATE_EPOCH")
    if not seconds:
        return None
    try:
        return datetime.datetime.fromtimestamp(int(seconds), datetime.UTC).date().isoformat()
    except (ValueError, OverflowError, OSError):
        raise InputError(
            f"SOURCE_DATE_EPOCH is {seconds!r}; set it to whole seconds since 1970, or unset it"
        ) from None
