"""What changed from one run to another, and which printed numbers moved, on one screen."""

import math
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from coingame._results.compare import WITHIN, Comparison, change
from coingame._results.folder import is_the_users
from coingame._results.markup import counted, plainly
from coingame._results.runs import Run

Differences = Mapping[str, list[str]]
_CHANGED, _PRINTED, _TABLES = "What changed", "Printed numbers", "Experiments"


class Revision:
    """Its lines come in lists, each with a *share*: the larger that is, the more of it is shown."""

    def __init__(self, old: Run, new: Run) -> None:
        self._lists: dict[str, list[tuple[float, list[str]]]] = {
            _CHANGED: [],
            _PRINTED: [],
            _TABLES: [],
        }
        comparison, before, after = Comparison(old, new), old.inputs(), new.inputs()
        for run in old, new:
            reasons = {run.why_stale(name): name for name in reversed(run.names)}
            self._add(
                _CHANGED, 99, (f"warning: {run.path / n}: {r}" for r, n in reasons.items() if r)
            )
        self._add(_CHANGED, 20, _changed_files(before, after))
        self._add(_CHANGED, 8, (change("renamed", *pair) for pair in comparison.renamed.items()))
        configs = (_comparable(run.config, comparison.renamed) for run in (old, new))
        self._add(_CHANGED, 8, _changed_settings("config", *configs))
        self._add(_CHANGED, 2, _changed_settings("versions", old.versions, new.versions))

        found = comparison.differences(old.names, new.names)
        self.moves_numbers = bool(found)
        self._verdict = (
            "" if found else f"The numbers agree in {counted(len(new.names), 'file')}, {WITHIN}."
        )
        macros = (
            [n for n in run.files if n.endswith("/numbers.tex") and not is_the_users(n)]
            for run in (old, new)
        )
        ours = comparison.differences(next(macros), next(macros)) if found else {}
        manuscript = b" ".join(
            text for name, text in (before | after).items() if name.endswith(".tex")
        )
        self._add_macros(
            found, ours, set(re.findall(r"\\[A-Za-z]+", manuscript.decode(errors="replace")))
        )
        for name in sorted(found, key=lambda name: not name.endswith("/summary.parquet")):
            title, (first, *rest) = re.sub(r"^results/|\.\w+$", "", name), found[name]
            lines = [f"{title}: {first}", *(f"  {line}" for line in rest)]
            if is_the_users(name):
                self._add(_PRINTED, 4, [] if first.startswith("\\") else lines)
            elif f"{name.rpartition('/')[0]}/summary.parquet" in found.keys() - {name}:
                self._add(_TABLES, 0, lines)  # What changed there follows from the summary.
            else:
                self._add(_TABLES, 4, lines)

    def _add(self, heading: str, share: float, lines: Iterable[str]) -> None:
        self._lists[heading].append((share, list(lines)))

    def _add_macros(self, own: Differences, ours: Differences, cited: set[str]) -> None:
        """Any that the manuscript cites come first. Without one, ours may be printed too."""
        mine, others = (
            [line for lines in each.values() for line in lines if line.startswith("\\")]
            for each in (own, ours)
        )
        self._add(_PRINTED, 50, (line for line in mine + others if line.split()[0] in cited))
        self._add(_PRINTED, 12, (line for line in mine if line.split()[0] not in cited))
        values = (line for line in others if re.match(r"\S*(?<!Sim)(?<!FitP)Value \S+ →", line))
        self._add(_PRINTED, 2, [] if cited else values)

    def lines(self, width: int | None, height: int | None) -> list[str]:
        """As many as fit, cut to the width. None is no limit."""
        ranked = [
            (place / share if share else math.inf, heading, f"  {line}")
            for heading, lists in self._lists.items()
            for share, lines in lists
            for place, line in enumerate(lines, start=1)
        ]
        room = height and min(height - len(self._lists) - 2, sum(r < math.inf for r, *_ in ranked))
        kept = set(sorted(range(len(ranked)), key=lambda n: ranked[n][0])[:room])
        shown = []
        for heading in self._lists:
            lines = [
                line for n, (_, own, line) in enumerate(ranked) if own == heading and n in kept
            ]
            shown += [f"{heading}:", *lines] if lines else []
        if rest := len(ranked) - len(kept):
            shown.append(f"--all prints {counted(rest, 'more line')}.")
        shown += [self._verdict] if self._verdict else []
        return [f"{line[: width - 1]}…" if width and len(line) > width else line for line in shown]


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
    elif (
        isinstance(old, list)
        and isinstance(new, list)
        and sorted(map(str, old)) != sorted(map(str, new))
    ):
        for fate, one, other in ("gains", new, old), ("loses", old, new):
            if items := [item for item in one if item not in other]:
                yield f"{place} {fate} {plainly(items)}"
    elif old != new:
        yield change(f"{place}:", plainly(old or None), plainly(new or None))
