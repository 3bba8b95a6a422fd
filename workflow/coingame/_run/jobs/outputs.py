"""The user's own figures, tables and numbers.

Each function imports what it needs, so that a table, say, does not depend on the plotting code.
"""

import os
from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

from coingame._publish.results import Draw, Results, frame_of
from coingame._reading.errors import InputError, explained
from coingame._study.reachable import reachable
from coingame._study.user_code import load_function, split_reference
from coingame._study.user_modules import loaded_files, source_of


def own_figure(
    tables: list[Path],
    png: Path,
    function: str,
    figures: dict[str, Any],
    unpublished: Sequence[Path] = (),
    vectors: Sequence[Path] = (),
) -> None:
    """`figures` is the plan's record. It has the paths of the `unpublished` tables too."""
    from coingame._publish.figures.own import draw_own
    from coingame._results.folder import Folder
    from coingame._study.description import Settings

    root = Folder.of_this_job().root

    def draw(experiment: str, name: str) -> Any:
        from coingame._publish.figures.drawing import redraw  # Seaborn is slow to load.

        return redraw(figures, lambda file: (root / file).read_bytes(), experiment, name)

    make = partial(_call, function, tables, draw)
    draw_own(make, Settings(**figures["settings"]), [png, *vectors])


def own_numbers(tables: list[Path], macros: Path, function: str, names: list[str]) -> None:
    """`names` are those of all such outputs, whose macros must stay apart."""
    from coingame._publish.macros import output_macros

    summaries = {path.parent.name: path for path in tables if path.stem == "summary"}
    text = output_macros(macros.stem, _call(function, tables), names, summaries)
    macros.write_bytes(text.encode())


def own_table(tables: list[Path], table: Path, function: str) -> None:
    import pyarrow.parquet as pq

    from coingame._publish.own_tables import as_table, with_row_numbers

    made = _call(function, tables, read=lambda path: with_row_numbers(_read(path)))
    # Only the code whose edits redo this table may decide how it prints.
    sources = {os.path.relpath(file): source_of(file) for file in sorted(loaded_files)}
    code = reachable(sources, [split_reference(function)[1]]).values()
    pq.write_table(as_table(made, code), table, compression="zstd")


def own_listings(table: Path, listings: list[Path]) -> None:
    from coingame._results.listings import table_texts, write_texts

    write_texts(table_texts(table), listings)


def _read(table: Path) -> Any:
    return frame_of(table.read_bytes())


def _call(function: str, tables: list[Path], draw: Draw | None = None, read: Any = _read) -> Any:
    readers: dict[str, dict[str, Any]] = defaultdict(dict)
    for path in tables:  # The function may change folder before it reads one.
        readers[path.parent.name][path.stem] = partial(read, path.resolve())
    make = load_function(function)
    try:
        return make(Results(readers, {}, draw))
    except (Exception, SystemExit) as error:
        raise InputError(f"{function} raised {explained(error)}") from error
