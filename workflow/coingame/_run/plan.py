"""What a config calls for: experiments, their shards and figures. The rules name the files."""

import datetime
import math
import os
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import asdict, replace
from functools import cached_property
from itertools import islice, product
from pathlib import Path
from typing import Any, NamedTuple

from coingame._game.game import notes_on
from coingame._game.parameters import UNLIMITED
from coingame._game.positions import charted_positions
from coingame._game.strategies import check_playable
from coingame._publish.macros import macro_words, overlapping, possible_macros
from coingame._reading import limits
from coingame._reading.errors import InputError, first_few, located
from coingame._reading.files import digest_of
from coingame._results.folder import FIGURE_TABLES, STORE
from coingame._results.listings import READABLE_ROWS
from coingame._results.tables import check_own_columns
from coingame._run.cost import Cost, Workload, family_of
from coingame._run.shards import split
from coingame._run.sizing import SizeCache
from coingame._study.config import Config
from coingame._study.dependencies import checksums, is_self_contained
from coingame._study.description import describe, figures_for
from coingame._study.experiment_settings import name_of
from coingame._study.grid import ROW, placeholder, read_states, similar_rows
from coingame._study.processes import scratch
from coingame._study.rechecking import changed_in
from coingame._study.rows import check_parameters, game_table
from coingame._study.user_code import Home
from coingame._study.user_files import UserFile
from coingame._study.worker import Worker

_OWN_SECONDS = 200  # A guess at the longest that an output of the user's takes.
_COLUMNS_NAMED = 50
_NOTED_AXES = ROW, "opponent_rate", "turns"  # What `notes_on` a game can depend on.


class Shard(NamedTuple):
    """Part of a grid, which one job solves and another simulates."""

    work: Workload
    spec: dict[str, Any]  # What the job is told.
    checksums: dict[str, str]  # Of the user's files behind it.
    to_ask_again: set[str]  # Its functions, unless they are self-contained.

    def cost(self) -> Cost:
        sizes = [len(read_states(values)) for values in self.spec.get("chart", {}).values()]
        return self.work.charting(math.prod(sizes)) if sizes else self.work.solving()


class ExperimentPlan:
    """One experiment's games, shards and outputs. Making it refuses any that is past a limit."""

    def __init__(self, name: str, config: Config, sizes: SizeCache, worker: Worker) -> None:
        self.name, self._config = name, config
        self.settings = settings = config.experiments[name]
        self.table = game_table(settings, worker)
        self.grid = grid = self.table.grid
        check_own_columns([*grid.own_keys(), *grid.start_keys.values(), *settings.named_by])
        games = self.table.games or [grid.corner(placeholder)]
        for game, strategy in product(games, map(name_of, settings.played(games))):
            check_playable(strategy, game)

        exact, families = settings.exact, list(map(family_of, grid.rows))
        parts = [(part, sizes.largest(part, self.table, exact)) for part in similar_rows(grid)]
        has_scores = not any(size and size.hides_score for _, size in parts)
        self.info = info = describe(name, config, self.table, has_scores)
        with located("chart"):
            self._check_chart()
        self._groups = [Workload(part, info, exact, families, size) for part, size in parts]
        self.work = replace(self._groups[0], grid=grid)
        if settings.policies:
            limits.POLICY_ROWS.check(sum(work.listed_positions() for work in self._groups))
        limits.PATH_ROWS.check(self.work.rows * settings.paths * self.work.most_turns)

        self.has_listings = self.work.rows <= READABLE_ROWS
        self.has_explorer = grid.size == 1 and info.is_playable and settings.wants("explorer")
        self.figures = {f: tables for f, tables in figures_for(info).items() if settings.wants(f)}
        self.draws = bool(self.figures) or self.has_explorer
        self.drawn_tables = sorted({table for tables in self.figures.values() for table in tables})

    def _check_chart(self) -> None:
        ends = {name: [axis[0], axis[-1]] for name, axis in self.settings.chart.items()}
        games = self.table.games or [self.grid.corner(placeholder, turns=0)]
        for game in games if ends else []:
            charted_positions(game, ends)
        if "score" in ends and not self.info.has_scores:
            raise InputError("no rule reads the score, so no position has one; leave it out")
        longest = self.grid.values("turns")[-1]
        if "turn" in ends and (longest == UNLIMITED or ends["turn"][1] > longest):
            raise InputError(f"turn {ends['turn'][1]} does not fit turns: {longest}; leave it out")

    @cached_property
    def figure_tables(self) -> dict[str, str]:
        """The path of each table that a figure can be drawn from.

        One that the user does not want, or wants without optimal play, is in the work folder.
        """
        is_published = {
            "summary": True,
            "distributions": self.settings.distributions,
            "paths": self.settings.paths,
            "chart": self.settings.chart,
            "policies": self.settings.policies and "optimal" in self.info.strategies,
        }
        folders = dict.fromkeys(self.drawn_tables, FIGURE_TABLES)
        folders |= {table: "results" for table in is_published if is_published[table]}
        return {table: f"{top}/{self.name}/{table}.parquet" for table, top in folders.items()}

    @cached_property
    def shards(self) -> dict[str, Shard]:
        """Its shards, each named by a digest of what it holds, and so by nothing outside it."""
        names = self.info.strategies
        # Figures show optimal play, whether or not the tables do.
        is_unlisted = "policies" in self.drawn_tables and "optimal" not in names
        play = {
            "strategies": [self.info.own_strategies.get(name, name) for name in names],
            "unlisted": ["optimal"] if is_unlisted else [],
        }
        return dict(self._split(play, self.settings.strategy_files))

    @cached_property
    def chart_shards(self) -> dict[str, Shard]:
        """The same games, solved from the chart's positions. So a chart changes nothing else."""
        chart = self.settings.chart_spec()
        return dict(self._split({"strategies": [], "chart": chart}, [])) if chart else {}

    def _split(self, task: dict[str, Any], others: list[UserFile]) -> Iterator[tuple[str, Shard]]:
        for group, parts in self._parts:
            files = [*self.table.functions_of(group.grid).values(), *others]
            doubted = [] if is_self_contained(files, self._config) else files
            sums, references = checksums(files, self._config), {f.reference for f in doubted}
            for work in parts:
                spec = {"grid": work.grid.spec(), **task, "exact": self.settings.exact}
                yield digest_of([spec, sums])[:20], Shard(work, spec, sums, references)

    @cached_property
    def _parts(self) -> list[tuple[Workload, list[Workload]]]:
        return [(group, list(split(group))) for group in self._groups]

    def summarising(self) -> Cost:
        tables = [*self.figure_tables, *(["policies"] if self.settings.policies else [])]
        costs = (work.summarising(tables, self.settings.paths) for work in self._groups)
        seconds, memory, disk = zip(*costs, strict=True)
        return Cost(sum(seconds), max(memory), sum(disk))

    def costs(self) -> Iterator[Cost]:
        """The estimated cost of each of its jobs."""
        yield from (shard.cost() for shard in (self.shards | self.chart_shards).values())
        if self.info.games:
            yield from (shard.work.simulating() for shard in self.shards.values())
        yield self.summarising()
        if self.draws:
            yield self.work.drawing()

    def notes(self) -> Iterator[str]:
        rows, rates, turns = (range(len(self.grid.axes.get(name, [0]))) for name in _NOTED_AXES)
        for row, rate in islice(product(rows, rates), 100):
            ends = (dict(zip(_NOTED_AXES, (row, rate, n), strict=True)) for n in turns[:12])
            games = (self.grid.corner(placeholder, **end) for end in ends)
            yield from next(filter(None, map(notes_on, games)), [])
        if repeats := self.table.repeats:
            yield f"a row that repeats an earlier one counts once, which leaves out {repeats:,}."
        if unused := first_few(self.table.unused, _COLUMNS_NAMED):
            yield f"nothing reads these columns of rows, so they are left out: {'; '.join(unused)}."
        if self.info.are_rows_apart and not self.info.named_by and self.settings.draw != []:
            yield "no number tells the rows apart; name them, with named_by, to get their figures."


class Plan:
    """A config's experiments and shards. Making one may run the user's code, in a worker."""

    def __init__(self, config: Config, root: Path, home: Home | None = None) -> None:
        """`root` is the working folder. A cluster's node gives the `home` that the run recorded."""
        self.config = config
        self.worker = worker = Worker(lambda: home or config.freeze(scratch()))
        self._store = root.absolute() / STORE
        self._solved = {file.stem for file in self._store.glob("*.solutions")}
        self.date = config.archive.date or _source_date()
        self.macro_prefixes = macro_words(config.experiments)
        self.sizes = SizeCache(config, root.absolute(), worker)
        self.experiments: dict[str, ExperimentPlan] = {}
        for name, settings in config.experiments.items():
            with located(f"experiments.{name}"):
                self.experiments[name] = e = ExperimentPlan(name, config, self.sizes, worker)
                if e.shards.keys() - self._solved:  # Or the user's code need not even be imported.
                    check_parameters(settings, e.table, worker)
        self.reads = sorted({read for e in self.experiments.values() for read in e.table.reads})

    @cached_property
    def shards(self) -> dict[str, Shard]:
        each = (e.shards | e.chart_shards for e in self.experiments.values())
        return {name: shard for shards in each for name, shard in shards.items()}

    @cached_property
    def figure_record(self) -> dict[str, Any]:
        """All that drawing needs besides the tables, so that `load` can draw with no planning."""
        experiments = {
            name: {"info": asdict(e.info), "tables": e.figure_tables}
            for name, e in self.experiments.items()
        }
        return {"settings": self.config.figures.settings(), "experiments": experiments}

    @cached_property
    def changed_functions(self) -> set[str]:
        """The user's functions that now answer otherwise than they did in some stored game."""
        changed: set[str] = set()
        for name, shard in self.shards.items():
            if name in self._solved and shard.to_ask_again and not shard.to_ask_again & changed:
                stored = self._store / f"{name}.exact.npz"
                changed |= self.worker.call("a stored game", changed_in, shard.spec, stored)
        return changed

    def count_jobs(self) -> int:
        """How many jobs a first run has."""
        samples = {
            (shard, e.info.games, e.settings.seed)
            for e in self.experiments.values()
            for shard in e.shards
            if e.info.games
        }
        per_run = ("build_report", "tidy", "all")
        others = sum(1 + e.draws for e in self.experiments.values()) + len(self.config.outputs)
        return len(self.shards) + len(samples) + others + len(per_run)

    def shared_macros(self, name: str) -> list[str]:
        """The names that both this experiment and another could give to a LaTeX macro."""
        by_prefix = {self.macro_prefixes[n]: e for n, e in self.experiments.items()}

        def macros(prefix: str) -> set[str]:
            return possible_macros(prefix, by_prefix[prefix].info, by_prefix[prefix].table.names)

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
        return list(dict.fromkeys(notes))


def _source_date() -> str | None:
    """The day that SOURCE_DATE_EPOCH gives, if it is set."""
    if not (seconds := os.environ.get("SOURCE_DATE_EPOCH")):
        return None
    with suppress(ValueError, OverflowError, OSError):
        return datetime.datetime.fromtimestamp(int(seconds), datetime.UTC).date().isoformat()
    raise InputError(
        f"SOURCE_DATE_EPOCH is {seconds!r}; give whole seconds since 1970, or unset it"
    )
