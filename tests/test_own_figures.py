"""A figure of the user's own gets the settings, and repeatable bytes."""

import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import pytest
import seaborn as sns
from PIL import Image

from coingame import InputError
from coingame._figures.experiment import Settings
from coingame._figures.own import draw_own
from pictures import words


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
