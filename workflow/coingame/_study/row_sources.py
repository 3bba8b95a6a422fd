"""Where an experiment's `rows` come from: the config itself, a file or a function."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping
from dataclasses import dataclass, field, replace
from decimal import Decimal
from enum import IntEnum
from itertools import islice
from numbers import Real
from typing import Annotated, Any

from pydantic import ValidationInfo

from coingame._game.parameters import PARAMETERS
from coingame._reading import limits
from coingame._reading.errors import InputError, explained, located, quoted
from coingame._reading.layouts import Records, has_header, records_in
from coingame._reading.scalars import folded
from coingame._reading.sheets import Sheet, cells_of, readings
from coingame._study import fields
from coingame._study.reads import listening
from coingame._study.user_code import home, load_function, split_reference
from coingame._study.user_files import Reader, UserFile
from coingame._study.worker import Worker

_REFERENCE = re.compile(r"[^{]+\.py\s*:\s*\w+")
_FORMS = "write rows: teams.csv, rows: rules.py:games, or a list like [{turns: 5}, {turns: 9}]"


@dataclass(frozen=True)
class RowSource:
    """A list, file or function of rows. Only `called` runs the user's Python."""

    file: UserFile | None = None
    listed: list[dict[str, Any]] = field(default_factory=list)
    sheets: list[Sheet] = field(default_factory=list)
    functions: dict[str, UserFile] = field(default_factory=dict)  # By the cell that names each.
    reads: list[str] = field(default_factory=list)

    @property
    def user_files(self) -> list[UserFile]:
        return [*filter(None, [self.file]), *self.functions.values()]

    def resolved(self) -> Any:
        def named(cell: Any) -> Any:
            return self.functions.get(cell, cell) if isinstance(cell, str) else cell

        rows = [{heading: named(cell) for heading, cell in row.items()} for row in self.listed]
        return fields.as_data(self.file or rows, resolved=True)

    def called(self, worker: Worker) -> "RowSource":
        """The same source, with a function's rows listed."""
        if not (self.file and self.file.function):
            return self
        worker.stop()  # What was imported before could change a random draw.
        listed, reads = worker.call(self.file.reference, _rows_and_reads, self.file.reference)
        functions = _functions_in(listed, self._beside_the_function)
        return replace(self, listed=listed, functions=functions, reads=reads)

    def records(self, is_known: Callable[[str], object], names: Collection[str]) -> Records:
        if not self.file or self.file.function:
            return dict(enumerate(self.listed, start=1))
        is_workbook = self.file.contents[self.file.name].startswith(b"PK")
        if is_workbook and sum(has_header(sheet, is_known) for sheet in self.sheets) > 1:
            raise InputError("more than one sheet has such headings; keep one in the file")
        return records_in(self.sheets, is_known, lambda heading: is_known(heading) in names)

    def _beside_the_function(self, reference: str) -> UserFile:
        """A function that a row names, in the rows' own file. No other is watched or archived."""
        assert self.file
        file, function = split_reference(reference)
        if file != self.file.name:
            raise InputError(
                f"{quoted(reference)} is in another file; import it into {self.file.name}, and "
                f"write {self.file.name}:{function}"
            )
        return replace(self.file, function=function)


def _rows_and_reads(reference: str) -> tuple[list[dict[str, Any]], list[str]]:
    with listening(home()) as reads:
        function = load_function(reference)
        rows = _returned(function)
    if repr(rows) != repr(_returned(function)):
        raise InputError("it gave other rows when asked again; seed any generator inside it")
    return rows, list(reads)


def _returned(function: Callable[[], Any]) -> list[dict[str, Any]]:
    try:
        made = function()
        if hasattr(made, "columns"):  # A DataFrame, whose index counts if it has a name.
            made = made.reset_index(drop=not any(made.index.names))
            made = [dict(zip(made.columns, row, strict=True)) for row in cells_of(made)]
        is_many = isinstance(made, Iterable) and not isinstance(made, Mapping | str)
        # Each is copied as it comes, since a generator may fill one dict again and again.
        rows = list(map(_copied, islice(made, limits.ROWS.most + 1) if is_many else [None]))
    except (Exception, SystemExit) as error:
        fixes = {r"TypeError: .*missing \d+ required": "a function of rows takes no arguments"}
        raise InputError(f"it raised {explained(error, fixes)}") from error
    if not all(isinstance(row, dict) for row in rows):
        raise InputError("expected rows; yield dicts, like {'turns': 5}, or return a DataFrame")
    return [{str(heading): cell for heading, cell in row.items()} for row in rows]


def _copied(cell: Any) -> Any:
    """A cell in types that need none of the user's code, which only the worker has."""
    if isinstance(cell, Mapping):
        return {_copied(key): _copied(part) for key, part in cell.items()}
    if isinstance(cell, list | tuple):
        return (list if isinstance(cell, list) else tuple)(map(_copied, cell))
    if callable(cell):
        return repr  # Any function, as it is only to be refused.
    cell = cell.value if isinstance(cell, IntEnum) else cell
    return cell if isinstance(cell, Real | Decimal | None) else str(cell)


def _functions_in(
    rows: Iterable[Mapping[str, Any]], read: Callable[[str], UserFile]
) -> dict[str, UserFile]:
    takers = {name for name, row in PARAMETERS.items() if row.takes_function}
    texts = ((key, cell) for row in rows for key, cell in row.items() if isinstance(cell, str))
    cells = (cell for key, cell in texts if _REFERENCE.fullmatch(cell) and folded(key) in takers)
    return {cell: read(cell) for cell in dict.fromkeys(cells)}


def _source(written: object, info: ValidationInfo[Reader]) -> RowSource:
    reader = info.context
    if isinstance(written, list) and written and all(isinstance(row, dict) for row in written):
        return RowSource(listed=written, functions=_functions_in(written, reader.function))
    if not isinstance(written, str) or not (path := written.strip()):
        raise InputError(f"expected a file, a function or a list of games; {_FORMS}")
    if re.search(r"\.py\s*(:|$)", path):
        return RowSource(reader.function(path))
    file = reader.file(path)
    with located(path):
        sheets = list(readings(file.contents[file.name]))
        cells = {cell for sheet in sheets for row in sheet for cell in row if ".py" in cell}
        named = sorted(filter(_REFERENCE.fullmatch, cells))
        # Splitting at the wrong mark gives cells that only look like references.
        return RowSource(file, sheets=sheets, functions=reader.functions_at_home(named))


Rows = Annotated[RowSource | None, fields.read_by(_source, str | list[dict[str, Any]])]
