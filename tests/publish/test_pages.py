"""What the explorer and the report hold and say. The browser tests check what is seen."""

import html
import json
import math
import re
from collections import defaultdict
from contextlib import chdir
from dataclasses import asdict

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from PIL import Image

from coingame import Game, solve
from coingame._game.game import spelled
from coingame._publish.pages import report as report_module
from coingame._publish.pages.explorer import explorer_page
from coingame._publish.pages.rendering import picture
from coingame._run.plan import Plan
from coingame._solve.engines import solver_for
from coingame._study.config import load
from coingame._study.description import Description
from gallery import TABLES, write_tables
from support import CHESS, ROOT, coingame, configured, table

LABELS = {"bold": "Go for it"}


def explorer(**rules):
    described = Description(spelled(game := Game(**rules)), "mine", {}, ["optimal"], [])
    return explorer_page(solver_for(game), described, LABELS, defaultdict(str))


def words(page):
    prose = re.sub(r"<(style|script|pre|footer).*?</\1>", "", page, flags=re.S)
    return " ".join(html.unescape(re.sub(r"<[^>]*>", "", prose.replace("</td>", " "))).split())


def streak(score, state):
    moves = {"push": {(state + 1, state + 1): "1/3", (-1, 0): "2/3"}, "rest": {(0, 0): 1}}
    return moves if score > -2 else {}


def squared(score, state):
    return score**2 - state


@pytest.mark.parametrize(
    ("rules", "said"),
    [
        ({}, "win if you end on 6 or more, draw on 5, and lose on 4 or less"),
        ({}, "the chance of winning, with a draw counted as half a win"),
        ({"turns": 40, "opponent_rate": "1/3"}, "on 14 or more and lose on 13 or less"),
        ({"turns": 9}, "“Value” means the chance of winning."),
        ({"p_heads": "9/20"}, "heads 45% of the time"),
        ({"moves": CHESS}, "“Go for it” scores +1 (chance 45%) or −1 (chance 55%)"),
        ({"coin_budget": 1}, "only 1 coin for the whole game"),
        ({"opponent": {0: "1/3", 1: "2/3"}}, "gains 1 (chance 2/3) or 0 (chance 1/3)"),
        ({"opponent": "optimal"}, "worst for you if you play your best from then on"),
        ({"opponent": lambda *_: 0}, "the same moves, as the function <lambda> says"),
        ({"point_value": "0.00001"}, "adds 0.00001 to the worth"),
    ],
)
def test_the_rules_in_plain_words(rules, said):
    assert said in words(explorer(**rules))


@pytest.mark.parametrize(
    "rules",
    [
        {"min_coins": 1, "max_coins": 3, "p_heads": "0.6"},
        {"moves": CHESS, "opponent": "optimal", "point_value": "0.1"},
        {"max_coins": 3, "opponent": lambda game, turn, lead: {3: 0.3, 1: 0.7} if lead < 0 else 0},
        {"moves": CHESS, "opponent": lambda _, t, lead: {"bold": 1 / t, "timid": 1 - 1 / t}},
        {"max_coins": 3, "coin_budget": 5, "opponent": {0: "1/4", 2: "3/4"}},
        {"moves": streak, "start_state": 0, "payoff": squared, "opponent": {0: "1/2", 1: "1/2"}},
    ],
)
def test_the_game_that_the_explorer_plays_has_the_values_that_it_shows(rules):
    page = explorer(turns=4, **rules)
    data = json.loads(re.search(r'type="application/json">(.*?)</script>', page)[1])
    values = {(t, *row[:2]): row[2] for t, rows in enumerate(data["turns"], 1) for row in rows}

    def outcomes(move):
        coins, p = move["label"], data["pHeads"]
        return move.get("outcomes") or [
            (2 * h - coins, move["state"], math.comb(coins, h) * p**h * (1 - p) ** (coins - h))
            for h in range(coins + 1)
        ]

    def after(turn, score, state):
        if (reply := data["replies"].get(f"{turn} {score} {state}")) is None:
            return values[turn + 1, score, state]
        gains = outcomes(data["moves"][reply])
        return sum(p * values[turn + 1, score - gain, state] for gain, _, p in gains)

    for turn, rows in enumerate(data["turns"], 1):
        for score, _, value, move_list, shown, best in rows:
            moves = (outcomes(data["moves"][move]) for move in data["moveLists"][move_list])
            played = [sum(p * after(turn, score + c, s) for c, s, p in move) for move in moves]
            assert shown == pytest.approx(played, abs=1e-10)
            assert value == pytest.approx(max(played, default=value), abs=1e-10)
            assert sorted(best) == [i for i, v in enumerate(played) if v > value - 1e-10]
    assert data["turns"][0][0][2] == pytest.approx(solve(Game(turns=4, **rules)).value)


def test_a_game_too_large_for_the_explorer_says_so():
    page = explorer(turns=20, coin_budget=100)
    assert "too large to play here" in page and "only 100 coins" in page
    assert "<script" not in page


MANY = json.dumps({f"m{n}": {n: 1} for n in range(13)})
MARKUP = "<b onclick=x>&amp;"
STUDY = f"""\
games: 0
figures: {{formats: [pdf], dpi: 40, labels: {{all_in: "{MARKUP}", p: luck}}}}
archive: {{authors: ["{MARKUP}"]}}
experiments:
  bets:
    turns: 4
    head_start: 2
    target: 11/2
    moves: "own.py:bets"
    parameters: {{p: {{from: 0.1, to: 0.4, step: 0.01}}, unit: 1}}
    strategies: [all_in, {{name: meek, python: "own.py:meek"}}]
outputs:
  best: {{table: "own.py:best"}}
  quoted: {{numbers: "own.py:quoted"}}
  sketch: {{figure: "own.py:sketch"}}
"""
OWN = '''

def bets(score, p, unit):
    """Stake any part of your score.

    Not for readers.
    """
    return {0: {0: 1}} | {n: {n: p, -n: 1 - p} for n in range(unit, score + 1)}

def meek(game, turn, score):
    """Never stakes more than 1. It ignores `p`."""
    return min(score, 1)

def best(results):
    return results["bets"].summary[["p", "strategy", "value"]]

def quoted(results):
    return {"top": results["bets"].summary["value"].max(), "share": "97%"}

def sketch(results):
    """Value by luck."""
    return best(results).plot(x="p", y="value")
'''


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder = configured(tmp_path_factory.mktemp("study"), STUDY)
    (folder / "own.py").write_text(OWN)
    coingame("run", "report", cwd=folder)
    return folder


@pytest.fixture(scope="module")
def report(study):
    return (study / "results/report.html").read_text(encoding="utf-8")


def report_on(folder, change=lambda summary: summary):
    """The page for the folder's one experiment, after a `change` to its summary."""
    config = load(folder / "config.yaml", ["figures={labels: {max_score: Greedy}}"])
    plan = Plan(config, folder).experiments["g"]
    with chdir(folder):
        write_tables(plan, paths := {name: folder / "g" / f"{name}.parquet" for name in TABLES})
    summary = pq.read_table(paths["summary"])
    changed = pa.Table.from_pandas(change(summary.to_pandas()), summary.schema)
    pq.write_table(changed, paths["summary"])
    report_module.report(
        tables=[paths["summary"]],
        page=folder / "report.html",
        config=config.resolved(),
        experiments=[asdict(plan.info)],
        functions={},
        docstrings=defaultdict(str),
        notes=[],
    )
    return (folder / "report.html").read_text()


def test_the_report_describes_the_study_and_nothing_else(report):
    text = words(report)
    for said in [
        "The 31 games differ in luck.",
        "Stake any part of your score. Here unit is 1.",
        "You win if you end on 6 or more and lose on 5 or less.",
        "Never stakes more than 1.",
    ]:
        assert said in text
    alts = " ".join(re.findall(r'alt="([^"]+)"', report))
    assert not re.search(r"\bcoins?\b|flip|simulat|opponent|readers", text + alts, re.I)


def test_the_report_opens_with_the_studys_first_figure(report):
    opening = report.partition('id="opening"')[2].partition('id="headlines"')[0]
    assert re.findall(r'href="#(.*?)"', opening) == ["output/sketch"]


def test_the_report_shows_labels_and_no_raw_markup(report):
    outputs = words(report.partition('id="outputs"')[2].partition('id="run"')[0])
    assert "luck" in outputs and MARKUP in outputs and "all_in" not in outputs
    assert "97%" in outputs and "<code>p</code>" in report and "`" not in words(report)


@pytest.mark.parametrize(
    ("settings", "said", "unsaid"),
    [
        (
            "strategies: all_in",
            ["Always flips the most coins"],
            ["“last”", "†", "payoff", "Sim."],
        ),
        ("moves: {a: {0: 1}, b: {1: 1}}", ["the last move allowed", "“last” go by"], ["coins"]),
        ("strategies: max_score", ["Greedy †", "Greedy just takes the first"], ["left out"]),
        ("strategies: max_score, p_heads: 0.6", [], ["†", "just takes"]),
        (
            "turns: 1, strategies: max_score, p_heads: {from: 0, to: 1, step: 0.02}",
            ["Greedy is left out of 1 game"],
            ["†"],
        ),
        ("payoff: 'own.py:cash', target: 19.5", ["The target is 19.5."], ["draw on", "P(win)"]),
        (
            "payoff: 'own.py:cash', target: 19",
            ["P(on target)", "likeliest to end above"],
            ["You win"],
        ),
        ("opponent: optimal, turns: 2", ["one who knows the strategy"], ["differ"]),
        (
            "rows: [{opponent: optimal}, {}], turns: 2",
            ["differ in opponent"],
            ["You win"],
        ),
        (f"moves: {MANY}", ["“m12” scores +12 for sure"], ["not settled"]),
        ("draw_value: 1", ["a draw counted as a win"], ["take the fewest coins"]),
    ],
)
def test_a_section_says_only_what_is_true_of_its_game(tmp_path, settings, said, unsaid):
    configured(tmp_path, f"games: 0\nexperiments:\n  g: {{{settings}}}")
    (tmp_path / "own.py").write_text("def cash(score): return score")
    page = words(report_on(tmp_path).partition('id="run"')[0])
    assert [part for part in [*said, *unsaid] if part in page] == said


def test_the_reports_numbers_are_the_tables(study, report):
    values = table(study, "bets").groupby("strategy")["value"]
    text = words(report)
    assert re.search(r" to 0\.1984\.", text)  # The published value of best play.
    assert re.search(rf"meek \S+ {values.max()['meek']:.4f}", text)
    assert "a digest of the 62 rows" in text and "the first 50 of the 62 rows" in text
    assert re.search(rf"Top\W*{values.max().max():.4f}", text)


def test_every_figure_is_embedded_with_its_words_though_only_pdf_is_asked_for(study, report):
    image = r'<img src="data:image/png;[^>]*alt="[^"]{5}'
    figures = re.findall(rf'<figure id="(\w+)/(.+?)">\s*<label.*\s*<span.*?{image}', report)
    assert {name for _, name in figures} >= {"bets/curves", "sketch"}
    assert len(figures) + 1 == report.count("<figcaption>")
    assert "sketch. Value by luck." in words(report)
    assert not list(study.glob("figures/**/*.png"))


def test_the_report_holds_no_script_markup_or_path_from_outside(study, report):
    assert MARKUP not in report and words(report).count(MARKUP) >= 3
    assert "<script" not in report and not re.search(r'(src|href)="(?!#|data:)', report)
    assert str(study) not in report and str(ROOT) not in report


def test_the_report_says_where_ties_are_not_settled(tmp_path):
    configured(tmp_path, "games: 9\nexperiments: {g: {turns: [1, 2, 3], strategies: optimal}}")
    forged = {"ties_settled": [False, True, False]}
    text = words(report_on(tmp_path, lambda summary: summary.assign(**forged)))
    assert "not settled for optimal in 2 games" in text
    assert "also simulated 9 times" in text


def test_a_figure_is_shown_at_one_size_whatever_its_dpi(tmp_path):
    for dpi in 100, 600:
        Image.new("L", (7 * dpi, dpi)).save(tmp_path / "wide.png", dpi=(dpi, dpi))
        assert picture(tmp_path / "wide.png", title="", rest="")[-2:] == (910, 130)
