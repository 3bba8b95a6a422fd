"""One built-in figure, for the user to change, from what a run recorded."""

import tempfile
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path
from typing import Any

from matplotlib.figure import Figure

from coingame._disk.folder import INPUTS, WORK
from coingame._figures.catalogue import FIGURES, figures_for
from coingame._figures.drawing import drawn
from coingame._figures.experiment import ExperimentInfo, Settings
from coingame._figures.style import turn_grey
from coingame._reading.errors import InputError, quoted, suggestion


def redraw(
    record: dict[str, Any], read: Callable[[str], bytes], experiment: str, name: str
) -> Figure:
    """`record` is `Plan.figure_record`, and `read` gives a file by its path in a working folder."""
    about, settings = record["experiments"][experiment], Settings(**record["settings"])
    info = ExperimentInfo(**about["info"])
    if name not in (offered := figures_for(info)):
        fix = f"it has {', '.join(offered) or 'none'}"
        fix = fix if name in FIGURES or not offered else suggestion(str(name), offered)
        raise InputError(f"the experiment {experiment!r} has no figure {quoted(name)}; {fix}")
    if missing := [table for table in offered[name] if table not in about["tables"]]:
        raise InputError(
            f"{name} is drawn from {missing[0]} that this run did not keep; "
            f"add {name} to `draw` for the experiment {experiment!r}, and run again"
        )
    with tempfile.TemporaryDirectory() as scratch:  # An archive's files have no paths.

        def copied(source: str) -> Path:
            (path := Path(scratch, Path(source).name)).write_bytes(read(source))
            return path

        tables = {table: copied(about["tables"][table]) for table in offered[name]}
        style = settings.style and str(copied(f"{WORK}/{INPUTS}/{settings.style}"))
        [(_, figure, _)] = drawn(info, replace(settings, style=style), tables, [name])
    if settings.greyscale:
        turn_grey(figure)
    return figure
