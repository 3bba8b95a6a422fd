"""Read a stored config as the release that stored it did."""

import json
from contextlib import suppress
from dataclasses import asdict, replace
from pathlib import Path, PurePosixPath
from typing import Any

from coingame._reading.errors import InputError
from coingame._reading.yaml_tree import parse
from coingame._results.archive import Archive
from coingame._results.layout import CONFIG, USERS_FILES
from coingame._results.runs import Run
from coingame._study.config import Config, load
from coingame._study.rows import Outline, info_of, listing_of


def config_to_rerun(archive: Archive, folder: Path) -> Config:
    """The archive's, unpacked into that folder with the files that it names."""
    path = archive.extract_config(folder)
    with suppress(KeyError, TypeError, AttributeError):  # The loader says what is malformed.
        _recode_tables(archive, folder)
    config = _load_stored(path)
    for experiment in config.experiments.values():
        if experiment.rows and "made_with" not in archive.manifest:
            experiment.rows = replace(experiment.rows, implies_target=True)
    return config


def figure_record(run: Run) -> dict[str, Any]:
    """The first two releases kept no record for `figure`, so it is made from their configs."""
    config = _load_stored(run.config_file()) if run.config else None
    # Listing rows would run the user's Python. A run that has any had a record, and lost it.
    if not config or any(settings.rows for settings in config.experiments.values()):
        raise InputError(f"{run.path} has no record of its figures; `coingame run` makes one")
    experiments = {}
    for name, settings in config.experiments.items():
        listing = listing_of(settings)
        info = info_of(name, config, listing, Outline(listing, settings.axes))
        tables = {PurePosixPath(f).stem: f for f in run.names if f.startswith(f"results/{name}/")}
        if "optimal" not in info.strategies:
            tables.pop("policies", None)
        experiments[name] = {"info": asdict(info), "tables": tables}
    return {"settings": config.figures.settings(), "experiments": experiments}


def _load_stored(path: Path) -> Config:
    """The licence changes no result, and the first release took ones now refused."""
    return load(path, ["archive={license: MIT}"], confined=True)


def _recode_tables(archive: Archive, folder: Path) -> None:
    """Point the config at copies in UTF-8. The user's functions may open the originals."""
    config = parse(archive.text(CONFIG), CONFIG)[0]
    names = [name for name in archive.names if name.startswith(USERS_FILES)]
    for experiment in config["experiments"].values():
        for owner in experiment, *(s for s in experiment["strategies"] if isinstance(s, dict)):
            name = owner.get(key := "rows" if owner is experiment else "table")
            if name in names and (text := _in_old_encoding(archive.read(name))):
                owner[key], config["files"] = f"{name}.txt", [*config.get("files", []), name]
                (folder / owner[key]).write_bytes(text.encode())
                (folder / CONFIG).write_text(json.dumps(config))


def _in_old_encoding(data: bytes) -> str | None:
    """Up to 0.2.0, UTF-16 needed no mark, and bytes that are not UTF-8 were Windows-1252."""
    if data.startswith((b"PK\x03\x04", b"PAR1", b"\xff\xfe", b"\xfe\xff", b"\0\0")):
        return None
    if 0 in data[:2]:
        return data.decode("utf-16-le" if data[0] else "utf-16-be", "replace")
    strays = {0xDC00 + byte: bytes([byte]).decode("cp1252", "replace") for byte in range(128, 256)}
    text = data.decode(errors="surrogateescape").translate(strays)
    return None if text.encode() == data else text
