"""The first two releases kept no record for `figure`, so it is made from their configs."""

from dataclasses import asdict
from pathlib import PurePosixPath
from typing import Any

from coingame._config.loader import load_stored
from coingame._config.outline import Outline, info_of
from coingame._config.rows import listing_of
from coingame._reading.errors import InputError
from coingame._results.runs import Run


def figure_record(run: Run) -> dict[str, Any]:
    config = load_stored(run.config_file()) if run.config else None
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
