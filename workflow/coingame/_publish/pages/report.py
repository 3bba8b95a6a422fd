"""The report: a whole run on one page. Every sentence follows from the config or the tables."""

import re
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow.parquet as pq

from coingame._publish.pages.prose import listed, meaning, number
from coingame._publish.pages.rendering import Picture, cell, own_output, picture, render
from coingame._results.listings import SHOWN_ROWS, Listing, main_figures, overview, varying_columns
from coingame._results.markup import Cell
from coingame._results.summary import FAMILY_ERROR_RATE
from coingame._results.tables import parameter_columns
from coingame._study.dependencies import installed_versions
from coingame._study.description import Description, Names
from coingame._study.output_settings import FIGURES

_DEFAULT_TITLE = "Results for the Chalkdust coin game"
_SOFTWARE = "coingame python snakemake numpy scipy numba pyarrow pandas matplotlib seaborn"
_STRATEGY = re.compile(r"(?<=\()\w+(?=\))|\w+(?='s)")  # As a claim's findings name one.


class Section:
    """What the report knows of an experiment, from its tables and PNG figures, by their stems."""

    def __init__(self, names: Names, files: Mapping[str, Path]) -> None:
        self.info, self.names, self.files = names.experiment, names, files
        self.name, self._summary = self.info.name, files["summary"]
        self.rows = main_figures(self._summary, "fit_p_value", "ties_settled")
        self.games = len(self.rows) // len(self.info.strategies)
        self.overview = overview(self._summary, names)
        self.unsettled = Counter(self.rows["strategy"][~self.rows["ties_settled"]])
        self.pictures = {name: picture(files[name]) for name in FIGURES if name in files}

    def claims(self) -> list[dict[str, str]]:
        claims: list[dict[str, str]] = pq.read_table(self.files["claims"]).to_pylist()
        for claim in claims:
            claim["computed"] = _STRATEGY.sub(lambda name: self.names(name[0]), claim["computed"])
        return claims

    def headline(self) -> str:
        """Best play against the closest other strategy, at its worst value if it has one."""
        rows, info = self.rows.set_axis(self.rows.index // len(self.info.strategies)), self.info
        best = (rows["value"] + rows["regret"])[rows["strategy"] == info.leader]
        said = f"Best play is worth {self._span(best)}"
        said = f"Over {self.games:,} games, b{said[1:]}" if self.games > 1 else said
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
        """The one number, or else the least and the greatest, each with a game that has it."""
        if np.allclose(by_game, by_game.iloc[0], rtol=1e-10, atol=0):
            return self._said(by_game.iloc[0])
        ends = by_game.idxmin(), by_game.idxmax()
        return "from {} to {}".format(
            *(f"{self._said(by_game[g])} ({self._game(g)})" for g in ends)
        )

    def _said(self, value: float) -> str:
        if self.info.is_chance and 0.9999 < value < 1:
            return "over 0.9999"
        return cell(int(value) if value in (0, 1) else float(value))

    def _game(self, place: int) -> str:
        """What tells it from the other games."""
        info, file = self.info, pq.ParquetFile(self._summary)
        exact, is_row = parameter_columns(file.schema_arrow), info.named_by or info.are_rows_apart
        varying = info.crossed if is_row else [*info.varying, *info.also_differing]
        keys = file.read(["strategy", *info.named_by, *map(exact.__getitem__, varying)])
        (game,) = keys.slice(place * len(info.strategies), 1).to_pylist()
        row = self.names.row(game) or f"row {place * info.rows // self.games + 1}"
        settings = [f"{self.names.parameter(n)} {number(game[exact[n]])}" for n in varying]
        return listed([row, *settings] if is_row else settings)

    def named_rows(self) -> Listing | None:
        """The parameters that the names stand for."""
        info, differing = self.info, {*self.info.along, *self.info.also_differing}
        if differing >= (either := {"target", "opponent_rate"}):  # Each row has only one fixed.
            differing -= either
        if not (info.named_by and differing):
            return None
        each, shown = len(self.rows) // info.rows, min(info.rows, SHOWN_ROWS)
        firsts = pq.read_table(self._summary).take(list(range(0, each * shown, each)))
        table = firsts.to_pydict()
        columns = {name: list[Cell](map(self.names, table[name])) for name in info.named_by}
        columns |= {
            n: c for n, c in varying_columns(table, firsts.schema).items() if n in differing
        }
        note = f"How the {f'first {shown} ' if shown < info.rows else ''}rows differ."
        rows = zip(*columns.values(), strict=True)
        return Listing(list(map(self.names.heading, columns)), list(rows), [note])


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
        error_rate=FAMILY_ERROR_RATE,
        config=config,
        labels=labels,
        docstrings=docstrings,
        versions=listed(f"{name} {versions[name]}" for name in _SOFTWARE.split()),
    )
    page.write_bytes(text.encode())


def _opening(
    sections: Sequence[Section], outputs: Mapping[str, Picture | Listing]
) -> dict[str, Picture]:
    """By anchor: the study's own first figure, or the article's two pictures, or else the first."""
    for name, output in outputs.items():
        if isinstance(output, Picture):
            return {f"output/{name}": output}
    if not (first := next((section for section in sections if section.pictures), None)):
        return {}
    pair = [name for name in first.pictures if name in ("policy", "histogram")]
    names = pair or list(first.pictures)[:1]
    return {f"experiment/{first.name}/{name}": first.pictures[name] for name in names}
