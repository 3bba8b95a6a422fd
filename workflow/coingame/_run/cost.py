"""Estimates of CPU time, memory and disk, from games' sizes. The constants fit `benchmarks/`."""

import math
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product, starmap
from statistics import fmean
from typing import Any, NamedTuple

from coingame._game.game import move_set_of
from coingame._game.moves import Coins, MoveSet, undecided_positions, undecided_width
from coingame._game.parameters import PARAMETERS, UNLIMITED
from coingame._game.size import Size, plain_size
from coingame._game.strategies import TIE_RULES
from coingame._study.description import Description
from coingame._study.grid import ROW, Axis, Grid, Row, placeholder

# Plain games that differ only in these share a backward pass.
SHARING = ("opponent_rate", "target", "head_start", "turns")
_MEGABYTE = 10**6
_EXACT_SLOWDOWN = 100
_TURNS_IF_UNLIMITED = 100  # A guess at the mean, which only solving can tell.


class Cost(NamedTuple):
    seconds: float
    memory_mb: float = 300
    disk_bytes: float = 0

    def memory_request(self, attempt: int) -> int:
        """Megabytes, with room to spare, doubling at each attempt."""
        return math.ceil(2 * self.memory_mb / 100) * 100 << (attempt - 1)

    def minutes_request(self, attempt: int) -> int:
        return 5 + math.ceil(4 * self.seconds / 60) << (attempt - 1)


@dataclass
class Workload:
    """Playing and simulating an experiment's strategies in every game of `grid`."""

    grid: Grid
    info: Description
    exact: bool
    row_families: Sequence[str]  # `family_of` each of `grid.rows`, found once for all shards.
    general_size: Size | None = None  # Of each game, unless they are plain.

    def __post_init__(self) -> None:
        self.rows = self.grid.size * len(self.info.strategies)  # Of the summary.
        turns = self.grid.values("turns")
        self.turns, self.most_turns = fmean(map(_length, sample(turns))), _length(turns[-1])
        # How many of the grid's rows could share each backward pass.
        self.families = Counter([self.row_families[n] for n in self.grid.axes.get(ROW, [])] or [""])

    @cached_property
    def shapes(self) -> list[tuple[int, MoveSet]]:
        """An even sample of a plain grid's turns and caps, which are what its cost depends on."""
        move_sets = [move_set := move_set_of(self.grid.corner(placeholder))]
        if isinstance(move_set, Coins):
            caps = sample(self.grid.values("max_coins"))
            move_sets = [replace(move_set, most=cap) for cap in caps]
        return list(product(sample(self.grid.values("turns")), move_sets))

    @cached_property
    def size(self) -> Size:
        """The size of one game: the largest if they are general, and else the mean."""
        if self.general_size:
            return self.general_size
        return Size._make(map(fmean, zip(*starmap(plain_size, self.shapes), strict=True)))

    def pass_seconds(self) -> float:
        """One backward pass over one game."""
        each_turn, each_term = (3e-4, 2e-8) if self.general_size else (8e-6, 6e-10)
        seconds = each_turn * self.turns + each_term * self.size.terms
        return seconds * (_EXACT_SLOWDOWN if self.exact else 1)

    def final_scores(self) -> float:
        """Rows of the distributions. Parity leaves about half of the scores empty."""
        if self.general_size:
            return self.rows * (1 + self.size.positions / self.turns)
        return self.rows * fmean(1 + undecided_width(*shape) * 0.4 for shape in self.shapes)

    def passes(self) -> Cost:
        """The backward passes, which plain games share. Splitting a family repeats them."""
        axes, rules = self.grid.axes, max(1, len(TIE_RULES.keys() & self.info.strategies))
        if self.general_size:
            size = self.grid.size * (60 + 40 * rules) * self.size.positions
            seconds = self.grid.size * (3e-5 * self.size.asks + rules * self.pass_seconds())
            listed = 500 * self.grid.size * self.size.asks
            return Cost(seconds, (2 * size + listed) / _MEGABYTE, size / 4)
        sharers = math.prod(len(axes[name]) for name in SHARING if name in axes)
        each = self.grid.size // sharers // sum(self.families.values())
        count = rules * each * sum(min(2, sharers * rows) for rows in self.families.values())
        turns = self.grid.values("turns")[-1]
        longest = replace(self, grid=self.grid.restricted("turns", [turns]))
        positions = fmean(undecided_positions(*shape) for shape in longest.shapes)
        values = count * 16 * min(positions, 250_000 + positions / math.sqrt(turns))
        memory = (values + count * 4 * positions) / _MEGABYTE
        return Cost(count * longest.pass_seconds(), memory, values / 2)

    def solving(self) -> Cost:
        passes = self.passes()
        asked = self.grid.size * len(self.info.own_strategies) * self.size.positions
        size = 32 * self.final_scores() + 2 * asked + 24 * self.rows * self.turns
        return Cost(
            0.1 + passes.seconds + self.rows * (3e-4 + self.pass_seconds() / 3) + 2e-6 * asked,
            300 + passes.memory_mb + (2 * size + 2000 * self.rows) / _MEGABYTE,
            passes.disk_bytes + 16 * self.final_scores() + 300 * self.rows,
        )

    def charting(self, positions: int) -> Cost:
        """As much as best play takes, and that many `positions` more in each game."""
        (seconds, memory, _), rows = self.passes(), self.grid.size * positions
        return Cost(0.1 + seconds + 1e-4 * rows, 300 + memory + 2000 * rows / _MEGABYTE, 30 * rows)

    def simulating(self) -> Cost:
        fair = list(self.grid.values("p_heads")) == [0.5]
        # A strategy of the user's own may be mixed, which the quickest simulator cannot play.
        step = 1e-8 if self.general_size or self.info.own_strategies else 1e-9 if fair else 3e-9
        each = 2e-4 + self.turns * (1e-5 + self.info.games * step)
        return Cost(0.3 + self.rows * each, self.solving().memory_mb, 2 * self.final_scores())

    def summarising(self, tables: Collection[str], paths: int) -> Cost:
        """Writing the summary and these other `tables`, with that many `paths` of each strategy."""
        scores = self.final_scores() if "distributions" in tables else 0
        positions = self.listed_positions() if "policies" in tables else 0
        listing = 3e-3 + 3e-4 * self.turns + 8 * self.pass_seconds() + 1e-5 * self.size.asks
        each = listing if positions else 1.5e-4
        steps = self.rows * paths * self.turns
        stored = self.passes().memory_mb if positions + steps else 0
        return Cost(
            0.2 + self.rows * each + 8e-7 * scores + 2e-6 * positions + 1e-6 * steps,
            600 + 900 * self.rows / _MEGABYTE + stored,
            130 * self.rows + 9 * scores + 10 * positions + 3 * steps,
        )

    def listed_positions(self) -> float:
        """Rows of policies.parquet."""
        return self.rows * min(self.size.positions, 2 * 10**6)

    def drawing(self) -> Cost:
        rows = self.rows + (self.listed_positions() / 4 if self.grid.size == 1 else 0)
        solution = self.passes().memory_mb if self.grid.size == 1 else 0  # For the explorer.
        return Cost(2.5 + 2e-5 * rows, 450 + solution + 600 * rows / _MEGABYTE, 700_000)


def _length(turns: Any) -> int:
    return _TURNS_IF_UNLIMITED if turns == UNLIMITED else int(turns)


def family_of(row: Row) -> str:
    return repr([cell for cell in row.items() if cell[0] not in SHARING and cell[0] in PARAMETERS])


def sample(axis: Axis, most: int = 12) -> list[int]:
    """At most that many of an axis's values, evenly spread."""
    count = min(len(axis), most)
    return [axis[(2 * index + 1) * len(axis) // (2 * count)] for index in range(count)]
