"""report.html, from the finished tables and figures."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from coingame._publish.pages.exhibits import own_output
from coingame._publish.pages.report import report_page
from coingame._publish.pages.section import Section
from coingame._study.config import as_yaml
from coingame._study.description import ExperimentInfo
from coingame._study.versions import installed_versions


def main(
    *,
    # Input
    tables: list[Path],
    figures: Sequence[Path] = (),
    own: Sequence[Path] = (),
    # Output
    page: Path,
    # Params
    config: dict[str, Any],
    experiments: dict[str, dict[str, Any]],
    specs: dict[str, dict[str, Any]],
    functions: dict[str, str],
    docstrings: dict[str, str],
    notes: list[str],
) -> None:
    files: dict[str, dict[str, Path]] = {name: {} for name in experiments}
    for path in *tables, *figures:
        files[path.parent.name][path.stem] = path
    sections = [
        Section(ExperimentInfo(**info), specs[name], config, files[name], docstrings)
        for name, info in experiments.items()
    ]
    shown = {path.stem: path for path in own if path.suffix not in (".pdf", ".svg")}
    labels = config["figures"].get("labels") or {}
    outputs = {
        name: own_output(shown[name], docstrings[f], labels) for name, f in functions.items()
    }
    text = report_page(
        config["archive"], sections, outputs, notes, as_yaml(config), installed_versions()
    )
    page.write_bytes(text.encode())
