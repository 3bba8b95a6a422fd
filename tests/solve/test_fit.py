"""The check of a sample can fail, even where every final score is the same."""

import numpy as np
import pytest

from coingame import Game
from coingame._solve import simulation
from coingame._solve.batch import results_of
from coingame._solve.fit import fit_of


def pig(who, bank, rival, pot):
    if bank + pot >= 12:
        return {}
    roll = {(0, (who, bank, rival, pot + face)): 1 / 6 for face in range(2, 7)}
    bust, hold = ((0, (1 - who, rival, bank + kept, 0)) for kept in (0, pot))
    return {"roll": roll | {bust: 1 / 6}, "hold": {hold: 1}}


def waiting(left):
    return {"try": {(1, left - 1): 0.3, (1, left): 0.7}} if left else {}


PIG = {"moves": pig, "mover": lambda who: who, "payoff": lambda who: 1 - who}
PIG["start_state"] = dict.fromkeys(["who", "bank", "rival", "pot"], 0)
GAMES = {
    "Pig": Game(turns="unlimited", **PIG),
    "Pig with a last turn": Game(turns=6, **PIG),
    "one ending": Game(
        turns="unlimited", moves=waiting, start_state={"left": 1}, payoff=lambda: 0, point_value=-1
    ),
}


def p_values(game, games, seeds):
    ((solver, results),) = results_of([game], {"optimal": None})
    profile, endings, _ = results["optimal"]
    samples = (simulation.simulate(solver.mdp, profile, games, seed) for seed in seeds)
    return np.array([fit_of(solver.mdp, profile.policy, endings, sample) for sample in samples])


@pytest.mark.parametrize("game", GAMES.values(), ids=GAMES)
def test_a_slightly_wrong_sampler_is_caught(game, monkeypatch):
    assert p_values(game, 100_000, [0]) > 1e-3
    fair = simulation._uniform
    monkeypatch.setattr(simulation, "_uniform", lambda *given: 0.96 * fair(*given))
    assert p_values(game, 100_000, [0]) < 1e-9


@pytest.mark.parametrize("game", GAMES.values(), ids=GAMES)
@pytest.mark.parametrize("games", [20, 2000])
def test_a_right_sampler_raises_few_alarms(game, games):
    found = p_values(game, games, range(150))
    assert (found < 0.05).mean() < 0.1 and found.min() > 1e-5
