"""`Game.replace`, and planning with another parameter's value."""

import pytest

from coingame import Game, InputError
from coingame._game.strategies import changed, read_changes


def serve(deuce, left):
    return {"serve": {(1, left): deuce, (-1, left): 1 - deuce}}


def tennis(**more):
    return Game(**{"moves": serve, "start_state": {"left": 2}, "parameters": {"deuce": 0.5}} | more)


@pytest.mark.parametrize(
    ("game", "changes", "expected"),
    [
        (Game(), {"turns": 4}, Game(turns=4)),
        (Game(target=3), {"turns": 4}, Game(turns=4, target=3)),
        (Game(target=3), {"opponent_rate": 1}, Game(opponent_rate=1)),
        (Game(target=3).replace(p_heads=1), {"turns": 4}, Game(turns=4, target=3, p_heads=1)),
        (Game(p_heads=0.1), {"p_heads": None}, Game()),
        (Game(), {"opponent": "optimal"}, Game(opponent="optimal", opponent_rate=0.5)),
        (Game(payoff=abs), {"turns": 3}, Game(payoff=abs, turns=3)),
        (Game(), {"moves": serve}, Game(moves=serve)),
        (tennis(), {"turns": 5, "deuce": 0.4}, tennis(turns=5, parameters={"deuce": "2/5"})),
        (tennis(), {"left": 3}, tennis(start_state={"left": 3})),
        (tennis(), {"start_left": 3}, tennis(start_state={"left": 3})),
        (tennis(target=2), {"turns": "unlimited"}, tennis(turns="unlimited", target=2)),
        (tennis(turns="unlimited"), {"turns": 6}, tennis(turns=6, target=0)),
    ],
)
def test_a_copy_differs_only_in_what_is_named(game, changes, expected):
    before = repr(game)
    assert game.replace(**changes) == expected and repr(game) == before


def test_an_unknown_name_or_a_bad_value_is_refused():
    with pytest.raises(InputError, match="no parameter 'duece'; did you mean 'deuce'"):
        tennis().replace(duece=0.4)
    with pytest.raises(InputError, match=r"p_heads: .* not from 0 to 1"):
        Game().replace(p_heads=2)


def test_a_change_may_name_another_parameter():
    def planned(game, **written):
        return changed(game, read_changes(written, None))

    game = Game(p_heads=0.4, parameters={"a": 0.1, "b": 0.2})
    assert planned(game, p_heads="a").p_heads == game.parameters["a"]
    swapped = planned(game, parameters={"a": "b", "b": "a"})
    assert swapped == game.replace(a=0.2, b=0.1)
    assert planned(game, parameters={"a": "p_heads"}) == game.replace(a=0.4)
    with pytest.raises(InputError, match=r"p_heads: 'aa' is no number.*did you mean 'a'"):
        planned(game, p_heads="aa")
