"""explorer.html, from the stored solution."""

from pathlib import Path
from typing import Any

from coingame._jobs import store
from coingame._pages.explorer import explorer_page
from coingame._pages.rules import Rules


def main(
    solutions: Path,
    page: Path,
    shard: dict[str, Any],
    name: str,
    labels: dict[str, str],
    docstrings: dict[str, str],
) -> None:
    (played,) = store.load(solutions, shard)
    page.write_bytes(
        explorer_page(name, played.solution, Rules(shard["grid"], labels, docstrings)).encode()
    )
