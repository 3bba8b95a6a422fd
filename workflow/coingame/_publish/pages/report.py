"""The report: a whole run on one page. Every sentence follows from the config or the tables."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from coingame._publish.pages.exhibits import Picture, as_text, own_output
from coingame._publish.pages.rendering import render
from coingame._publish.pages.section import Section
from coingame._publish.pages.words import listed
from coingame._results.listings import Listing
from coingame._results.summary import FAMILY_ERROR_RATE
from coingame._study.config import as_yaml
from coingame._study.dependencies import installed_versions
from coingame._study.description import Description, Names

_DEFAULT_TITLE = "Results for the Chalkdust coin game"
_SOFTWARE = "coingame python snakemake numpy scipy numba pyarrow pandas matplotlib seaborn"


def report(
    *,
    tables: list[Path],
    figures: Sequence[Path] = (),
    own: Sequence[Path] = (),
    page: Path,
    config: dict[str, Any],
    experiments: list[dict[str, Any]],
    sources: dict[str, dict[str, str]],
    functions: dict[str, str],
    docstrings: dict[str, str],
    notes: list[str],
) -> None:
    """The job of the rule build_report. `functions` are those of the user's `own` outputs."""
    labels, sections = config["figures"].get("labels", {}), []
    for info in (Description(**fields) for fields in experiments):
        files = {path.stem: path for path in [*tables, *figures] if path.parent.name == info.name}
        settings = config["experiments"][info.name]
        sections.append(Section(Names(info, labels), settings, files, docstrings))
    shown = {path.stem: path for path in reversed(own)}  # Each output's first file.
    outputs = {
        name: own_output(shown[name], docstrings[f], labels) for name, f in functions.items()
    }
    has_coins = any(section.info.moves == "coins" for section in sections)
    title, authors = config["archive"]["title"], config["archive"].get("authors")
    meanings: dict[str, list[str]] = {}
    for section in sections:
        meanings.setdefault(section.prose.meaning(), []).append(section.name)
    versions = installed_versions()
    text = render(
        "report.html",
        title=title if has_coins or title != _DEFAULT_TITLE else "Results for a game of chance",
        authors=authors and listed(authors),
        has_coins=has_coins,
        meanings={meaning: listed(names) for meaning, names in meanings.items()},
        is_simulated=any(section.info.games for section in sections),
        opening=_opening(sections, outputs),
        sections=sections,
        sources=sources,
        outputs=outputs,
        as_text=as_text,
        notes=notes,
        error_rate=FAMILY_ERROR_RATE,
        config=as_yaml(config),
        versions=listed(f"{name} {versions[name]}" for name in _SOFTWARE.split()),
    )
    page.write_bytes(text.encode())


def _opening(
    sections: Sequence[Section], outputs: Mapping[str, Picture | Listing]
) -> dict[str, Picture]:
    """By anchor: the study's own first figure, or the article's two pictures, or else the first."""
    for name, output in outputs.items():
        if isinstance(output, Picture):
            return {f"output/{name}": output}
    if not (first := next((section for section in sections if section.pictures), None)):
        return {}
    pair = [name for name in first.pictures if name in ("policy", "histogram")]
    names = pair or list(first.pictures)[:1]
    return {f"experiment/{first.name}/{name}": first.pictures[name] for name in names}
