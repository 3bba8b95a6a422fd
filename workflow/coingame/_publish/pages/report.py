"""The report: a whole run on one page. Every sentence follows from the config or the tables."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow.parquet as pq

from coingame._game.rules import Rules
from coingame._game.strategies import in_a_sentence
from coingame._publish.pages.prose import Prose, axis, listed, number
from coingame._publish.pages.rendering import Picture, as_text, cell, own_output, picture, render
from coingame._results.listings import SHOWN_ROWS, Listing, main_figures, overview, varying_columns
from coingame._results.markup import Cell, counted
from coingame._results.summary import FAMILY_ERROR_RATE
from coingame._results.tables import parameter_columns
from coingame._study.config import as_yaml
from coingame._study.dependencies import installed_versions
from coingame._study.description import Description, Names
from coingame._study.output_settings import FIGURES

_DEFAULT_TITLE = "Results for the Chalkdust coin game"
_SOFTWARE = "coingame python snakemake numpy scipy numba pyarrow pandas matplotlib seaborn"
_STRATEGY = re.compile(r"(?<=\()\w+(?=\))|\w+(?='s)")  # As a claim's findings name one.


class Section:
    """`files` are the experiment's summary, claims, explorer and PNG figures, by their stems.

    `settings` is its part of the resolved config, and `docstrings` are by function's reference.
    """

    def __init__(
        self,
        names: Names,
        settings: dict[str, Any],
        files: Mapping[str, Path],
        docstrings: Mapping[str, str],
    ) -> None:
        self.info, self._names, self._settings = names.experiment, names, settings
        self.name, self._files, self._docstrings = self.info.name, files, docstrings
        self._summary, self._source = files["summary"], f"results/{self.name}/summary.parquet"
        self._rows = main_figures(self._summary, "fit_p_value", "ties_settled")
        self._games = len(self._rows) // len(self.info.strategies)
        self.prose = Prose(self.info, names.labels, docstrings)
        self.pictures = {name: picture(files[name]) for name in FIGURES if name in files}
        self.explorer = f"figures/{self.name}/explorer.html" if "explorer" in files else None

    def headline(self) -> str:
        """Best play against the closest other strategy, at its worst value if it has one."""
        rows, info = self._rows.set_axis(self._rows.index // len(self.info.strategies)), self.info
        best = (rows["value"] + rows["regret"])[rows["strategy"] == info.leader]
        said = f"Best play is worth {self._span(best)}"
        said = f"Over {self._games:,} games, b{said[1:]}" if self._games > 1 else said
        rivals = rows[rows["strategy"].isin(info.rivals) & ~rows["decided_by_tie"]]
        if rivals.empty:
            return f"{said}."
        exploited = (rivals["value"] - rivals["worst_value"]).where(lambda loss: loss > 1e-12, 0)
        edges = rivals["regret"] + exploited
        means = edges.groupby(rivals["strategy"].to_numpy()).mean()
        is_closest = rivals["strategy"] == means.idxmin()
        rival, closest = self._names(means.idxmin()), rivals[is_closest]
        rival += f" (the closest of {len(means)} other ways to play)" if len(means) > 1 else ""
        is_exploited = exploited[is_closest].any()
        if self._games == 1:
            value = self._span(closest["value"] - exploited[is_closest])
            known = " if the opponent knows that strategy" if is_exploited else ""
            return f"{said}, against {value} for {rival}{known}."
        known = ", against an opponent who knows that strategy where there is one"
        aside = ", apart from games that a tie decides" if len(closest) < self._games else ""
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
        row = self._names.row(game) or f"row {place * info.rows // self._games + 1}"
        settings = [f"{self._names.parameter(n)} {number(game[exact[n]])}" for n in varying]
        return listed([row, *settings] if is_row else settings)

    def paragraphs(self) -> Iterator[str]:
        """The rules of the games, and how they differ."""
        for named, rows, parameters in self.info.variants:
            said = Prose(Rules(parameters), self._names.labels, self._docstrings).paragraphs()
            more = [f"{rows - len(named):,} more"] if rows > len(named) else []
            which = listed([*map(self._names, named), *more]) if named else ""
            yield from [f"In {which}: {' '.join(said)}"] if named else said
        if not self.info.variants:
            yield "The rules differ from row to row."
        crossed, values = self.info.crossed, self._settings | self._settings.get("parameters", {})
        # In the order of a figure's axes, though some lists get no such figure.
        crossed = [name for name in self.info.varying if name in crossed] or crossed
        axes = [f"{self._names.parameter(n)} ({axis(values[n])})" for n in crossed]
        how = "which differ in"
        if self.info.rows > 1:
            axes, how = [f"the {self.info.rows:,} rows of a list", *axes], "one for each of"
        if axes:
            how = "one for each combination of" if len(axes) > 1 else how
            yield f"There are {self._games:,} games, {how} {listed(axes)}."

    def named_rows(self) -> Listing | None:
        """The parameters that the names stand for."""
        info, differing = self.info, {*self.info.along, *self.info.also_differing}
        if differing >= (either := {"target", "opponent_rate"}):  # Each row has only one fixed.
            differing -= either
        if not (info.named_by and differing):
            return None
        each, shown = len(self._rows) // info.rows, min(info.rows, SHOWN_ROWS)
        firsts = pq.read_table(self._summary).take(list(range(0, each * shown, each)))
        table = firsts.to_pydict()
        columns = {name: list[Cell](map(self._names, table[name])) for name in info.named_by}
        columns |= {
            n: c for n, c in varying_columns(table, firsts.schema).items() if n in differing
        }
        note = f"How the {f'first {shown} ' if shown < info.rows else ''}rows differ."
        rows = zip(*columns.values(), strict=True)
        return Listing(list(map(self._names.heading, columns)), list(rows), [note])

    def strategies(self) -> Iterator[tuple[str, str]]:
        """Each one's label, and what it does."""
        return ((self._names(name), self._described(name)) for name in self.info.strategies)

    def _described(self, name: str) -> str:
        if not (own := self.info.own_strategies.get(name)):
            return in_a_sentence(name, self.info)
        if function := own.get("python"):
            return f"Plays as the function {function} says. {self._docstrings[function]}"
        if "optimal_for" in own:
            return self.prose.as_if(own["optimal_for"])
        otherwise = f", or else {self._names(own['default'])}" if "default" in own else ""
        return f"Plays the move listed in {own['table']}{otherwise}."

    def table(self) -> Listing:
        header, rows, notes = overview(self._summary, self._names)
        notes = ["Regret is how far a strategy’s value falls short of best play’s.", *notes]
        if len(self._rows) > SHOWN_ROWS:
            digest = f"A digest of the {len(self._rows):,} rows of {self._source}."
            return Listing(header, rows, [digest, *notes])
        if self.info.games and self.info.has_target:
            notes.append("“Sim.” is the same figure in simulated games.")
        return Listing(header, rows, [*notes, f"More columns are in {self._source}."])

    def unsettled(self) -> str | None:
        counts = Counter(self._rows["strategy"][~self._rows["ties_settled"]])
        places = [
            f"{self._names(name)} in {counted(games, 'game')}" for name, games in counts.items()
        ]
        if not places:
            return None
        return (
            f"Ties are not settled for {listed(places)} (ties_settled is false). "
            "Moves too close for floating point to tell apart may have changed the chances and "
            "mean scores there, but not the values. The setting exact: true settles them."
        )

    def claims(self) -> list[dict[str, str]]:
        path = self._files.get("claims")
        claims = pq.ParquetFile(path).read().to_pylist() if path else []
        for claim in claims:
            claim["computed"] = _STRATEGY.sub(lambda name: self._names(name[0]), claim["computed"])
        return claims

    def check(self) -> str | None:
        if not self.info.games:
            return None
        tests, worst = len(self._rows), self._rows["fit_p_value"].min()
        limit = FAMILY_ERROR_RATE / tests
        return (
            f"{'passed' if worst >= limit else 'FAILED'}. {counted(tests, 'test')} of "
            f"{counted(self.info.games, 'play')} each, with seed {self._settings['seed']}. "
            f"The smallest p-value is {worst:.2g}, and the limit {limit:.2g}."
        )


def report(
    *,
    tables: list[Path],
    figures: Sequence[Path] = (),
    own: Sequence[Path] = (),
    page: Path,
    config: dict[str, Any],
    experiments: list[dict[str, Any]],
    sources: dict[str, dict[str, str]],
    functions: dict[str, str],
    docstrings: dict[str, str],
    notes: list[str],
) -> None:
    """The job of the rule build_report. `functions` are those of the user's `own` outputs."""
    labels, sections = config["figures"].get("labels", {}), []
    for info in (Description(**fields) for fields in experiments):
        files = {path.stem: path for path in [*tables, *figures] if path.parent.name == info.name}
        settings = config["experiments"][info.name]
        sections.append(Section(Names(info, labels), settings, files, docstrings))
    shown = {path.stem: path for path in reversed(own)}  # Each output's first file.
    outputs = {
        name: own_output(shown[name], docstrings[f], labels) for name, f in functions.items()
    }
    has_coins = any(section.info.moves == "coins" for section in sections)
    title, authors = config["archive"]["title"], config["archive"].get("authors")
    meanings: dict[str, list[str]] = {}
    for section in sections:
        meanings.setdefault(section.prose.meaning(), []).append(section.name)
    versions = installed_versions()
    text = render(
        "report.html",
        title=title if has_coins or title != _DEFAULT_TITLE else "Results for a game of chance",
        authors=authors and listed(authors),
        has_coins=has_coins,
        meanings={meaning: listed(names) for meaning, names in meanings.items()},
        is_simulated=any(section.info.games for section in sections),
        opening=_opening(sections, outputs),
        sections=sections,
        sources=sources,
        outputs=outputs,
        as_text=as_text,
        notes=notes,
        error_rate=FAMILY_ERROR_RATE,
        config=as_yaml(config),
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
