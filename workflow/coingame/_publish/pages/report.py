"""The report: a whole run on one page. Every sentence follows from the config or the tables."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pyarrow.parquet as pq

from coingame._publish.pages.rendering import Picture, cell, listed, picture, render, shown_output
from coingame._results.listings import Listing, main_figures, overview
from coingame._study.dependencies import installed_versions
from coingame._study.description import Description, Names
from coingame._study.output_settings import FIGURES

_SOFTWARE = "coingame python snakemake numpy scipy numba pyarrow pandas matplotlib seaborn"


class Section:
    """What the report knows of an experiment, from its tables and PNG figures, by their stems."""

    def __init__(self, names: Names, files: Mapping[str, Path]) -> None:
        self.info, self.names, self.files = names.experiment, names, files
        self.name = self.info.name
        self.rows = main_figures(files["summary"], "ties_settled")
        self.games = len(self.rows) // len(self.info.strategies)
        self.overview = overview(files["summary"], names)
        self.unsettled = Counter(self.rows["strategy"][~self.rows["ties_settled"]])
        self.claims = pq.read_table(files["claims"]).to_pylist() if "claims" in files else []
        self.pictures = {name: picture(files[name]) for name in FIGURES if name in files}

    def differing(self) -> list[str]:
        """What tells its games apart, in the order of a figure's axes."""
        info = self.info
        numbers = dict.fromkeys([*info.varying, *info.crossed, *info.also_differing])
        return [*map(self.names.heading, [*info.named_by, *numbers])] or ["their rows"]

    def headline(self) -> str:
        """Best play's value. In a single game, also that of the closest other strategy."""
        rows, info = self.rows, self.info
        best = (rows["value"] + rows["regret"])[rows["strategy"] == info.leader]
        least, most = self._said(best.min()), self._said(best.max())
        if self.games > 1:
            span = least if least == most else f"from {least} to {most}"
            return f"In each of {self.games:,} games, best play is worth {span}."
        rivals = rows[rows["strategy"].isin(info.rivals) & ~rows["decided_by_tie"]]
        if rivals.empty:
            return f"Best play is worth {most}."
        values = rivals.set_index("strategy")[["value", "worst_value"]].min(axis=1)
        rival = f"{self._said(values.max())} for {self.names(values.idxmax())}"
        rival += f" (the closest of {len(values)} other ways to play)" if len(values) > 1 else ""
        rival += (
            " if the opponent knows that strategy" if rivals["worst_value"].notna().all() else ""
        )
        return f"Best play is worth {most}, against {rival}."

    def _said(self, value: float) -> str:
        if self.info.is_chance and 0.9999 < value < 1:
            return "over 0.9999"
        return cell(int(value) if value in (0, 1) else float(value))


def report(
    *,
    tables: list[Path],
    figures: Sequence[Path] = (),
    own: Sequence[Path] = (),
    page: Path,
    config: dict[str, Any],
    experiments: list[dict[str, Any]],
    functions: dict[str, str],
    docstrings: dict[str, str],
    notes: list[str],
) -> None:
    """The job of the rule build_report. `functions` are those of the user's `own` outputs."""
    labels, sections = config["figures"].get("labels", {}), []
    for info in (Description(**fields) for fields in experiments):
        files = {path.stem: path for path in [*tables, *figures] if path.parent.name == info.name}
        sections.append(Section(Names(info, labels), files))
    shown = {path.stem: path for path in reversed(own)}  # Each output's first file.
    outputs = {
        name: shown_output(shown[name], docstrings[f], labels) for name, f in functions.items()
    }
    has_coins = any(section.info.moves == "coins" for section in sections)
    versions = installed_versions()
    text = render(
        "report.html",
        title=config["archive"]["title"],
        has_coins=has_coins,
        opening=_opening(sections, outputs),
        sections=sections,
        outputs=outputs,
        notes=notes,
        config=config,
        labels=labels,
        docstrings=docstrings,
        versions=listed(f"{name} {versions[name]}" for name in _SOFTWARE.split()),
    )
    page.write_bytes(text.encode())


def _opening(
    sections: Sequence[Section], outputs: Mapping[str, Picture | Listing]
) -> dict[str, Picture]:
    """By anchor: the study's own first figure, or else the first two that are built in."""
    own = [(f"output/{n}", made) for n, made in outputs.items() if isinstance(made, Picture)]
    ours = [(f"experiment/{s.name}/{n}", made) for s in sections for n, made in s.pictures.items()]
    return dict(own[:1] or ours[:2])
