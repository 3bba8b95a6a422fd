"""An experiment's main result, in a sentence or two. Rows that a tie rule decided play no part."""

from pathlib import Path
from typing import Any

import numpy as np
import pyarrow.parquet as pq

from coingame._analysis.spreads import ABOVE_HALF
from coingame._figures.experiment import Names
from coingame._pages import words
from coingame._pages.exhibits import cell
from coingame._tables.listings import decided_by_tie, figure_headings, parameter_columns


class Headline:
    def __init__(self, summary: Path, names: Names) -> None:
        self._file, self._names, self._info = pq.ParquetFile(summary), names, names.experiment
        self._values, regrets = self._by_strategy("value"), self._by_strategy("regret")
        self._best = self._values[self._info.leader] + regrets[self._info.leader]
        has_worst = "worst_value" in figure_headings(self._file)
        # An optimal opponent's choice among equal replies moves a rival's value, but not its worst.
        worst = self._by_strategy("worst_value") if has_worst else {}
        self._is_worst = {name: ~np.isnan(column) for name, column in worst.items()}
        for name, known in self._is_worst.items():
            loss = np.where(known, self._values[name] - worst[name], 0)
            regrets[name] = regrets[name] + loss * (loss > 1e-12)
            self._values[name] = np.where(known, worst[name], self._values[name])
        is_tied = self._split(np.array(decided_by_tie(self._file)))
        self._regrets = {
            name: np.where(is_tied[name], np.nan, regrets[name])
            for name in self._info.rivals
            if not is_tied[name].all()
        }

    def _by_strategy(self, column: str) -> dict[str, Any]:
        return self._split(self._file.read([column])[column].to_numpy())

    def _split(self, rows: Any) -> dict[str, Any]:
        """Each game has a row for each strategy."""
        strategies = self._info.strategies
        return {name: rows[place :: len(strategies)] for place, name in enumerate(strategies)}

    def _if_known(self, name: str, game: int) -> str:
        is_worst = name in self._is_worst and self._is_worst[name][game]
        return " if the opponent knows that strategy" * bool(is_worst)

    def __str__(self) -> str:
        if len(self._best) == 1:
            return f"Best play is worth {self._said(self._best[0])}{self._rival_in_one_game()}."
        return f"{self._best_play()} {self._rival()}".strip()

    def _closest_rival(self) -> tuple[str, str]:
        """Its name, and how a sentence brings it in."""
        name = min(self._regrets, key=lambda name: np.nanmean(self._regrets[name]))
        among = f" (the closest of {len(self._regrets)} other ways to play)"
        return name, self._names(name) + among * (len(self._regrets) > 1)

    def _rival_in_one_game(self) -> str:
        if not self._regrets:
            return ""
        name, rival = self._closest_rival()
        if not self._regrets[name][0]:
            return f", and so is {rival}"
        return f", against {self._said(self._values[name][0])} for {rival}{self._if_known(name, 0)}"

    def _best_play(self) -> str:
        best, varying, games = self._best, self._info.varying, f"{len(self._best):,} games"
        if _is_level(best):
            return f"Best play is worth {self._said(best[0])} in each of {games}."
        if len(varying) == 1 and not self._info.named_by:
            order = np.argsort(self._by_strategy(varying[0])[self._info.leader])
            steps, (first, last) = np.diff(best[order]), order[[0, -1]]
            if not (np.any(steps > 1e-12) and np.any(steps < -1e-12)):
                return (
                    f"As {self._names.axis(0)} goes from {self._setting(varying[0], first)} to "
                    f"{self._setting(varying[0], last)}{self._alongside()}, the value of best play "
                    f"{'rises' if best[last] > best[first] else 'falls'} from "
                    f"{self._said(best[first])} to {self._said(best[last])}."
                )
        most = f"peaks at {self._where(best, best.max())}"
        if not self._info.is_bounded:
            return f"Over {games}, the value of best play {most}."
        count = int(np.sum(best > ABOVE_HALF))
        share = "all" if count == len(best) else f"{count:,} of" if count else "any of"
        verb = "is" if count else "is no"
        return f"Best play {verb} better than even in {share} {games}. Its value {most}."

    def _alongside(self) -> str:
        if not (others := list(map(self._names.parameter, self._info.also_differing))):
            return ""
        return f", with {words.listed(others)} changing too"

    def _rival(self) -> str:
        if not self._regrets:
            return ""
        name, rival = self._closest_rival()
        regrets = self._regrets[name]
        aside = ", apart from games that a tie decides" * bool(np.isnan(regrets).any())
        if not (most := np.nanmax(regrets)):
            return f"It gains nothing over {rival}{aside}."
        verb, gain = "reaches", most
        if _is_level(self._best):  # Then the games differ only in how a rival is tuned.
            verb, gain = "narrows to", np.nanmin(regrets)
        known = self._if_known(name, _games_at(regrets, gain)[0])
        return f"Its edge over {rival} {verb} {self._where(regrets, gain)}{known}{aside}."

    def _where(self, numbers: Any, extreme: float) -> str:
        """That `extreme`, and the game in which `numbers` reach it."""
        game, *others = _games_at(numbers, extreme)
        info, one_of = self._info, f"in {len(others) + 1:,} games, one of them " * bool(others)
        numeric = parameter_columns(self._file.schema_arrow)
        varying = [*info.varying, *(name for name in info.also_differing if name in numeric)]
        varying = info.crossed if info.named_by or info.are_rows_apart else varying
        settings = [self._named_setting(parameter, game) for parameter in varying]
        places = [f"with {words.listed(settings)}"] if settings else []
        if info.named_by:
            places.insert(0, f"for {self._names.row(self._cells(info.named_by, game))}")
        elif info.are_rows_apart:
            places.insert(0, f"in row {game * info.rows // len(numbers) + 1} of the list")
        return f"{self._said(extreme)} {one_of}{' '.join(places)}"

    def _named_setting(self, parameter: str, game: int) -> str:
        name, value = self._names.parameter(parameter), self._setting(parameter, game)
        if name == parameter == "turns":
            return words.counted(int(value), "turn")
        return f"{name} {value}"

    def _setting(self, parameter: str, game: int) -> str:
        column = parameter_columns(self._file.schema_arrow)[parameter]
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
