"""A `Game`: its checks and its spellings."""

import hashlib
import json
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields, replace
from fractions import Fraction
from functools import partial
from operator import itemgetter
from typing import Any

from coingame._game.moves import (
    Coins,
    Distribution,
    MoveSet,
    NamedMoves,
    State,
    checked_state,
    read_state,
    state_text,
    undecided_positions,
)
from coingame._game.parameters import (
    COIN_PARAMETERS,
    PARAMETERS,
    UNLIMITED,
    Function,
    Name,
    as_json,
    read_own,
    read_start,
    start_key,
)
from coingame._reading import limits
from coingame._reading.errors import InputError, located, quoted, suggestion
from coingame._reading.scalars import Numeral

_CONFLICTS = {
    ("target", "opponent_rate"): "target replaces opponent_rate",
    **{("moves", name): "moves replaces the coin parameters" for name in COIN_PARAMETERS},
    ("coin_budget", "moves"): "a budget is for coins, which moves replaces",
    ("coin_budget", "start_state"): "with a budget, the state is the coins left",
}
_DISPLACED = {"target": ["opponent_rate"], "opponent_rate": ["target"], "moves": COIN_PARAMETERS}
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
    `start_state`, any of its fields if that is a mapping, and any of `parameters`. With a `payoff`
    and neither `target` nor `opponent_rate`, `has_target` is false, and no ending is a win.

    With a `moves` function, `mover` says whether you (0) or the opponent (1) are to move, and
    `turns="unlimited"` plays until there are no moves. `turns` and `opponent_rate` are then None.

    Numbers may be text ("1/2", "55%") and are kept exact.
    """

    turns: int | None
    max_coins: int | None
    opponent_rate: Fraction | None
    min_coins: int | None
    p_heads: Fraction | None
    head_start: int
    draw_value: Fraction
    moves: Mapping[str, Distribution] | Function | None
    point_value: Fraction = Fraction(0)
    coin_budget: int | None = None
    opponent: Distribution | Function | str | None = None
    payoff: Function | None = None
    start_state: State | Mapping[str, State] = None
    parameters: Mapping[str, int | Fraction] = read_own({})
    mover: Function | None = None
    has_target: bool = field(default=True, init=False)
    _keeps_target: bool = field(default=False, init=False, compare=False)  # And not the rate.
    # The target, only if there is no last turn. By this, `dataclasses.replace` keeps both facts.
    _goal: Fraction | None = None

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
        start_state: State | list[Any] | Mapping[str, Any] = None,
        parameters: Mapping[str, Numeral] | None = None,
        mover: Function | None = None,
        _goal: Fraction | None = None,
    ) -> None:
        given = {name: value for name, value in locals().items() if value is not None}
        if _goal is not None:
            given = {"turns": UNLIMITED} | ({} if opponent_rate else {"target": _goal}) | given
        vars(self).update(_completed(given))
        _check(self)

    @property
    def target(self) -> Fraction:
        """The score to beat."""
        if self.turns is None or self.opponent_rate is None:
            return Fraction(self._goal or 0)
        return self.turns * self.opponent_rate

    def replace(self, /, **changes: Any) -> "Game":
        """A copy with other values for parameters of the game, your own, or the state's fields.

        All else stays, defaults too, and None restores a default. With other turns, the target
        stays if it was given, and otherwise the rate does.
        """
        own, start = {**self.parameters, **changes.pop("parameters", {})}, dict(fields_of(self))
        starts = {key: name for name in start for key in (name, start_key(name))}
        for name in [name for name in changes if name not in PARAMETERS]:
            if name in starts:
                changes["start_state"] = start
                start[starts[name]] = changes.pop(name)
            elif name in own:
                own[name] = changes.pop(name)
            else:
                fix = suggestion(name, [*own, *start, *PARAMETERS])
                raise InputError(f"this game has no parameter {name!r}; {fix}")
        own |= {n: Name(own[n]) for n, was in self.parameters.items() if isinstance(was, str)}
        given: dict[str, Any] = {"parameters": own}
        given |= {"target": self.target, "opponent_rate": None} if self._keeps_target else {}
        given |= {other: None for name in changes for other in _DISPLACED.get(name, [])}
        return replace(self, **given | changes)

    def __repr__(self) -> str:
        return f"Game({', '.join(f'{name}={value!r}' for name, value in spelled(self).items())})"


_FIELDS = [one.name for one in fields(Game) if one.init and one.name != "_goal"]


def _completed(given: dict[str, Any]) -> dict[str, Any]:
    """Every field of a Game, from the arguments that were given."""
    for (one, other), reason in _CONFLICTS.items():
        if one in given and other in given:
            raise InputError(f"{other}: {reason}; remove one or the other")
    values = {name: row.default for name, row in PARAMETERS.items()}
    if "moves" in given:
        values |= dict.fromkeys(COIN_PARAMETERS)
    if "opponent" in given or "mover" in given:
        values |= {"opponent_rate": Fraction(0), "opponent": "optimal"}
    for name in (name for name in PARAMETERS if name in given):
        with located(name):
            read = read_python_start if name == "start_state" else PARAMETERS[name].read
            values[name] = read(given[name])
    target, aim = values.pop("target"), "opponent_rate"
    if values["turns"] == UNLIMITED:
        if aim in given:
            raise InputError(f"{aim}: with no last turn it gives no target; give `target` instead")
        values |= {"turns": None, aim: None, (aim := "_goal"): target or 0}
    elif target is not None:
        values[aim] = target / values["turns"]
    chosen = {name for name, value in given.items() if not isinstance(value, _Unstated)}
    values["has_target"] = "payoff" not in given or bool(chosen & {"target", "opponent_rate"})
    values["_keeps_target"] = values["has_target"] and (target is not None or not values[aim])
    for name in aim, "draw_value":
        is_stated = values["has_target"] or name in chosen
        values[name] = (Fraction if is_stated else _Unstated)(values[name])
    with located("parameters"):
        return values | {"parameters": read_own(given.get("parameters", {}))}


def _python_state(state: object) -> State:
    """In Python, unlike in a file, the state "3" is not the state 3."""
    return read_state(state) if isinstance(state, list) else checked_state(state)


read_python_start = partial(read_start, read=_python_state)


def _check(game: Game) -> None:
    for name in game.parameters.keys() & {*fields_of(game), *map(start_key, fields_of(game))}:
        raise InputError(f"parameters: {name!r} is taken by a field of start_state; rename one")
    if game.coin_budget is not None and game.min_coins:
        raise InputError("a coin_budget can run out, so it needs min_coins 0; remove min_coins")
    if (game.mover or game.turns is None) and not callable(game.moves):
        needs = "mover" if game.mover else "turns: unlimited"
        raise InputError(f"{needs} needs a function as `moves`; give one")
    if game.mover and not opponent_has_moves(game):
        raise InputError("opponent: with a mover, write optimal or a strategy function, not gains")
    has_own_moves = game.coin_budget is not None or callable(game.moves)
    if opponent_has_moves(game) and has_own_moves and not game.mover:
        raise InputError(
            "an opponent who has your moves needs them the same in every position, so it cannot "
            "go with coin_budget or a moves function; give their gains, or say who moves by `mover`"
        )
    limits.TURNS.check(game.turns or 0)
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
    limits.TURNS_BY_CAP.check(last_turn(game) * max(move_set.up, -move_set.down))
    limits.UNDECIDED_POSITIONS.check(undecided_positions(last_turn(game), move_set))


def notes_on(game: Game) -> list[str]:
    """What is allowed in a game, but is probably not what was meant."""
    notes = []
    simple = (rate := game.opponent_rate or Fraction(0)).limit_denominator(12)
    meant = simple * (game.turns or 0)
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


def last_turn(game: Game) -> int:
    """The turns of a game that is known to have a last one."""
    assert game.turns
    return game.turns


def has_replies(game: Game) -> bool:
    """Whether the opponent moves after each of the player's moves, within the same turn."""
    return bool(game.opponent) and not game.mover


def opponent_has_moves(game: Game) -> bool:
    return game.opponent == "optimal" or callable(game.opponent)


def fields_of(game: Game) -> Mapping[str, State]:
    """The start of each field of the state, or nothing if they have no names."""
    return game.start_state if isinstance(game.start_state, Mapping) else {}


def state_of(parts: Mapping[str, State]) -> State:
    """The state that has these fields. One alone is the state itself."""
    return tuple(parts.values()) if len(parts) > 1 else next(iter(parts.values()))


def first_state(game: Game) -> State:
    if isinstance(game.start_state, Mapping):
        return state_of(game.start_state)
    return game.start_state if game.coin_budget is None else game.coin_budget


def field_columns(game: Game, states: Sequence[Any]) -> dict[str, Sequence[int | str | None]]:
    """Each field of these states, as tables have it: integers if it starts as one, or else text."""
    columns: dict[str, Any] = {}
    for place, (name, start) in enumerate((named := fields_of(game)).items()):
        parts = list(map(itemgetter(place), states)) if len(named) > 1 else states
        is_text = not isinstance(start, int)
        columns[name] = (
            [p if type(p) is str else state_text(p) for p in parts] if is_text else parts
        )
    return columns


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
    floor, beyond = divmod((target := game.target).numerator, target.denominator)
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
    aim = "opponent_rate" if game.turns else "_goal"
    source = getattr(game, aim if name == "target" else name)
    return None if isinstance(source, _Unstated) else getattr(game, name)


def spelled(game: Game) -> dict[str, Any]:
    """The parameters in use, as JSON values that `Game` reads back exactly, but for functions."""
    values = ((n, stated(game, n)) for n in _FIELDS if n != "point_value" or game.point_value)
    endless = [] if game.turns else [("turns", UNLIMITED), ("target", stated(game, "target"))]
    return {name: as_json(v) for name, v in [*endless, *values] if v not in (None, {})}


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
            keys[name] = state_text(None if value is None else first_state(game))
        else:
            spelling = as_json(value)
            keys[name] = json.dumps(spelling) if isinstance(spelling, dict) else spelling
    starts = field_columns(game, [first_state(game)])
    return keys | {start_key(name): start for name, (start,) in starts.items()}


def identity(game: Game, digest: str = "") -> str:
    """Names the game by what differs from the defaults, so a new parameter renames no game.

    A function counts by the `digest` of its answers, not by its name or its text.
    """
    values = {name: getattr(game, name) for name in _FIELDS if _differs(game, name)}
    values |= {"start_state": first_state(game)} if fields_of(game) else {}  # Names do not count.
    values |= {} if game.turns else {"turns": UNLIMITED, "target": game.target}
    values |= {} if game.has_target else {"target": None}
    differing = ((name, digest if callable(v) else as_json(v)) for name, v in values.items())
    return json.dumps(sorted(differing))


def game_id(game: Game, digest: str = "") -> str:
    return hashlib.sha256(identity(game, digest).encode()).hexdigest()[:16]
