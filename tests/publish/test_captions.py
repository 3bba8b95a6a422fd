"""Each conditional sentence of a figure, where it is true and where it is not."""

import dataclasses

import pytest

from coingame._publish.figures.drawing import drawn
from coingame._publish.figures.style import Settings
from gallery import Run
from pictures import words


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return Run(tmp_path_factory.mktemp("figures"))


@pytest.mark.parametrize(
    ("name", "sentence", "true_of", "false_of"),
    [
        ("histogram", "meets equally good moves", "article", "match"),
        ("histogram", "drawn:", "match", "article"),
        ("histogram", "exact chance of each result", "article", "bets"),
        ("histogram", "Bars are exact chances", "match", "article"),
        ("policy", "is marked where several moves", "article", "match"),
        ("policy", "the one that optimal takes", "article", "budget"),
        ("policy", "Where play goes can depend", "article", "match"),
        ("policy", "the most coins is shown", "budget", "article"),
        ("policy", "unless a win is sure", "budget", "spent"),
        ("value", "two values", "budget", "spent"),
        ("policy", "can arise", "article", "match"),
        ("trade_off", "share a point", "shared", "points"),
        ("policy", "On the first turn, no move beats flipping 6", "budget", "article"),
        ("policy", "follows from the turn", "clock", "moods"),
        ("policy", "no move of yours", "throws", "match"),
        ("mistakes", "The rows shown hold", "chess", "match"),
        ("win_or_score", "A faint mean", "unpriced", "scoring"),
        ("curves", "Also changing", "worths_too", "bias"),
        ("curves", "settings of turns are shown", "crowded", "sweep"),
        ("boldness", "never bold, or", "timid", "sweep"),
        ("by_name", "32 of the 33 rows are shown", "crowd", "teams"),
        ("paths", "shifted a little", "article", "lone"),
        ("histogram", "in bins of", "lone", "article"),
        ("policy", "cannot win", "budget", "bets"),
        ("value", "visits most", "moods", "throws"),
        ("value", "very unlikely", "chess", "article"),
        ("mistakes", "a sum over the state", "moods", "article"),
        ("mistakes", "just takes the first", "fair", "article"),
        ("strategies", "just takes the first", "fair", "match"),
        ("strategies", "worst value", "rival", "article"),
        ("strategies", "A ring marks", "article", "bets"),
        ("scores", "its own vertical scale", "article", "budget"),
        ("paths", "P(win) is exact", "article", "bets"),
        ("frontier", "more than 1/2", "sweep", "steep"),
        ("curves", "is left out", "bias", "priced"),
        ("gain", "all_in, worst value", "rivals", "bias"),
        ("boldness", "for some value of the coins left", "budgets", "sweep"),
    ],
)
def test_a_sentence_appears_only_where_it_is_true(run, name, sentence, true_of, false_of):
    def told(experiment):
        return " ".join([words(run.figures(experiment)[name]), *run.captions(experiment)[name]])

    assert sentence in told(true_of) and sentence not in told(false_of)


def test_a_caution_appears_only_where_ties_are_not_settled(run, tmp_path):
    def told(rows):
        rows.to_parquet(path := tmp_path / "summary.parquet")
        info = dataclasses.replace(run.infos["article"], strategies=["optimal"])
        [(_, figure, _)] = drawn(info, Settings(), {"summary": path}, ["strategies"])
        return words(figure)

    rows, caution = run.rows("article"), "Rounding may have decided"
    assert caution not in told(rows) and caution in told(rows.assign(ties_settled=False))


@pytest.mark.parametrize(
    ("experiment", "is_simulated", "has_coins"),
    [
        ("article", True, True),
        ("sweep", True, True),
        ("chess", False, False),
        ("over", False, False),
    ],
)
def test_captions_speak_only_of_what_the_config_has(run, experiment, is_simulated, has_coins):
    text = " ".join(part for caption in run.captions(experiment).values() for part in caption)
    assert ("simulat" in text, "coin" in text) == (is_simulated, has_coins)
