"""The job that makes a figure, a table or some numbers of the user's own.

Each kind imports what it needs, since a table, say, need not wait for Matplotlib.
"""

import os
from collections.abc import Callable, Sequence
from functools import cache, partial
from pathlib import Path
from typing import Any

import pyarrow.parquet as pq
from pandas import DataFrame

from coingame._publish.loading import Draw, Results
from coingame._reading.errors import InputError, explained
from coingame._results.folder import FROZEN_CONFIG, Folder
from coingame._results.listings import table_texts, write_texts
from coingame._study.config import load
from coingame._study.lookup import finder
from coingame._study.reachable import reachable
from coingame._study.user_code import home, load_function, loaded_files, source_of, split_reference


def own_output(
    tables: list[Path],
    files: list[Path],
    kind: str,
    function: str,
    details: Any,
    needed: Sequence[Path] = (),
    unpublished: Sequence[Path] = (),
) -> None:
    """Call the user's `function`, and write its `files`. A figure's `details` are its record.

    That names the `unpublished` tables too. For numbers, they list all outputs of that kind.
    """
    root = Folder.of_this_job().root
    find = finder(partial(load, root / FROZEN_CONFIG), home, cache(load_function))

    def call(draw: Draw | None = None, mark: Callable[[DataFrame], DataFrame] = DataFrame) -> Any:
        make = load_function(function)
        names = (table.relative_to(root).as_posix() for table in [*tables, *needed])
        results = Results(names, lambda n: mark(pq.read_table(root / n).to_pandas()), find, draw)
        try:
            return make(results)
        except (Exception, SystemExit) as error:
            fixes = {"KeyError: .no table is": "list it under this output's `needs`"}
            raise InputError(f"{function} raised {explained(error, fixes)}") from error

    def draw(experiment: str, name: str) -> Any:
        from coingame._publish.figures.drawing import redraw  # Seaborn is slow to load.

        return redraw(details, lambda file: (root / file).read_bytes(), experiment, name)

    if kind == "figure":
        from coingame._publish.figures.own import draw_own
        from coingame._publish.figures.style import Settings

        draw_own(partial(call, draw), Settings(**details["settings"]), files)
    elif kind == "numbers":
        from coingame._publish.macros import output_macros

        summaries = {path.parent.name: path for path in tables if path.stem == "summary"}
        files[0].write_bytes(output_macros(files[0].stem, call(), details, summaries).encode())
    else:
        from coingame._publish.own_tables import as_table, unmark_arithmetic, with_row_numbers

        unmark_arithmetic()
        made = call(mark=with_row_numbers)
        # Only the code whose edits redo this table may decide how it prints.
        sources = {os.path.relpath(file): source_of(file) for file in sorted(loaded_files)}
        code = reachable(sources, [split_reference(function)[1]]).values()
        pq.write_table(as_table(made, code), files[0], compression="zstd")
        write_texts(table_texts(files[0]), files[1:])
