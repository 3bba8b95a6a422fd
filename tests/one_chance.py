"""A study whose one game is worth the chance that its rules give."""

import json

from support import coingame, configured, table

SUMMARY, MACROS, ARCHIVE = "results/g/summary.parquet", "results/n.tex", "results/archive.crate.zip"
CHANCE = "turns: 1, target: 0.5, moves: 'rules.py:moves', strategies: [optimal]"
OWN = "outputs: {n: {numbers: 'rules.py:numbers'}}\n"
USES = """
def moves():
    return {"go": {1: chance(), 0: 1 - chance()}}

def numbers(results):
    return {"p": chance()}
"""


def study(folder, rules, settings=CHANCE, more=""):
    """The game's value is the chance that the rules give."""
    configured(folder, f"games: 0\ndraw: []\nexperiments: {{g: {{{settings}}}}}\n{more}")
    (folder / "rules.py").write_text(rules)
    return folder


def giving(expression, imports="os"):
    return f"import {imports}\ndef chance():\n    return float({expression})\n{USES}"


def values(folder, *words, **how):
    coingame("run", SUMMARY, *words, cwd=folder, **how)
    return table(folder, "g").query("strategy == 'optimal'").value.tolist()


def solved(folder, *options):
    words = "solve", "--turns", 1, "--target", 0.5, "--moves", "rules.py:moves", "--json"
    return json.loads(coingame(*words, *options, cwd=folder).stdout)["value"]


def is_up_to_date(folder, target=SUMMARY, **how):
    return "Nothing to be done" in coingame("run", target, cwd=folder, **how).stdout
