"""Rewrite the parts of the docs that come from the code: `python docs/generate.py`."""

import json
from pathlib import Path

from coingame._game.parameters import GAME_KEYS, PARAMETERS, as_json
from coingame._reading import limits
from coingame._results.tables import data_dictionary
from coingame._study import config as loader
from coingame._study import experiment_settings, output_settings

DOCS = Path(__file__).parent
SECTIONS = {
    "Top level": loader.Config,
    "An experiment": experiment_settings.ExperimentSettings,
    "A strategy of your own": experiment_settings.OwnStrategy,
    "An output of your own": loader.Output,
    "`figures`": output_settings.FigureSettings,
    "`archive`": output_settings.ArchiveSettings,
}


def keys() -> str:
    lines = []
    for title, section in SECTIONS.items():
        lines += [f"### {title}", "", "| key | default | meaning |", "|---|---|---|"]
        for name, field in section.model_fields.items():
            value = as_json(PARAMETERS[name].default) if name in PARAMETERS else field.default
            unset = field.default_factory or value in (None, [], {})
            default = "" if unset else "required" if field.is_required() else shown(value)
            lines.append(f"| `{name}` | {default} | {field.description} |")
        lines.append("")
    return "\n".join(lines[:-1]) + "\n"


def shown(default: object) -> str:
    return "`" + json.dumps(default).replace('"', "") + "`"


def limit_table() -> str:
    every = (limit for limit in vars(limits).values() if isinstance(limit, limits.Limit))
    return "| limit on | at most |\n|---|--:|\n" + "".join(
        f"| {x.what} | {x.most:,} |\n" for x in every
    )


def filled(page: str, **parts: str) -> str:
    text = (DOCS / page).read_text(encoding="utf-8")
    for name, part in parts.items():
        before, start, rest = text.partition(f"<!-- {name} -->\n")
        text = before + start + part + rest[rest.index("<!-- end -->") :]
    return text


def pages() -> dict[str, str]:
    schema = {
        "$schema": "https://json-schema.org/draft/2020-12/schema"
    } | loader.Config.model_json_schema()
    return {
        "config.schema.json": json.dumps(schema, indent=1) + "\n",
        "config.md": filled("config.md", keys=keys(), limits=limit_table()),
        "outputs.md": filled("outputs.md", columns=data_dictionary(without=GAME_KEYS)),
    }


if __name__ == "__main__":
    for page, text in pages().items():
        (DOCS / page).write_text(text, encoding="utf-8")
