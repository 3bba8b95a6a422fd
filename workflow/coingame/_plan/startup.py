"""What the Snakefile does before it declares its rules."""

import os
import sys
from pathlib import Path
from typing import Any

from coingame._core.errors import InputError
from coingame._disk.ownership import exit_with_parent, lock_folder
from coingame._disk.writing import remove_partials, save_edits
from coingame._plan.loader import default_config, load
from coingame._plan.plan import Plan

PARENT = "COINGAME_PARENT"


def start(workflow: Any) -> Plan:
    """Read the config again from its text: Snakemake's own reading turns 010 into 8."""
    if parent := os.environ.pop(PARENT, None):
        exit_with_parent(int(parent))
    settings = workflow.config_settings
    try:
        if len(settings.configfiles) > 1:
            raise InputError("configs are not merged; give one --configfile")
        path = settings.configfiles[0] if settings.configfiles else default_config(Path())
        plan = Plan(load(path, settings.config_args or ()))
        if workflow.is_main_process and lock_folder() is not None:
            prepare(plan)
    except InputError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
    return plan


def prepare(plan: Plan) -> None:
    """Ready the locked working folder for a run."""
    remove_partials()
    for path, copy in save_edits():
        print(f"Your edits to {path} are saved as {copy}.", file=sys.stderr)
    for note in plan.notes():
        print(note, file=sys.stderr)
    plan.freeze()
