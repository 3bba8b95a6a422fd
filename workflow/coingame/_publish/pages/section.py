"""What the report says about one experiment."""

import re
from collections import Counter
from collections.abc import Iterator, Mapping
from itertools import compress
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow.compute as pc
import pyarrow.parquet as pq

from coingame._game.strategies import description
from coingame._publish.pages import words
from coingame._publish.pages.exhibits import MOST_ROWS, Listing, cell, listing, picture
from coingame._publish.pages.rules import Rules
from coingame._results.columns import ON_TIED_MEANS, ON_WORST_VALUES
from coingame._results.listings import (
    decided_by_tie,
    figure_headings,
    main_columns,
    parameter_columns,
    varying_columns,
)
from coingame._results.spreads import ABOVE_HALF, extremes, spreads
from coingame._results.summary import FAMILY_ERROR_RATE
from coingame._study.description import FIGURES, ExperimentInfo, Names

_STRATEGY = re.compile(r"(?<=\()\w+(?=\))|\w+(?='s)")  # As a claim's findings name one.
_REGRET = "Regret is how far a strategy’s value falls short of best play’s."
_BLANK = (
    "It is blank in a game with no such opponent, or if one could leave the strategy with no move."
)


class Section:
    """`files` are the experiment's summary, claims, explorer and PNG figures, by their stems."""

    def __init__(
        self,
        info: ExperimentInfo,
        spec: dict[str, Any],
        config: dict[str, Any],
        files: Mapping[str, Path],
        docstrings: Mapping[str, str],
    ) -> None:
        self.name, self.moves, self.spec = info.name, info.moves, spec
        self._info, self._files, self._docstrings = info, files, docstrings
        self._seed = config["experiments"][self.name]["seed"]
        self._names = Names(info, config["figures"].get("labels") or {})
        checks = ["strategy", "fit_p_value", "ties_settled"]
        self._checks = pq.ParquetFile(files["summary"]).read(checks)
        self._spreads, self._on_ties = spreads(files["summary"], self._names("max_score"))
        self._size = len(self._checks) // len(self._spreads)
        self.rules = Rules(spec["grid"], self._names.labels, docstrings)
        self.pictures = {name: picture(files[name]) for name in FIGURES if name in files}
        self.explorer = f"figures/{self.name}/explorer.html" if "explorer" in files else None

    def headline(self) -> str:
        return str(Headline(self._files["summary"], self._names))

    def paragraphs(self) -> Iterator[str]:
        """The rules of the games, and how they differ."""
        for named, rows, grid in self.spec["variants"]:
            first, second = Rules(grid, self._names.labels, self._docstrings).paragraphs()
            if not named:
                yield from (first, second)
                continue
            more = [f"{rows - len(named):,} more"] * (rows > len(named))
            yield f"In {words.listed([*map(self._names, named), *more])}: {first} {second}"
        if not self.spec["variants"]:
            yield "The rules differ from row to row."
        crossed, values = self._info.crossed, self.spec["grid"]["axes"]
        # In the order of a figure's axes, though some lists get no such figure.
        crossed = [name for name in self._info.varying if name in crossed] or crossed
        axes = [f"{self._names.parameter(n)} ({words.axis(values[n])})" for n in crossed]
        how = "which differ in"
        if self._info.rows > 1:
            axes, how = [f"the {self._info.rows:,} rows of a list", *axes], "one for each of"
        if axes:
            how = "one for each combination of" if len(axes) > 1 else how
            yield f"There are {self._size:,} games, {how} {words.listed(axes)}."

    def named_rows(self) -> Listing | None:
        """The parameters that the names stand for."""
        info, file = self._info, pq.ParquetFile(self._files["summary"])
        differing = {name.replace("_", " ") for name in [*info.along, *info.also_differing]}
        if differing >= (either := {"target", "opponent rate"}):  # Each row has only one fixed.
            differing -= either
        if not (info.named_by and differing):
            return None
        each = file.metadata.num_rows // info.rows
        firsts = list(range(0, each * min(info.rows, MOST_ROWS), each))
        table = file.read().take(firsts).to_pydict()
        columns = {name.replace("_", " "): map(self._names, table[name]) for name in info.named_by}
        numbers = {h: c for h, c in varying_columns(table, file.schema_arrow) if h in differing}
        return listing(
            self._headings([*columns, *numbers]),
            zip(*columns.values(), *numbers.values(), strict=True),
            f"How the {f'first {len(firsts)} ' * (len(firsts) < info.rows)}rows differ.",
        )

    def _headings(self, columns: list[str]) -> list[str]:
        """Those of a listing, with the user's labels."""
        info, names = self._info, self._names
        labels = {name: names.parameter(name) for name in [*info.sizes, *info.also_differing]}
        labels |= {name: names(name) for name in info.named_by if name in names.labels}
        by_heading = {name.replace("_", " "): label for name, label in labels.items()}
        return [by_heading.get(heading, heading) for heading in columns]

    def strategies(self) -> Iterator[tuple[str, str]]:
        for strategy in self.spec["strategies"]:
            name = strategy if isinstance(strategy, str) else strategy["name"]
            yield self._names(name), self._described(strategy)

    def _described(self, strategy: str | dict[str, Any]) -> str:
        if isinstance(strategy, str):
            return description(strategy, self.rules.has_coins, self.rules.aim)
        if function := strategy.get("python"):
            return f"Plays as the function {function} says. {self._docstrings[function]}"
        if "optimal_for" in strategy:
            return self.rules.as_if(strategy["optimal_for"])
        default = strategy.get("default")
        otherwise = f", or else {self._names(default)}" if default else ""
        return f"Plays the move listed in {strategy['table']}{otherwise}."

    def table(self) -> Listing:
        source = f"results/{self.name}/summary.parquet"
        notes = [_REGRET]
        if self._info.has_worst_values:
            notes += [ON_WORST_VALUES]
            if any(spread.min_worst_value is None for spread in self._spreads.values()):
                notes += [_BLANK]
        if len(self._checks) > MOST_ROWS:
            notes += self._on_ties
            note = " ".join([f"A digest of the {len(self._checks):,} rows of {source}.", *notes])
            header, spans = extremes(self._spreads, self.rules.value_is_chance)
            return listing(header, [[self._names(str(name)), *row] for name, *row in spans], note)
        if self._info.games and self.rules.has_target:
            notes += ["“Sim.” is the same figure in simulated games."]
        header, cells = main_columns(self._files["summary"])
        at = header.index("strategy")
        header[:at], texts = self._headings(header[:at]), [*range(len(self._info.named_by)), at]
        rows = [[self._names(str(c)) if i in texts else c for i, c in enumerate(r)] for r in cells]
        for row in compress(rows, decided_by_tie(pq.ParquetFile(self._files["summary"]))):
            row[at] = f"{self._names('max_score')} †"
        if self._on_ties:
            notes += ["† " + ON_TIED_MEANS.replace("max_score", self._names("max_score"))]
        return listing(header, rows, " ".join([*notes, f"More columns are in {source}."]))

    def unsettled(self) -> str | None:
        rows = self._checks.filter(pc.invert(self._checks["ties_settled"]))
        places = [
            self._names(name) + f" in {words.counted(games, 'game')}" * (self._size > 1)
            for name, games in Counter(rows["strategy"].to_pylist()).items()
        ]
        if not places:
            return None
        return (
            f"Ties are not settled for {words.listed(places)} (ties_settled is false). "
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
        if not self._info.games:
            return None
        tests, worst = len(self._checks), pc.min(self._checks["fit_p_value"]).as_py()
        limit = FAMILY_ERROR_RATE / tests
        return (
            f"{'passed' if worst >= limit else 'FAILED'}. {words.counted(tests, 'test')} of "
            f"{words.counted(self._info.games, 'play')} each, with seed {self._seed}. "
            f"The smallest p-value is {worst:.2g}, and the limit {limit:.2g}."
        )


class Headline:
    """The main result, in a sentence or two. Rows that a tie rule decided play no part."""

    def __init__(self, summary: Path, names: Names) -> None:
        self._file, self._names, self._info = pq.ParquetFile(summary), names, names.experiment
        self._parameters = parameter_columns(self._file.schema_arrow)
        values, regrets = self._read("value"), self._read("regret")
        self._best = self._by_game(values + regrets, self._info.leader)
        # An optimal opponent's choice among equal replies moves a rival's value, but not its worst.
        has_worst = "worst_value" in figure_headings(self._file)
        worst = self._read("worst_value") if has_worst else np.full(len(values), np.nan)
        self._is_worst, loss = ~np.isnan(worst), values - worst
        self._values = np.where(self._is_worst, worst, values)
        regrets = regrets + np.where(loss > 1e-12, loss, 0)
        regrets[decided_by_tie(self._file)] = np.nan
        by_rival = {name: self._by_game(regrets, name) for name in self._info.rivals}
        self._regrets = {name: each for name, each in by_rival.items() if not np.isnan(each).all()}

    def _read(self, column: str) -> Any:
        return self._file.read([column])[column].to_numpy()

    def _by_game(self, rows: Any, strategy: str) -> Any:
        """Each game has a row for each strategy."""
        return rows[self._info.strategies.index(strategy) :: len(self._info.strategies)]

    def _if_known(self, name: str, game: int) -> str:
        is_worst = self._by_game(self._is_worst, name)[game]
        return " if the opponent knows that strategy" if is_worst else ""

    def __str__(self) -> str:
        is_one = len(self._best) == 1
        best = f"Best play is worth {self._said(self._best[0])}" if is_one else self._best_play()
        if not self._regrets:
            return f"{best}."
        name = min(self._regrets, key=lambda name: np.nanmean(self._regrets[name]))
        rival = self._names(name)
        if len(self._regrets) > 1:
            rival += f" (the closest of {len(self._regrets)} other ways to play)"
        if not is_one:
            return f"{best}. {self._edge(name, rival)}."
        if not self._regrets[name][0]:
            return f"{best}, and so is {rival}."
        value = self._said(self._by_game(self._values, name)[0])
        return f"{best}, against {value} for {rival}{self._if_known(name, 0)}."

    def _best_play(self) -> str:
        best, varying, games = self._best, self._info.varying, f"{len(self._best):,} games"
        if _is_level(best):
            return f"Best play is worth {self._said(best[0])} in each of {games}"
        if len(varying) == 1 and not self._info.named_by:
            order = np.argsort(self._by_game(self._read(varying[0]), self._info.leader))
            steps, (first, last) = np.diff(best[order]), order[[0, -1]]
            if not (np.any(steps > 1e-12) and np.any(steps < -1e-12)):
                others = list(map(self._names.parameter, self._info.also_differing))
                too = f", with {words.listed(others)} changing too" if others else ""
                return (
                    f"As {self._names.axis(0)} goes from {self._setting(varying[0], first)} to "
                    f"{self._setting(varying[0], last)}{too}, the value of best play "
                    f"{'rises' if best[last] > best[first] else 'falls'} from "
                    f"{self._said(best[first])} to {self._said(best[last])}"
                )
        most = f"peaks at {self._where(best, best.max())}"
        if not self._info.is_bounded:
            return f"Over {games}, the value of best play {most}"
        count = int(np.sum(best > ABOVE_HALF))
        share = "all" if count == len(best) else f"{count:,} of" if count else "any of"
        verb = "is" if count else "is no"
        return f"Best play {verb} better than even in {share} {games}. Its value {most}"

    def _edge(self, name: str, rival: str) -> str:
        """What best play gains over the strategy `name`, which the sentence calls `rival`."""
        regrets = self._regrets[name]
        aside = ", apart from games that a tie decides" * bool(np.isnan(regrets).any())
        if not (most := np.nanmax(regrets)):
            return f"It gains nothing over {rival}{aside}"
        verb, gain = "reaches", most
        if _is_level(self._best):  # Then the games differ only in how a rival is tuned.
            verb, gain = "narrows to", np.nanmin(regrets)
        known = self._if_known(name, _games_at(regrets, gain)[0])
        return f"Its edge over {rival} {verb} {self._where(regrets, gain)}{known}{aside}"

    def _where(self, numbers: Any, extreme: float) -> str:
        """That `extreme`, and the game in which `numbers` reach it."""
        game, *others = _games_at(numbers, extreme)
        info, one_of = self._info, f"in {len(others) + 1:,} games, one of them " * bool(others)
        varying = [*info.varying, *(n for n in info.also_differing if n in self._parameters)]
        varying = info.crossed if info.named_by or info.are_rows_apart else varying
        settings = []
        for parameter in varying:
            name, value = self._names.parameter(parameter), self._setting(parameter, game)
            is_count = name == parameter == "turns"
            settings.append(words.counted(int(value), "turn") if is_count else f"{name} {value}")
        places = [f"with {words.listed(settings)}"] if settings else []
        if info.named_by:
            places.insert(0, f"for {self._names.row(self._cells(info.named_by, game))}")
        elif info.are_rows_apart:
            places.insert(0, f"in row {game * info.rows // len(numbers) + 1} of the list")
        return f"{self._said(extreme)} {one_of}{' '.join(places)}"

    def _setting(self, parameter: str, game: int) -> str:
        column = self._parameters[parameter]
        return words.number(self._cells([column], game)[column])

    def _cells(self, columns: list[str], game: int) -> Any:
        return self._file.read(columns).slice(game * len(self._info.strategies), 1).to_pylist()[0]

    def _said(self, value: float) -> str:
        is_wide = self._info.is_bounded and np.ptp(self._best) > 0.01
        if is_wide and 0 < min(value, 1 - value) < 1e-3:
            return "under 0.001" if value < 0.5 else "over 0.999"
        return cell(int(value) if value in (0, 1) else float(value))


def _games_at(numbers: Any, extreme: float) -> list[int]:
    return list(np.flatnonzero(np.isclose(numbers, extreme, rtol=1e-10, atol=0)).tolist())


def _is_level(values: Any) -> bool:
    return bool(np.allclose(values, values[0], rtol=1e-10, atol=0))
