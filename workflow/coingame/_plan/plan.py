"""What a config calls for: experiments, their shards and figures. The rules name the files."""

import datetime
import os
import sys
from collections.abc import Iterator, Mapping
from contextlib import redirect_stdout
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

from coingame._analysis.quoting import possible_macros
from coingame._config.grid import stand_in
from coingame._config.model import Config
from coingame._config.strategy_settings import name_of
from coingame._disk.digests import digest_of
from coingame._disk.folder import STORE
from coingame._figures.catalogue import figures_for
from coingame._figures.experiment import ExperimentInfo
from coingame._game.changes import idle_changes
from coingame._game.game import Game, first_state
from coingame._game.notes import notes_on
from coingame._game.strategies import TIE_RULES
from coingame._plan.checksums import checksums
from coingame._plan.cost import Cost, Work, fits_page, fits_spreadsheet
from coingame._plan.shards import split
from coingame._plan.sizing import Sizes, check_parameters
from coingame._reading import limits
from coingame._reading.errors import InputError, located, suggestion
from coingame._tables.macros import macro_words, overlapping
from coingame._tables.schemas import LATER_COLUMNS

READABLE_ROWS = 200  # A longer table is not written as text.
_OWN_SECONDS = 200  # A guess at the longest that an output of the user's takes.


@dataclass(frozen=True)
class Shard:
    """Part of a grid, which one job solves and another simulates."""

    work: Work
    spec: dict[str, Any]  # What the job is told.
    checksums: dict[str, str]  # Of the user's files behind it.

    @property
    def name(self) -> str:
        """From what it holds, so that no experiment's name and no other experiment affects it."""
        return digest_of([self.spec, self.checksums])[:20]


class ExperimentPlan:
    def __init__(self, name: str, config: Config, sizes: Sizes) -> None:
        self.name, self._config = name, config
        self.settings = config.experiments[name]
        self.grid = self.settings.grid
        self.work = Work(
            self.grid,
            strategies=tuple(map(name_of, self.settings.strategies)),
            own_strategies=len(self.settings.own_strategies),
            games=self.settings.games or 0,
            exact=self.settings.exact,
            general_size=sizes.largest(self.settings),
        )
        if self.settings.policies:
            limits.POLICY_ROWS.check(self.work.listed_positions())
        limits.PATH_ROWS.check(self.work.rows * self.settings.paths * self.grid.axes["turns"][-1])
        self.has_listings = self.work.rows <= READABLE_ROWS
        self.has_policy_csv = self.grid.size == 1 and fits_spreadsheet(self.work)
        self.has_explorer = self.grid.size == 1 and fits_page(self.work)

    @cached_property
    def shards(self) -> dict[str, Shard]:
        sums = checksums(self.settings.user_files, self._config)
        shards = (Shard(work, self.spec(work), sums) for work in split(self.work))
        return {shard.name: shard for shard in shards}

    @cached_property
    def claims_shard(self) -> dict[str, Shard]:
        """The claims are decided in exact arithmetic, on strategies of their own."""
        work = replace(self.work, strategies=("all_in", *TIE_RULES), own_strategies=0, exact=True)
        shard = Shard(work, self.spec(work), {})
        return {shard.name: shard} if self.settings.claims else {}

    def spec(self, work: Work) -> dict[str, Any]:
        own = {s.name: s.spec() for s in self.settings.own_strategies}
        # Figures and pages show optimal play, whether or not the tables do.
        shows_optimal = self.grid.size == 1 or self.settings.policies
        return {
            "grid": work.grid.spec(),
            "strategies": [own.get(name, name) for name in work.strategies],
            "unlisted": ["optimal"] if shows_optimal and "optimal" not in work.strategies else [],
            "exact": work.exact,
        }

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
            paths=self.settings.paths,
            moves="coins" if not game.moves else "function" if callable(game.moves) else "named",
            payoff=game.payoff is not None,
            opponent=_kind_of_opponent(game),
            point_value=any(self.grid.axes.get("point_value", [])),
            state=first_state(game) is not None,
        )

    @cached_property
    def figures(self) -> dict[str, tuple[str, ...]]:
        """The tables that each figure draws."""
        return figures_for(self.info)

    @property
    def drawn_tables(self) -> list[str]:
        return sorted({table for tables in self.figures.values() for table in tables})

    @property
    def unpublished_tables(self) -> list[str]:
        """Those that a figure draws, but the user does not want, or wants without optimal play."""
        published = {
            "summary": True,
            "distributions": self.settings.distributions,
            "paths": True,
            "policies": self.settings.policies and "optimal" in self.work.strategies,
        }
        return [table for table in self.drawn_tables if not published[table]]

    def summarising(self) -> Cost:
        cost, unpublished = self.work.summarising(), self.unpublished_tables
        if self.settings.distributions or "distributions" in unpublished:
            cost = cost.then(self.work.collecting())
        if self.settings.policies or "policies" in unpublished:
            cost = cost.then(self.work.listing())
        return cost.then(self.work.keeping(self.settings.paths)) if self.settings.paths else cost

    def costs(self) -> Iterator[Cost]:
        """Of each job."""
        for shard in self.shards.values():
            yield shard.work.solving()
            if self.work.games:
                yield shard.work.simulating()
        yield from (shard.work.solving() for shard in self.claims_shard.values())
        yield from (self.summarising(), self.work.drawing())

    def notes(self) -> Iterator[str]:
        rates = range(min(len(self.grid.axes.get("opponent_rate", [0])), 100))
        turns = range(min(len(self.grid.axes["turns"]), 12))
        for rate in rates:
            games = (self.grid.corner(stand_in, opponent_rate=rate, turns=n) for n in turns)
            yield from next(filter(None, map(notes_on, games)), [])
        for own in self.settings.own_strategies:
            yield from idle_changes(self.grid.corner(stand_in), own.optimal_for or {})
        for name in sorted(LATER_COLUMNS.intersection(self.settings.parameters)):
            yield f"your parameter {name} displaces any column of that name; rename it to get both."
        if self.grid.size == 1 and not self.has_policy_csv:
            yield "policy.csv is skipped, as the game is too large for a spreadsheet."
        if self.grid.size == 1 and not self.has_explorer:
            yield "explorer.html is skipped, as the game is too large to embed."


class Plan:
    def __init__(self, config: Config, root: Path) -> None:
        """`root` is the working folder. No function is asked about what is solved there."""
        self.config = config
        self._solved = {file.stem for file in root.glob(f"{STORE}/*.solutions")}
        self.date = config.archive.date or _source_date()
        self.macro_prefixes = macro_words(config.experiments)
        self.sizes = Sizes(config, root.absolute())
        self.experiments: dict[str, ExperimentPlan] = {}
        for name, settings in config.experiments.items():
            with located(f"experiments.{name}"), redirect_stdout(sys.stderr):
                self.experiments[name] = experiment = ExperimentPlan(name, config, self.sizes)
                if self.unsolved(experiment):
                    check_parameters(settings, config)

    @cached_property
    def shards(self) -> dict[str, Shard]:
        every = (e.shards | e.claims_shard for e in self.experiments.values())
        return {name: shard for shards in every for name, shard in shards.items()}

    def unsolved(self, experiment: ExperimentPlan) -> list[Shard]:
        return [shard for name, shard in experiment.shards.items() if name not in self._solved]

    def count_jobs(self) -> int:
        """Of a first run. The text forms of the user's tables depend on what those hold."""
        samples = {
            (shard, e.work.games, e.settings.seed)
            for e in self.experiments.values()
            for shard in e.shards
            if e.work.games
        }
        per_experiment, per_run = ("summarise", "draw"), ("build_report", "tidy", "all")
        others = len(per_experiment) * len(self.experiments) + len(self.config.outputs)
        return len(self.shards) + len(samples) + others + len(per_run)

    def shared_macros(self, name: str) -> list[str]:
        """The names that both this experiment and another could give to a LaTeX macro."""
        by_prefix = {self.macro_prefixes[n]: e for n, e in self.experiments.items()}

        def macros(prefix: str) -> set[str]:
            work = by_prefix[prefix].work
            constants = [name for name, axis in work.grid.axes.items() if len(axis) == 1]
            is_grid, is_simulated = work.grid.size > 1, work.games > 0
            return possible_macros(prefix, constants, work.strategies, is_grid, is_simulated)

        prefix = self.macro_prefixes[name]
        others = overlapping(prefix, by_prefix)
        return sorted({macro for other in others for macro in macros(other) & macros(prefix)})

    @cached_property
    def own_output_cost(self) -> Cost:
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


def _kind_of_opponent(game: Game) -> Any:
    if isinstance(game.opponent, Mapping):
        return "random"
    return "function" if callable(game.opponent) else game.opponent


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
