"""Each example runs, and gives the published answer."""

import pytest

from support import ROOT, coingame, table


def run(name, folder):
    coingame("run", "--config", ROOT / "examples" / name / "config.yaml", "--directory", folder)


def test_the_riddler(tmp_path):
    run("riddler", tmp_path)
    optimal = table(tmp_path, "riddler").query("strategy == 'optimal'")
    wins = [value * 2**turns for value, turns in zip(optimal.value, optimal.turns, strict=True)]
    assert wins == pytest.approx([9, 17, 606, 811698796376000066208208781649], rel=1e-12)
    assert optimal.max_coins.isna().all()


def test_the_chess_match(tmp_path):
    run("chess", tmp_path)
    timid_first = 0.9 * 0.45 + 0.1 * 0.45 * 0.45
    assert list(table(tmp_path, "chess").value) == pytest.approx([0.536625, timid_first])
    first = table(tmp_path, "chess", "policies").query("turn == 1")
    assert list(zip(first.move, first.move_name, strict=True)) == [(1, "bold"), (0, "timid")]


def test_a_users_strategy(tmp_path):
    run("own_strategy", tmp_path)
    assert (table(tmp_path, "biased").query("strategy == 'careful'").regret > 0).all()
    assert (tmp_path / "figures/fair/mistakes.png").exists()
