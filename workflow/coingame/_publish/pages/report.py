"""The report: a whole run on one page. Every sentence follows from the config or the tables."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pyarrow.parquet as pq

from coingame._publish.pages.rendering import (
    Picture,
    cell,
    listed,
    meaning,
    own_output,
    picture,
    render,
)
from coingame._results.listings import Listing, main_figures, overview
from coingame._study.dependencies import installed_versions
from coingame._study.description import Description, Names
from coingame._study.output_settings import FIGURES

_DEFAULT_TITLE = "Results for the Chalkdust coin game"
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
        self.pictures = {name: picture(files[name]) for name in FIGURES if name in files}

    def claims(self) -> list[dict[str, str]]:
        return list(pq.read_table(self.files["claims"]).to_pylist())

    def differing(self) -> list[str]:
        """What tells its games apart, in the order of a figure's axes."""
        info = self.info
        numbers = dict.fromkeys([*info.varying, *info.crossed, *info.also_differing])
        return [*map(self.names.heading, [*info.named_by, *numbers])] or ["their rows"]

    def headline(self) -> str:
        """Best play against the closest other strategy, at its worst value if it has one."""
        rows, info = self.rows, self.info
        best = (rows["value"] + rows["regret"])[rows["strategy"] == info.leader]
        subject = f"Over {self.games:,} games, best play" if self.games > 1 else "Best play"
        said = f"{subject} is worth {self._span(best)}"
        rivals = rows[rows["strategy"].isin(info.rivals) & ~rows["decided_by_tie"]]
        if rivals.empty:
            return f"{said}."
        exploited = (rivals["value"] - rivals["worst_value"]).where(lambda loss: loss > 1e-12, 0)
        edges = rivals["regret"] + exploited
        means = edges.groupby(rivals["strategy"].to_numpy()).mean()
        is_closest = rivals["strategy"] == means.idxmin()
        rival, closest = self.names(means.idxmin()), rivals[is_closest]
        rival += f" (the closest of {len(means)} other ways to play)" if len(means) > 1 else ""
        is_exploited = exploited[is_closest].any()
        if self.games == 1:
            value = self._span(closest["value"] - exploited[is_closest])
            known = " if the opponent knows that strategy" if is_exploited else ""
            return f"{said}, against {value} for {rival}{known}."
        known = ", against an opponent who knows that strategy where there is one"
        aside = ", apart from games that a tie decides" if len(closest) < self.games else ""
        edge = f"{self._span(edges[is_closest])}{known if is_exploited else ''}{aside}"
        return f"{said}. Its edge over {rival} is {edge}."

    def _span(self, by_game: Any) -> str:
        """The one number, or else the least and the greatest."""
        least, most = self._said(by_game.min()), self._said(by_game.max())
        return least if least == most else f"from {least} to {most}"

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
        name: own_output(shown[name], docstrings[f], labels) for name, f in functions.items()
    }
    has_coins = any(section.info.moves == "coins" for section in sections)
    title = config["archive"]["title"]
    meanings = defaultdict(list)
    for section in sections:
        meanings[meaning(section.info)].append(section.name)
    versions = installed_versions()
    text = render(
        "report.html",
        title=title if has_coins or title != _DEFAULT_TITLE else "Results for a game of chance",
        has_coins=has_coins,
        meanings=meanings,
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
