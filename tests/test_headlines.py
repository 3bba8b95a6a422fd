"""Each sentence of a headline, where it is true and where it is not."""

import pytest

from coingame._publish.pages.section import Headline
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
    "turns: [1, 2], max_coins: [1, 2], target: 1/2, strategies: optimal": (
        "Best play is better than even in 1 of 4 games. Its value peaks at 0.6250 with 2 turns and "
        "coin cap 2."
    ),
    "opponent: optimal": (
        "Best play is worth 0.4824, against 0.4041 for Bold if the opponent knows that strategy."
    ),
    "rows: [{opponent: optimal}, {}]": (
        "Best play is better than even in 1 of 2 games. Its value peaks at 0.5056 in row 2 of the "
        "list. Its edge over Bold reaches 0.1969 in row 2 of the list."
    ),
    "rows: [{opponent: optimal}, {turns: 1, max_coins: 0}]": (
        "Best play is no better than even in any of 2 games. Its value peaks at 0.4824 in row 1 of "
        "the list. Its edge over Bold reaches 0.0783 in row 1 of the list if the opponent knows "
        "that strategy."
    ),
    f"{ONE}, rows: [{{p_heads: 0.6, head_start: -1}}, {{p_heads: 0.9999, head_start: 0}}]": (
        "As P(heads) goes from 0.6 to 0.9999, with head start changing too, the value of best play "
        "rises from 0 to over 0.999. It gains nothing over Bold."
    ),
    f"{ONE}, p_heads: [0.6, 0.7], min_coins: [0, 1]": (
        "Best play is better than even in all 4 games. Its value peaks at 0.7000 in 2 games, one "
        "of them with fewest coins 0 and P(heads) 0.7. It gains nothing over Bold."
    ),
    ONE: "Best play is worth 0.5000, and so is Bold.",
    f"{ONE}, p_heads: [0.0001, 0.3]": (
        "As P(heads) goes from 0.0001 to 0.3, the value of best play rises from under 0.001 to "
        "0.3000. It gains nothing over Bold."
    ),
    "turns: 1, max_coins: 1, target: [-1/2, 1/2]": (
        "As target goes from −0.5 to 0.5, the value of best play falls from 1 to 0.5000. Its edge "
        "over Bold reaches 0.5000 with target −0.5."
    ),
    f"{ONE}, p_heads: [0.4, 0.5], strategies: max_score": (
        "As P(heads) goes from 0.4 to 0.5, the value of best play rises from 0.4000 to 0.5000. Its "
        "edge over max_score reaches 0.4000 with P(heads) 0.4, apart from games that a tie "
        "decides."
    ),
    "turns: 1, target: 1/2, max_coins: [1, 2, 3]": (
        "Best play is worth 0.5000 in each of 3 games. Its edge over Bold narrows to 0 in 2 games, "
        "one of them with coin cap 1."
    ),
    f"{ONE}, p_heads: [0.5, 0.6], head_start: [-1, 0], strategies: optimal": (
        "Best play is better than even in 1 of 4 games. Its value peaks at 0.6000 with "
        "P(heads) 0.6 and head start 0."
    ),
    f"{ONE}, p_heads: [0.6, 1], point_value: [1, 2], strategies: optimal": (
        "Over 4 games, the value of best play peaks at 3.0000 with P(heads) 1 and worth of a "
        "point 2."
    ),
    f"{ONE}, named_by: n, rows: [{{n: a, p_heads: 0.3}}, {{n: b, p_heads: 0.4}}]": (
        "Best play is no better than even in any of 2 games. Its value peaks at 0.4000 for b. "
        "It gains nothing over Bold."
    ),
}


@pytest.mark.parametrize(("settings", "headline"), CASES.items())
def test_a_headline_says_what_is_true_of_its_games(tmp_path, settings, headline):
    configured(tmp_path, f"games: 0\nexperiments:\n  g: {{{settings}}}")
    plan = Plan(load(tmp_path / "config.yaml"), tmp_path).experiments["g"]
    write_tables(plan, paths := {name: tmp_path / "g" / f"{name}.parquet" for name in TABLES})
    assert str(Headline(paths["summary"], Names(plan.info, {"all_in": "Bold"}))) == headline
