"""A figure of the user's own gets the settings, and repeatable bytes."""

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
