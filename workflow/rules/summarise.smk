# One job makes all of an experiment's tables, and none if simulation disagrees with the exact
# results. Which tables those are depends on the experiment, so each has a rule of its own.
for e in EXPERIMENTS:
    folder = f"results/{e.name}"

    rule:
        name:
            f"summarise_{e.name}"
        input:
            solutions=expand(rules.solve.output.solutions, shard=e.shards),
            exact=expand(rules.solve.output.exact, shard=e.shards),
            samples=samples_of(e),
        output:
            summary=f"{folder}/summary.parquet",
            distributions=branch(e.settings.distributions, f"{folder}/distributions.parquet"),
            policies=branch(e.settings.policies, f"{folder}/policies.parquet"),
            paths=branch(e.settings.paths > 0, f"{folder}/paths.parquet"),
            claims=branch(e.settings.claims, f"{folder}/claims.parquet"),
            claims_page=branch(e.settings.claims, f"{folder}/claims.md"),
            policy_csv=branch(e.has_policy_csv, f"{folder}/policy.csv"),
            listings=branch(e.has_listings, [f"{folder}/summary.{kind}" for kind in TEXT_FORMATS]),
            macros=f"{folder}/numbers.tex",
            unpublished=[path for path in e.figure_tables.values() if path.startswith(WORK)],
        log:
            f"{LOGS}/summarise/{e.name}.log",
        conda:
            ENVIRONMENT
        resources:
            **requests(e.summarising()),
        params:
            name=e.name,
            grid=e.grid.spec(),
            shard_grids=[part.spec["grid"] for part in e.shards.values()],
            shard_rows=e.shard_rows,
            names=e.table.names,
            strategies=e.info.strategies,
            macro_prefix=PLAN.macro_prefixes[e.name],
            shared_macros=PLAN.shared_macros(e.name),
            kept={"paths": e.settings.paths, "seed": e.settings.seed} if e.settings.paths else None,
        shell:
            job("_run.jobs.tables:summarise")
