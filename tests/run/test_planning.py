"""Shards, resource requests and names."""

import ast
import errno
import itertools
from unittest.mock import Mock, patch

import pytest

from coingame import InputError
from coingame._cli.running import run
from coingame._publish.macros import macro_words
from coingame._run.plan import Plan
from coingame._run.session import lock
from coingame._study.config import load
from coingame._study.user_files import docstrings
from support import configured

SWEEP = "turns: {from: 1, to: 50}, opponent_rate: {from: 0, to: 0.9, step: 0.1}"


def planned(folder, settings):
    return Plan(
        load(configured(folder, f"experiments: {{a: {{{settings}}}}}") / "config.yaml"), folder
    )


def shards(folder, settings):
    return planned(folder, settings).experiments["a"].shards


def test_shards_are_sized_by_their_work_and_keep_families_whole(tmp_path):
    few_seconds = "turns: {from: 1, to: 20}, max_coins: {from: 1, to: 12}, opponent_rate: [0, 1/2]"
    assert len(shards(tmp_path, few_seconds)) == 1
    sizes = [
        s.work.grid.size
        for s in shards(tmp_path, f"{SWEEP}, max_coins: {{from: 1, to: 20}}").values()
    ]
    assert 4 <= len(sizes) <= 16 and not any(size % 500 for size in sizes)


def test_costly_families_are_split_evenly_and_cover_the_grid_once(tmp_path):
    experiment = planned(tmp_path, f"{SWEEP}, max_coins: [3, 4], games: 1e7").experiments["a"]
    parts = [shard.work for shard in experiment.shards.values()]
    games = list(itertools.chain.from_iterable(work.grid.games() for work in parts))
    assert len(games) == 1000
    assert set(games) == set(experiment.work.grid.games())
    seconds = [work.simulating().seconds for work in parts]
    assert max(seconds) < 2.5 * sum(seconds) / len(seconds)


def test_one_more_cap_changes_one_shard_of_a_large_grid(tmp_path):
    for caps in range(18, 24):
        before, after = (
            shards(tmp_path, f"{SWEEP}, max_coins: {{from: 1, to: {n}}}") for n in (caps, caps + 1)
        )
        assert len(before) >= 4 and len(before.keys() - after.keys()) <= 1


def test_a_general_grid_is_split_by_the_size_of_its_games(tmp_path):
    small, large = (
        shards(tmp_path, f"turns: {turns}, coin_budget: {{from: 1, to: 150}}, games: 0")
        for turns in (2, 30)
    )
    assert len(small) == 1 and len(large) > 4


def test_requests_grow_with_the_work_and_with_each_attempt(tmp_path):
    small, large = (
        planned(tmp_path, f"turns: {n}, games: 1e8").experiments["a"].work for n in (10, 10_000)
    )
    assert large.solving().memory_request(1) > small.solving().memory_request(1)
    assert large.simulating().minutes_request(1) > small.simulating().minutes_request(1)
    cost = small.solving()
    assert (cost.memory_request(2), cost.minutes_request(3)) == (
        2 * cost.memory_request(1),
        4 * cost.minutes_request(1),
    )


@pytest.mark.parametrize(
    ("settings", "positions"),
    [
        ("opponent: {0: 0.99, 1000000: 0.01}", 6655),
        ("opponent: {0: 0.99, 100000000: 0.01}", 6655),
        ("turns: 100, moves: {bet: {1000: 0.5, -1000: 0.5}}, point_value: 1", 5050),
    ],
)
def test_scores_that_lie_far_apart_are_counted_fairly(settings, positions, tmp_path):
    experiment = planned(tmp_path, settings).experiments["a"]
    assert experiment.work.size.positions == pytest.approx(positions, rel=0.01)


@pytest.mark.parametrize(
    ("settings", "limit"),
    [
        ("turns: 50000, max_coins: 1, point_value: 1", "reachable positions"),
        ("turns: 1000, max_coins: 100, exact: true", "exact mode"),
    ],
)
def test_the_plan_refuses_what_the_job_would(settings, limit, tmp_path):
    with pytest.raises(InputError, match=f"past the limit .* {limit}"):
        planned(tmp_path, settings)


def test_macro_names_are_distinct_and_only_letters():
    words = macro_words(["all_in", "cap2", "a_b", "a-b", "50% & $", "日本", "é"])
    assert (words["all_in"], words["cap2"]) == ("AllIn", "CapTwo")
    assert len(set(words.values())) == 7
    assert all(word.isascii() and word.isalpha() for word in words.values())


def test_a_parameter_that_no_function_names_is_refused(tmp_path):
    (tmp_path / "games.py").write_text("def worth(score, p):\n    return p * score\n")
    with pytest.raises(InputError, match="no function names 'q'"):
        planned(tmp_path, "payoff: 'games.py:worth', parameters: {p: 1, q: 2}")


def test_a_target_that_just_misses_a_whole_number_gets_a_note(tmp_path):
    (note,) = planned(tmp_path, "turns: [8, 9], opponent_rate: [0, 0.3333]").notes()
    assert "just misses 3" in note
    assert not planned(tmp_path, "turns: 9, opponent_rate: 0.3333333333333333").notes()


def test_a_disk_with_no_locks_is_told_apart_from_a_locked_folder(tmp_path, monkeypatch):
    assert lock(tmp_path / "lock")
    monkeypatch.setattr("fcntl.flock", Mock(side_effect=OSError(errno.ENOLCK, "No locks")))
    assert not lock(tmp_path / "lock")


def test_on_windows_a_run_points_to_wsl(tmp_path, monkeypatch):
    monkeypatch.setattr("sys.platform", "win32")
    with pytest.raises(InputError, match="under WSL"):
        run([], [], configured(tmp_path, "experiments: {a: {}}"), None, None)


@pytest.mark.parametrize(
    "middle", ["max_coins: 2000, point_value: 1", "n: 40000, moves: 'r.py:moves'"]
)
def test_a_row_past_a_limit_is_refused_wherever_it_stands(middle, tmp_path):
    (tmp_path / "r.py").write_text("moves = lambda n: {m: {m % 2: 1} for m in range(n)}")
    small = middle.replace("000", "")
    rows = f"[{{turns: 2, {small}}}, {{turns: 3, {middle}}}, {{turns: 4, {small}}}]"
    with pytest.raises(InputError, match=r"row 2: .*past the limit"):
        planned(tmp_path, f"rows: {rows}")


@pytest.mark.parametrize(
    "games",
    [
        "point_value: 1, rows: [{turns: 2, max_coins: 1}, {turns: 3, max_coins: 900}, "
        "{turns: 4, max_coins: 1}]",
        "turns: 3, moves: 'r.py:moves', parameters: {n: [1, 2, 3]}",
    ],
    ids=["rows", "a parameter"],
)
def test_memory_is_asked_for_the_largest_game_wherever_it_stands(games, tmp_path):
    wide = "{'go': {change: 1 / 1000 for change in range(1000)}}"
    (tmp_path / "r.py").write_text(f"moves = lambda n: {wide} if n == 2 else {{'go': {{0: 1}}}}")
    assert all(shard.work.size.positions > 2000 for shard in shards(tmp_path, games).values())


def test_a_file_is_parsed_no_more_often_for_more_rows_that_name_its_functions(tmp_path):
    def parses(count):
        rules = "".join(f"def m{n}():\n    return {{0: {{{n}: 1}}}}\n" for n in range(count))
        (configured(tmp_path / str(count), "") / "r.py").write_text(rules)
        rows = ", ".join(f"{{moves: 'r.py:m{n}'}}" for n in range(count))
        with patch("ast.parse", side_effect=ast.parse) as parse:
            plan = planned(tmp_path / str(count), f"turns: 1, rows: [{rows}]")
            assert len(plan.shards) == len(docstrings(plan.config.user_files)) == count
        return [call.args[0] for call in parse.call_args_list].count(rules.encode())

    assert 0 < parses(30) == parses(3)


@pytest.mark.parametrize("name", ["value", "worst_value", "path", "p_exact"])
def test_a_parameter_that_is_named_like_a_column_is_refused(name, tmp_path):
    (tmp_path / "games.py").write_text("def worth(score, **parameters):\n    return score\n")
    with pytest.raises(InputError, match=f"'{name}' is taken by a column.*choose another"):
        planned(tmp_path, f"payoff: 'games.py:worth', parameters: {{p: 1, {name}: 2}}")
