"""`diff`: what changed between two runs."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import product
from pathlib import Path
from typing import Any

from coingame._cli.verifying import report, report_differences
from coingame._publish.pages.words import counted
from coingame._results.compare import TOLERANCE, Sides, every_game, in_file, table_differences
from coingame._results.compare_text import text_differences
from coingame._results.layout import is_the_users
from coingame._results.runs import Run, open_run
from coingame._results.stored import DamagedTableError, StoredTable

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
    renamed = _renamed(old, new)
    report(f"renamed: the experiment {was} in A is {now} in B" for was, now in renamed.items())
    experiments = {renamed.get(name, name): e for name, e in old.section("experiments").items()}
    config = old.config and old.config | {"experiments": experiments}
    _report_changes("config", config, new.config, "The configs are the same.")
    _report_changes("versions", old.versions, new.versions, "The versions are the same.")
    agreed = (
        f"The numbers agree in {counted(len(old.names), 'file')}, with floats to {TOLERANCE:g}."
    )
    return int(report_differences(_differences(old, new, renamed), agreed))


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


def _renamed(old: Run, new: Run) -> dict[str, str]:
    """Among the experiments that only one run has, the pairs with the most games in common."""
    before, after = _games_apart(old, new), _games_apart(new, old)

    def likeness(pair: tuple[str, str]) -> float:
        was, now = pair
        settings = old.section("experiments").get(was)
        is_same = settings is not None and settings == new.section("experiments").get(now)
        return is_same + len(before[was] & after[now]) / len(before[was] | after[now])

    renamed: dict[str, str] = {}
    for was, now in sorted(filter(likeness, product(before, after)), key=likeness, reverse=True):
        if was not in renamed and now not in renamed.values():
            renamed[was] = now
    return renamed


def _games_apart(run: Run, other: Run) -> dict[str, set[str]]:
    """The game_ids of each experiment that the other run lacks."""
    games = {}
    for name in sorted(set(run.names) - set(other.names)):
        if _is_summary(name):
            with suppress(DamagedTableError):  # It is then told as dropped or added.
                ids = StoredTable(run.read(name)).whole()["game_id"]
                games[name.split("/")[1]] = set(ids.to_pylist())
    return games


def _differences(old: Run, new: Run, renamed: dict[str, str]) -> Iterator[str]:
    def now(name: str) -> str:
        top, experiment, *rest = name.split("/")
        return "/".join([top, renamed.get(experiment, experiment), *rest])

    earlier = {now(name): name for name in old.names}
    for name in sorted({*earlier, *new.names}):
        if name not in new.names:
            found = _alone(old, earlier[name], "dropped (only in A)")
        elif name not in earlier:
            found = _alone(new, name, "added (only in B)")
        else:
            compare = table_differences if name.endswith(".parquet") else text_differences
            found = compare(old.read(earlier[name]), new.read(name), name, _SIDES)
        yield from in_file(name, found)


def _alone(run: Run, name: str, fate: str) -> Iterator[str]:
    yield fate
    if _is_summary(name):
        yield from every_game(run.read(name), _SIDES, fate)


def _is_summary(name: str) -> bool:
    return name.endswith("/summary.parquet") and not is_the_users(name)
