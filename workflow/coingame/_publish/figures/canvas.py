"""The page that a figure is drawn on. It fits panels, words and the legend to the width."""

import math
import textwrap
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import matplotlib as mpl
import numpy as np
import seaborn as sns
import seaborn.objects as so
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.layout_engine import ConstrainedLayoutEngine
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from matplotlib.text import Text
from matplotlib.ticker import FixedLocator, MaxNLocator, ScalarFormatter
from pandas import DataFrame

from coingame._game.parameters import PARAMETERS
from coingame._publish.figures import marks
from coingame._publish.figures.style import WIDTH, Page, Settings
from coingame._study.description import WORST, Description, Names

_MARKERS, _DASHES = "os^DvPX<>ph", ["", (4, 1.5), (5, 1.5, 1, 1.5), (2, 1)]
_ALWAYS_NAMED = ("turns", "max_coins")


class Caption(NamedTuple):
    """What a figure's function returns. The title is drawn, and the report prints both."""

    title: str
    rest: str  # It follows on from the title, so it starts with a comma or a full stop.

    @classmethod
    def of(cls, title: str, *sentences: object) -> "Caption":
        """A caption from those sentences that are text, so `condition and "Text."` can be one."""
        return cls(title, " ".join(s for s in sentences if s and isinstance(s, str)))


class Canvas:
    """A figure being drawn: its panels, legend and notes. Lengths are in inches."""

    def __init__(self, experiment: Description, settings: Settings, summary: DataFrame) -> None:
        self.experiment, self.names = experiment, Names(experiment, settings.labels)
        self.summary, self.game = summary, summary.iloc[0]
        self.width = settings.width or WIDTH
        self.em: float = mpl.rcParams["font.size"] / 72
        self.is_narrow = self.width < 45 * self.em
        self.is_grey, self._has_title = settings.greyscale, settings.titles
        self.most_panels = 5 * max(1 + (self.width > 3), int(self.width / (13 * self.em)))
        self.target = None if experiment.has_payoff else experiment.target  # The one to beat.
        self.legend: dict[str, Any] = {}
        self.legend_title = ""
        self.notes: list[str] = []
        if experiment.along and experiment.also_differing:
            others = ", ".join(map(self.names.parameter, experiment.also_differing))
            self.notes.append(f"Also changing from game to game: {others}.")
        # Hidden until it is finished, or seaborn would render all of it for each heat map.
        self.figure = Page(figsize=(self.width, self.width), visible=False)
        self._renderer = FigureCanvasAgg(self.figure).get_renderer()
        self._panels: list[Any] = []
        self._bar: Any = None
        self._rows, self._columns, self._panel_height = 1, 1, 0.0

    def panels(
        self, titles: Sequence[str], columns: int, height: float, share: str = "xy", **labels: str
    ) -> list[Any]:
        """Add a panel for each title, about `height` tall. `labels` x and y go on the edges."""
        self._columns, self._panel_height = min(columns, len(titles)), height
        self._rows = math.ceil(len(titles) / self._columns)
        grid = so.Plot().facet(list(range(len(titles))), wrap=self._columns)
        grid = grid.share(x="x" in share, y="y" in share)
        grid = grid.label(title=lambda place: titles[int(place)], **labels)
        grid.theme({key: mpl.rcParams[key] for key in so.Plot.config.theme}).on(self.figure).plot()
        self._panels = self.figure.axes
        for axes in self._panels:  # Each needs its own label on any axis that is not shared.
            for axis in (getattr(axes, f"{name}axis") for name in {"x", "y"} - {*share}):
                axis.label.set_visible(True)
        return self._panels

    def gallery(
        self, titles: Sequence[str], x: str, y: str, height: float = 0, columns: int = 0
    ) -> list[Any]:
        """Add panels that share their axes, in as many columns as suit the width."""
        count, most = len(titles), self.most_panels // 5
        columns = columns or min(most, count, math.ceil(math.sqrt(count)) if count != 3 else 3)
        height = height or max(9 * self.em, min(3.2, 0.68 * (self.width - 0.5) / columns))
        return self.panels(titles, columns, height, x=x, y=y)

    @property
    def panel_width(self) -> float:
        """A safe estimate of one panel's width, with room for a colour bar."""
        margins = (5.5 if self.is_narrow else 12) * self.em
        return (self.width - margins + self.em) / self._columns - self.em

    def settings(self, game: Any, parameters: Sequence[str]) -> list[str]:
        return [f"{self.names.heading(p)} {self.word(game[p])}" for p in parameters]

    def word(self, value: Any) -> str:
        """A parameter's or a field's value, or the user's label for it."""
        return self.names(value) if isinstance(value, str) else marks.number(value)

    def looks(self, strategies: Iterable[str]) -> marks.Looks:
        """The colour and marker that each of these strategies has throughout a run, in order.

        Optimal play has the first. A worst value follows its strategy, and is dotted, with stars.
        """
        order, looks = ["optimal", *sorted({*self.experiment.palette} - {"optimal"})], {}
        colours = sns.color_palette()  # The style sheet's, and then as many more as it takes.
        colours += sns.husl_palette(max(0, len(order) - len(colours)), l=0.42)
        for name in self.experiment.in_order:
            place = order.index(name)
            looks[name] = {"color": colours[place], "marker": _MARKERS[place % len(_MARKERS)]}
            looks[name]["dashes"] = _DASHES[place % len(_DASHES) if self.is_grey else 0]
            looks[name + WORST] = looks[name] | {"marker": "*", "dashes": (1, 1.5)}
        wanted = set(strategies)
        return {name: look for name, look in looks.items() if name in wanted}

    def swatch(self, label: str, **style: Any) -> None:
        self.legend[label] = Patch(**style)

    def key(self, label: str, **look: Any) -> None:
        self.legend[label] = Line2D([], [], **look)

    def outlined(self, axes: Any, label: str, x: Any, y: Any, **look: Any) -> None:
        """Draw a line that shows on any colour, and put it in the legend."""
        look = {"linewidth": 1.2, "scalex": False, "scaley": False} | look
        halo = {"linewidth": look["linewidth"] + 1, "linestyle": "-", "solid_capstyle": "butt"}
        axes.plot(x, y, color="white", **look | halo)
        (self.legend[label],) = axes.plot(x, y, color=marks.INK, label=label, **look)

    def heatmap(self, axes: Any, cells: Any, **options: Any) -> Any:
        """Draw seaborn's heat map, with the first row lowest, keeping the panel's labels."""
        labels = {"xlabel": axes.get_xlabel(), "ylabel": axes.get_ylabel()}
        spines = [spine for spine in axes.spines.values() if spine.get_visible()]
        # As shapes, cells with no rule between them would show seams in a PDF.
        sns.heatmap(cells, ax=axes, cbar=False, rasterized="linewidths" not in options, **options)
        axes.set(ylim=(0, len(cells)), **labels)
        axes.tick_params(labelrotation=0)
        for spine in spines:
            spine.set_visible(True)
        return axes.collections[-1]

    def colour_bar(self, image: Any, label: str) -> Any:
        """Add a colour bar beside the panels, or under them where width is scarce."""
        height = self._rows * self._panel_height
        place: dict[str, Any] = {"pad": 0.02, "shrink": min(1, 3 / height)}
        length = min(height, 3)
        if self.is_narrow:
            place = {"pad": 0.03 / self._rows, "location": "bottom"}
            length = self.panel_width * self._columns
        label = self.wrapped(label, length)
        self._bar = self.figure.colorbar(image, ax=self._panels, label=label, aspect=28, **place)
        return self._bar

    def whole_ticks(self, axis: Any, most: Any = "auto") -> None:
        axis.set_major_locator(MaxNLocator(most, integer=True, min_n_ticks=1, steps=[1, 2, 5, 10]))
        axis.set_major_formatter(ScalarFormatter())

    def measure(self, text: str, **font: Any) -> float:
        properties = FontProperties(**font)
        width, _, _ = self._renderer.get_text_width_height_descent(text, properties, ismath=False)
        return float(width / self.figure.dpi)

    def finish(self, title: str) -> Figure:
        """Adds the title, legend and notes, and fixes the layout, the same for every format."""
        figure, gap = self.figure, self.em / 2
        figure.set_visible(True)
        body = self._fit_labels()
        head = figure.suptitle(self._heading(title) if self._has_title else "", va="top")
        notes = self.wrapped(" ".join(dict.fromkeys(self.notes)), self.width - 2 * self.em)
        foot = figure.text(0.5, 0, notes, ha="center", va="bottom")
        legend: Any = self._legend() if self.legend else None
        top, under, key = (
            gap + artist.get_window_extent(self._renderer).height / figure.dpi if shown else 0
            for artist, shown in ((head, head.get_text()), (foot, notes), (legend, self.legend))
        )
        height = top + body + key + under
        figure.set_size_inches(self.width, height)
        head.set_y(1 - gap / height)
        foot.set_y(gap / height)
        if legend:
            legend.set_bbox_to_anchor((0.5, (under + gap / 2) / height))
        for artist in filter(None, (head, foot, legend)):
            artist.set_in_layout(False)
        room = (0, (key + under) / height, 1, body / height)
        ConstrainedLayoutEngine(rect=room, wspace=0.03, hspace=0.02).execute(figure)
        for axes in figure.axes:
            locator: Any = axes.get_axes_locator()  # A colour bar takes its place only when drawn.
            axes.apply_aspect(None if locator is None else locator(axes, self._renderer))
            self._thin_ticks(axes.xaxis)
            self._thin_ticks(axes.yaxis)
        if self._bar:  # It would bring back its own ticks on turning grey.
            self._bar.locator = self._bar.long_axis.get_major_locator()
            self._bar.formatter = self._bar.long_axis.get_major_formatter()
        for text in figure.findobj(Text):  # For one ligature, a PDF embeds the font a second time.
            text.set_fontfeatures(["-liga"])
        return figure

    def wrapped(self, text: str, width: float, **font: Any) -> str:
        lines = []
        for line in text.splitlines():
            letters, parts = len(line), [line]
            while letters > 4 and (widest := max(self.measure(p, **font) for p in parts)) > width:
                letters = max(4, min(letters - 1, int(1.1 * letters * width / widest)))
                parts = textwrap.wrap(line, letters)
            lines += parts
        return "\n".join(lines)

    def _fit_labels(self) -> float:
        """Wraps the panels' labels, and returns the height that the panels need with them."""
        height = (6.5 if self._bar and self.is_narrow else 1.5) * self.em
        for first in range(0, len(self._panels), self._columns):
            lines = 0
            for axes in self._panels[first : first + self._columns]:
                labels = axes.title, axes.xaxis.label, axes.yaxis.label
                rooms = self.panel_width, self.panel_width, self._panel_height
                for label, room in zip(labels, rooms, strict=True):
                    label.set_text(self.wrapped(label.get_text(), room, size=label.get_size()))
                shown = (text.get_text() for text in labels[:2] if text.get_visible())
                lines = max(lines, sum(len(text.splitlines()) for text in shown))
            height += self._panel_height + (1 + 1.3 * lines) * self.em
        return height

    def _heading(self, title: str) -> str:
        """The title, above the parameters that are the same throughout."""
        usual = {p.name: p.default for p in PARAMETERS.values() if p.name not in _ALWAYS_NAMED}
        usual["opponent_rate"] = 0
        fixed = [
            name
            for name, size in self.experiment.sizes.items()
            if size == 1 and self.game[name] != usual.get(name)
        ]
        details = self.settings(self.game, fixed)
        if self.experiment.named_by and self.experiment.rows == 1:
            details.insert(0, self.names.row(self.game))
        kind = None if "opponent" in self.experiment.also_differing else self.experiment.opponent
        if kind == "function":
            details.append(f"opponent {self.game['opponent'].rpartition(':')[2]}")
        elif kind:
            details.append(f"{kind} opponent")
        # No-break spaces keep each parameter with its value.
        listed = ", ".join(detail.replace(" ", "\xa0") for detail in details)
        text = f"{title}\n({listed})" if listed else title
        size = mpl.rcParams["figure.titlesize"]
        return self.wrapped(text, self.width - 2 * self.em, size=size)

    def _legend(self) -> Any:
        labels = [self.wrapped(label, self.width - 6 * self.em) for label in self.legend]
        widths = [max(map(self.measure, label.splitlines())) + 4 * self.em for label in labels]
        for rows in range(1, len(labels) + 1):
            columns = -(-len(labels) // rows)
            if sum(part.max() for part in np.array_split(widths, columns)) < self.width - self.em:
                break
        return self.figure.legend(
            self.legend.values(), labels, loc="lower center", ncols=columns, borderaxespad=0,
            title=self.wrapped(self.legend_title, self.width - 2 * self.em) or None,
        )  # fmt: skip

    def _thin_ticks(self, axis: Any) -> None:
        """Fixes the ticks, dropping some if their labels would touch in the final layout."""
        along = int(axis.axis_name == "y")
        low, high = sorted(axis.get_view_interval())
        slack, gap = 1e-9 * (high - low), (0.05 if along else 0.5) * self.em * self.figure.dpi
        ticks = zip(axis.get_ticklocs(), axis.get_ticklabels(), strict=False)
        labels = {place: label for place, label in ticks if low - slack <= place <= high + slack}
        spans = {
            place: label.get_window_extent(self._renderer).get_points()[:, along].tolist()
            for place, label in labels.items()
        }
        places = list(labels)
        zero = places.index(0) if 0 in places else 0
        for stride in range(1, len(places) + 1):
            kept = places[zero % stride :: stride]
            if all(b[0] - a[1] >= gap for a, b in pairwise(sorted(spans[p] for p in kept))):
                axis.set_major_locator(FixedLocator(kept))
                return
