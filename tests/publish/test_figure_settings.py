"""Figures fit a narrow grey column, follow the settings, and repeat their bytes."""

import dataclasses
import re
import sys
import warnings

import matplotlib as mpl
import pytest
from matplotlib.figure import Figure

import pictures
from coingame import InputError
from coingame._publish.figures.style import Settings, turn_grey
from coingame._study.config import load
from coingame._study.description import figures_for
from coingame._study.output_settings import FIGURES
from gallery import CONFIG, Run
from pictures import key, words
from support import call, configured


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return Run(tmp_path_factory.mktemp("figures"))


@pytest.mark.parametrize("experiment", re.findall(r"^  (\w+):", CONFIG, re.MULTILINE))
def test_every_figure_is_legible_in_one_grey_column(run, experiment):
    for name, figure in run.figures(experiment).items():
        turn_grey(figure)
        assert figure.get_figwidth() == 3.4 and figure.get_figheight() < 9
        assert not list(pictures.faults_of(figure)), name
        assert figure.texts[0].get_family() == ["serif"]


def test_those_experiments_draw_every_figure_and_the_check_sees_faults(run):
    assert {name for s in run.infos.values() for name in figures_for(s)} == FIGURES.keys()
    figure = Figure(figsize=(1, 1))
    figure.text(0.5, 0.5, "small", size=6)
    figure.text(0.5, 0.5, "much too long", color="red")
    assert len(list(pictures.faults_of(figure))) == 4


def test_labels_replace_names_as_plain_text_and_titles_can_go(run):
    labels = {"all_in": r"$\oops$ " + "long " * 9, "max_coins": "most coins"}
    settings = dataclasses.replace(run.narrow, labels=labels, titles=False)
    for figure in run.one("article", "mistakes", settings), run.one("sweep", "gain", settings):
        turn_grey(figure)
        assert not figure.get_suptitle() and not list(pictures.faults_of(figure))
        assert "all_in" not in words(figure) and "coin cap" not in words(figure)
    assert "most coins" in words(figure)
    [(_, _, caption)] = run.each("sweep", settings, ["gain"])
    assert labels["all_in"] in "".join(caption)


def test_strategies_that_share_a_label_stay_apart(run):
    figure = run.one("bias", "curves", Settings(labels={"optimal": "A", "max_score": "A"}))
    assert list(key(figure)) == ["A (optimal)", "optimal_most", "A (max_score)"]


def test_a_missing_letter_or_a_bad_style_gets_a_note_and_greek_needs_none(run, tmp_path):
    def notes(**settings):
        with warnings.catch_warnings(record=True, action="always") as caught:
            files = [tmp_path / "gain.png"]
            run.save("bias", files, dpi=30, **settings)
        return [str(note.message) for note in caught if note.category is UserWarning]

    assert not notes(labels={"max_score": "ε-greedy"})
    (note,) = notes(labels={"max_score": "慎重"})
    assert "lacks some letters" in note and "figures.labels" in note
    (tmp_path / "bad.mplstyle").write_text("font.sise: 9\nfont.family: Nonesuch")
    said = " ".join(notes(style=str(tmp_path / "bad.mplstyle")))
    assert "font.sise" in said and "Nonesuch" in said


def test_a_style_sheet_that_is_not_text_is_refused(tmp_path):
    configured(tmp_path, "experiments: {g: {}}\nfigures: {style: word.mplstyle}")
    (tmp_path / "word.mplstyle").write_text("font.size: 9", encoding="utf-16")
    with pytest.raises(InputError, match="not UTF-8 text; save"):
        load(tmp_path / "config.yaml")


def test_bytes_depend_on_neither_the_version_nor_what_else_is_drawn(run, tmp_path, monkeypatch):
    def saved(*names):
        files = [tmp_path / name for name in names]
        run.save("budget", files, dpi=40)
        return {file.name: file.read_bytes() for file in files if file.stem == "policy"}

    first = saved("policy.png", "policy.pdf", "policy.svg")
    monkeypatch.setattr(mpl, "__version__", "9.9.9")
    with mpl.rc_context({"font.size": 20}):
        assert saved("scores.png", "policy.svg", "policy.pdf", "policy.png") == first


def test_only_drawing_imports_the_plotting_libraries():
    jobs = "_run.jobs.games _run.jobs.tables _run.jobs.outputs _publish.pages.report _publish.crate"
    modules = [f"coingame.{module}" for module in ["_run.plan", *jobs.split()]]
    code = f"import sys, {', '.join(modules)}; print(*sys.modules)"
    assert not {"matplotlib", "seaborn"} & set(call([sys.executable, "-c", code]).stdout.split())
