"""Which figures an experiment gets, and their captions. Neither needs Matplotlib."""

from coingame._figures import boldness, endings, heatmaps, maps, named, paths, sweeps
from coingame._figures.experiment import ExperimentInfo, Names
from coingame._figures.registry import FIGURES, Caption, Entry

__all__ = ["FIGURES", "captions", "entries", "figures_for"]  # FIGURES is full only from here.
_READING_ORDER = [
    module.__name__ for module in (maps, endings, paths, named, heatmaps, boldness, sweeps)
]


def entries(experiment: ExperimentInfo) -> dict[str, Entry]:
    """Those that apply, whether or not they are wanted."""
    names = sorted(FIGURES, key=lambda name: _READING_ORDER.index(FIGURES[name].draw.__module__))
    return {name: FIGURES[name] for name in names if FIGURES[name].when(experiment)}


def figures_for(experiment: ExperimentInfo) -> dict[str, tuple[str, ...]]:
    """The tables that each figure reads. Those of `policies` must hold optimal play."""
    return {name: entry.tables for name, entry in entries(experiment).items()}


def captions(
    experiment: ExperimentInfo, labels: dict[str, str] | None = None
) -> dict[str, Caption]:
    names = Names(experiment, labels or {})
    return {name: entry.words(experiment, names) for name, entry in entries(experiment).items()}
