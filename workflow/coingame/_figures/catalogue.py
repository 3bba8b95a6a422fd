"""Which figures an experiment gets, and the tables that they read. Planning needs no more.

Each name is that of a file, and of the function that draws it.
"""

from collections.abc import Callable

from coingame._figures.experiment import ExperimentInfo

# In reading order: when each applies, and the tables that it takes besides the summary.
FIGURES: dict[str, tuple[Callable[[ExperimentInfo], object], list[str]]] = {
    "policy": (lambda e: not e.is_grid, ["policies"]),
    "histogram": (lambda e: not e.is_grid and e.optimal, ["distributions", "policies"]),
    "value": (lambda e: not e.is_grid, ["policies"]),
    "strategies": (lambda e: not e.is_grid, []),
    "mistakes": (lambda e: not e.is_grid and e.rivals, ["policies"]),
    "scores": (lambda e: not e.is_grid, ["distributions"]),
    "paths": (lambda e: not e.is_grid and e.paths, ["paths"]),
    "by_name": (lambda e: e.is_grid and e.named_by, []),
    "frontier": (lambda e: len(e.varying) > 1, []),
    "trade_off": (lambda e: "point_value" in e.varying and e.optimal and not e.payoff, []),
    "curves": (lambda e: e.varying, []),
    "gain": (lambda e: e.varying and e.rivals, []),
    "win_or_score": (lambda e: "p_heads" in e.varying, []),
    "boldness": (lambda e: e.varying and e.policies and not e.are_rows_apart, ["policies"]),
    "agreement": (lambda e: e.is_grid and e.games, []),
}


def figures_for(experiment: ExperimentInfo) -> dict[str, tuple[str, ...]]:
    """Those that apply, wanted or not, with their tables. `policies` must hold optimal play."""
    return {
        name: ("summary", *tables)
        for name, (applies, tables) in FIGURES.items()
        if applies(experiment)
    }
