# One job makes all of an experiment's tables, and none if simulation disagrees with the exact
# results. Which tables those are depends on the experiment, so each has a rule of its own.
for e in EXPERIMENTS:
    folder = f"results/{e.name}"

    rule:
        name:
            f"summarise_{e.name}"
        input:
            solutions=expand(rules.solve.output.solutions, shard=e.shards),
            charts=expand(rules.solve.output.solutions, shard=e.chart_shards),
            rows=samples_of(e) or expand(rules.solve.output.exact, shard=e.shards),
        output:
            summary=f"{folder}/summary.parquet",
            distributions=branch(e.settings.distributions, f"{folder}/distributions.parquet"),
            policies=branch(e.settings.policies, f"{folder}/policies.parquet"),
            paths=branch(e.settings.paths > 0, f"{folder}/paths.parquet"),
            chart=branch(bool(e.settings.chart), f"{folder}/chart.parquet"),
            claims=branch(e.settings.claims, f"{folder}/claims.parquet"),
            claims_page=branch(e.settings.claims, f"{folder}/claims.md"),
            policy_csv=branch(e.grid.size == 1, f"{folder}/policy.csv"),
            listings=branch(e.has_listings, [f"{folder}/summary.{kind}" for kind in TEXT_FORMATS]),
            numbers=f"{folder}/numbers.tex",
            unpublished=[path for path in e.figure_tables.values() if path.startswith(WORK)],
        log:
            f"{LOGS}/summarise/{e.name}.log",
        conda:
            ENVIRONMENT
        resources:
            **requests(e.summarising()),
        params:
            name=e.name,
            strategies=e.info.strategies,
            grid=e.grid.spec(),
            shards=[
                (s.spec["grid"], list(s.work.grid.axes.get(ROW, []))) for s in e.shards.values()
            ],
            names=e.table.names,
            macros=(PLAN.macro_prefixes[e.name], PLAN.shared_macros(e.name)),
            kept={"paths": e.settings.paths, "seed": e.settings.seed} if e.settings.paths else {},
        shell:
            job("_run.jobs.tables:summarise")
