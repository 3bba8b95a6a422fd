"""The report: a whole run on one page. Every sentence follows from the config or the tables."""

from collections.abc import Mapping, Sequence
from typing import Any

from coingame._publish.pages.exhibits import Listing, Picture
from coingame._publish.pages.rendering import render
from coingame._publish.pages.section import Section
from coingame._publish.pages.words import listed
from coingame._results.summary import FAMILY_ERROR_RATE

_DEFAULT_TITLE = "Results for the Chalkdust coin game"
_SOFTWARE = "coingame python snakemake numpy scipy numba pyarrow pandas matplotlib seaborn"


def report_page(
    about: Mapping[str, Any],
    sections: Sequence[Section],
    outputs: Mapping[str, Picture | Listing],
    notes: Sequence[str],
    config: str,
    versions: Mapping[str, str],
) -> str:
    """`about` is the config's `archive` section, and `outputs` are the user's own."""
    has_coins = any(section.rules.has_coins for section in sections)
    title, authors = about["title"], about.get("authors")
    meanings: dict[str, list[str]] = {}
    for section in sections:
        meanings.setdefault(section.rules.meaning(), []).append(section.name)
    return render(
        "report.html",
        title=title if has_coins or title != _DEFAULT_TITLE else "Results for a game of chance",
        authors=authors and listed(authors),
        has_coins=has_coins,
        meanings={meaning: listed(names) for meaning, names in meanings.items()},
        is_simulated=any(section.check() for section in sections),
        opening=_opening(sections, outputs),
        sections=sections,
        outputs=outputs,
        notes=notes,
        error_rate=FAMILY_ERROR_RATE,
        config=config,
        versions=listed(
            f"{name} {version}" for name in _SOFTWARE.split() if (version := versions.get(name))
        ),
    )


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
