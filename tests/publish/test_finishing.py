"""Finishing a paper: choosing the built-in figures, changing one, and styling a table."""

import io
import sys

import numpy as np
import pandas as pd
import pytest
from PIL import Image

from coingame import InputError, load
from pictures import cells, panels, words
from support import ROOT, call, coingame, configured, outputs, table

CONFIG = """\
games: 0
draw: []
figures: {dpi: 40, style: big.mplstyle, greyscale: true}
experiments:
  bare: {turns: 3, max_coins: 3}
  lean: {turns: 3, max_coins: 3, strategies: all_in, distributions: false, draw: [policy]}
  grid: {turns: [2, 3], draw: [explorer]}
outputs:
  same: {figure: "paper.py:same"}
  changed: {figure: "paper.py:changed"}
  styled: {table: "paper.py:styled"}
"""
PAPER = """\
def same(results):
    return results["lean"].figure("policy")

def changed(results):
    figure = results["lean"].figure("policy")
    figure.axes[0].set_xlabel("round")
    return figure

def styled(results):
    frame = results["bare"].summary[["strategy", "value", "p_win"]]
    style = frame.rename(columns={"value": "$V^*$"}).style.hide()
    return style.format({"p_win": "{:.0%}"}, precision=2)
"""


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = configured(tmp_path_factory.mktemp("finishing"), CONFIG)
    (folder / "paper.py").write_text(PAPER)
    (folder / "big.mplstyle").write_text("font.size: 11")
    coingame("run", "archive", cwd=folder)
    return folder


@pytest.fixture(params=[".", "results/archive.crate.zip"])
def results(folder, request):
    return load(folder / request.param)


def test_nothing_is_computed_for_a_figure_that_is_not_wanted(folder):
    drawn = {name for name in outputs(folder) if name.startswith("figures/")}
    assert drawn == {"figures/lean/policy.png", "figures/same.png", "figures/changed.png"}
    work = folder / "results/_work"
    assert [log.name for log in work.glob("logs/draw/*.log")] == ["lean.log"]
    assert [path.name for path in work.glob("tables/*/*")] == ["policies.parquet"]


def test_an_output_gets_the_very_figure_and_may_change_it(folder):
    made = {n: Image.open(folder / n).tobytes() for n in outputs(folder, "*.png")}
    assert made["figures/same.png"] == made["figures/lean/policy.png"]
    assert made["figures/changed.png"] != made["figures/same.png"]


def test_a_notebook_gets_it_with_the_runs_settings(folder, results):
    figure = results["lean"].figure("policy")
    assert figure.axes[0].xaxis.label.get_size() == 11
    pixels = np.array(Image.open(io.BytesIO(figure._repr_png_())).convert("RGB"), int)
    assert np.ptp(pixels, axis=2).max() <= 1 and pixels.min() < 100
    best = table(folder, "bare", "policies").query("strategy == 'optimal'")
    shown = cells(*panels(figure))
    assert shown and shown.items() <= best.set_index(["turn", "score"]).move.to_dict().items()


def test_a_figure_that_the_run_did_not_draw_is_there_if_its_tables_are(results):
    assert "turns" in words(results["grid"].figure("curves"))
    with pytest.raises(InputError, match="add scores to `draw`"):
        results["lean"].figure("scores")
    with pytest.raises(InputError, match="did you mean 'policy'"):
        results["bare"].figure("polcy")
    with pytest.raises(InputError, match="no figure 'policy'; it has curves, gain"):
        results["grid"].figure("policy")


def test_the_callers_backend_and_settings_are_left_alone(folder):
    script = """
import coingame, matplotlib, matplotlib.pyplot as plt
matplotlib.use("svg")
plt.rc("font", size=33)
before = dict(plt.rcParams)
coingame.load()["bare"].figure("histogram")
assert dict(plt.rcParams) == before and matplotlib.get_backend() == "svg" and not plt.get_fignums()
"""
    call([sys.executable, "-c", script], folder)


@pytest.mark.parametrize(
    ("archive", "name"), [("format-1", "tiny"), ("format-1-functions", "budget")]
)
def test_a_released_archive_gives_its_figures(archive, name):
    experiment = load(ROOT / f"tests/data/{archive}.crate.zip")[name]
    first = experiment.policies.query("strategy == 'optimal' and turn == 1").iloc[0]
    shown = (cells(axes) for axes in panels(experiment.figure("value")))
    assert [c[1, first.score] for c in shown if (1, first.score) in c] == [first.value]
    assert "optimal" in words(experiment.figure("histogram"))


def test_a_styler_chooses_the_digits_and_the_data_keeps_them_all(folder):
    summary = table(folder, "bare")
    value, p_win = f"{summary.value[0]:.2f}", f"{summary.p_win[0]:.0%}"
    latex = (folder / "results/styled.tex").read_text()
    assert "\\toprule\nstrategy & $V^*$ & p\\_win \\\\" in latex
    assert f"all\\_in & {value} & {p_win[:-1]}\\% \\\\" in latex
    assert f"| all_in | {value} | {p_win} |" in (folder / "results/styled.md").read_text()
    assert f">{p_win}<" in (folder / "results/report.html").read_text()
    for kept in load(folder).tables["styled"], pd.read_csv(folder / "results/styled.csv"):
        assert list(kept["$V^*$"]) == list(summary.value)
