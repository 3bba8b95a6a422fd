"""YAML or JSON as a tree whose scalars are still text, and whose parts know their lines."""

import json
import re
from collections.abc import Iterator
from typing import Any

import yaml

from coingame._reading import limits
from coingame._reading.errors import InputError, located, quoted

_PARSER = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_HARMLESS_TAGS = {None, *(f"tag:yaml.org,2002:{kind}" for kind in ("str", "int", "float", "bool"))}
_NUMBERS = re.compile(r"[-\d.,/]+( [-\d.,/]+)+")
_EMPTY = {"", "~", "null", "Null", "NULL"}


class Map(dict[str, Any]):
    def __init__(self, values: dict[str, Any], places: dict[Any, str]) -> None:
        super().__init__(values)
        self.places = dict(places)


class Items(list[Any]):
    def __init__(self) -> None:
        self.places: dict[Any, str] = {}
        self.unspaced: list[int] = []  # Items that follow a comma set between two digits.
        self.has_spaced_comma = False


def parse(text: str, source: str) -> tuple[Any, list[str]]:
    """The tree, and the problems that did not stop the reading. An empty value is None."""
    text = text.replace("\N{NO-BREAK SPACE}", " ")  # Text pasted from a web page is full of them.
    if is_json := _is_json(text):
        text = _json_as_yaml(text)
    builder = _Builder(yaml.parse(text, _PARSER), source, is_json)
    try:
        return builder.document(), builder.problems
    except (yaml.YAMLError, UnicodeError) as error:
        raise InputError(_syntax_message(error, text, source)) from None


def _is_json(text: str) -> bool:
    try:
        return isinstance(json.loads(text, parse_int=str, parse_float=str), dict)
    except (ValueError, RecursionError):
        return False


def _json_as_yaml(text: str) -> str:
    """YAML reads JSON, except for tabs and escaped surrogate pairs."""
    pair = r"\\\\|\\u[dD][89abAB]\w\w\\u[dD][c-fC-F]\w\w"
    text = re.sub(pair, lambda m: m[0] if len(m[0]) == 2 else json.loads(f'"{m[0]}"'), text)
    return text.replace("\t", " ")


def _syntax_message(error: Exception, text: str, source: str) -> str:
    mark = getattr(error, "problem_mark", None)
    if mark is None:
        return f"{source}: it holds characters that are not text; save it as plain UTF-8"
    lines, place = text.splitlines(), f"{source}, line {mark.line + 1}"
    line = lines[mark.line] if mark.line < len(lines) else ""
    if "nesting depth" in str(error):  # The scanner reads ahead, and has a limit of its own.
        return f"{place}: {limits.NESTING.error()}"
    if line.startswith("```"):
        return f"{place}: ``` is Markdown, not YAML; remove those lines"
    if re.match(r" *\t", line):
        return f"{place}: a tab is used as indentation; use spaces"
    return (
        f"{place}: not valid YAML ({getattr(error, 'problem', '')}); "
        "check the indentation and brackets here and just above, and quote text that holds : or #"
    )


def _inherit(node: Map, parent: object, place: str) -> None:
    """Keys merge in where the << stands, since the order of moves matters."""
    if not isinstance(parent, Map):
        raise InputError(f"{place}: << needs keys to merge; write it like <<: *anchor")
    for key, value in parent.items():
        if key not in node:
            node[key], node.places[key] = value, parent.places[key]


class _Builder:
    def __init__(self, events: Iterator[Any], source: str, is_json: bool) -> None:
        self._events = events
        self._source = source
        self._is_json = is_json
        self._anchors: dict[str, tuple[Any, int]] = {}
        self._values = 0
        self.problems: list[str] = []

    def document(self) -> Any:
        starts = (event for event in self._events if isinstance(event, yaml.DocumentStartEvent))
        if next(starts, None) is None:
            return None
        tree = self._node(next(self._events), depth=1)
        if (second := next(starts, None)) is not None:
            raise InputError(f"{self._place(second)}: a second document starts; remove the ---")
        return tree

    def _place(self, event: Any) -> str:
        return f"{self._source}, line {event.start_mark.line + 1}"

    def _node(self, event: Any, depth: int) -> Any:
        before = self._values
        self._admit(event, depth)
        is_folded = event.start_mark.line < event.end_mark.line
        if isinstance(event, yaml.AliasEvent):
            return self._anchors[str(event.anchor)][0]
        if isinstance(event, yaml.ScalarEvent):
            node: Any = None if not event.style and event.value in _EMPTY else event.value
            if is_folded and _NUMBERS.fullmatch(event.value):
                self.problems.append(
                    f"{self._place(event)}: a number runs over lines; start list items with -"
                )
        elif isinstance(event, yaml.SequenceStartEvent):
            node = self._items(depth)
        else:
            node = self._map(depth)
        if event.anchor:
            self._anchors[event.anchor] = node, self._values - before
        return node

    def _admit(self, event: Any, depth: int) -> None:
        with located(self._place(event)):
            if isinstance(event, yaml.AliasEvent):
                if event.anchor not in self._anchors:
                    raise InputError(f"*{event.anchor} has no anchor above it; add &{event.anchor}")
                self._values += self._anchors[event.anchor][1]
            elif event.tag not in _HARMLESS_TAGS:
                raise InputError(
                    f"nothing in a config is evaluated; remove the tag {quoted(event.tag)}"
                )
            else:
                self._values += 1
            limits.NESTING.check(depth)
            limits.CONFIG_VALUES.check(self._values)

    def _items(self, depth: int) -> Items:
        items, previous = Items(), None
        while not isinstance(event := next(self._events), yaml.SequenceEndEvent):
            if self._splits_a_number(previous, event):
                items.unspaced.append(len(items))
            elif previous and event.start_mark.index > previous.end_mark.index + 1:
                items.has_spaced_comma = True
            items.places[len(items)] = self._place(event)
            items.append(self._node(event, depth + 1))
            previous = event
        return items

    def _map(self, depth: int) -> Map:
        node, written, previous = Map({}, {}), set(), None
        while not isinstance(event := next(self._events), yaml.MappingEndEvent):
            place = self._place(event)
            key = self._node(event, depth + 1)
            key = getattr(event, "value", key)  # A key such as `null` is text like any other.
            split = self._splits_a_number(previous, event)
            value = self._node(previous := next(self._events), depth + 1)
            if not isinstance(key, str):
                self.problems.append(f"{place}: a key must be plain text; remove the brackets")
            elif key == "<<":
                for parent in value if isinstance(value, list) else [value]:
                    _inherit(node, parent, place)
            elif split and value is None:
                self.problems.append(
                    f"{place}: inside {{ }} a comma splits a number; write it like 0.5 or 100000"
                )
            elif key in written:
                self.problems.append(f"{place}: {quoted(key)} is given twice; keep one")
            else:
                node[key], node.places[key] = value, place
                written.add(key)
        return node

    def _splits_a_number(self, left: Any, right: Any) -> bool:
        return (
            not self._is_json
            and all(
                isinstance(event, yaml.ScalarEvent) and not event.style for event in (left, right)
            )
            and right.start_mark.index == left.end_mark.index + 1
            and (left.value[-1:] + right.value[:1]).isdigit()
        )
