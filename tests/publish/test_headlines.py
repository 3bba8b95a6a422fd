"""Each sentence of a headline, where it is true and where it is not."""

import pytest

from coingame._publish.pages.report import Section
from coingame._run.plan import Plan
from coingame._study.config import load
from coingame._study.description import Names
from gallery import TABLES, write_tables
from support import configured

ONE = "turns: 1, opponent_rate: 0, draw_value: 0, max_coins: 1"  # Flipping is worth P(heads).
CASES = {
    "strategies: optimal": "Best play is worth 0.5056.",
    "strategies: all_in": "Best play is worth 0.5056, against 0.3086 for Bold.",
    "strategies: [all_in, stop_at_target]": (
        "Best play is worth 0.5056, against 0.4957 for stop_at_target (the closest of 2 other "
        "ways to play)."
    ),
    "strategies: [max_score, optimal]": "Best play is worth 0.5056.",
    "opponent: optimal": (
        "Best play is worth 0.4824, against 0.4041 for Bold if the opponent knows that strategy."
    ),
    ONE: "Best play is worth 0.5000, against 0.5000 for Bold.",
    "rows: [{opponent: optimal}, {}]": (
        "In each of 2 games, best play is worth from 0.4824 to 0.5056."
    ),
    f"{ONE}, rows: [{{p_heads: 0.6, head_start: -1}}, {{p_heads: 0.99999, head_start: 0}}]": (
        "In each of 2 games, best play is worth from 0 to over 0.9999."
    ),
    f"{ONE}, p_heads: [0.4, 0.5], strategies: max_score": (
        "In each of 2 games, best play is worth from 0.4000 to 0.5000."
    ),
    "turns: 1, target: 1/2, max_coins: [1, 2, 3]": "In each of 3 games, best play is worth 0.5000.",
    f"{ONE}, p_heads: [0.6, 1], point_value: [1, 2], strategies: optimal": (
        "In each of 4 games, best play is worth from 0.8000 to 3.0000."
    ),
}


@pytest.mark.parametrize(("settings", "headline"), CASES.items())
def test_a_headline_says_what_is_true_of_its_games(tmp_path, settings, headline):
    configured(tmp_path, f"games: 0\nexperiments:\n  g: {{{settings}}}")
    plan = Plan(load(tmp_path / "config.yaml"), tmp_path).experiments["g"]
    write_tables(plan, paths := {name: tmp_path / "g" / f"{name}.parquet" for name in TABLES})
    section = Section(Names(plan.info, {"all_in": "Bold"}), {"summary": paths["summary"]})
    assert section.headline() == headline
