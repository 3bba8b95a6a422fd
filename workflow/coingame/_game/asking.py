"""Call a user's function with the arguments that it names, and see that its answers repeat."""

import inspect
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from fractions import Fraction
from itertools import cycle, islice
from typing import Any

from coingame._game.game import Game
from coingame._game.moves import Place, place
from coingame._game.parameters import ARGUMENTS, PARAMETERS, Function
from coingame._reading.errors import InputError, explained, quoted, suggestion

_FEWEST_REPEATS, _MOST_REPEATS = 20, 256
_MOVES_PER_REPEAT = 10  # A long answer counts as several.
_STRATEGIES = ("strategy", "opponent")  # The roles that are called as f(game, turn, score).
_OFFERED = {"moves": ARGUMENTS, "mover": ARGUMENTS, "payoff": ("game", "score", "state")}
_BY_POSITION = inspect.Parameter.POSITIONAL_ONLY, inspect.Parameter.POSITIONAL_OR_KEYWORD

Sample = list[tuple[Place, object]]  # Positions, with what a function answered there.
answer_listeners: list[Callable[..., None]] = []  # Each is shown what every Asker has kept.


def _arguments(function: Function, role: str) -> list[inspect.Parameter]:
    """The arguments that a function takes by name. A strategy's first three go by position."""
    arguments: list[inspect.Parameter] = []
    with suppress(TypeError, ValueError):  # Some built-in functions have no signature.
        arguments += inspect.signature(function).parameters.values()
    if role in _STRATEGIES:
        arguments = [a for i, a in enumerate(arguments) if i >= 3 or a.kind not in _BY_POSITION]
    return [a for a in arguments if a.kind != a.VAR_POSITIONAL]


def keywords_of(functions: Iterable[tuple[str, Function]]) -> set[str]:
    """The names that functions take, each given with its role, like "moves". "**" is any name."""
    arguments = (a for role, function in functions for a in _arguments(function, role))
    return {"**" if a.kind == a.VAR_KEYWORD else a.name for a in arguments}


def named(keywords: set[str], offered: Iterable[str]) -> list[str]:
    """Those of the `offered` names that a function with these `keywords` takes."""
    return [name for name in offered if name in keywords or "**" in keywords]


class Asker:
    """Calls a user's function, and keeps a sample of its answers for `check_repeatable`."""

    def __init__(self, function: Function, role: str, game: Game) -> None:
        offered = (*_OFFERED.get(role, ["state"]), *game.parameters)
        for argument in _arguments(function, role):
            if argument.name == "turn" and game.turns is None:
                raise InputError("a game with no last turn has no `turn`; keep a count in `state`")
            is_needed = argument.default is argument.empty and argument.kind != argument.VAR_KEYWORD
            if is_needed and (argument.name not in offered or argument.kind == _BY_POSITION[0]):
                fix = f"add it to parameters, or {suggestion(name := argument.name, offered)}"
                fix = f"take `game`, and read game.{name}" if name in PARAMETERS else fix
                raise InputError(f"it has an argument {name!r} that the game cannot give; {fix}")
        self._about = function, role, game
        self.names = named(keywords_of([(role, function)]), offered)
        given: dict[str, Any] = {"game": game, **game.parameters}
        fixed = {name: given[name] for name in self.names if name in given}
        self._fixes = _fixes(role, fixed)
        if game.turns is None:
            self._fixes["TypeError: .*'NoneType'"] = "here `turn` is None, as is an unread score"
        self._is_strategy = role in _STRATEGIES
        self._function, self._fixed = function, fixed
        self._varying = [(name, i) for i, name in enumerate(ARGUMENTS[1:]) if name in self.names]
        self._sample: Sample = []
        self._early: Sample = []  # Answers 0, 1, 2, 4, 8..., as the first turns have few positions.
        self._asked, self._next_kept, self._stride, self._cost = 0, 0, 1, 0.0

    def answers(self, places: Iterable[Place]) -> Iterator[Any]:
        """Use each before taking the next, as a function may refill one dict."""
        function, keywords, varying = self._function, dict(self._fixed), self._varying
        game = self._about[2] if self._is_strategy else None
        for where in places:
            for name, part in varying:
                keywords[name] = where[part]
            try:
                answer = function(game, *where[:2], **keywords) if game else function(**keywords)
            except InputError as error:
                raise InputError(f"at {place(*where)}: {error}") from None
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
                if self._is_strategy:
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
        r"TypeError: .* but 3 were given": "a strategy is called as f(game, turn, score)",
    }
    fractions = [name for name, value in fixed.items() if isinstance(value, Fraction)]
    if fractions or "game" in fixed or role in _STRATEGIES:
        floats = " and ".join(f"float({name})" for name in fractions or ["game.p_heads"])
        fixes[r"\w*(Type|Attribute)Error: .*(Fraction|ufunc|dtype\('O'\))"] = (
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
