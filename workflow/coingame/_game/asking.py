"""Call a user's function with the arguments that it names, and see that its answers repeat."""

import inspect
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from fractions import Fraction
from itertools import cycle, islice
from typing import Any

from coingame._game.game import Game, fields_of, first_state
from coingame._game.moves import Place, place
from coingame._game.parameters import ARGUMENTS, PARAMETERS, Function
from coingame._reading.errors import InputError, explained, quoted, suggestion

_FEWEST_REPEATS, _MOST_REPEATS = 20, 256
_MOVES_PER_REPEAT = 10  # A long answer counts as several.
_STRATEGIES = ("strategy", "opponent")  # The roles that may be written as f(game, turn, score).
_BY_POSITION = inspect.Parameter.POSITIONAL_ONLY, inspect.Parameter.POSITIONAL_OR_KEYWORD

Sample = list[tuple[Place, object]]  # Positions, with what a function answered there.
answer_listeners: list[Callable[..., None]] = []  # Each is shown what every Asker has kept.


def _arguments(function: Function) -> list[inspect.Parameter]:
    with suppress(TypeError, ValueError):  # Some built-in functions have no signature.
        return list(inspect.signature(function).parameters.values())
    return [inspect.Parameter("arguments", inspect.Parameter.VAR_POSITIONAL)]


def keywords_of(functions: Iterable[Function]) -> set[str]:
    """The names that these functions take. "**" is any name."""
    return {_keyword(argument) for function in functions for argument in _arguments(function)}


def _keyword(argument: inspect.Parameter) -> str:
    stars = {argument.VAR_POSITIONAL: "*", argument.VAR_KEYWORD: "**"}
    return stars.get(argument.kind, argument.name)  # type: ignore[call-overload, no-any-return]


def _goes_by_position(arguments: list[inspect.Parameter], game: Game) -> bool:
    """Whether a strategy is f(game, turn, score) under any names, or else names what it needs."""
    first, usual = [a for a in arguments[:3] if a.kind in _BY_POSITION], ARGUMENTS[:3]
    if len(first) < 3 and "*" not in map(_keyword, arguments):
        return False
    # Nobody calls the score `turn`, or after a field. Any unknown name beside that is a slip.
    for argument, expected in zip(first, usual, strict=False):
        if argument.name != expected and argument.name in (*usual, *fields_of(game)):
            return False
    # But the score may happen to be called like one of these, so then every name must be known.
    others = {*game.parameters} | ({"state"} if first_state(game) is not None else set())
    has_unknown = any(a.name not in (*usual, *others) and a.default is a.empty for a in first)
    if has_unknown or others.isdisjoint(names := [a.name for a in first]):
        return True
    if len(names) == 3 and names[0] == "game" and names[1] != "state" and names[2] in others:
        raise InputError(
            f"its argument {names[2]!r} may mean the score, or the game's own {names[2]}; take "
            f"(game, turn, score), and after those any of {', '.join(sorted(others))}"
        )
    return False


def named(keywords: set[str], offered: Iterable[str]) -> list[str]:
    """Those of the `offered` names that a function with these `keywords` takes."""
    return [name for name in offered if name in keywords or "**" in keywords]


class Asker:
    """Calls a user's function, and keeps a sample of its answers for `check_repeatable`."""

    def __init__(self, function: Function, role: str, game: Game) -> None:
        arguments, fields = _arguments(function), list(fields_of(game))
        self._by_position = role in _STRATEGIES and _goes_by_position(arguments, game)
        withheld = ARGUMENTS[:3] if self._by_position else ["turn"] if role == "payoff" else []
        offered = [name for name in (*ARGUMENTS, *fields, *game.parameters) if name not in withheld]
        if self._by_position:
            arguments = [a for i, a in enumerate(arguments) if i >= 3 or a.kind not in _BY_POSITION]
        for argument in (a for a in arguments if a.kind != a.VAR_POSITIONAL):
            if argument.name == "turn" and game.turns is None and role not in _STRATEGIES:
                raise InputError("a game with no last turn has no `turn`; keep a count in `state`")
            is_needed = argument.default is argument.empty and argument.kind != argument.VAR_KEYWORD
            if is_needed and (argument.name not in offered or argument.kind == _BY_POSITION[0]):
                name = argument.name
                fix = f"add it to parameters or columns, or {suggestion(name, offered)}"
                fix = f"take `game`, and read game.{name}" if name in PARAMETERS else fix
                raise InputError(f"it has an argument {name!r} that the game cannot give; {fix}")
        self._about = function, role, game
        self.names = named(set(map(_keyword, arguments)), offered)
        given: dict[str, Any] = {"game": game, **game.parameters}
        fixed = {name: given[name] for name in self.names if name in given}
        self._fixes = _fixes(role, fixed)
        if game.turns is None:
            self._fixes["TypeError: .*'NoneType'"] = "here `turn` is None, as is an unread score"
        self._function, self._fixed = function, fixed
        self._varying = [(name, i) for i, name in enumerate(ARGUMENTS[1:]) if name in self.names]
        self._fields = [(name, i) for i, name in enumerate(fields) if name in self.names]
        self.names += ["state"] if self._fields else []
        if len(fields) == 1 and self._fields:
            self._varying, self._fields = [*self._varying, (fields[0], 2)], []
        self._sample: Sample = []
        self._early: Sample = []  # Answers 0, 1, 2, 4, 8..., as the first turns have few positions.
        self._asked, self._next_kept, self._stride, self._cost = 0, 0, 1, 0.0

    def answers(self, places: Iterable[Place]) -> Iterator[Any]:
        """Use each before taking the next, as a function may refill one dict."""
        function, keywords, varying = self._function, dict(self._fixed), self._varying
        game, fields = self._about[2] if self._by_position else None, self._fields
        for where in places:
            for name, part in varying:
                keywords[name] = where[part]
            for name, part in fields:
                keywords[name] = where[2][part]  # type: ignore[index]
            try:
                answer = function(game, *where[:2], **keywords) if game else function(**keywords)
            except (Exception, SystemExit) as error:
                cause = explained(error, self._fixes)
                raise InputError(f"at {place(*where)} it raised {cause}") from error
            if self._asked == self._next_kept:
                self._keep(where, answer)
            self._asked += 1
            yield answer

    def _keep(self, where: Place, answer: object) -> None:
        """Keep an even sample, by halving it whenever it is full."""
        asked, kept = self._asked, (where, as_it_stands(answer))
        if asked.bit_count() < 2:
            self._early.append(kept)
        if asked % self._stride == 0:
            self._sample.append(kept)
            self._cost += 1 + (len(answer) / _MOVES_PER_REPEAT if isinstance(answer, dict) else 0)
            if self._cost > _MOST_REPEATS and len(self._sample) > _FEWEST_REPEATS:
                self._sample, self._stride = self._sample[::2], 2 * self._stride
                self._cost /= 2
        self._next_kept = min(1 << asked.bit_length(), (asked // self._stride + 1) * self._stride)

    def check_repeatable(self) -> None:
        """Refuse a function whose answers change. Asking last first catches a count of turns."""
        for listener in answer_listeners:
            listener(*self._about, self._early, self._sample)
        repeats = max(len(self._sample), _FEWEST_REPEATS)
        for where, answer in list(islice(cycle(reversed(self._sample)), repeats)):
            if (again := as_it_stands(*self.answers([where]))) != answer:
                fix = "put chance in a move's outcomes"
                if self._about[1] in _STRATEGIES:
                    fix = "return {move: probability} to mix moves"
                raise InputError(
                    f"at {place(*where)} it answered {quoted(answer)}, and later {quoted(again)}; "
                    f"a function must not be random or keep a count, so {fix}, and put a count in "
                    "`state` or `coin_budget`"
                )


def _fixes(role: str, fixed: dict[str, Any]) -> dict[str, str]:
    """Fixes for the errors that come of how a function is called, as `explained` takes them."""
    fixes = {
        r"TypeError: .*\(\) got an unexpected keyword": "if it is under a decorator, put "
        "@functools.wraps(function) on that one's wrapper, so that it is given only what it names",
    }
    fractions = [name for name, value in fixed.items() if isinstance(value, Fraction)]
    if fractions or "game" in fixed or role in _STRATEGIES:
        floats = " and ".join(f"float({name})" for name in fractions or ["game.p_heads"])
        fixes[r"(?s)\w*Error: .*(Fraction|ufunc|dtype\('O'\)|object (array|dtype))"] = (
            f"a number that is not whole arrives as a Fraction, so write it like {floats}"
        )
    fixes["(Key|Index|ZeroDivision|Overflow|Assertion)Error|ValueError: .*(domain|empty)"] = (
        "it is asked about every position that play can reach, however unlikely, so add a case "
        "for this one" + (", or return {} if the game is over there" if role == "moves" else "")
    )
    return fixes


def as_it_stands(answer: object) -> object:
    """A copy of an answer to compare later, as a function may go on to change its own."""
    if isinstance(answer, Mapping):
        return [(m, dict(o) if isinstance(o, dict | Mapping) else o) for m, o in answer.items()]
    return answer
