"""The loops over a stage's outcomes. Each runs compiled on floats, and as it stands on integers.

An outcome leads to the cell `origin_cell[node] + offset + shift`: see `GraphStage`.
"""

from typing import Any

import numpy as np

from coingame._game.moves import Array
from coingame._solve.jit import PRIME, Kernel

VALUE, WIN, RESIDUE = range(3)  # What a row of figures is about.


def run(kernel: Kernel, outcomes: int, *arrays: Array) -> None:
    if any(a.dtype == object for a in arrays) or kernel.suited_to(outcomes) is kernel.loop:
        # Python reads a memoryview faster than an array.
        kernel.loop(*(a if a.dtype == object else a.data for a in arrays))
    elif kernel in (BEST, EXPECT):  # Numba indexes faster with unsigned integers, which add alike.
        kernel.compiled(*(a.view(np.uint64) if a.dtype == np.int64 else a for a in arrays))
    else:
        kernel.compiled(*arrays)


def _best(
    first_outcome: Array, node: Array, shift: Array, origin_cell: Array, offsets: Array,
    firsts: Array, sizes: Array, signs: Array, chances: Array, residues: Array,
    kinds: Array, slack: Array, rows: Array, cells: Array, tied: Array, merits: Array,
    found: Array, picks: Array,
) -> None:  # fmt: skip
    """One step of backward induction, with the tie rule.

    `cells` has a row of following figures for each of `kinds`, beginning at `rows`. Each row in
    turn narrows down a position's `tied` moves, and gives `found` the best mean. A row of residues
    only checks the tie: it gives NaN if they differ, here or ahead. `picks` gets the first and last
    move that are left, and how many have the best value. `tied` and `merits` are room to work in.
    """
    last_outcome = first_outcome[1:]
    for position in range(len(offsets)):
        first, sign = firsts[position], signs[position]
        count = best = sizes[position]
        for index in range(count):
            tied[index] = first + index
        for row in range(len(kinds)):
            kind, offset = kinds[row], offsets[position] + rows[row]
            count = 1 if kind == WIN and sign < 0 else count  # The opponent takes their first best.
            weights = residues if kind == RESIDUE else chances
            top: Any = 0
            for index in range(count):
                mean: Any = 0
                for o in range(first_outcome[tied[index]], last_outcome[tied[index]]):
                    mean += weights[o] * cells[origin_cell[node[o]] + offset + shift[o]]
                merits[index] = mean = sign * mean
                top = mean if index == 0 or mean > top else top
            if kind == RESIDUE:
                top = int(sign * merits[0]) % PRIME if merits[0] == merits[0] else merits[0]
                for index in range(1, count):
                    if merits[index] != merits[index] or int(sign * merits[index]) % PRIME != top:
                        top = np.nan
                        break
            else:
                enough, kept = top - slack[0] * (abs(top) + slack[row + 1]), 0
                for index in range(count):
                    if merits[index] >= enough:
                        tied[kept] = tied[index]
                        kept += 1
                top, count, best = sign * top, kept, kept if kind == VALUE else best
            found[row * len(offsets) + position] = top
        picks[position, 0], picks[position, 1] = tied[0] - first, tied[count - 1] - first
        picks[position, 2] = best


def _expect(
    first_outcome: Array, node: Array, shift: Array, origin_cell: Array, offsets: Array,
    weights: Array, first_move: Array, first_in_table: Array, moves: Array, cells: Array,
    means: Array,
) -> None:  # fmt: skip
    """Fills `means` with the mean of `cells` after each of `moves`."""
    index, last_outcome = 0, first_outcome[1:]
    for position in range(len(offsets)):
        offset, end = offsets[position], first_move[position + 1]
        to_table = first_in_table[position] - first_move[position]
        while index < len(moves) and moves[index] < end:
            move = moves[index] + to_table
            mean: Any = 0
            for outcome in range(first_outcome[move], last_outcome[move]):
                mean += (
                    weights[outcome] * cells[origin_cell[node[outcome]] + offset + shift[outcome]]
                )
            means[index] = mean
            index += 1


def _push(
    first_outcome: Array, node: Array, shift: Array, origin_cell: Array, offsets: Array,
    weights: Array, moves: Array, reach: Array, cells: Array,
) -> None:  # fmt: skip
    """Adds each position's `reach` to `cells`, shared out among the outcomes of its move."""
    for position in range(len(moves)):
        if reach[position]:
            for outcome in range(
                first_outcome[moves[position]], first_outcome[moves[position] + 1]
            ):
                cell = origin_cell[node[outcome]] + offsets[position] + shift[outcome]
                cells[cell] += weights[outcome] * reach[position]


def _widen(
    node: Array, shift: Array, begins: Array, ends: Array, least: Array, most: Array,
    lowest: Array, highest: Array,
) -> None:  # fmt: skip
    """Widens each node's `lowest` and `highest` offset, to hold all that a run of outcomes leads
    to from the offsets `least` to `most`."""
    for index in range(len(begins)):
        for outcome in range(begins[index], ends[index]):
            lowest[node[outcome]] = min(lowest[node[outcome]], least[index] + shift[outcome])
            highest[node[outcome]] = max(highest[node[outcome]], most[index] + shift[outcome])


def _mark(
    node: Array, shift: Array, begins: Array, ends: Array, origin_cell: Array, offsets: Array,
    cells: Array,
) -> None:  # fmt: skip
    """Marks the cells that each position's run of outcomes leads to."""
    for position in range(len(offsets)):
        for outcome in range(begins[position], ends[position]):
            cells[origin_cell[node[outcome]] + offsets[position] + shift[outcome]] = True


BEST, EXPECT, PUSH = Kernel(_best), Kernel(_expect), Kernel(_push)
WIDEN, MARK = Kernel(_widen), Kernel(_mark)
