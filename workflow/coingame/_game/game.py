"""A `Game`: its checks and its spellings, and the `Rules` that figures and pages speak of."""

import hashlib
import json
import math
from collections.abc import Mapping
from dataclasses import dataclass, field, fields
from fractions import Fraction
from typing import Any

from coingame._game.moves import (
    Coins,
    Distribution,
    MoveSet,
    NamedMoves,
    Position,
    State,
    checked_state,
    read_state,
    state_text,
    undecided_positions,
)
from coingame._game.parameters import COIN_PARAMETERS, PARAMETERS, Function, as_json, read_own
from coingame._reading import limits
from coingame._reading.errors import InputError, located, quoted
from coingame._reading.scalars import Numeral, whole

_CONFLICTS = {
    ("target", "opponent_rate"): "target replaces opponent_rate",
    **{("moves", name): "moves replaces the coin parameters" for name in COIN_PARAMETERS},
    ("coin_budget", "moves"): "a budget is for coins, which moves replaces",
    ("coin_budget", "start_state"): "with a budget, the state is the coins left",
}
_ROUNDED_TO_TWO_PLACES = Fraction(34, 10_000)


class _Unstated(Fraction):
    """A default that a game with no target keeps only for the user's functions to read.

    `dataclasses.replace` passes every field on, so the value itself must say that it was not given.
    """


@dataclass(frozen=True, init=False, repr=False)
class Game:
    """One game of the family. With no arguments, the article's.

    Each turn the player flips from `min_coins` (0) to `max_coins` (10) coins that land heads with
    probability `p_heads` (1/2), and adds heads minus tails to a score that starts at `head_start`.
    Ending above the target, `turns × opponent_rate`, is worth 1, on it `draw_value`, below it 0.

    `moves`, as `{name: {score change: probability}}` or a function that gives them, replaces the
    three coin parameters, which are then None. `point_value` and `payoff` change what an ending is
    worth, and `coin_budget` makes coins scarce. `opponent` replies to each move: by chance, with
    "optimal" play, or as a strategy function does. The functions may name `state`, which begins as
    `start_state`, and any of `parameters`. With a `payoff`, `has_target` is false unless `target`
    or `opponent_rate` is given. There are then no wins, draws or losses.

    Numbers may be text ("1/2", "55%") and are kept exact.
    """

    turns: int
    max_coins: int | None
    opponent_rate: Fraction
    min_coins: int | None
    p_heads: Fraction | None
    head_start: int
    draw_value: Fraction
    moves: Mapping[str, Distribution] | Function | None
    point_value: Fraction = Fraction(0)
    coin_budget: int | None = None
    opponent: Distribution | Function | str | None = None
    payoff: Function | None = None
    start_state: State = None
    parameters: Mapping[str, int | Fraction] = read_own({})
    has_target: bool = field(default=True, init=False)

    def __init__(
        self,
        *,
        turns: Numeral | None = None,
        max_coins: Numeral | None = None,
        opponent_rate: Numeral | None = None,
        min_coins: Numeral | None = None,
        p_heads: Numeral | None = None,
        head_start: Numeral | None = None,
        draw_value: Numeral | None = None,
        moves: Mapping[Any, Mapping[Any, Numeral]] | Function | None = None,
        target: Numeral | None = None,
        point_value: Numeral | None = None,
        coin_budget: Numeral | None = None,
        opponent: Mapping[Any, Numeral] | Function | str | None = None,
        payoff: Function | None = None,
        start_state: State | list[Any] = None,
        parameters: Mapping[str, Numeral] | None = None,
    ) -> None:
        given = {name: value for name, value in locals().items() if value is not None}
        vars(self).update(_completed(given))
        _check(self)

    @property
    def target(self) -> Fraction:
        """The score to beat."""
        return self.turns * self.opponent_rate

    def __repr__(self) -> str:
        return f"Game({', '.join(f'{name}={value!r}' for name, value in spelled(self).items())})"


_FIELDS = [one.name for one in fields(Game) if one.init]


def _completed(given: dict[str, Any]) -> dict[str, Any]:
    """Every field of a Game, from the arguments that were given."""
    for (one, other), reason in _CONFLICTS.items():
        if one in given and other in given:
            raise InputError(f"{other}: {reason}; remove one or the other")
    values = {name: row.default for name, row in PARAMETERS.items()}
    if "moves" in given:
        values |= dict.fromkeys(COIN_PARAMETERS)
    if "opponent" in given:
        values["opponent_rate"] = Fraction(0)
    for name in (name for name in PARAMETERS if name in given):
        with located(name):
            # In Python, unlike in a file, the state "3" is not the state 3.
            is_state = name == "start_state" and not isinstance(given[name], list)
            values[name] = (checked_state if is_state else PARAMETERS[name].read)(given[name])
    if (target := values.pop("target")) is not None:
        values["opponent_rate"] = target / values["turns"]
    chosen = {name for name, value in given.items() if not isinstance(value, _Unstated)}
    values["has_target"] = "payoff" not in given or bool(chosen & {"target", "opponent_rate"})
    for name in "opponent_rate", "draw_value":
        is_stated = values["has_target"] or name in chosen
        values[name] = (Fraction if is_stated else _Unstated)(values[name])
    with located("parameters"):
        return values | {"parameters": read_own(given.get("parameters", {}))}


def _check(game: Game) -> None:
    if game.coin_budget is not None and game.min_coins:
        raise InputError("a coin_budget can run out, so it needs min_coins 0; remove min_coins")
    if opponent_has_moves(game) and (game.coin_budget is not None or callable(game.moves)):
        raise InputError(
            "an opponent who has your moves needs them the same in every position, so it cannot "
            "go with coin_budget or a moves function; remove one, or give the opponent's gains"
        )
    limits.TURNS.check(game.turns)
    if not callable(game.moves):
        _check_moves(game, move_set_of(game))
    limits.SCORE.check(max(abs(game.head_start), math.ceil(abs(game.target))))


def _check_moves(game: Game, move_set: MoveSet) -> None:
    if isinstance(move_set, Coins):
        fewest, most, budget = move_set.fewest, move_set.most, game.coin_budget
        if fewest > most:
            raise InputError(f"min_coins ({fewest}) is above max_coins ({most}); lower min_coins")
        limits.COINS.check(most)
        if not is_plain(game):
            limits.LISTED_COINS.check(most if budget is None else min(most, budget))
    limits.TURNS_BY_CAP.check(game.turns * max(move_set.up, -move_set.down))
    limits.UNDECIDED_POSITIONS.check(undecided_positions(game.turns, move_set))


def notes_on(game: Game) -> list[str]:
    """What is allowed in a game, but is probably not what was meant."""
    notes = []
    rate, simple = game.opponent_rate, game.opponent_rate.limit_denominator(12)
    meant = simple * game.turns
    is_near = 0 < abs(rate - simple) <= _ROUNDED_TO_TWO_PLACES and abs(game.target - meant) < 0.5
    is_rounding = _is_decimal(rate) and not _is_decimal(simple)
    if is_near and is_rounding and meant.denominator == 1:
        notes.append(
            f"the target is {float(game.target)!r}, which just misses {meant}, so ending on "
            f"{meant} is a {'win' if game.target < meant else 'loss'} and not a draw; if a draw "
            f"is meant, write opponent_rate as {simple}"
        )
    if game.payoff is not None and game.draw_value != PARAMETERS["draw_value"].default:
        notes.append("payoff replaces draw_value, which counts only if that function reads it")
    return notes


def _is_decimal(number: Fraction) -> bool:
    return 10**20 % number.denominator == 0


def is_plain(game: Game) -> bool:
    """Whether the game has fixed moves, no state, no reply and the article's step of a payoff.

    Its values then rise with the score from 0 to 1, which the plain engine depends on.
    """
    if not isinstance(game, Game):
        raise InputError(f"{quoted(game)} is not a game; make one, like Game(turns=10)")
    extras = game.coin_budget, game.opponent, game.payoff, game.start_state
    return not (callable(game.moves) or game.point_value or any(x is not None for x in extras))


def opponent_has_moves(game: Game) -> bool:
    return game.opponent == "optimal" or callable(game.opponent)


def first_state(game: Game) -> State:
    return game.start_state if game.coin_budget is None else game.coin_budget


def move_set_of(game: Game) -> MoveSet:
    """The moves of a game that has no moves function."""
    if isinstance(game.moves, Mapping):
        outcomes = tuple(tuple(move.items()) for move in game.moves.values())
        return NamedMoves(tuple(game.moves), outcomes)
    assert game.min_coins is not None and game.max_coins is not None and game.p_heads is not None
    return Coins(game.min_coins, game.max_coins, game.p_heads)


@dataclass(frozen=True)
class Target:
    """The article's payoff in whole scores: 1 above `floor`, `payoff_on_floor` on it, 0 below."""

    floor: int
    payoff_on_floor: Fraction
    can_draw: bool  # Only if the target is a whole number.


def target_of(game: Game) -> Target:
    rate = game.opponent_rate
    floor, beyond = divmod(game.turns * rate.numerator, rate.denominator)
    return Target(floor, Fraction(0) if beyond else game.draw_value, not beyond)


def possible_scores(game: Game, turn: int) -> range:
    """The bounds that any play keeps the score within, at the start of `turn`."""
    move_set, start, played = move_set_of(game), game.head_start, turn - 1
    return range(start + played * move_set.down, start + played * move_set.up + 1)


def _differs(game: Game, name: str) -> bool:
    default = PARAMETERS[name].default if name in PARAMETERS else {}
    return getattr(game, name) not in (None, default)


def stated(game: Game, name: str) -> Any:
    """A parameter's value, or None if the game has no use for it."""
    source = getattr(game, "opponent_rate" if name == "target" else name)
    return None if isinstance(source, _Unstated) else getattr(game, name)


def spelled(game: Game) -> dict[str, Any]:
    """The parameters in use, as JSON values that `Game` reads back exactly, but for functions."""
    values = ((n, stated(game, n)) for n in _FIELDS if n != "point_value" or game.point_value)
    return {name: as_json(value) for name, value in values if value not in (None, {})}


def keys_of(game: Game) -> dict[str, Any]:
    """The game as the key columns of a table."""
    keys: dict[str, Any] = {}
    for name in (*PARAMETERS, *game.parameters):
        value: Any = stated(game, name) if name in PARAMETERS else game.parameters[name]
        if name not in PARAMETERS and isinstance(value, str):  # The name of a row.
            keys[name] = str(value)
        elif name not in PARAMETERS or PARAMETERS[name].kind == "rational":
            keys[name] = None if value is None else float(value)
            keys[f"{name}_exact"] = None if value is None else str(value)
        elif name == "start_state":
            keys[name] = state_text(value)
        else:
            spelling = as_json(value)
            keys[name] = json.dumps(spelling) if isinstance(spelling, dict) else spelling
    return keys


def identity(game: Game, digest: str = "") -> str:
    """Names the game by what differs from the defaults, so a new parameter renames no game.

    A function counts by the `digest` of its answers, not by its name or its text.
    """
    values = {name: getattr(game, name) for name in _FIELDS if _differs(game, name)}
    differing = ((name, digest if callable(v) else as_json(v)) for name, v in values.items())
    return json.dumps(sorted(differing))


def game_id(game: Game, digest: str = "") -> str:
    return hashlib.sha256(identity(game, digest).encode()).hexdigest()[:16]


def position(game: Game, turn: object, score: object, state: object = None) -> tuple[int, Position]:
    """A turn and a position, as a user gave them. No state means the game's first."""
    with located("turn"):
        number = whole(turn)
        if not 1 <= number <= game.turns:
            raise InputError(f"there is no turn {number}; turns count from 1 to {game.turns}")
    with located("state"):
        known = first_state(game) if state is None else _state_in(game, state)
    with located("score"):
        return number, (whole(score), known)


def _state_in(game: Game, state: object) -> State:
    if first_state(game) is None:
        raise InputError("this game has no state; leave it out")
    if game.coin_budget is None:
        return read_state(state) if isinstance(state, list) else checked_state(state)
    if (left := whole(state, least=0)) > game.coin_budget:
        raise InputError(f"{left} coins are more than the budget; use 0 to {game.coin_budget}")
    return left


@dataclass
class Rules:
    """How to speak of one game or many. `parameters` are `spelled`, or None if they vary."""

    parameters: dict[str, Any]

    def __post_init__(self) -> None:
        given, moves = self.parameters, self.parameters.get("moves")
        self.moves = "coins" if moves is None else "named" if type(moves) is dict else "function"
        self.opponent = kind_of_opponent(given.get("opponent"))
        self.score = "lead" if self.opponent else "score"  # What to call it.

        self.has_budget = "coin_budget" in given
        self.has_state = self.has_budget or "start_state" in given
        self.state_name = "coins left" if self.has_budget else "state"

        self.has_payoff = "payoff" in given  # It may reward any ending, so none is called a win.
        self.is_chance = not self.has_payoff and self.fixed("point_value") == 0  # Of the value.

        self.has_target = "target" in given or "opponent_rate" in given
        turns, rate = self.fixed("turns"), self.fixed("opponent_rate")
        steady = rate and turns and turns * rate  # Like them, it is None if it varies.
        self.target = self.fixed("target") if "target" in given else steady
        self.can_draw = self.target is None or self.target.denominator == 1
        # Whether the target is the final score of one who gains the same each turn.
        self.has_steady_opponent = not self.opponent and "target" not in given

    def fixed(self, name: str) -> Fraction | None:
        """A number's one value: None if it varies, and 0 if it is not in use."""
        value = self.parameters.get(name, 0)
        return None if value is None else Fraction(value)


def kind_of_opponent(opponent: Any) -> str | None:
    """One of "random", "optimal" and "function", or None if nobody replies to a move."""
    if isinstance(opponent, dict):
        return "random"
    return opponent if opponent in (None, "optimal") else "function"
