"""Keep some of what a shard's functions answered, and ask them again.

No list of the ways to read something is ever whole. But a function that now answers otherwise has
changed, whatever the cause.
"""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from itertools import product
from pathlib import Path
from secrets import token_hex
from typing import Any, NamedTuple

import numpy as np

from coingame._game.asking import Asker, Sample, answer_listeners, as_it_stands
from coingame._game.game import Game
from coingame._game.parameters import Function, as_json
from coingame._game.strategies import changed, read_changes
from coingame._reading.errors import InputError
from coingame._reading.files import digest_of
from coingame._study.grid import Grid
from coingame._study.user_code import load_function, start_afresh

_RULES = "moves", "payoff", "opponent", "mover"
_FEWEST = 6  # Questions kept for each function of a game. There are more if the answers are short:
_CHARACTERS, _CHARACTERS_IN_A_SHARD = 10_000, 1_000_000
_CHARACTERS_IN_A_QUESTION = 20


class Answers(NamedTuple):
    function: str
    places: list[Any]
    digest: str  # Of the answers there.


class Rechecker:
    """Asks the functions of one shard, whose `spec` this is. Its games go by their numbers."""

    def __init__(self, spec: dict[str, Any]) -> None:
        self._grid = Grid.from_spec(spec["grid"])
        self._own = [strategy for strategy in spec["strategies"] if isinstance(strategy, dict)]
        self._indices = list(product(*(range(len(axis)) for axis in self._grid.axes.values())))
        self._load = cache(load_function)
        self.numbers = range(len(self._indices))

    def start_afresh(self) -> None:
        start_afresh()
        self._load.cache_clear()

    def game(self, number: int) -> Game:
        indices = dict(zip(self._grid.axes, self._indices[number], strict=True))
        return self._grid.corner(self._load, **indices)

    @contextmanager
    def watching(self) -> Iterator[Callable[[Game], list[Answers]]]:
        """Yields a function that gives what to keep of a game that is solved meanwhile."""
        seen: dict[tuple[str, str, str], Answers] = {}
        room = min(_CHARACTERS, _CHARACTERS_IN_A_SHARD // len(self.numbers))

        def keep(function: Function, role: str, game: Game, early: Sample, sample: Sample) -> None:
            each = _CHARACTERS_IN_A_QUESTION + len(repr(sample[len(sample) // 2 :][:1]))
            stride = max(1, len(sample) // max(_FEWEST, room // each))
            few = list(dict(early + sample[::stride] + sample[-1:]).items())
            kept = Answers(as_json(function), [p for p, _ in few], _digest([a for _, a in few]))
            seen.setdefault((kept.function, role, repr(game)), kept)

        answer_listeners.append(keep)
        try:
            yield lambda game: [seen[as_json(f), r, repr(g)] for f, r, g in self.functions(game)]
        finally:
            answer_listeners.remove(keep)

    def asked_again(self, number: int, kept: list[Answers], alone: bool = False) -> list[Answers]:
        """The same questions, with today's answers. `alone` imports the user's files afresh."""
        if alone:
            self.start_afresh()
        try:
            askers = (Asker(*about) for about in self.functions(self.game(number)))
            return [_asked(*pair) for pair in zip(askers, kept, strict=True)]
        except InputError:  # That equals no answer. Whoever solves the game meets the fault.
            return [each._replace(digest=token_hex()) for each in kept]

    def functions(self, game: Game) -> list[tuple[Function, str, Game]]:
        """A game's functions, each with its role and its game, loaded in a job's order."""
        found, games = [], [game]
        for own in self._own:
            if "python" in own:
                found.append((self._load(own["python"]), "strategy", game))
            elif "optimal_for" in own:
                games.append(changed(game, read_changes(own["optimal_for"], self._load)))
        rules = ((getattr(each, role), role, each) for each in games for role in _RULES)
        return [about for about in rules if callable(about[0])] + found


def ask_all_again(
    spec: dict[str, Any], kept: list[list[Answers]], alone: bool
) -> list[list[Answers]]:
    """Each game's kept questions with today's answers. The last game is asked first."""
    rechecker = Rechecker(spec)
    return [rechecker.asked_again(n, kept[n], alone) for n in reversed(rechecker.numbers)][::-1]


def changed_in(spec: dict[str, Any], stored: Path) -> set[str]:
    """The functions that answer otherwise than they did, in the first game where any does."""
    rechecker, games = Rechecker(spec), []
    with suppress(Exception), np.load(stored) as arrays:  # Its receipt shows any damage.
        games = json.loads(arrays["answers"].item())
    for number, lists in enumerate(games):
        kept = [Answers(name, list(map(_tuples, places)), digest) for name, places, digest in lists]
        if rechecker.asked_again(number, kept) != kept:  # What was asked before may be to blame.
            again = rechecker.asked_again(number, kept, alone=True)
            if differing := {old.function for old in kept if old not in again}:
                return differing
    return set()


def _asked(asker: Asker, kept: Answers) -> Answers:
    return kept._replace(digest=_digest(list(map(as_it_stands, asker.answers(kept.places)))))


def _digest(answers: list[object]) -> str:
    """A digest of answers. Floats count to 12 digits, as a last bit can depend on the machine."""
    return digest_of(re.sub(r"\d+\.\d+", lambda n: f"{float(n[0]):.12g}", repr(answers)))[:16]


def _tuples(stored: Any) -> Any:
    return tuple(map(_tuples, stored)) if isinstance(stored, list) else stored
