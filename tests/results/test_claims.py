"""The article's claims, each of which can fail."""

from collections import Counter

import pytest

from coingame import Game
from coingame._results.claims import check_claims


def verdicts(game):
    return {claim.claim: claim.verdict for claim in check_claims(game)}


def test_the_articles_claims():
    found = verdicts(Game())
    assert Counter(found.values()) == {"holds": 6, "depends_on_ties": 2}
    assert found["better_than_fair"] == found["even_scores"] == "depends_on_ties"


@pytest.mark.parametrize(
    ("claim", "game"),
    [
        ("optimal_value", Game(max_coins=9)),
        ("all_in_value", Game(max_coins=5)),
        ("better_than_fair", Game(max_coins=9)),
        ("zero_mean", Game(p_heads=0.55)),
        ("stop_when_safe", Game(opponent_rate=1)),
        ("gamble_when_behind", Game(opponent_rate=-1, head_start=-3)),
        ("even_scores", Game(max_coins=9)),
        ("narrow_win_heavy_loss", Game(min_coins=10)),
    ],
)
def test_each_claim_can_fail(claim, game):
    assert verdicts(game)[claim] == "fails"
