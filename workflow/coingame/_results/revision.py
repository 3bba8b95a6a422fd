"""What changed from one run to another, and which printed numbers moved, on one screen."""

import math
import re
import textwrap
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from coingame._results.compare import WITHIN, Comparison, change
from coingame._results.folder import is_the_users
from coingame._results.markup import counted, plainly, read_macros, unescaped
from coingame._results.runs import Run

_CHANGED, _PRINTED, _OTHERS = "What changed", "Printed numbers", "Other tables"
_EXACT_VALUE = re.compile(r"\w*(?<!Sim)(?<!FitP)Value")  # Of an experiment's macros, the main ones.
# When the screen is too small, each list of lines gets room in proportion to its share.
_SHARES = {
    "cited": 50,
    "files": 20,
    "own numbers": 12,
    "settings": 8,
    "printed table": 6,
    "macro names": 4,
    "other table": 3,
    "versions": 2,
    "uncited": 2,
    "implied": 0,
}


class Revision:
    """The differences between two runs, as lines ranked by how much a reader needs them."""

    def __init__(self, old: Run, new: Run) -> None:
        self._lines: list[tuple[float, str, str]] = []  # Each with its rank, and its heading.
        comparison, files = Comparison(old, new), new.inputs()
        found = comparison.differences(old.names, new.names)
        renamed = (comparison.renamed | comparison.relabelled).items()
        configs = (_comparable(run.config, comparison.renamed) for run in (old, new))
        self._add(_CHANGED, "files", _changed_files(old.inputs(), files))
        self._add(_CHANGED, "settings", (change("renamed", *pair) for pair in renamed))
        self._add(_CHANGED, "settings", _changed_settings("config", *configs))
        self._add(_CHANGED, "versions", _changed_settings("versions", old.versions, new.versions))

        sources = b"\n".join(text for name, text in files.items() if name.endswith(".tex"))
        manuscript = re.sub(r"(?<!\\)%.*", "", sources.decode(errors="replace"))
        self._add_macros(old, new, set(re.findall(r"\\([A-Za-z]+)", manuscript)))
        self._add_tables(found, manuscript)

        self.moves_numbers = bool(found)
        agreed = f"The numbers agree in {counted(len(new.names), 'file')}, {WITHIN}."
        stale = {
            (run, run.why_stale(n)): run.path / n for run in (old, new) for n in run.names[::-1]
        }
        warnings = [f"warning: {path}: {why}" for (_, why), path in stale.items() if why]
        doubt = " But they may be out of date." if warnings else ""
        self._ending = warnings if found else [agreed + doubt, *warnings]

    def _add(self, heading: str, kind: str, lines: Iterable[str]) -> None:
        share = _SHARES[kind]
        for place, line in enumerate(lines, start=1):
            self._lines.append((place / share if share else math.inf, heading, f"  {line}"))

    def _add_macros(self, old: Run, new: Run, cited: set[str]) -> None:
        """Those that a manuscript cites come first. Without one, any may be printed."""
        before, after = (_macros(run, run.files) for run in (old, new))
        own = _macros(new, filter(is_the_users, new.files))
        gone = sorted(cited & (before.keys() - after.keys()))
        self._add(_PRINTED, "cited", (f"\\{n} is cited, but is no longer defined" for n in gone))
        moved = [name for name in own | after if before.get(name, after[name]) != after[name]]
        main = [name for name in moved if name not in own and _EXACT_VALUE.fullmatch(name)]
        for kind, names in [
            ("cited", [name for name in moved if name in cited]),
            ("own numbers", [name for name in moved if name in own.keys() - cited]),
            ("uncited", [] if cited else main),
        ]:
            self._add(_PRINTED, kind, (change(f"\\{n}", before[n], after[n]) for n in names))

    def _add_tables(self, found: Mapping[str, list[str]], manuscript: str) -> None:
        for name in sorted(found, key=lambda name: not name.endswith("/summary.parquet")):
            path, (first, *rest) = name.rpartition(".")[0], found[name]
            title = path.removeprefix("results/")
            lines = [f"{title}: {first}", *(f"  {line}" for line in rest)]
            summary = f"{path.rpartition('/')[0]}/summary.parquet"
            is_input = re.search(rf"{re.escape(path)}(\.tex)?}}", manuscript)
            if name.endswith(".tex"):  # Those that moved are listed with the other macros.
                others = (f"{title}: {line}" for line in found[name] if "→" not in line)
                self._add(_PRINTED, "macro names", others)
            elif is_input or (is_the_users(name) and not manuscript):
                self._add(_PRINTED, "printed table", lines)
            else:  # What changed in a long table follows from its summary.
                is_implied = summary in found.keys() - {name}
                self._add(_OTHERS, "implied" if is_implied else "other table", lines)

    def lines(self, width: int | None, height: int | None) -> list[str]:
        """As many as fit, cut to the width. None is no limit."""
        ending = [part for line in self._ending for part in textwrap.wrap(line, width or 10**6)]
        kept = sorted(range(len(self._lines)), key=lambda n: self._lines[n][0])
        if height:
            kept = [n for n in kept if self._lines[n][0] < math.inf][: height - len(ending) - 4]
        shown = []
        for heading in _CHANGED, _PRINTED, _OTHERS:
            lines = [self._lines[n][2] for n in sorted(kept) if self._lines[n][1] == heading]
            shown += [f"{heading}:", *lines] if lines else []
        if rest := len(self._lines) - len(kept):
            shown.append(f"--all prints {counted(rest, 'more line')}.")
        return [_cut(line, width or len(line)) for line in shown] + ending


def _cut(line: str, width: int) -> str:
    """It leaves no part of a number, which might be read as the whole."""
    return (
        line if len(line) <= width else re.sub(r"(\d[-\d.,/e]*)?$", "…", line[: width - 1], count=1)
    )


def _macros(run: Run, files: Iterable[str]) -> dict[str, str]:
    texts = (
        run.read(name) for name in sorted(files) if name.endswith(".tex") and ".edited-" not in name
    )
    found = read_macros(b"\n".join(texts).decode(errors="replace"))
    return {name: unescaped(number) for name, number in found.items()}


def _changed_files(before: Mapping[str, bytes], after: Mapping[str, bytes]) -> Iterator[str]:
    for name in sorted({*before, *after}):
        if (old := before.get(name)) == (new := after.get(name)):
            continue
        words = "added" if old is None else "dropped" if new is None else "changed"
        if old and new and b"\0" not in old + new:
            was, now = Counter(old.splitlines()), Counter(new.splitlines())
            words = f"{counted((now - was).total(), 'line')} added, {(was - now).total():,} removed"
        yield f"{name.partition('/')[2]}: {words}"


def _comparable(value: Any, renamed: Mapping[str, str]) -> Any:
    """A config under the new names, and without the date that only an archive fills in."""
    if isinstance(value, dict):
        return {renamed.get(k, k): _comparable(v, renamed) for k, v in value.items() if k != "date"}
    if isinstance(value, list):
        return [_comparable(item, renamed) for item in value]
    return value and renamed.get(value, value.removeprefix("inputs/"))


def _changed_settings(place: str, old: Any, new: Any) -> Iterator[str]:
    if isinstance(old, dict) and isinstance(new, dict) and old and new:
        for key in old | new:
            yield from _changed_settings(f"{place}.{key}", old.get(key), new.get(key))
    elif type(old) is type(new) is list and sorted(map(str, old)) != sorted(map(str, new)):
        for fate, one, other in ("gains", new, old), ("loses", old, new):
            if items := [item for item in one if item not in other]:
                yield f"{place} {fate} {plainly(items)}"
    elif old != new:
        yield change(f"{place}:", plainly(old or None), plainly(new or None))
