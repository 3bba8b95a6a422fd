# A rule's work is done by `main` in coingame/_jobs/, which gets the rule's inputs, params and
# outputs by name. `watched` is the exception: those checksums only decide whether a job is stale.
import os
import re
from dataclasses import asdict

from coingame._config.user_files import docstrings
from coingame._disk.digests import digest_of, sha256
from coingame._disk.folder import LOGS, STORE, TIDIED, WORK
from coingame._disk.project import checkout_files, environment_file
from coingame._plan.cost import Work
from coingame._plan.staleness import command
from coingame._plan.plan import READABLE_ROWS, watched
from coingame._plan.startup import start
from coingame._tables.macros import overlapping

# There is no `configfile:`, as Snakemake would merge it into the user's config.
PLAN = start(workflow, config)
CONFIG = PLAN.config
EXPERIMENTS = PLAN.experiments.values()
ENVIRONMENT = environment_file()
# What only the figures or the report need is kept here, in place of results/ or figures/.
PRIVATE = f"{WORK}/private"
LISTINGS = ["csv", "md", "tex"]


def one_of(names):
    return "|".join(map(re.escape, names)) or "(?!)"


wildcard_constraints:
    experiment=one_of(PLAN.experiments),
    folder=one_of(["results", PRIVATE]),
    shard="[0-9a-f]+",
    games=r"\d+",
    seed=r"\d+",


def experiment(wildcards):
    return PLAN.experiments[wildcards.experiment]


def cost(stage, wildcards):
    """The estimate for a stage of a shard, or of a whole experiment."""
    if "shard" in wildcards.keys():
        return stage(PLAN.shards[wildcards.shard][1])
    return stage(experiment(wildcards).work)


def memory(stage):
    return lambda wildcards, attempt: cost(stage, wildcards).memory_request(attempt)


def minutes(stage):
    return lambda wildcards, attempt: cost(stage, wildcards).minutes_request(attempt)


# Shards


def spec(shard):
    plan, work = PLAN.shards[shard]
    return plan.spec(work)


def users_files(shard):
    plan, work = PLAN.shards[shard]
    return plan.watched(work)


def solutions(shards):
    return expand(rules.solve.output.solutions, shard=shards)


def exact_figures(plan):
    return expand(rules.solve.output.exact, shard=plan.shards)


def samples(plan):
    shards, settings = plan.shards if plan.work.games else [], plan.settings
    return expand(rules.simulate.output, shard=shards, games=settings.games, seed=settings.seed)


def only_shard(wildcards):
    """A single game's."""
    (shard,) = experiment(wildcards).shards
    return shard


def stored_work():
    solved = expand(rules.solve.output, shard=PLAN.shards)
    return solved + [sample for plan in EXPERIMENTS for sample in samples(plan)]
