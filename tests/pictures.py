"""Read back what a figure shows."""

import io
import math
from collections import Counter
from itertools import combinations
from unittest import mock

import numpy as np
from matplotlib.collections import QuadMesh
from matplotlib.colors import to_hex
from matplotlib.text import Text
from PIL import Image


def printed(figure, dpi=100):
    """The figure's pixels, and each text that is really drawn, with its size and box."""
    texts, draw = [], Text.draw

    def recorded(text, renderer):
        draw(text, renderer)
        if text.get_visible() and text.get_text().strip():
            texts.append((text.get_text(), text.get_size(), text.get_window_extent(renderer)))

    with mock.patch.object(Text, "draw", recorded):
        figure.savefig(png := io.BytesIO(), format="png", dpi=dpi)
    return np.array(Image.open(png)), texts


def faults_of(figure):
    pixels, texts = printed(figure)
    height, width, _ = pixels.shape
    for text, size, box in texts:
        if size < 7:
            yield f"{text!r} is {size} points"
        if box.x0 < 0 or box.y0 < 0 or box.x1 > width or box.y1 > height:
            yield f"{text!r} is cut off"
    for (text, _, box), (other, _, beside) in combinations(texts, 2):
        if box.padded(-0.3).overlaps(beside):
            yield f"{text!r} overlaps {other!r}"
    for one, other in combinations([*figure.axes, *figure.legends], 2):
        if one.get_window_extent().overlaps(other.get_window_extent()):
            yield f"{one} overlaps {other}"
    if np.ptp(pixels[..., :3], axis=2).any():
        yield "it has colour"


def panels(figure):
    return [axes for axes in figure.axes if axes.get_label() != "<colorbar>"]


def words(figure):
    return " ".join(" ".join(text.get_text().split()) for text in figure.findobj(Text))


def key(figure):
    """The legend's handles by label."""
    (legend,) = figure.legends
    labels = (" ".join(text.get_text().split()) for text in legend.get_texts())
    return dict(zip(labels, legend.legend_handles, strict=True))


def mesh(axes):
    (found,) = (c for c in axes.collections if isinstance(c, QuadMesh))
    return found


def _place(axes, artist, point):
    """The whole coordinates at or below a point of an artist."""
    x, y = (artist.get_transform() - axes.transData).transform(point)
    return math.floor(x + 1e-6), math.floor(y + 1e-6)


def cells(axes):
    """A heat map's numbers, by the coordinates of each cell's centre, rounded down."""
    numbers = mesh(axes).get_array()
    return {
        _place(axes, mesh(axes), (j + 0.5, i + 0.5)): numbers[i, j]
        for i, j in np.argwhere(~np.ma.getmaskarray(numbers))
    }


def written(axes):
    return {_place(axes, text, text.get_position()): text.get_text() for text in axes.texts}


def marked(axes, label):
    """The cells that hold a small shape of that name."""
    (patch,) = (patch for patch in axes.patches if patch.get_label() == label)
    return {tuple(shape.mean(axis=0).round()) for shape in patch.get_path().to_polygons()}


def bars(axes):
    """A histogram's heights, by the middle of each bar."""
    heights = Counter()
    for bar in axes.patches:
        heights[round(bar.get_center()[0], 6)] += bar.get_height()
    return dict(+heights)


def _look(line):
    is_hollow = line.get_fillstyle() == "none" or line.get_markerfacecolor() == "white"
    return to_hex(line.get_color()), line.get_marker(), line.get_linestyle(), is_hollow


def lines(axes, label):
    """Those that look like the legend's entry, which is how a reader finds them."""
    return [line for line in axes.lines if _look(line) == _look(key(axes.figure)[label])]


def points(axes, label):
    pairs = (pair for line in lines(axes, label) for pair in line.get_xydata().tolist())
    return {x: y for x, y in pairs if not np.isnan(x + y)}


def tick(axis, label):
    """Where a tick of that text stands."""
    (place,) = (
        place
        for place, text in zip(axis.get_ticklocs(), axis.get_ticklabels(), strict=True)
        if text.get_text() == label
    )
    return place
