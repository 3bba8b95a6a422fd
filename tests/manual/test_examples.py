"""Each example runs, and gives the published answer."""

import json
import shutil

import pytest
import yaml

from support import ROOT, SNAKEMAKE, call, configured, table

RUN_WHOLE = ("curling", "paper", "pig", "referee", "teams")  # These have tests to themselves.
EXAMPLES = sorted(
    path.parent for path in ROOT.glob("examples/*/config.yaml") if path.parent.name not in RUN_WHOLE
)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """All of them in one run, which saves starting eight. Figures are tested elsewhere."""
    folder, experiments = tmp_path_factory.mktemp("examples"), {}
    for example in EXAMPLES:
        shutil.copytree(example, folder, dirs_exist_ok=True)
        experiments |= yaml.safe_load((example / "config.yaml").read_text())["experiments"]
    experiments["shares"]["parameters"] = {"share": 0.15}
    experiments["budgets"]["coin_budget"] = [10, 100]
    configured(folder, json.dumps({"games": 2000, "experiments": experiments}))
    wanted = [f"results/{name}/summary.parquet" for name in experiments]
    wanted += [f"results/{name}/policies.parquet" for name in ("chess", "goalie")]
    call([*SNAKEMAKE, "--cores", 2, *wanted], folder)
    return folder


def value(folder, experiment, strategy="optimal"):
    return table(folder, experiment).set_index("strategy").value[strategy]


def test_the_riddler(folder):
    optimal = table(folder, "riddler").query("strategy == 'optimal'")
    wins = [value * 2**turns for value, turns in zip(optimal.value, optimal.turns, strict=True)]
    assert wins == pytest.approx([9, 17, 606, 811698796376000066208208781649], rel=1e-12)
    assert optimal.max_coins.isna().all()


def test_the_chess_match(folder):
    timid_first = 0.9 * 0.45 + 0.1 * 0.45 * 0.45
    assert list(table(folder, "chess").value) == pytest.approx([0.536625, timid_first])
    first = table(folder, "chess", "policies").query("turn == 1")
    assert list(zip(first.move, first.move_name, strict=True)) == [(1, "bold"), (0, "timid")]


def test_a_users_strategy(folder):
    assert (table(folder, "biased").query("strategy == 'careful'").regret > 0).all()


@pytest.mark.parametrize(
    ("experiment", "computed"),
    [
        ("seen", "0.4527338171"),
        ("hidden", "0.4246563357"),
        ("playing_to_win", "0.4823651437"),
        ("fifty", "0.3928476482"),
        ("coinball", "0.489818590457"),
        ("best_play", "246.2080494949"),
    ],
)
def test_the_docs_give_what_the_workflow_computes(folder, experiment, computed):
    assert f"{value(folder, experiment):.{len(computed.partition('.')[2])}f}" == computed
    assert computed in (ROOT / "docs/published.md").read_text()


def test_a_budget_of_every_coin_is_no_limit(folder):
    optimal = table(folder, "budgets").query("strategy == 'optimal'")
    assert optimal.value.is_monotonic_increasing and optimal.game_id.is_unique
    assert optimal.value.iloc[-1] == pytest.approx(value(folder, "steady"), rel=1e-12)


def test_a_users_parameter_is_a_key_and_reaches_their_strategy(folder):
    assert set(table(folder, "shares").share_exact) == {"3/20"}
    assert 235 < value(folder, "shares", "fixed share") < value(folder, "shares")


def test_the_goalie(folder):
    pulls = table(folder, "goalie", "policies").query(
        "strategy == 'optimal' and move_name == 'pull'"
    )
    seconds_left = 10 * (121 - pulls.groupby("score").turn.min())
    assert (seconds_left[-1], seconds_left[-2]) == (340, 700)
