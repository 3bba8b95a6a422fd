"""Configs as people write them."""

import json
import os
from fractions import Fraction
from pathlib import Path

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from coingame import InputError
from coingame._run.plan import Plan
from coingame._study.config import as_yaml, load
from coingame._study.grid import read_axis

HALF = Fraction(1, 2)
CLEAN = "archive:\n  authors: [Société d’essai]\nexperiments:\n  a:\n    turns: [3, 4] # é\n"


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("config") / "config.yaml"

    def read(content, *overrides):
        path.write_bytes(
            content.encode(errors="surrogatepass") if isinstance(content, str) else content
        )
        return load(path, overrides)

    read.folder = path.parent
    return read


def experiment(*lines):
    return "experiments:\n  a:\n" + "".join(f"    {line}\n" for line in lines)


@pytest.mark.parametrize(
    "games", ["1e5", "1.0e5", "10^5", "10**5", "100_000", "100,000", '"100 000"']
)
def test_spellings_of_games(read, games):
    assert read(f"games: {games}\n" + experiment("turns: 1")).games == 100_000
    assert (
        read("games: 1\n" + experiment("turns: 1"), f"games={games}").experiments["a"].games
        == 100_000
    )


@pytest.mark.parametrize(
    ("line", "values"),
    [
        *(
            (f"opponent_rate: {half}", [HALF])
            for half in ["0.5", ".5", "1/2", "1 / 2", "½", '"0.5"', "0,5"]
        ),
        ('opponent_rate: [0.5, "1/2", 1, 1.0]', [HALF, 1]),
        ("opponent_rate: {from: 0, to: 1, step: 0.1}", [Fraction(n, 10) for n in range(11)]),
        ("opponent_rate: −1/2", [-HALF]),
        ("opponent_rate: [0,0.5,1]", [0, HALF, 1]),
        ("p_heads: 55%", [Fraction(11, 20)]),
        *((f"turns: {ten}", [10]) for ten in ["010", "10.0", '"10"']),
        ("turns: [10,5]", [5, 10]),
        ("turns: {From: 1, To: 6, Step: 2}", [1, 3, 5]),
        ("Max-Coins: 3", [3]),
    ],
)
def test_spellings_of_parameters(read, line, values):
    name = line.partition(":")[0].lower().replace("-", "_")
    assert list(read(experiment(line)).experiments["a"].grid.axes[name]) == values


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("games: 100.000", "ambiguous; write 100 or 100000"),
        *((f"turns: {span}", "{from: 10, to: 20}") for span in ["10:20", "10-20", "10..20"]),
        *(
            (f"turns: {split}", "one number or two")
            for split in ["[1,000]", "[1,500]", "[10, 1,500]"]
        ),
        *(
            (f"opponent_rate: {split}", "one number or two")
            for split in [
                "[0,5]",
                "[0,25, 0,5]",
                "[-0,5, -0,25]",
                "[0,5, -1]",
                "[0,25,0,5]",
                "[0 1/2]",
            ]
        ),
        ("opponent_rate: {from: 0, to: 1, step: 0,5}", "a comma splits a number"),
        ("opponent_rate: 0,1/2", "not a number"),
        ("opponent_rate: 1 3/2", "not a number"),
        ("turns: 10\n      100", "runs over lines"),
        ("turns: [{from: 1, to: 3}, 10]", "not a range or a list"),
        ("moves: {a: {1:0.5, -1:0.5}}", "space after each colon"),
        ("strategies: [mine.csv]", "table: mine.csv"),
        ("turns: 2.5", "not a whole number"),
        ("turns: 0", "use 1 or more"),
        ("turns: true", "not a number"),
        ("turns: []", "empty"),
        ("turns:", "empty"),
        ("seed:", "empty"),
        ("turns: {from: 5, to: 1}", "runs backwards"),
        ("turns: {from: 1, to: 5, step: 0}", "step above 0"),
        ("turns: {from: 1, to: 5, step: -1}", "step above 0"),
        ("turns: {from:1, to:5}", "space after the colon"),
        ("p_heads: {from: 0.4, to: 0.6}", "add a step"),
        ("opponent_rate: 1/0", "divides by zero"),
        ("opponent_rate: .nan", "not a number"),
        ("opponent_rate: .inf", "not a number"),
        ("p_heads: 1.2", "not from 0 to 1"),
        ("max_coin: 3", "did you mean 'max_coins'"),
        ("strategies: [optimall]", "did you mean 'optimal'"),
        ("strategies: [{name: m, table: none.csv}]", "cannot be read"),
        ("strategies: [{name: m, python: config.yaml}]", "names no function"),
        ("strategies: [{name: All-In, table: config.yaml}]", "built-in"),
        ("moves: {a: {0: 0.5, 1: 0.4}}", "move 'a': its probabilities sum to 0.9"),
        ("moves: {a: {0: 0.333, 1: 0.333, 2: 0.333}}", "1/3"),
        ("moves: {a: {1: 0.5, +1: 0.5}}", "given twice"),
        ("opponent: nobody", "not an opponent"),
        ("paths: -1", "use 0 or more"),
        ("strategies: [{name: m, optimal_for: {p_head: 1}}]", "did you mean 'p_heads'"),
        ("strategies: [{name: m, optimal_for: {p_heads: 2}}]", "not from 0 to 1"),
        ("strategies: [{name: m, optimal_for: {p_heads: [0, 1]}}]", "cannot be swept"),
        ("strategies: [{name: m, optimal_for: {turns: 1}, table: config.yaml}]", "one source"),
        ("payoff: config.yaml", "names no function"),
        ("parameters: {p: [0,5]}", "one number or two"),
        ("claims: maybe", "true or false"),
        ("turns: !!python/object/apply:os.getpid []", "nothing in a config is evaluated"),
    ],
)
def test_bad_values_are_refused_with_file_line_and_cause(read, line, cause):
    with pytest.raises(InputError) as refusal:
        read(experiment(line))
    assert "config.yaml, line 3: " in str(refusal.value)
    assert cause in str(refusal.value)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("turns: 3\n" + experiment("turns: 3"), "line 1: turns: it belongs under an experiment"),
        (
            "__use_yte__: true\n" + experiment("turns: 3"),
            "line 1: .* nothing in a config is evaluated",
        ),
        (experiment("turns: 3", "turns: 4"), "line 4: 'turns' is given twice"),
        (experiment("max_coins: 3", "Max-Coins: 4"), "'max_coins' is given twice"),
        ("experiments:\n  a:\n\tturns: 3\n", "line 3: a tab"),
        (experiment("min_coins: 3", "max_coins: [2, 5]"), r"line 2: .* min_coins \(3\) is above"),
        (experiment("turns: 9", "claims: true"), "article's game only"),
        (experiment("moves: {a: {0: 1}}", "max_coins: 10"), "remove max_coins"),
        (experiment("target: 3", "opponent_rate: 1"), "target replaces opponent_rate"),
        (experiment("turns: [1, 2]", "axes: [turn]"), "did you mean 'turns'"),
        (experiment("turns: 1") + "outputs: {a: {}}", "give one of figure, table and numbers"),
        (experiment("turns: 1") + "files: [../x]", "outside the config's folder"),
        ("experiments: {a: {}, A: {}}", "differ only in case"),
        *(
            (f"experiments: {{'{name}': {{}}}}", "cannot name")
            for name in ["../x", "a/b", "{x}", "$(x)", "_work"]
        ),
        ("experiments:\n  {x}: {}", "line 2: a key must be plain text"),
        (experiment("turns: 3") + "---\nseed: 1\n", "line 4: a second document"),
        ("```yaml\nseed: 1\n```", "line 1: ``` is Markdown"),
        ("", "holds no settings"),
        ("seed: 1", "experiments: this key is missing"),
    ],
)
def test_bad_configs_are_refused(read, text, message):
    with pytest.raises(InputError, match=message):
        read(text)


def test_all_problems_come_at_once(read):
    with pytest.raises(InputError) as refusal:
        read("sed: 1\n" + experiment("turns: 0", "p_heads: 2", "games: 1", "games: 2"), "games=x")
    places = {line.split(": ")[0].split(", ")[-1] for line in str(refusal.value).splitlines()}
    assert places == {"line 1", "line 4", "line 5", "line 7", "--config games"}


@pytest.mark.parametrize(
    "content",
    [
        CLEAN.encode("utf-8-sig"),
        *(f"\ufeff{CLEAN}".encode(encoding) for encoding in ["utf-16-le", "utf-16-be"]),
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace(" ", "\u00a0"),
        json.dumps(yaml.safe_load(CLEAN), indent="\t"),
        json.dumps(yaml.safe_load(CLEAN), separators=(",", ":")),
    ],
)
def test_encodings_read_as_the_clean_file(read, content):
    assert read(content).resolved() == read(CLEAN).resolved()


@pytest.mark.parametrize("encoding", ["cp1252", "mac-roman", "utf-16-le", "utf-16-be", "utf-32"])
def test_other_encodings_are_refused(read, encoding):
    with pytest.raises(InputError, match=r"config\.yaml: .*save it as UTF-8"):
        read(CLEAN.encode(encoding))


def test_anchors_share_settings_but_not_overrides(read):
    text = "experiments:\n  a: &a {turns: 3, seed: 1}\n  b: {<<: *a, seed: 2}\n  c: *a\n"
    found = read(text, "experiments={c: {turns: 010}}").experiments
    assert [(*e.turns, e.seed) for e in found.values()] == [(3, 1), (3, 2), (10, 1)]


def test_merged_moves_keep_their_written_order(read):
    text = "experiments: {a: {moves: &m {x: {0: 1}}}, b: {moves: {<<: *m, y: {1: 1}}}}"
    assert list(read(text).experiments["b"].moves) == ["x", "y"]


def test_an_override_replaces_a_range_whole(read):
    text = experiment("turns: {from: 1, to: 20, step: 5}")
    found = read(text, "experiments={a: {turns: {from: 1, to: 3}}}").experiments["a"]
    assert list(found.turns) == [1, 2, 3]


def test_names_stay_text_and_one_strategy_needs_no_list(read):
    found = read("experiments: {2017: {strategies: All-In}, no: {}, null: {}}").experiments
    assert list(found) == ["2017", "no", "null"]
    assert found["2017"].strategies == ["all_in"]


def test_the_stated_sizes_are_allowed(read):
    big = "big: {turns: &hundred {from: 1, to: 100}, max_coins: *hundred, head_start: *hundred}"
    large = "a: {turns: 1000, max_coins: 100}, b: {turns: 10000}, c: {max_coins: 2000, games: 1e9}"
    assert read(f"experiments: {{{big}, {large}}}").experiments["big"].grid.size == 10**6


WORDS = st.text(st.characters(categories=["L", "N", "P", "S"]), min_size=1, max_size=8)
RATIONALS = st.fractions(0, 1, max_denominator=1000).map(str)
EXPERIMENTS = st.fixed_dictionaries(
    {
        "strategies": st.builds(
            lambda n: ["optimal", {"name": n, "table": "t.csv", "default": n}], WORDS
        )
    },
    optional={
        "turns": st.lists(st.integers(1, 999), min_size=1, max_size=4),
        "opponent_rate": RATIONALS | st.just({"from": -1, "to": "0.95", "step": "1/3"}),
        "opponent": st.just({0: "1/2", 1: 0.5}),
        "start_state": st.just([1, "a"]) | st.integers(),
        "parameters": st.fixed_dictionaries({"share": st.lists(RATIONALS, min_size=1)}),
        "draw_value": st.lists(RATIONALS, min_size=1, max_size=3),
        "moves": st.builds(lambda name: {name: {1: "0.45", -1: "0.55"}}, WORDS),
        "seed": st.integers(0, 10**30),
        "policies": st.just(False),
    },
)


@given(
    st.dictionaries(st.sampled_from(["a", "010", "no", "1e5", "é"]), EXPERIMENTS, min_size=1), WORDS
)
def test_a_resolved_config_reads_back_to_itself(read, experiments, title):
    (read.folder / "t.csv").write_text("turn,score,move\n")
    first = read(json.dumps({"experiments": experiments, "archive": {"title": title}}))
    for name, content in first.copies().items():
        (read.folder / name).parent.mkdir(parents=True, exist_ok=True)
        (read.folder / name).write_bytes(content)
    assert read(as_yaml(first.resolved())).resolved() == first.resolved()


SAMPLE = """\
seed: 1
games: 1e5
experiments:
  a: {turns: {from: 1, to: 20}, max_coins: [1, 2], opponent_rate: 1/2, policies: no}
  b:
    moves: {up: {1: 0.5, 0: 0.5}}
    strategies: [optimal, {name: n, table: config.yaml, default: up}]
  c: {claims: true}
figures: {formats: [png], dpi: 200}
archive: {title: t, authors: [a], date: 2017-08-03, doi: 10.1234/x, license: MIT}
"""
PIECES = [
    "[",
    "]",
    "{",
    "}",
    ": ",
    ", ",
    "\n",
    "- ",
    "&a ",
    "*a",
    "<<: ",
    "? ",
    "~",
    "'",
    "0",
    "1",
    "-",
    "[[]]",
    "{a: }",
    "\0",
]
MANGLED = st.builds(
    lambda at, cut, new: SAMPLE[:at] + "".join(new) + SAMPLE[at + cut :],
    st.integers(0, len(SAMPLE)),
    st.integers(0, 12),
    st.lists(st.sampled_from(PIECES), max_size=3),
)


@settings(max_examples=1000)
@given(MANGLED | st.text() | st.binary())
def test_any_text_gives_a_plan_or_an_input_error(read, content):
    nowhere = Path(os.devnull)
    try:
        config = read(content)
    except InputError as error:
        assert "config.yaml" in str(error)
    else:
        assert Plan(config, nowhere).experiments


def test_a_range_counts_down_from_its_first_end():
    axis = read_axis({"from": "1.3", "to": "0", "step": "-0.5"}, "opponent_rate")
    assert list(axis) == [Fraction(3, 10), Fraction(8, 10), Fraction(13, 10)]
