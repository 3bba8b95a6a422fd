"""The limits that a config or a game can pass. Each is checked before what it bounds is built."""

from dataclasses import dataclass

from coingame._reading.errors import InputError


class PastLimit(InputError):
    pass


@dataclass(frozen=True)
class Limit:
    what: str
    most: int
    fix: str

    def check(self, size: float) -> None:
        if size > self.most:
            raise self.error()

    def error(self) -> InputError:
        return PastLimit(f"past the limit of {self.most:,} for {self.what}; {self.fix}")


_AS_PYTHON = "write it as a Python function"
_SMALLER = "play fewer turns, or keep less in the state"

# What is read.
CONFIG_BYTES = Limit("bytes in a config", 10**6, "use ranges, not long lists")
CONFIG_VALUES = Limit("values in a config, with aliases expanded", 50_000, "use ranges")
NESTING = Limit("levels of nesting", 20, "no setting needs more than five")
DIGITS = Limit("digits in a number", 100, "round it, or write it as a fraction")
TABLE_BYTES = Limit("bytes in a file that a config names, unpacked", 10**8, _AS_PYTHON)
TABLE_CELLS = Limit("cells in a strategy table or a file of rows", 10**7, _AS_PYTHON)
ARCHIVE_BYTES = Limit("bytes in an archive, unpacked", 10**11, "archive fewer of the long tables")

# A study.
EXPERIMENTS = Limit("experiments", 500, "merge them into grids, or split the config")
GRID_POINTS = Limit("grid points", 2 * 10**6, "use a larger step, or split the config")
ROWS = Limit("`rows` of an experiment", 300_000, "give some parameters as axes beside `rows`")
SIMULATED_GAMES = Limit("simulated games per game and strategy", 10**11, "simulate fewer")
POLICY_ROWS = Limit("rows in policies.parquet", 10**9, "set policies: false, or shrink the grid")
CHART = Limit("positions in a chart", 10**6, "give fewer values, or a step")
PATH_ROWS = Limit("rows in paths.parquet (games × strategies × paths × turns)", 10**9, "keep fewer")
PATH_ROWS_IN_MEMORY = Limit("paths × turns in `simulate`", 10**7, "keep fewer, or use the workflow")

# A game.
TURNS = Limit("turns", 10**5, "play a shorter game")
COINS = Limit("coins in a turn", 5000, "lower max_coins")
SCORE = Limit("the size of a score, head start or target", 10**12, "only their gaps matter")
MOVE_OUTCOMES = Limit("score changes over all named moves", 1000, "list fewer")
TURNS_BY_CAP = Limit("turns × cap, or × the largest score change", 10**6, "lower one of the two")
UNDECIDED_POSITIONS = Limit("undecided positions in a game", 2 * 10**9, "lower the turns or cap")
EXACT_WORK = Limit("exact mode, in positions × moves × bits", 2 * 10**12, "use floats")
SETTLING_WORK = 10**10  # Exact work that is done unasked, to settle ties: a few seconds.

# A game that is not plain.
POSITIONS = Limit("reachable positions in a game", 10**7, _SMALLER)
LISTED_POSITIONS = Limit("positions whose moves are listed one by one", 1_500_000, _SMALLER)
_BOUNDED = (
    "return {} where the game is over, and fold states that are alike, as tennis does deuce. If "
    "the score only counts costs, give point_value, and a payoff that does not name `score`"
)
ENDLESS = Limit("positions in a game with no last turn", 1_500_000, _BOUNDED)
ENDLESS_OUTCOMES = Limit("outcomes in such a game", 10**7, _BOUNDED)
DEPTH = Limit("turns needed to reach one of its positions", 10**5, _BOUNDED)
STATE = Limit("characters in one of its states", 2000, _BOUNDED)
MEAN_TURNS = Limit("the mean turns of a simulated game", 10**5, "use `evaluate`, which is exact")
LISTED_COINS = Limit("coins in a turn of a game that is not plain", 1000, "lower max_coins")
MOVES = Limit("moves in one position", 30_000, "allow fewer")
OUTCOMES = Limit("outcomes of one move", 8000, "merge some")
LISTED_OUTCOMES = Limit("outcomes listed in a game", 3 * 10**7, "allow fewer moves or states")
MOVES_IN_A_TURN = Limit("positions × moves in one turn", 5 * 10**7, "allow fewer moves or states")
TERMS = Limit("positions × outcomes in a game", 2 * 10**10, "allow fewer turns or moves")
