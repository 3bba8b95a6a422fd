"""A game with a payoff has a target only if it is given one, and never speaks of a win."""

import html
import json
import pickle
import re
from dataclasses import replace
from fractions import Fraction
from math import comb

import pytest
from matplotlib.text import Text

import oracle
from coingame import Game, InputError, evaluate, load, simulate, solve
from coingame._game.strategies import changed
from support import coingame, configured, table

HALF = Fraction(1, 2)
OF_A_TARGET = [
    *("p_win", "p_draw", "p_loss", "mean_score_win", "mean_score_loss"),
    *("sim_wins", "sim_draws", "sim_p_win", "sim_p_win_low", "sim_p_win_high"),
    *("target", "target_exact", "opponent_rate", "opponent_rate_exact"),
]
OF_WINNING = r"(?i)\b(wins?|winning|won|drawn|loss|losses|lose|lost)\b|P\(draw|a draw"
OF_EITHER = OF_WINNING + r"|target|opponent.s rate"
RULES = '''
def cash(score):
    return abs(score)


def overtime(score):
    """A level score goes to a shoot-out."""
    return 1 if score > 0 else 0.75 if score == 0 else 0
'''
CONFIG = """
games: 300
experiments:
  none: {<<: &game {turns: 3, max_coins: 2}, payoff: "g.py:cash", paths: 3}
  swept: {max_coins: 2, turns: [2, 3], p_heads: [0.4, 0.5], payoff: "g.py:cash", policies: true}
  tied: {<<: *game, payoff: "g.py:overtime", target: 0}
  mixed:
    <<: *game
    named_by: name
    strategies: [all_in, {name: as if, optimal_for: {p_heads: 0.4}}]
    rows:
      - {name: usual}
      - {name: bare, payoff: "g.py:cash"}
      - {name: aimed, payoff: "g.py:cash", target: 0}
      - {name: paced, payoff: "g.py:cash", opponent_rate: 1}
  unnamed:
    <<: {max_coins: 2, turns: [2, 3], payoff: "g.py:cash"}
    rows: [{target: 1}, {}, {opponent_rate: 1}]
"""


def cash(score):
    return abs(score)


def above(score):
    """The chance that six coins score more."""
    return sum(comb(6, heads) for heads in range(7) if 2 * heads - 6 > score) / 64


@pytest.mark.parametrize("opponent", [None, "optimal", {0: HALF, 1: HALF}])
def test_python_gives_no_chances_without_a_target(opponent):
    game = Game(turns=3, max_coins=2, payoff=cash, opponent=opponent)
    for found in evaluate(game, "optimal", exact=True), simulate(game, "optimal", 10):
        assert (found.p_win, found.p_draw, found.p_loss) == (None, None, None)
        assert not re.search("win|draw|loss|rate", f"{found} {game}")
    assert solve(game, exact=True).value == oracle.solver(game, "fewest")(1, 0)[0]
    assert evaluate(replace(game, opponent_rate=0), "optimal").p_win > 0


def test_a_copy_has_a_target_only_if_its_game_has_or_it_is_given_one():
    game = Game(payoff=cash)
    assert game != Game(payoff=cash, opponent_rate=HALF)
    assert game == pickle.loads(pickle.dumps(game)) == replace(game, turns=10)
    assert not changed(game, {"p_heads": 1}).has_target
    assert not changed(Game(payoff=cash, target=1), {"target": None}).has_target
    assert changed(game, {"target": 3}).has_target
    assert changed(game, {"payoff": None}) == Game()
    assert changed(Game(), {"payoff": cash}) == Game(payoff=cash, target=5)


def test_functions_still_read_the_defaults():
    def usual(game, score):
        return (score > game.target) + game.draw_value * (score == game.turns * game.opponent_rate)

    game = Game(payoff=usual)
    assert round(solve(game).value, 10) == 0.5055970736
    stops = evaluate(game, lambda game, turn, score: 0 if score > game.target else 10)
    assert round(stops.value, 10) == 0.4957337954


def test_no_default_target_breaks_a_tie():
    game = Game(turns=1, max_coins=2, payoff=lambda score: score)  # Every move is worth 0.
    assert solve(game).policy.move(1, 0) == 0
    assert solve(replace(game, opponent_rate=HALF)).policy.move(1, 0) == 1


@pytest.mark.parametrize("strategy", ["stop_at_target", "stop_when_ahead"])
def test_a_strategy_that_needs_a_target_is_refused(strategy, tmp_path):
    with pytest.raises(InputError, match="add target or opponent_rate"):
        evaluate(Game(payoff=cash), strategy)
    (tmp_path / "g.py").write_text(RULES)
    settings = f"payoff: 'g.py:cash', strategies: {strategy}, rows: [{{}}, {{target: 1}}]"
    configured(tmp_path, f"experiments: {{g: {{{settings}}}}}")
    assert f"{strategy} needs a target" in coingame("plan", cwd=tmp_path, status=2).stderr


def test_being_ahead_of_an_opponent_needs_no_target():
    game = Game(turns=3, max_coins=2, payoff=cash, opponent={0: HALF, 1: HALF})
    ends = oracle.final_scores(game, lambda turn, lead, state: 0 if lead > 0 else 2)
    value = sum(abs(lead) * chance for lead, chance in ends.items())
    assert evaluate(game, "stop_when_ahead", exact=True).value == value


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = configured(tmp_path_factory.mktemp("targets"), CONFIG)
    (folder / "g.py").write_text(RULES)
    (folder / "said.txt").write_text(coingame("run", "archive", cwd=folder).stdout)
    return folder


def prose(page):
    page = re.sub(r"<(style|script|footer).*?</\1>", "", page, flags=re.S)
    return html.unescape(re.sub(r'<(?:[^>]* alt="([^"]*)")?[^>]*>', r" \1 ", page))


def what_people_read(folder, name):
    """By where."""
    said, report = ((folder / file).read_text() for file in ("said.txt", "results/report.html"))
    texts = {
        "run": re.search(rf"^{name}: .*?\n\n", said, re.S | re.M)[0],
        "report": prose(
            re.search(rf'<section id="experiment/{name}".*?</section>', report, re.S)[0]
        ),
    }
    return texts | {s: (folder / f"results/{name}/summary.{s}").read_text() for s in ("md", "tex")}


def beside_the_tables(folder, name):
    """The words in its figures and its explorer."""
    drawn = map(load(folder)[name].figure, (p.stem for p in folder.glob(f"figures/{name}/*.png")))
    yield from (text.get_text() for figure in drawn for text in figure.findobj(Text))
    yield from (prose(page.read_text()) for page in folder.glob(f"figures/{name}/*.html"))


@pytest.mark.parametrize("name", ["none", "swept"])
def test_with_no_target_nothing_speaks_of_one(folder, name):
    assert table(folder, name)[OF_A_TARGET].isna().all(axis=None)
    assert table(folder, name).sim_value.notna().all()
    for text in *what_people_read(folder, name).values(), *beside_the_tables(folder, name):
        assert not re.findall(OF_EITHER, text)
    macros = (folder / f"results/{name}/numbers.tex").read_text()
    assert "Value" in macros and not re.search("Win|Draw|Loss|Target|Rate", macros)


def test_with_a_target_the_chances_are_headed_by_it(folder):
    for text in what_people_read(folder, "tied").values():
        assert "P(above target)" in text and "P(on target)" in text
        assert not re.findall(OF_WINNING, text)
    assert not re.findall(OF_WINNING, " ".join(beside_the_tables(folder, "tied")))
    assert table(folder, "tied").set_index("strategy").p_win["all_in"] == above(0)
    assert (
        rf"TiedAllInPWin}}{{{above(0):.4f}}}" in (folder / "results/tied/numbers.tex").read_text()
    )


def test_each_row_has_its_own_target_or_none(folder):
    rows = table(folder, "mixed").query("strategy == 'all_in'").set_index("name")
    assert rows.p_win.dropna().to_dict() == {
        "usual": above(1.5),
        "aimed": above(0),
        "paced": above(3),
    }
    assert rows.loc["bare", OF_A_TARGET].isna().all()
    assert rows.drop("bare")[OF_A_TARGET].notna().all(axis=None)
    for text in what_people_read(folder, "mixed").values():
        assert "P(above target)" in text and "P(win)" not in text
    macros = (folder / "results/mixed/numbers.tex").read_text()
    assert "AimedAllInPWin" in macros and "BareAllInPWin" not in macros
    assert list(table(folder, "unnamed").p_win.isna()) == [False] * 4 + [True] * 4 + [False] * 4


def test_an_archive_keeps_the_lack_of_a_target(folder):
    said = coingame("verify", "results/archive.crate.zip", "--rerun", "--trust-python", cwd=folder)
    assert "The rerun matches" in said.stdout


@pytest.mark.parametrize("command", ["solve", "evaluate all_in", "advise --turn=1 --score=0"])
def test_the_commands(folder, command):
    def said(*options):
        return coingame(*command.split(), "--turns=3", "--max-coins=2", *options, cwd=folder).stdout

    assert not re.findall(OF_EITHER + "|draw|rate", said("--payoff=g.py:cash"))
    tied = said("--payoff=g.py:overtime", "--target=0")
    assert re.search("target +0", tied) and not re.findall(OF_WINNING, tied)
    if command == "evaluate all_in":
        assert f"P(above target) {above(0)}\n" in tied and f"P(below target) {above(0)}\n" in tied
        assert json.loads(said("--payoff=g.py:cash", "--json"))["p_win"] is None
