"""The jobs that make the user's own figures, tables and numbers.

Each imports what it needs, since a table, say, need not wait for Matplotlib.
"""

import os
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import pyarrow.parquet as pq
from pandas import DataFrame

from coingame._publish.loading import Draw, Results
from coingame._reading.errors import InputError, explained
from coingame._results.folder import Folder
from coingame._results.listings import table_texts, write_texts
from coingame._study.reachable import reachable
from coingame._study.user_code import load_function, loaded_files, source_of, split_reference


def own_figure(
    tables: list[Path],
    files: list[Path],
    function: str,
    figures: dict[str, Any],
    unpublished: Sequence[Path] = (),
) -> None:
    """`figures` is the plan's record. It has the paths of the `unpublished` tables too."""
    from coingame._publish.figures.style import Settings, draw_own

    root = Folder.of_this_job().root

    def draw(experiment: str, name: str) -> Any:
        from coingame._publish.figures.drawing import redraw  # Seaborn is slow to load.

        return redraw(figures, lambda file: (root / file).read_bytes(), experiment, name)

    make = partial(_call, function, tables, draw)
    draw_own(make, Settings(**figures["settings"]), files)


def own_numbers(tables: list[Path], files: list[Path], function: str, names: list[str]) -> None:
    """`names` are those of all such outputs, whose macros must stay apart."""
    from coingame._publish.macros import output_macros

    summaries = {path.parent.name: path for path in tables if path.stem == "summary"}
    text = output_macros(files[0].stem, _call(function, tables), names, summaries)
    files[0].write_bytes(text.encode())


def own_table(tables: list[Path], files: list[Path], function: str) -> None:
    """The first of its `files` is parquet, and the rest are text."""

    from coingame._publish.own_tables import as_table, with_row_numbers

    made = _call(function, tables, mark=with_row_numbers)
    # Only the code whose edits redo this table may decide how it prints.
    sources = {os.path.relpath(file): source_of(file) for file in sorted(loaded_files)}
    code = reachable(sources, [split_reference(function)[1]]).values()
    pq.write_table(as_table(made, code), files[0], compression="zstd")
    write_texts(table_texts(files[0]), files[1:])


def _call(
    function: str, tables: list[Path], draw: Draw | None = None, mark: Any = DataFrame
) -> Any:
    """`mark` is given each table that the function reads."""
    root, make = Folder.of_this_job().root, load_function(function)
    names = (path.relative_to(root).as_posix() for path in tables)
    try:
        return make(Results(names, lambda name: mark(pq.read_table(root / name).to_pandas()), draw))
    except (Exception, SystemExit) as error:
        raise InputError(f"{function} raised {explained(error)}") from error
