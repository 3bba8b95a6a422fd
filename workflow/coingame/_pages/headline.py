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
