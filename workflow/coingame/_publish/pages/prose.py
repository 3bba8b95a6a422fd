"""Numbers, lists and chances as they are said in a sentence. The templates call these."""

import json
from collections.abc import Iterable, Mapping
from decimal import Decimal
from fractions import Fraction
from typing import Any

from coingame._game.game import Rules
from coingame._game.parameters import PARAMETERS, RULES
from coingame._study.description import Names

_MOST_SPELLED_OUT = 12  # Of one move's outcomes.
_LONGEST_LIST = 8


def number(written: int | str | Fraction) -> str:
    """0.45 for 9/20, and a fraction only where no short decimal is exact."""
    value = Fraction(written)
    is_decimal = 10**12 % value.denominator == 0
    text = f"{Decimal(value.numerator) / value.denominator:f}" if is_decimal else str(value)
    return text.replace("-", "−")


def percent(written: int | str | Fraction) -> str:
    hundredths = number(100 * Fraction(written))
    return number(written) if "/" in hundredths else f"{hundredths}%"


def listed(items: Iterable[str], joint: str = "and") -> str:
    *others, last = items
    return f"{', '.join(others)} {joint} {last}" if others else last


def _axis(values: dict[str, Any] | list[Any]) -> str:
    """The values of a parameter that varies, as the resolved config writes them."""
    if isinstance(values, dict):
        step = "" if Fraction(values["step"]) == 1 else f" in steps of {number(values['step'])}"
        return f"{number(values['from'])} to {number(values['to'])}{step}"
    if len(values) > _LONGEST_LIST:
        return f"{len(values)} values from {number(values[0])} to {number(values[-1])}"
    return listed(map(number, values))


def chances(outcomes: Mapping[Any, Any], signed: bool = False) -> str:
    """A move's changes of score, from the highest, with the chance of each."""
    changes = sorted(outcomes, key=int, reverse=True)
    said = [f"+{c}" if signed and int(c) > 0 else number(c) for c in changes]
    if len(changes) == 1:
        return f"{said[0]} for sure"
    if len(changes) > _MOST_SPELLED_OUT:
        return f"from {said[-1]} to {said[0]} (see the report’s config)"
    pairs = zip(said, changes, strict=True)
    return listed((f"{words} (chance {percent(outcomes[c])})" for words, c in pairs), "or")


def meaning(rules: Rules) -> str:
    """Of “value”."""
    if not rules.is_chance:
        return "the average worth of the ending"
    if not rules.can_draw or (draw := rules.fixed("draw_value")) == 0:
        return "the chance of winning"
    share = {None: "a set share of ", Fraction(1, 2): "half ", 1: ""}.get(draw)
    share = f"{number(draw)} of " if share is None and draw else share
    return f"the chance of winning, with a draw counted as {share}a win"


def differences(changes: Mapping[str, Any], names: Names) -> str:
    """Those that `optimal_for` makes to a game."""
    said = []
    for name, value in {**changes, **changes.get("parameters", {})}.items():
        if value is None:
            which = "no" if PARAMETERS[name].default is None else "the usual"
            said.append(f"{which} {names.parameter(name)}")
        elif name != "parameters":
            text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
            said.append(f"{names.parameter(name)} {text if name in RULES else number(value)}")
    return listed(said)


def some_of(rows: list[str], count: int, names: Names) -> str:
    """These, of that many."""
    others = [f"{count - len(rows):,} more"] if count > len(rows) else []
    return listed([*map(names, rows), *others])


def ways_to_differ(names: Names, settings: dict[str, Any]) -> str:
    """Of the games of an experiment, whose part of the resolved config `settings` is."""
    info, values = names.experiment, settings | settings.get("parameters", {})
    # In the order of a figure's axes, though some lists get no such figure.
    crossed = [name for name in info.varying if name in info.crossed] or info.crossed
    ways = [f"the {info.rows:,} rows of a list"] if info.rows > 1 else []
    ways += [f"{names.parameter(name)} ({_axis(values[name])})" for name in crossed]
    how = "one for each of" if info.rows > 1 else "which differ in"
    return f"{'one for each combination of' if len(ways) > 1 else how} {listed(ways)}"
