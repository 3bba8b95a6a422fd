# `job("module:function")` is a shell command that calls that function of the package, with the
# rule's input, output and params as keyword arguments. They reach it in a JSON file beside the
# job's log. An input or output that names no file, as after a false `branch`, is left out. Nor is
# the param `checksums` passed on: it only decides whether the job is stale.
import os
import re
from dataclasses import asdict

from coingame._results.folder import LOGS, STORE, TIDIED, WORK
from coingame._results.tables import TABLES as KINDS_OF_TABLE
from coingame._run.staleness import archive_checksums, job
from coingame._run.startup import check_rule_names, environment_file, start
from coingame._study.dependencies import checksums
from coingame._study.grid import ROW
from coingame._study.user_files import docstrings

# There is no `configfile:`, as Snakemake would merge it into the user's config.
PLAN = start(workflow, config)
CONFIG = PLAN.config
EXPERIMENTS = PLAN.experiments.values()
ENVIRONMENT = environment_file()

# The report shows PNGs, so they are drawn even for a user who wants none.
PNG_FOLDER = "figures" if "png" in CONFIG.figures.formats else f"{WORK}/figures"
VECTOR_FORMATS = [kind for kind in CONFIG.figures.formats if kind != "png"]
TEXT_FORMATS = ["csv", "md", "tex"]


def outputs_of(stage, *names):
    """What `stage` makes for all experiments, or those of its outputs that have these names."""
    active = (e for e in EXPERIMENTS if stage != "draw" or e.draws)
    outputs = [getattr(rules, f"{stage}_{e.name}").output for e in active]
    if names:
        outputs = [output[name] for output in outputs for name in names]
    return flatten(outputs)


def shard(wildcards):
    return PLAN.shards[wildcards.shard]


def samples_of(e):
    if not e.info.games:
        return []
    return expand(rules.simulate.output, shard=e.shards, games=e.info.games, seed=e.settings.seed)


def stored_work(wildcards):
    files = flatten([expand(rules.solve.output, shard=PLAN.shards), *map(samples_of, EXPERIMENTS)])
    return list(map(os.path.basename, files))


# A cluster is asked for more at each attempt. `cost` is an estimate, or gives one for wildcards.
# What runs on the login node would get nothing more, so it has `retries: 0`.


def requests(cost):
    estimate = cost if callable(cost) else lambda _: cost
    return {
        "mem_mb": lambda w, attempt: estimate(w).memory_request(attempt),
        "runtime": lambda w, attempt: estimate(w).minutes_request(attempt),
    }
