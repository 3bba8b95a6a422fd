"""`load`: a run's results, with a warning about any that is not to be trusted."""

import os
import warnings
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from coingame._publish.results import Results, frame_of
from coingame._reading.errors import located
from coingame._results.layout import is_the_users

if TYPE_CHECKING:
    from matplotlib.figure import Figure
    from pandas import DataFrame


def load(path: str | os.PathLike[str] = ".") -> Results:
    """The results in a working folder, or in an archive, zipped or not. None of its code is run.

    Reading a table that is stale, or is not what the run wrote, gives a warning.
    """
    from coingame._results.runs import open_run

    run = open_run(Path(path).expanduser())

    def check(name: str) -> None:
        if reason := run.why_stale(name):
            _warn(f"{run.path / name}: {reason}")

    def read(name: str) -> "DataFrame":
        with located(str(run.path / name)):
            frame = frame_of(run.read(name))
        check(name)
        return frame

    def source(name: str) -> bytes:
        data = run.read(name)
        if name.endswith(".parquet"):
            check(name)
        return data

    def draw(experiment: str, name: str) -> "Figure":
        from coingame._publish.figures.drawing import redraw
        from coingame._results.migrate import figure_record

        return redraw(run.figure_record or figure_record(run), source, experiment, name)

    experiments: dict[str, dict[str, Callable[[], DataFrame]]] = {}
    tables: dict[str, Callable[[], DataFrame]] = {}
    for file in map(Path, run.names):
        if file.suffix == ".parquet":
            is_own = is_the_users(file.as_posix())
            readers = tables if is_own else experiments.setdefault(file.parent.name, {})
            readers[file.stem] = partial(read, file.as_posix())
    if missing := [name for name in run.section("experiments") if name not in experiments]:
        _warn(f"{path} has no tables yet for {', '.join(missing)}; `coingame run` makes them")
    return Results(experiments, tables, draw)


def _warn(message: str) -> None:
    """Every time: `warnings.warn` would keep quiet when a notebook's cell is run again."""
    warnings.warn_explicit(message, UserWarning, "coingame.load", 0)
