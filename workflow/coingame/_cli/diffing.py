"""`diff`: what changed between two runs."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from coingame._archive.compare import TOLERANCE, Sides, in_file, table_differences
from coingame._archive.compare_text import text_differences
from coingame._cli.verifying import report, report_differences
from coingame._pages.words import counted
from coingame._results.runs import Run, open_run

_SIDES = Sides("A", "B", rows_named=5, keys_matter=False)


def diff(a: Path, b: Path) -> int:
    old, new = open_run(a), open_run(b)
    report([f"A is {a}", f"B is {b}"])
    report(
        f"warning: {run.path / name}: {reason}"
        for run in (old, new)
        for name in run.names
        if (reason := run.why_stale(name))
    )
    _report_changes("config", old.config, new.config, "The configs are the same.")
    _report_changes("versions", old.versions, new.versions, "The versions are the same.")
    agreed = (
        f"The numbers agree in {counted(len(old.names), 'file')}, with floats to {TOLERANCE:g}."
    )
    return int(report_differences(_differences(old, new), agreed))


def _report_changes(what: str, old: dict[str, Any], new: dict[str, Any], if_none: str) -> None:
    if old and new:
        report(_changes(what, old, new), if_none)
    else:
        print(f"{'B' if old else 'A'} has no record of its {what}.")


def _changes(what: str, old: Any, new: Any, keys: tuple[str, ...] = ()) -> Iterator[str]:
    if isinstance(old, dict) and isinstance(new, dict):
        for key in old | new:
            yield from _changes(what, old.get(key), new.get(key), (*keys, key))
    elif old != new:
        was, now = _spelled(old), _spelled(new)
        yield f"{what}: {'.'.join(keys)} is {was} in A, {now} in B"


def _spelled(value: Any) -> str:
    text = "absent" if value is None else str(value).replace("'", "")
    return text if len(text) <= 100 else f"{text[:60]} ... {text[-35:]}"


def _differences(old: Run, new: Run) -> Iterator[str]:
    for name in sorted({*old.names, *new.names}):
        if name not in new.names:
            found: Iterable[str] = ["dropped (only in A)"]
        elif name not in old.names:
            found = ["added (only in B)"]
        elif name.endswith(".parquet"):
            found = table_differences(old.read(name), new.read(name), name, _SIDES)
        else:
            found = text_differences(old.read(name), new.read(name), name, _SIDES)
        yield from in_file(name, found)
