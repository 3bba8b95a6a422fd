"""A figure of the user's own gets the settings, and repeatable bytes."""

import io

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
import seaborn as sns
from PIL import Image

from coingame import InputError
from coingame._publish.figures.own import draw_own
from coingame._publish.figures.style import Settings, styled
from pictures import words

ROWS = pd.DataFrame({"x": [1, 2, 3, 4], "y": [1, 4, 2, 3], "strategy": ["all_in", "optimal"] * 2})


def test_a_users_figure_gets_the_settings_and_the_same_bytes_each_time(tmp_path):
    rows = pd.DataFrame({"x": [1, 2] * 20, "y": np.sqrt(range(40)), "strategy": "all_in"})
    made = []

    def banded():
        made.append(sns.lineplot(rows, x="x", y="y", hue="strategy", palette=["red"], seed=0))
        made[-1].set_title("A title")
        return made[-1]

    settings = Settings(50, 3.4, greyscale=True, titles=False, labels={"all_in": "Bold"})
    files = [tmp_path / f"own.{kind}" for kind in ("png", "pdf", "svg")]
    draw_own(banded, settings, files)
    first = [file.read_bytes() for file in files]
    draw_own(banded, settings, files[::-1])
    assert [file.read_bytes() for file in files] == first
    pixels = np.array(Image.open(files[0]))
    assert pixels.shape[1] == 170 and not np.ptp(pixels[..., :3], axis=2).any()
    assert "Bold" in words(made[0].figure) and "A title" not in words(made[0].figure)

    draw_own(lambda: sns.relplot(rows, x="x", y="y", hue="strategy"), settings, files[:1])
    assert Image.open(files[0]).width == 170
    with pytest.raises(InputError, match="returned NoneType, which is not a figure; return"):
        draw_own(lambda: None, settings, files)


@pytest.mark.filterwarnings("error::UserWarning")
def test_a_legend_beside_the_figure_is_in_the_picture(tmp_path):
    def drawn(layout=None, **place):
        figure, axes = plt.subplots(layout=layout)
        axes.plot([0, 1], label="A long name")
        figure.legend(facecolor="red", framealpha=1, **place)
        return figure

    def picture(width, **how):
        draw_own(lambda: drawn(**how), Settings(100, width), [tmp_path / "own.png"])
        is_red = (np.array(Image.open(tmp_path / "own.png"))[..., :3] == (255, 0, 0)).all(axis=2)
        assert is_red.any() and not is_red[:, -1].any()
        return is_red

    beside = {"loc": "center left", "bbox_to_anchor": (1, 0.5), "frameon": True}
    picture(None, **beside)
    with pytest.warns(UserWarning, match="inches wide.*outside right"):
        picture(4, **beside)
    assert picture(4, layout="constrained", loc="outside right upper", frameon=True).shape[1] == 400


def adjusted():
    figure, panels = plt.subplots(1, 2, sharey=True, figsize=(6, 4))
    panels[0].plot([0, 1], label="all_in")
    figure.subplots_adjust(bottom=0.35, wspace=0)
    figure.legend(loc="lower center")
    return figure


def grid():
    return sns.relplot(ROWS, x="x", y="y", hue="strategy").figure


def moved_legend():
    made = sns.relplot(ROWS, x="x", y="y", hue="strategy")
    sns.move_legend(made, "upper center", ncols=2)
    made.figure.subplots_adjust(top=0.85, right=0.95)
    return made.figure


def placed_by_hand():
    figure, axes = plt.subplots(figsize=(6, 4))
    axes.set_position((0.3, 0.3, 0.3, 0.3))
    return figure


def plain(layout=None):
    figure, axes = plt.subplots(figsize=(6, 4), layout=layout)
    axes.set(xlabel="turns", ylabel="value")
    return figure


@pytest.mark.parametrize(
    "make",
    [adjusted, grid, moved_legend, placed_by_hand, plain]
    + [lambda layout=layout: plain(layout) for layout in ("tight", "constrained")],
)
def test_the_picture_is_the_one_that_savefig_gives(make, tmp_path):
    files = [tmp_path / f"own.{kind}" for kind in ("pdf", "svg", "png")]
    draw_own(make, Settings(100), files)
    with styled(Settings(100)):
        make().savefig(expected := io.BytesIO(), dpi=100)
    assert np.array_equal(Image.open(files[-1]), Image.open(expected))
    first = [file.read_bytes() for file in files]
    draw_own(make, Settings(100), files[::-1])
    assert [file.read_bytes() for file in files] == first


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize("make", [adjusted, grid, moved_legend])
@pytest.mark.parametrize("width", [3.4, None])
def test_a_narrow_width_or_a_long_label_puts_no_legend_over_the_data(make, width, tmp_path):
    made, settings = [], Settings(100, width, labels={"all_in": "Flip every coin"})
    draw_own(lambda: made.append(make()) or made[0], settings, [tmp_path / "own.png"])
    (figure,) = made
    assert not any(figure.legends[0].get_window_extent().overlaps(a.bbox) for a in figure.axes)
    assert Image.open(tmp_path / "own.png").width == int(100 * (width or figure.get_figwidth()))
    if make is adjusted:
        assert (figure.subplotpars.bottom, figure.subplotpars.wspace) == (0.35, 0)


def test_axes_that_were_placed_by_hand_stay_there_at_any_width(tmp_path):
    made = []
    draw_own(
        lambda: made.append(placed_by_hand()) or made[0], Settings(50, 2), [tmp_path / "a.png"]
    )
    assert made[0].axes[0].get_position().bounds == pytest.approx([0.3] * 4)


@pytest.mark.filterwarnings("error::UserWarning")
def test_labels_over_the_edge_are_whole_in_a_picture_of_the_same_size(tmp_path):
    def small():
        figure, axes = plt.subplots(figsize=(3.4, 2.3))
        axes.loglog([2, 200], [1, 0.05])
        axes.set_xlabel("turns $n$", color="red")
        axes.set_ylabel("break-even rate $r^*$", color="red")
        return figure

    def ink(file):
        red, green, _ = np.array(Image.open(file).convert("RGB"), int).T
        return (red - green).sum()

    draw_own(small, Settings(200, 3.4), [tmp_path / "own.png"])
    with styled(Settings(200)):
        small().savefig(whole := io.BytesIO(), dpi=200, bbox_inches="tight")
        small().savefig(cut := io.BytesIO(), dpi=200)
    assert Image.open(tmp_path / "own.png").size == Image.open(cut).size
    assert ink(tmp_path / "own.png") == pytest.approx(ink(whole), rel=0.01)
    assert ink(cut) < 0.95 * ink(whole)
