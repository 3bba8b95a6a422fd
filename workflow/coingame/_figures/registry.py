"""A figure is one function, registered with its condition and its words.

Its name is the file's name. It takes a Sheet, and then the tables that it reads, by their names.
Planning imports every figure, so their modules leave Matplotlib to the Sheet.
"""

import inspect
from collections.abc import Callable
from typing import Any, NamedTuple

from coingame._figures.experiment import ExperimentInfo, Names

Frame = Any  # A pandas DataFrame.
Draw = Callable[..., None]


class Caption(NamedTuple):
    title: str
    text: str
    alt: str


class Entry(NamedTuple):
    draw: Draw
    when: Callable[[ExperimentInfo], object]
    words: Callable[[ExperimentInfo, Names], Caption]

    @property
    def arguments(self) -> list[str]:
        return list(inspect.signature(self.draw).parameters)[1:]

    @property
    def tables(self) -> tuple[str, ...]:
        """With the summary, from which every Sheet names the game."""
        return tuple(dict.fromkeys(["summary", *self.arguments]))


FIGURES: dict[str, Entry] = {}


def figure(
    when: Callable[[ExperimentInfo], object], words: Callable[[ExperimentInfo, Names], Caption]
) -> Callable[[Draw], Draw]:
    def register(draw: Draw) -> Draw:
        FIGURES[draw.__name__] = Entry(draw, when, words)
        return draw

    return register


def sentences(*parts: object) -> str:
    """Joins the parts that are text, so that `condition and "Text."` can be one."""
    return " ".join(part for part in parts if part and isinstance(part, str))
