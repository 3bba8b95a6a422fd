"""What a plan asks of the user's functions: the parameters they name, and a game's size."""

import contextlib
from functools import cache
from pathlib import Path

from coingame._config.experiment_settings import ExperimentSettings
from coingame._config.model import Config
from coingame._config.user_files import contents_of
from coingame._disk.scratch import scratch
from coingame._game.functions import named
from coingame._game.game import is_plain
from coingame._game.size import Size, size_of
from coingame._reading.errors import InputError
from coingame._reading.user_code import load_function


def in_frozen_copy(config: Config) -> contextlib.AbstractContextManager[None]:
    """Enter a scratch folder in which the user's functions see just what they will in a job."""
    return contextlib.chdir(_copied(tuple(contents_of(config.user_files).items())))


@cache
def _copied(contents: tuple[tuple[str, bytes], ...]) -> Path:
    home = scratch()
    for name, content in contents:
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_bytes(content)
    return home


def measured(experiment: ExperimentSettings, config: Config) -> Size | None:
    """The size of the largest game at the grid's two ends, or None if they are all plain."""
    grid = experiment.grid
    with in_frozen_copy(config):
        _check_parameters(experiment)
        ends = {grid.corner(), grid.corner(**dict.fromkeys(grid.axes, 0))}
        return max((size_of(game) for game in ends if not is_plain(game)), default=None)


def _check_parameters(experiment: ExperimentSettings) -> None:
    unused = dict(experiment.parameters)
    strategies = [("strategy", own.python) for own in experiment.own_strategies if own.python]
    for role, file in [*experiment.functions.items(), *strategies] if unused else []:
        for name in named(load_function(file.reference), role, tuple(unused)):
            del unused[name]
    for name in unused:
        raise InputError(
            f"parameters: no function names {name!r}, so it would change nothing; "
            "add it to a function's arguments, or remove it"
        )
