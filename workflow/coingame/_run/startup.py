"""What the Snakefile does before it declares its rules: find the config, and plan."""

import json
import os
import re
import shutil
import sys
from pathlib import Path
from typing import Any

from snakemake.common.configfile import load_configfile

from coingame._reading.errors import InputError
from coingame._reading.yaml_tree import Map, parse
from coingame._results.folder import FROZEN_CONFIG, Folder
from coingame._results.project import ROOT, default_config
from coingame._run import slurm
from coingame._run.plan import Plan
from coingame._run.session import Session, refuse
from coingame._run.staleness import judge_by_content
from coingame._study.config import Config, from_tree, load, read_tree
from coingame._study.processes import ENTRY, scratch

launched: list[Session] = []  # `coingame run` leaves here the session that it has planned.


def start(workflow: Any, given: dict[str, Any]) -> Plan:
    folder = Folder(Path(workflow.modifier.modify_path("results")).parent)  # A module's prefix.
    try:
        session = launched[-1] if launched else Session(_plan(workflow, given, folder), folder)
    except InputError as error:
        refuse(error)
    judge_by_content(session)
    slurm.install()
    methods = {method.name for method in workflow.deployment_settings.deployment_method}
    os.environ.update(
        COINGAME_PYTHON="python" if "CONDA" in methods else sys.executable,
        COINGAME_JOBS=str(ENTRY),
    )
    if _is_ours_alone(workflow):  # A host's own scripts may need the path that this takes away.
        os.environ["PYTHONSAFEPATH"] = "1"  # Or a node would import a random.py in the folder.
    return session.plan


def check_rule_names(workflow: Any) -> None:
    """Refuse resources for a rule that does not exist, which Snakemake would ignore."""
    if len(workflow.included_stack) > 1 or workflow.modifier.base_snakefile:
        return
    rules = [rule.name for rule in workflow.rules if rule.shellcmd]
    for name in workflow.resource_settings.overwrite_resources.keys() - set(rules):
        # A profile may serve other configs too, and so name their experiments.
        if not re.match("summarise_|draw_", name) or any(f"{name}:" in word for word in sys.argv):
            refuse(InputError(f"set-resources: no rule is called {name}; use {', '.join(rules)}"))


def _is_ours_alone(workflow: Any) -> bool:
    """Whether our Snakefile is neither included in another workflow, nor a module of one."""
    return len(workflow.included_stack) <= 2 and not workflow.modifier.base_snakefile


def _plan(workflow: Any, given: dict[str, Any], folder: Folder) -> Plan:
    if workflow.is_main_process:
        return Plan(_config(workflow, given), folder.root)
    return Plan(load(folder.root / FROZEN_CONFIG), folder.root, folder.home())


def _config(workflow: Any, given: dict[str, Any]) -> Config:
    """The config, read again from its text, since Snakemake's own reading turns 010 into 8."""
    settings = workflow.config_settings
    is_ours_alone = _is_ours_alone(workflow)
    if not is_ours_alone and given:
        return _hosted(given, [Path(file) for file in workflow.configfiles])
    if len(settings.configfiles) > 1:
        raise InputError("configs are not merged; give one --configfile")
    if is_ours_alone and settings.configfiles:
        return load(settings.configfiles[0], settings.config_args or ())
    return load(default_config(Path()), (is_ours_alone and settings.config_args) or ())


def _hosted(given: dict[str, Any], files: list[Path]) -> Config:
    """The config from a workflow that includes ours. Keys that are not ours are its own."""
    ours = {key: value for key, value in given.items() if key in Config.model_fields}
    if "experiments" not in ours:
        raise InputError("the config given to coingame has no experiments; add them, or give none")
    tree, problems = parse(json.dumps(ours, default=str), "the workflow's config")
    origin = Path("config")
    for file in files:
        for misread, text in _sections(load_configfile(file), read_tree(file)[0]):
            # What no script or option has changed since is taken as it was typed.
            typed = [key for key in ours if key in misread and misread[key] == ours[key]]
            if "experiments" in typed:
                origin = file
                tree.update({key: text[key] for key in typed})
                tree.places.update({key: text.places[key] for key in typed})
    return from_tree(tree, problems, origin)


def _sections(misread: Any, text: Any) -> list[tuple[dict[str, Any], Map]]:
    """A file and each map within it, as Snakemake reads it and as text."""
    if not isinstance(misread, dict) or not isinstance(text, Map):
        return []
    inner = (_sections(value, text.get(key)) for key, value in misread.items())
    return [(misread, text), *(section for sections in inner for section in sections)]


def environment_file() -> str:
    """Conda's environment file, or a copy if its path has braces, which would be wildcards."""
    path = ROOT / "envs/environment.yaml"
    return str(shutil.copy(path, scratch()) if set("{}") & set(str(path)) else path)
