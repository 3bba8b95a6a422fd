"""Play many games of coins or named moves side by side, from raw random bits.

NumPy keeps a bit generator's stream the same across versions, but not its distributions.
"""

from functools import lru_cache
from typing import Any

import numpy as np
from numba.extending import intrinsic

from coingame._game.moves import Array, Coins, MoveSet
from coingame._solve.jit import Kernel

Stream = tuple[np.uint64, np.uint64, np.uint64, np.uint64]

_BATCH = 2**15  # Games played side by side. It decides which bits each gets, so it is fixed.
_RAREST = 2.0**-70  # 64 random bits cannot draw anything this unlikely.


def play(
    move_set: MoveSet, spans: Array, moves: Array, start: int, games: int, stream: np.random.SFC64
) -> tuple[int, Array]:
    """Follow a policy's moves, given as the parts of a VectorByTurn, from the score `start`.

    Returns a score, and how many games ended on each score from that one up.
    """
    below, above = len(spans) * max(0, -move_set.down), len(spans) * max(0, move_set.up)
    counts = np.zeros(below + 1 + above, np.int64)
    spans = spans - np.array([start - below, 0, 0])
    state = tuple(stream.state["state"]["state"])
    _play.compiled(counts, below, games, spans, moves, state, *_dice(move_set))
    return start - below, counts


@lru_cache(maxsize=4)
def _dice(move_set: MoveSet) -> tuple[int, int, Array, Array]:
    """How to draw moves. Up to 64 fair coins are each one bit, in a lane of 16, 32 or 64.

    Anything else takes Walker's alias method, which has a threshold and two changes in each cell.
    """
    if isinstance(move_set, Coins) and 2 * move_set.p_heads == 1 and move_set.most <= 64:
        lane = next(bits for bits in (16, 32, 64) if bits >= move_set.most)
        return lane, move_set.fewest, np.zeros(0, np.uint64), np.zeros(0, np.int32)
    moves = [(changes[p > _RAREST], p[p > _RAREST]) for changes, p in move_set.distributions()]
    bits = max(1, *((len(changes) - 1).bit_length() for changes, _ in moves))
    thresholds = np.empty((len(moves), 2**bits), np.uint64)
    pairs = np.empty((len(moves), 2**bits, 2), np.int32)
    for move, (changes, chances) in enumerate(moves):
        kept, aliases = _alias_table.suited_to(2**bits)(chances, 2**bits)
        thresholds[move] = kept * 2.0 ** (64 - bits)
        pairs[move, :, 0] = changes.take(aliases)
        pairs[move, :, 1] = changes.take(np.arange(2**bits), mode="clip")
    return bits, 0, thresholds.ravel(), pairs.ravel()


def _alias_loop(chances: Array, cells: int) -> tuple[Array, Array]:
    """Vose's construction: each cell keeps a share for itself, and gives the rest to one other."""
    kept = np.zeros(cells)
    kept[: len(chances)] = chances * cells
    aliases = np.full(cells, chances.argmax())
    small = [cell for cell in range(cells) if kept[cell] < 1]
    large = [cell for cell in range(cells) if kept[cell] >= 1]
    while small and large:
        short, tall = small.pop(), large[-1]
        aliases[short] = tall
        kept[tall] -= 1 - kept[short]
        if kept[tall] < 1:
            small.append(large.pop())
    return np.minimum(kept, 1.0), aliases


def _play_loop(
    counts: Array, start: int, games: int, spans: Array, moves: Array, stream: Stream,
    bits: int, fewest: int, thresholds: Array, pairs: Array,
) -> None:  # fmt: skip
    """A game's `slot` is its score, as an index into `counts`."""
    slots = np.empty(_BATCH, np.uint32)
    masks, all_tails = np.empty(len(counts), np.uint64), np.empty(len(counts), np.uint32)
    for played in range(0, games, _BATCH):
        size = min(_BATCH, games - played)
        slots[: size + 3] = start  # Spare games use up the last word's lanes.
        for turn in range(len(spans)):
            first, row = spans[turn, 0], moves[spans[turn, 1] : spans[turn, 2]]
            if len(thresholds):
                stream = _roll(slots[:size], row, first, stream, bits, thresholds, pairs)
                continue
            _lay_out(masks, all_tails, slots[: size + 3], row, first, fewest)
            # A tuple's length is part of its type, so the loop over lanes is unrolled.
            if bits == 16:
                stream = _flip(slots, size, (0, 16, 32, 48), masks, all_tails, stream)
            elif bits == 32:
                stream = _flip(slots, size, (0, 32), masks, all_tails, stream)
            else:
                stream = _flip(slots, size, (0,), masks, all_tails, stream)
        for game in range(size):
            counts[slots[game]] += 1


def _lay_out(
    masks: Array, all_tails: Array, slots: Array, row: Array, first: int, fewest: int
) -> None:
    """For each slot in use: a bit for each coin to flip, and the slot if none shows heads."""
    lowest = highest = slots[0]
    for game in range(len(slots)):
        lowest, highest = min(lowest, slots[game]), max(highest, slots[game])
    for slot in range(np.int64(lowest), np.int64(highest) + 1):
        coins = fewest + row[min(max(slot - first, 0), len(row) - 1)]
        masks[slot] = ~np.uint64(0) >> np.uint64(64 - coins) if coins else np.uint64(0)
        all_tails[slot] = slot - coins


def _flip(
    slots: Array, size: int, lanes: tuple[int, ...], masks: Array, all_tails: Array, stream: Stream
) -> Stream:
    for group in range((size + len(lanes) - 1) // len(lanes)):
        word, stream = _draw(stream)
        for lane in range(len(lanes)):
            game = np.uint64(group * len(lanes) + lane)
            heads = _popcount(word >> np.uint64(lanes[lane]) & masks[slots[game]])
            slots[game] = all_tails[slots[game]] + heads + heads
    return stream


def _roll(
    slots: Array, row: Array, first: int, stream: Stream,
    bits: int, thresholds: Array, pairs: Array,
) -> Stream:  # fmt: skip
    """A word's top bits pick one of the move's cells, and the rest one of its two changes."""
    cell_bits, rest_bits = np.uint64(bits), np.uint64(64 - bits)
    rest = (np.uint64(1) << rest_bits) - np.uint64(1)
    for game in range(len(slots)):
        word, stream = _draw(stream)
        move = row[np.uint64(min(max(slots[game] - first, 0), len(row) - 1))]
        cell = np.uint64(move) << cell_bits | word >> rest_bits
        slots[game] += pairs[cell + cell + np.uint64(word & rest < thresholds[cell])]
    return stream


def _draw(stream: Stream) -> tuple[np.uint64, Stream]:
    """The next word of Chris Doty-Humphrey's SFC64, as NumPy gives it, and the state after it."""
    a, b, c, counter = stream
    word = a + b + counter
    rotated = c << np.uint64(24) | c >> np.uint64(40)
    return word, (b ^ b >> np.uint64(11), c * np.uint64(9), rotated + word, counter + np.uint64(1))


@intrinsic  # type: ignore[untyped-decorator]
def _popcount(_context: Any, word: Any) -> Any:
    return word(word), lambda _context, builder, _signature, words: builder.ctpop(words[0])


_play = Kernel(_play_loop, leaves=[_lay_out, _flip, _roll, _draw])
_alias_table = Kernel(_alias_loop)
