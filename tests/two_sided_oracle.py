"""Games with a mover or no last turn, by trying every pair of strategies. No code is shared."""

import random
from fractions import Fraction
from itertools import product

from coingame import Game

ENDS = {"win": 1, "draw": Fraction(1, 2), "loss": 0}


class Rules:
    """A small game in which each state lists its moves as {(points, next state): chance}."""

    def __init__(self, seed, sides, point_value=0):
        dice, self.point_value = random.Random(seed), point_value
        states = range(dice.randint(1, 4))
        self.side = {state: dice.randrange(sides) for state in states}
        self.table = {end: {} for end in ENDS}
        for state in states:
            self.table[state] = {}
            for move in "abc"[: dice.randint(1, 3)]:
                targets = dice.sample([*states, *states, *ENDS], dice.choice([1, 1, 2, 2, 3]))
                weights = {(dice.randint(-1, 2), t): dice.randint(1, 2) for t in targets}
                total = sum(weights.values())
                self.table[state][move] = {o: Fraction(w, total) for o, w in weights.items()}
        self.states = self.reached(0, {s: list(m) for s, m in self.table.items()})

    def game(self, **more):
        given = {"turns": "unlimited", "start_state": 0, "point_value": self.point_value}
        if any(self.side.values()):
            given["mover"] = lambda state: self.side[state]
        given |= {"moves": lambda state: self.table[state], "payoff": lambda state: paid(state)}
        return Game(**given | more)

    def reached(self, start, played):
        found = [start]
        for state in found:
            for move in played.get(state, []):
                found += {after for _, after in self.table[state][move]} - {*found}
        return found

    def strategies(self, side):
        own = [s for s in self.states if self.side.get(s) == side]
        each = product(*(self.table[state] for state in own))
        return [{s: {m: 1} for s, m in zip(own, moves, strict=True)} for moves in each]

    def ends(self, played, start=None):
        """Whether the game surely ends, from the start or else from everywhere."""
        states = self.states if start is None else self.reached(start, played)
        return all(ENDS.keys() & self.reached(state, played) for state in states)

    def totals(self, played, final, each, start=None):
        """By state, the mean of `final(end)`, plus `each(points)` for every move on the way."""
        states = self.states if start is None else self.reached(start, played)
        rows = []
        for state in states:
            row = dict.fromkeys(states, Fraction(0)) | {state: Fraction(1)}
            known = Fraction(final(state)) if state in ENDS else 0
            for move, share in played.get(state, {}).items():
                for (points, after), p in self.table[state][move].items():
                    row[after] -= share * p
                    known += share * p * each(points)
            rows.append([*row.values(), known])
        for i in range(len(rows)):  # Gauss and Jordan's elimination.
            rows[i] = pivot = [entry / rows[i][i] for entry in rows[i]]
            for j, row in enumerate(rows):
                if j != i:
                    rows[j] = [a - row[i] * b for a, b in zip(row, pivot, strict=True)]
        return {state: row[-1] for state, row in zip(states, rows, strict=True)}

    def values(self, played, start=None):
        return self.totals(played, paid, lambda points: points * self.point_value, start)

    def guaranteed(self, side):
        """By state, the best that this side can be sure of while forcing an end, if it can."""
        best, worst = (min, max) if side else (max, min)
        others, found = self.strategies(1 - side), []
        for own in self.strategies(side):
            if all(self.ends(own | other) for other in others):
                each = [self.values(own | other) for other in others]
                found.append({s: worst(values[s] for values in each) for s in self.states})
        return found and {s: best(values[s] for values in found) for s in self.states}

    def move_values(self, state, values):
        return {
            move: sum(p * (n * self.point_value + values[to]) for (n, to), p in outcomes.items())
            for move, outcomes in self.table[state].items()
        }

    def value_with(self, turns, state, fixed=None):
        """With a last turn. `fixed` has the moves of any side that does not play its best."""
        if not turns or state in ENDS:
            return paid(state)
        after = {s: self.value_with(turns - 1, s, fixed) for s in self.states}
        values = self.move_values(state, after)
        if state in (fixed or {}):
            return sum(share * values[move] for move, share in fixed[state].items())
        return (min if self.side[state] else max)(values.values())

    def made_up_mixes(self, side, seed):
        dice, mixes = random.Random(seed), {}
        for state in (s for s in self.states if self.side.get(s) == side):
            moves = dice.sample([*self.table[state]], dice.randint(1, len(self.table[state])))
            mixes[state] = dict.fromkeys(moves, Fraction(1, len(moves)))
        return mixes


def paid(state):
    return ENDS.get(state, Fraction(1, 3))
