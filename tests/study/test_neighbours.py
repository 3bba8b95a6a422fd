"""A game has the value that it has alone, whatever its functions remember."""

from math import comb

import pytest

from one_chance import (
    CHANCE,
    is_up_to_date,
    solved,
    study,
    values,
)
from support import coingame, edit

ESTIMATES = {
    "NumPy's generator": "draw = lambda p: (np.random.random(200) < p).mean()",
    "a seeded one": "rng = np.random.default_rng(1)\ndraw = lambda p: (rng.random(200) < p).mean()",
    "a hidden one": "def draw(p, rng=random.Random(1)):\n    return p * rng.random()",
    "a cached generator": "rng = functools.cache(lambda: np.random.default_rng(1))\n"
    "draw = lambda p: p * rng().random()",
    "a cached array": "A = functools.cache(lambda n: (np.ones(n), 'a'))\n"
    "draw = lambda p: np.multiply(A(1)[0], p, out=A(1)[0])[0]",
    "the first answer": "known = []\ndraw = lambda p: (known.append(p), known[0])[1]",
}


@pytest.mark.parametrize("estimate", ESTIMATES.values(), ids=ESTIMATES)
def test_a_game_has_one_value_alone_or_in_any_grid(tmp_path, estimate):
    rules = f"""\
import functools, random, numpy as np
{estimate}
@functools.cache
def moves(p):
    chance = float(draw(float(p)))
    return {{"go": {{1: chance, 0: 1 - chance}}}}
"""
    study(tmp_path, rules, f"{CHANCE}, parameters: {{p: [0.4, 0.5, 0.6]}}")
    alone = [solved(tmp_path, "--parameters", f"{{p: {p}}}") for p in (0.4, 0.5, 0.6)]
    assert values(tmp_path) == pytest.approx(alone, rel=1e-12)
    assert is_up_to_date(tmp_path)


def test_rows_that_are_drawn_at_random_do_not_depend_on_what_was_imported_first(tmp_path):
    drawing = "import numpy\nDRAWN = numpy.random.default_rng().integers(1, 999)\n"
    rules = drawing + "def moves(p):\n    return {'go': {1: p, 0: 1 - p}}\n"
    (tmp_path / "rows.py").write_text(drawing + "rows = lambda: [{'head_start': DRAWN}]")
    first = f"first: {{{CHANCE}, parameters: {{p: 0.5}}}}, g: "
    edit(study(tmp_path, rules, "turns: 1, rows: 'rows.py:rows'") / "config.yaml", "g: ", first)
    coingame("run", cwd=tmp_path)
    assert is_up_to_date(tmp_path, "all")


@pytest.mark.parametrize("source", ["np.random.default_rng(1).random", "iter([0.2, 0.9]).__next__"])
def test_neighbours_do_not_show_though_only_one_early_turn_depends_on_them(tmp_path, source):
    rules = f"""\
import functools, numpy as np
estimate = functools.cache(lambda k, draw={source}: float(draw()))
def moves(turn, score, k):
    p = estimate(k) if turn == 2 else 0.5
    return {{"go": {{1: p, 0: 1 - p}}}}
"""
    game = "turns: 40, target: 20.5, moves: 'rules.py:moves', parameters: {k: %s}"
    in_grid = values(study(tmp_path, rules, game % "[1, 2]"))
    assert in_grid[1:] == values(study(tmp_path, rules, game % 2))


MEMORIES = {
    "a dict": "C = {}\nfirst = lambda k: C.setdefault(0, k)",
    "a default": "first = lambda k, seen=[]: (seen.append(k), seen[0])[1]",
    "a closure": "first = (lambda c: lambda k: c.setdefault(0, k))({})",
    "a class": "class C: k = 0\ndef first(k):\n    C.k = C.k or k\n    return C.k",
    "an array": "A = numpy.zeros(1)\ndef first(k):\n    A[0] = A[0] or k\n    return A[0]",
    "in a cache": "C = functools.cache(dict)\nfirst = lambda k: C().setdefault(0, k)",
    "in a bounded cache": "C = functools.lru_cache(dict)\nfirst = lambda k: C().setdefault(0, k)",
}


@pytest.mark.parametrize("memory", MEMORIES.values(), ids=MEMORIES)
def test_neighbours_do_not_show_though_only_one_position_depends_on_them(tmp_path, memory):
    rules = f"""\
import functools, numpy
{memory}
def moves(turn, score, k):
    p = first(k) / 10 if (turn, score) == (26, 1) else 0.5
    return {{"go": {{1: p, -1: 1 - p}}}}
"""
    game = "turns: 30, target: 0.5, moves: 'rules.py:moves', parameters: {k: [1, 5, 9]}"
    fair, pivotal = 1 / 2 - comb(30, 15) / 2**31, comb(25, 13) * comb(4, 2) / 2**29
    alone = [fair + pivotal * (p - 0.5) for p in (0.1, 0.5, 0.9)]
    assert values(study(tmp_path, rules, game)) == pytest.approx(alone)


def test_a_file_need_not_bear_being_imported_twice(tmp_path):
    once = "import sys\nassert not hasattr(sys, 'was_here')\nsys.was_here = True\n"
    rules = f"{once}moves = lambda p: {{'go': {{1: p, 0: 1 - p}}}}\nf = lambda *_: 'go'\n"
    rules = rules.replace("{1: p,", "{1: same(p)[0],") + "rows = lambda: [{'head_start': 0}]\n"
    rules += "import functools\nsame = functools.cache(lambda p: {0: p})"
    settings = CHANCE.replace("optimal", "optimal, {name: f, python: 'rules.py:f'}")
    study(tmp_path, rules, f"{settings}, parameters: {{p: [0.25, 0.5]}}, rows: 'rules.py:rows'")
    assert values(tmp_path) == [0.25, 0.5] and is_up_to_date(tmp_path)
