"""A mover, no last turn, named fields and charts, as a config gives them."""

import pytest

from coingame import InputError
from coingame._run.plan import Plan
from coingame._study.config import as_yaml, load
from coingame._study.description import figures_for
from coingame._study.grid import Grid, placeholder
from support import configured

RULES = """
def moves(score, serve, sets):
    other = "us" if serve == "them" else "them"
    step = {(1, (serve, sets)): 0.5, (-1, (other, sets)): 0.5}
    return {"go": step} if abs(score) < 10 * (sets + 1) else {}

def done():
    return {}

def paid():
    return 1

def rows():
    yield {"turns": "unlimited"}

def mover(serve):
    return int(serve == "them")"""
GAME = "moves: 'g.py:moves', mover: 'g.py:mover', "
START = "start_state: {serve: us, sets: 0}"


@pytest.fixture
def planned(tmp_path):
    def plan(settings, game=GAME):
        (tmp_path / "g.py").write_text(RULES)
        configured(tmp_path, f"experiments: {{a: {{{game}{settings}}}}}")
        return Plan(load(tmp_path / "config.yaml"), tmp_path).experiments["a"]

    return plan


def starts(grid):
    return [tuple(game.start_state.values()) for game in grid.games(placeholder)]


def test_starts_are_swept_and_survive_a_job_and_a_resolved_config(planned, tmp_path):
    e = planned("start_state: {serve: [us, opponent], sets: {from: 0, to: 2, step: 2}}")
    expected = [("opponent", 0), ("opponent", 2), ("us", 0), ("us", 2)]
    assert starts(e.grid) == starts(Grid.from_spec(e.grid.spec())) == expected
    resolved = as_yaml({"experiments": {"a": e.settings.resolved()}}).replace("inputs/", "")
    assert (
        starts(load(configured(tmp_path, resolved) / "config.yaml").experiments["a"].grid)
        == expected
    )


def test_false_is_not_true(planned):
    e = planned("start_state: {serve: us, sets: [True, false]}")
    assert starts(e.grid) == [("us", 0), ("us", 1)]
    e = planned(f"{START}, rows: [{{sets: 'FALSE'}}, {{sets: true}}]")
    assert starts(e.grid) == [("us", 0), ("us", 1)]
    assert starts(planned("rows: [{start_state: {serve: us, sets: false}}]").grid) == [("us", 0)]


def test_a_column_gives_a_start_under_either_name(planned, tmp_path):
    (tmp_path / "r.csv").write_text("Serve;start_sets\nthem;1,0\nus;+2\nNA;3\nthem;NA\n")
    e = planned(f"{START}, rows: r.csv")
    assert starts(e.grid) == [("them", 1), ("us", 2), ("us", 3), ("them", 0)]
    assert e.grid.own_keys() == {"start_serve": "other", "start_sets": "whole"}


@pytest.mark.parametrize(
    ("settings", "game"),
    [
        (START, GAME),
        (f"{START}, rows: 'g.py:rows'", "moves: 'g.py:moves', "),
        (f"{START}, turns: [3, Unlimited], target: 0", "moves: 'g.py:moves', "),
        (f"{START}, rows: [{{turns: 3}}, {{turns: unlimited}}]", "moves: 'g.py:moves', "),
        (f"{START}, rows: [{{mover: 'g.py:mover'}}]", "moves: 'g.py:moves', "),
    ],
)
def test_the_default_strategy_is_optimal_alone(planned, settings, game):
    assert planned(settings, game).info.strategies == ["optimal"]


def test_an_endless_game_is_sized_by_all_its_positions(planned):
    e = planned("turns: unlimited, start_state: {serve: us, sets: [0, 40]}")
    # Either side may serve at each of the scores from -409 to 409, and at the two ends.
    assert e.work.size.positions == 2 * 819 + 4
    assert e.work.solving().seconds > planned(f"turns: unlimited, {START}").work.solving().seconds


def test_figures_that_need_a_last_turn_are_left_out(planned):
    drawn = figures_for(planned(f"turns: unlimited, {START}").info)
    assert set(drawn) == {"histogram", "scores", "strategies"}


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ("start_state: {serve: us, sets: 0.5}", "sets: .*whole"),
        ("start_state: {serve: us, sets: [1, many]}", "mix integers with text"),
        ("start_state: {serve: no, sets: 0}", "may be a flag or text"),
        ("start_state: {serve: us, sets: }", "sets: the value is empty"),
        ("start_state: {serve: us, sets: 0, value: 1}", "'value' is taken by a column"),
        (f"{START}, parameters: {{start_sets: 1}}", "is a field's start"),
        (f"{START}, rows: [{{sets: one}}, {{sets: 1}}]", "integer in one row and text"),
        ("start_state: {serve: us, sets: [0, 1]}, rows: [{sets: 2}]", "sets this too"),
        (f"{START}, turns: {{from: 1, to: unlimited}}", "a range must end"),
        (f"{START}, chart: {{set: [0, 1]}}", "chart: 'set' is no part.*'sets'"),
        (f"{START}, chart: {{sets: [a, b]}}", "chart: .*sets starts as an integer"),
        (f"{START}, chart: {{turn: [1, 11]}}", "turn 11 does not fit"),
        (f"{START}, chart: {{turn: [0, 1]}}", "there is no turn 0"),
        (f"{START}, turns: unlimited, chart: {{turn: [1, 2]}}", "no last turn"),
        (f"{START}, chart: {{state: [[us, 0]], sets: 1}}", "both the state and fields"),
        (f"{START}, chart: {{score: {{from: 0, to: 1e6}}}}", "positions in a chart"),
        (f"{START}, chart: [score]", "expected values by name"),
    ],
)
def test_bad_settings_are_refused(planned, settings, message):
    with pytest.raises(InputError, match=message):
        planned(settings)


def test_a_sweep_to_no_limit_cannot_change_the_target_unseen(planned):
    with pytest.raises(InputError, match="give `target`"):
        planned(f"{START}, turns: [3, unlimited]", "moves: 'g.py:moves', ")


def test_a_score_that_nothing_reads_cannot_be_charted(planned):
    with pytest.raises(InputError, match="chart: no rule reads the score"):
        planned("turns: unlimited, chart: {score: 1}", "moves: 'g.py:done', payoff: 'g.py:paid', ")


def test_a_large_chart_of_a_small_game_is_planned_for(planned):
    (shard,) = planned(f"{START}, chart: {{score: {{from: 1, to: 500000}}}}").chart_shards.values()
    assert shard.cost().seconds > 20 * shard.work.solving().seconds
    assert shard.cost().memory_mb > 2 * shard.work.solving().memory_mb
