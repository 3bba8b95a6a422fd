"""What a config calls for: experiments, their shards and figures. The rules name the files."""

import datetime
import os
from collections.abc import Iterator
from dataclasses import asdict, dataclass, replace
from functools import cached_property, reduce
from itertools import islice, product
from pathlib import Path
from typing import Any

from coingame._game.game import notes_on
from coingame._game.strategies import check_playable, idle_changes
from coingame._publish.macros import macro_words, overlapping, possible_macros, row_words
from coingame._publish.pages import EXPLORER_CELLS
from coingame._reading import limits
from coingame._reading.errors import InputError, located, suggestion
from coingame._reading.files import digest_of
from coingame._results.columns import check_own_columns
from coingame._results.folder import FIGURE_TABLES, STORE
from coingame._results.listings import READABLE_ROWS
from coingame._run.cost import Cost, Work, family_of
from coingame._run.shards import kinds, split
from coingame._run.sizing import Sizes, check_parameters
from coingame._study.config import Config
from coingame._study.dependencies import checksums, is_self_contained
from coingame._study.description import describe, figures_for
from coingame._study.experiment_settings import name_of
from coingame._study.grid import ROW, Grid, stand_in
from coingame._study.processes import scratch
from coingame._study.rechecking import changed_in
from coingame._study.rows import game_table
from coingame._study.user_code import Home
from coingame._study.worker import Worker

_SPREADSHEET_ROWS = 10**6
_OWN_SECONDS = 200  # A guess at the longest that an output of the user's takes.


@dataclass(frozen=True)
class Shard:
    """Part of a grid, which one job solves and another simulates."""

    work: Work
    spec: dict[str, Any]  # What the job is told.
    checksums: dict[str, str]  # Of the user's files behind it.
    to_ask_again: frozenset[str] = frozenset()  # Its functions, unless they are self-contained.

    @cached_property
    def name(self) -> str:
        """From what it holds, so that no experiment's name and no other experiment affects it."""
        return digest_of([self.spec, self.checksums])[:20]


class ExperimentPlan:
    def __init__(self, name: str, config: Config, sizes: Sizes, worker: Worker) -> None:
        self.name, self._config = name, config
        self.settings = config.experiments[name]
        self.table = game_table(self.settings, worker)
        self.grid = self.table.grid
        self.functions = [*self.table.functions.values(), *self.settings.strategy_files]
        check_own_columns([*self.grid.own_parameters, *self.settings.named_by])
        self.info = describe(name, config, self.table)
        for game in self.table.games or [self.grid.corner(stand_in)]:
            for strategy in self.info.strategies:
                check_playable(strategy, game)
        families = list(map(family_of, self.grid.rows))
        self._kinds = [self._work(grid, sizes, families) for grid in kinds(self.grid)]
        self.work = replace(self._kinds[0], grid=self.grid)
        if self.settings.policies:
            limits.POLICY_ROWS.check(sum(work.listed_positions() for work in self._kinds))
        turns = self.grid.values("turns")[-1]
        limits.PATH_ROWS.check(self.work.rows * self.settings.paths * turns)
        self.has_listings = self.work.rows <= READABLE_ROWS
        self.has_policy_csv = self.grid.size == 1 and self.work.size.positions <= _SPREADSHEET_ROWS
        self._wants_explorer = self.grid.size == 1 and self.settings.wants("explorer")
        self.has_explorer = self._wants_explorer and self.work.size.moves <= EXPLORER_CELLS
        self.draws = bool(self.figures) or self.has_explorer

    def _work(self, grid: Grid, sizes: Sizes, families: list[str]) -> Work:
        settings = self.settings
        return Work(
            grid,
            strategies=tuple(map(name_of, settings.strategies)),
            own_strategies=len(settings.own_strategies),
            games=settings.games or 0,
            exact=settings.exact,
            general_size=sizes.largest(grid, self.table, settings.exact),
            row_families=families,
        )

    @cached_property
    def shards(self) -> dict[str, Shard]:
        shards = []
        for kind in self._kinds:
            files = [*self.table.functions_of(kind.grid).values(), *self.settings.strategy_files]
            doubted = [] if is_self_contained(files, self._config) else files
            behind = checksums(files, self._config), frozenset(f.reference for f in doubted)
            shards += [Shard(work, self.spec(work), *behind) for work in split(kind)]
        return {shard.name: shard for shard in shards}

    @property
    def shard_rows(self) -> list[list[int]]:
        """The numbers of each shard's rows, if there are rows."""
        return [list(shard.work.grid.axes[ROW]) for shard in self.shards.values() if self.grid.rows]

    def spec(self, work: Work) -> dict[str, Any]:
        # Figures show optimal play, whether or not the tables do.
        shows_optimal = "policies" in self.drawn_tables
        return {
            "grid": work.grid.spec(),
            "strategies": [self.info.own_strategies.get(name, name) for name in work.strategies],
            "unlisted": ["optimal"] if shows_optimal and "optimal" not in work.strategies else [],
            "exact": work.exact,
        }

    @cached_property
    def figures(self) -> dict[str, tuple[str, ...]]:
        """The tables that each figure draws."""
        every = figures_for(self.info)
        return {name: tables for name, tables in every.items() if self.settings.wants(name)}

    @property
    def drawn_tables(self) -> list[str]:
        return sorted({table for tables in self.figures.values() for table in tables})

    @property
    def unpublished_tables(self) -> list[str]:
        """Those that a figure draws, but the user does not want, or wants without optimal play."""
        return [name for name, path in self.figure_tables.items() if path.startswith(FIGURE_TABLES)]

    @cached_property
    def figure_tables(self) -> dict[str, str]:
        """The path of each table that a figure can be drawn from."""
        is_published = {
            "summary": True,
            "distributions": self.settings.distributions,
            "paths": self.settings.paths,
            "policies": self.settings.policies and "optimal" in self.work.strategies,
        }
        folders = {table: "results" for table in is_published if is_published[table]}
        folders |= {table: FIGURE_TABLES for table in self.drawn_tables if table not in folders}
        return {table: f"{top}/{self.name}/{table}.parquet" for table, top in folders.items()}

    def summarising(self) -> Cost:
        settings, unpublished, costs = self.settings, self.unpublished_tables, []
        for work in self._kinds:
            costs.append(work.summarising())
            if settings.distributions or "distributions" in unpublished:
                costs.append(work.collecting())
            if settings.policies or "policies" in unpublished:
                costs.append(work.listing())
            if settings.paths:
                costs.append(work.keeping(settings.paths))
        return reduce(Cost.then, costs)

    def costs(self) -> Iterator[Cost]:
        """Of each job."""
        for shard in self.shards.values():
            yield shard.work.solving()
            if self.work.games:
                yield shard.work.simulating()
        yield self.summarising()
        if self.draws:
            yield self.work.drawing()

    def possible_macros(self, prefix: str) -> set[str]:
        info, names = self.info, zip(*self.table.names.values(), strict=True)
        constants = [name for name, size in info.sizes.items() if size == 1]
        own = possible_macros(prefix, constants, info.strategies, info.is_grid, info.games > 0)
        each_row = (
            [*info.along, *info.also_differing],
            info.strategies,
            bool(info.crossed),
            info.games > 0,
        )
        return set(own).union(*(possible_macros(prefix + w, *each_row) for w in row_words(names)))

    def notes(self) -> Iterator[str]:
        rows, rates, turns = (
            range(len(self.grid.axes.get(name, [0]))) for name in (ROW, "opponent_rate", "turns")
        )
        for row, rate in islice(product(rows, rates), 100):
            ends = ({ROW: row, "opponent_rate": rate, "turns": n} for n in turns)
            games = (self.grid.corner(stand_in, **end) for end in islice(ends, 12))
            yield from next(filter(None, map(notes_on, games)), [])
        if repeats := self.table.repeats:
            yield f"a row that repeats an earlier one counts once, which leaves out {repeats:,}."
        if self.info.are_rows_apart and not self.info.named_by and self.settings.draw != []:
            yield "no number tells the rows apart; name them, with named_by, to get their figures."
        for own in self.settings.own_strategies:
            yield from idle_changes(self.grid.corner(stand_in), own.optimal_for or {})
        if self.grid.size == 1 and not self.has_policy_csv:
            yield "policy.csv is skipped, as the game is too large for a spreadsheet."
        if self._wants_explorer and not self.has_explorer:
            yield "explorer.html is skipped, as the game is too large to embed."


class Plan:
    def __init__(self, config: Config, root: Path, home: Home | None = None) -> None:
        """`root` is the working folder. A cluster's node gives the `home` that the run recorded."""
        self.config = config
        self.worker = worker = Worker(lambda: home or config.freeze(scratch()))
        self._store = root.absolute() / STORE
        self._solved = {file.stem for file in self._store.glob("*.solutions")}
        self.date = config.archive.date or _source_date()
        self.macro_prefixes = macro_words(config.experiments)
        self.sizes = Sizes(config, root.absolute(), worker)
        self.experiments: dict[str, ExperimentPlan] = {}
        for name, settings in config.experiments.items():
            with located(f"experiments.{name}"):
                experiment = ExperimentPlan(name, config, self.sizes, worker)
                self.experiments[name] = experiment
                if self.unsolved(experiment):
                    check_parameters(settings, experiment.table, worker)
        self.reads = sorted({read for e in self.experiments.values() for read in e.table.reads})

    @cached_property
    def shards(self) -> dict[str, Shard]:
        return {name: shard for e in self.experiments.values() for name, shard in e.shards.items()}

    @cached_property
    def figure_record(self) -> dict[str, Any]:
        """All that drawing needs besides the tables, so that `load` can draw with no planning."""
        experiments = {
            name: {"info": asdict(e.info), "tables": e.figure_tables}
            for name, e in self.experiments.items()
        }
        return {"settings": self.config.figures.settings(), "experiments": experiments}

    def unsolved(self, experiment: ExperimentPlan) -> list[Shard]:
        return [shard for name, shard in experiment.shards.items() if name not in self._solved]

    @cached_property
    def changed_functions(self) -> set[str]:
        """Those that answer otherwise than they did in some stored game. All theirs are stale."""
        changed: set[str] = set()
        for name, shard in self.shards.items():
            if name in self._solved and shard.to_ask_again and not shard.to_ask_again & changed:
                stored = self._store / f"{name}.exact.npz"
                changed |= self.worker.call("a stored game", changed_in, shard.spec, stored)
        return changed

    def count_jobs(self) -> int:
        """Of a first run."""
        samples = {
            (shard, e.work.games, e.settings.seed)
            for e in self.experiments.values()
            for shard in e.shards
            if e.work.games
        }
        per_run = ("build_report", "tidy", "all")
        others = sum(1 + e.draws for e in self.experiments.values()) + len(self.config.outputs)
        return len(self.shards) + len(samples) + others + len(per_run)

    def shared_macros(self, name: str) -> list[str]:
        """The names that both this experiment and another could give to a LaTeX macro."""
        by_prefix = {self.macro_prefixes[n]: e for n, e in self.experiments.items()}

        def macros(prefix: str) -> set[str]:
            return by_prefix[prefix].possible_macros(prefix)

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
        return [*dict.fromkeys(notes), *self._unused_labels(), *self._undrawn()]

    def _undrawn(self) -> Iterator[str]:
        plans = self.experiments.values()
        drawn = {name for e in plans for name in [*e.figures, *["explorer"] * e.has_explorer]}
        for name in sorted({name for e in plans for name in e.settings.draw or []} - drawn):
            yield f"draw: {name} applies to no experiment that asks for it, so it is not drawn."

    def _unused_labels(self) -> Iterator[str]:
        """The user's own functions may print any name, so with those no label is surely unused."""
        known: set[str] = set()
        for e in self.experiments.values():
            if e.info.moves == "function" or self.config.outputs:
                return
            known.update(e.info.strategies, e.info.parameters, e.info.parameters.get("moves", {}))
            known.update(e.table.names, *e.table.names.values())
        for name in (name for name in self.config.figures.labels if name not in known):
            yield f"figures.labels: nothing is called {name!r}; {suggestion(name, sorted(known))}"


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
