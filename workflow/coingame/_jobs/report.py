"""report.html, from the finished tables and figures."""

from pathlib import Path
from typing import Any

from coingame._disk.versions import installed_versions
from coingame._figures.experiment import ExperimentInfo
from coingame._pages.exhibits import own_output
from coingame._pages.report import report_page
from coingame._pages.section import Section


def main(
    tables: list[Path],
    claims: list[Path],
    pictures: list[Path],
    explorers: list[Path],
    own_files: list[Path],
    page: Path,
    config: dict[str, Any],
    config_text: str,
    infos: list[dict[str, Any]],
    specs: list[dict[str, Any]],
    own_functions: list[str],
    docstrings: dict[str, str],
    notes: list[str],
) -> None:
    files: dict[str, dict[str, Path]] = {info["name"]: {} for info in infos}
    for path in *tables, *claims, *pictures, *explorers:
        files[path.parent.name][path.stem] = path
    sections = [
        Section(ExperimentInfo(**info), spec, config, files[info["name"]], docstrings)
        for info, spec in zip(infos, specs, strict=True)
    ]
    own = {
        path.stem: own_output(path, docstrings[function])
        for path, function in zip(own_files, own_functions, strict=True)
    }
    text = report_page(config["archive"], sections, own, notes, config_text, installed_versions())
    page.write_bytes(text.encode())
