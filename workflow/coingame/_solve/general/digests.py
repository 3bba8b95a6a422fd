"""Name a game by what its functions answer, in a way that does not depend on how that is stored.

Each outcome, move and position gets a 64-bit hash of what it means, and hashes are added, so
neither numbering nor sharing shows. Ids and samples depend on this, so it must never change.
"""

import hashlib
from collections.abc import Iterable
from fractions import Fraction
from functools import cache
from typing import Any

import numpy as np

from coingame._game.moves import Array


def of_graph(graph: Any) -> str:
    """The digest of a GameGraph."""
    table, states = graph.table, graph.table.state_hashes
    first_move, first_outcome, node, change = table.edges
    chances, which = np.unique(table.chances.rounded[0], return_inverse=True)
    chance = _of_texts(map(_rounded, chances.tolist()))[which][table.chances.index]
    moves = np.add.reduceat(_mixed(chance, change, states[node]), first_outcome[:-1])
    places = np.arange(len(moves)) - first_move[:-1].repeat(np.diff(first_move))
    lists = np.add.reduceat(_mixed(moves, places), first_move[:-1])
    lists = _mixed(lists, _of_texts(map(cache(ascii), table.labels)), table.theirs)

    def total(layer: Any, meanings: Array, counted: Any) -> Any:
        each = _mixed(meanings, layer.scores(table), states[layer.nodes])
        return np.unique(each[counted]).sum(keepdims=True).astype("<u8").tobytes()

    digest, last = hashlib.sha256(), graph.stages[-1].following
    for stage in graph.stages:
        digest.update(total(stage.layer, lists[stage.move_lists], ~table.is_over[stage.move_lists]))
    payoffs = _of_texts(map(_rounded, graph.payoffs.amounts))[graph.payoffs.which.entries]
    digest.update(total(last, payoffs, table.is_over if table.is_endless else ...))
    return digest.hexdigest()


def of_states(table: Any) -> Array:
    """By node of a TransitionTable, the hash of its state."""
    return _of_texts(ascii(state) for _, state, _ in table.nodes)


def _of_texts(texts: Iterable[str]) -> Array:
    return np.frombuffer(b"".join(hashlib.sha256(t.encode()).digest()[:8] for t in texts), "<u8")


def _mixed(hashes: Array, *others: Array) -> Array:
    """One hash from several arrays of integers, by the last steps of Vigna's SplitMix64."""
    for other in others:
        hashes = hashes + other.astype(np.uint64)
        for shift, factor in (30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB), (31, 1):
            hashes = (hashes ^ hashes >> np.uint64(shift)) * np.uint64(factor)
    return hashes


def _rounded(number: float | Fraction) -> str:
    """To 12 digits, since a logarithm's last bit can depend on the machine. Whole numbers stay."""
    return str(int(number)) if number == int(number) else f"{float(number):.12g}"
