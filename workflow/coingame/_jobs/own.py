"""Call one of the user's `outputs` on the run's tables."""

from collections import defaultdict
from pathlib import Path
from typing import Any

from coingame._reading.errors import InputError
from coingame._reading.user_code import described, load_function
from coingame._results.results import from_tables


def called(function: str, tables: list[Path]) -> Any:
    by_experiment: dict[str, dict[str, Path]] = defaultdict(dict)
    for table in tables:
        by_experiment[table.parent.name][table.stem] = table
    make = load_function(function)
    try:
        return make(from_tables(by_experiment))
    except (Exception, SystemExit) as error:
        raise InputError(f"{function} raised {described(error)}; correct it") from error
