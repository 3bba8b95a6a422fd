"""A job's spec as games and strategies."""

import json
import sys
import types
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from coingame._core.errors import InputError, located, suggestion
from coingame._core.game import Game
from coingame._core.names import TIE_RULES
from coingame._core.policy import Policy
from coingame._core.solver import Solution, solve_all
from coingame._core.strategies import Rule, policy_for, tabulate
from coingame._disk.writing import WORK
from coingame._plan.grid import Grid
from coingame._tables.strategy_table import StrategyTable

Player = Callable[[Game], Policy]


class Spec:
    def __init__(self, path: Path) -> None:
        self.settings: dict[str, Any] = json.loads(path.read_text())
        self.grid = Grid.from_spec(self.settings["grid"])
        self._strategies = {
            strategy if isinstance(strategy, str) else strategy["name"]: strategy
            for strategy in self.settings.get("strategies", [])
        }
        self.names = list(self._strategies)
        self._own: dict[str, Player] = {}

    def plays(self, games: list[Game]) -> Iterator[tuple[Solution, list[Policy]]]:
        """Each game's solution, and its policy for each of `names`. Games come in any order."""
        rules = [name for name in TIE_RULES if name in self.names] or ["optimal"]
        for solutions in zip(*(solve_all(games, TIE_RULES[name]) for name in rules), strict=True):
            solved = {solution.policy._name: solution.policy for solution in solutions}
            game = solutions[0]._game
            yield (
                solutions[0],
                [solved.get(name) or self._policy(name, game) for name in self.names],
            )

    def _policy(self, name: str, game: Game) -> Policy:
        strategy = self._strategies.get(name, name)
        if isinstance(strategy, str):
            return policy_for(game, strategy)
        if name not in self._own:
            copy, function = strategy.get("table"), None
            if copy is None:
                copy, _, function = strategy["python"].rpartition(":")
            path = WORK / copy
            self._own[name] = own_player(
                name, path, path.read_bytes(), function, strategy.get("default")
            )
        return self._own[name](game)


def own_player(
    name: str, path: Path, content: bytes, function: str | None, default: str | None
) -> Player:
    """A user's Python function if one is named, or else their table."""
    source = f"strategy {name!r} ({path.name}{f':{function}' if function else ''})"
    with located(source):
        rule = _function(path, content, function) if function else StrategyTable(content, default)

    def player(game: Game) -> Policy:
        with located(source):
            try:
                return tabulate(
                    game, rule.rule_for(game) if isinstance(rule, StrategyTable) else rule, name
                )
            except InputError as error:
                raise InputError(f"{error} [in {game}]") from error.__cause__

    return player


def _function(path: Path, content: bytes, name: str) -> Rule:
    """The file gets no `__file__` and no path to its folder, since only its own edits count."""
    module = sys.modules["coingame_strategy"] = types.ModuleType("coingame_strategy")
    try:
        exec(compile(content, str(path), "exec"), vars(module))
    except (Exception, SystemExit) as error:
        raise InputError(
            f"loading it raised {type(error).__name__}: {error}; "
            "it must be valid Python that needs only installed packages"
        ) from error
    functions: dict[str, Rule] = {key: f for key, f in vars(module).items() if callable(f)}
    if name not in functions:
        fix = suggestion(name, functions) if functions else f"define {name}(game, turn, score)"
        raise InputError(f"the file has no function {name!r}; {fix}")
    return functions[name]
