from coingame._config.loader import as_yaml


rule explorer:
    """Build the page on which readers explore and play one game."""
    input:
        solutions=lambda w: solutions(only_shard(w))[0],
    output:
        page="figures/{experiment}/explorer.html",
    log:
        f"{LOGS}/explorer/{{experiment}}.log",
    wildcard_constraints:
        experiment=one_of(plan.name for plan in EXPERIMENTS if plan.has_explorer),
    localrule: True
    conda:
        ENVIRONMENT
    params:
        shard=lambda w: spec(only_shard(w)),
        name="{experiment}",
        labels=CONFIG.figures.labels,
        docstrings=lambda w: docstrings(experiment(w).settings.functions.values()),
    shell:
        command("explorer")


rule build_report:
    """Put the whole run on one page."""
    input:
        tables=expand("results/{name}/summary.parquet", name=PLAN.experiments),
        claims=[f"results/{e.name}/claims.parquet" for e in EXPERIMENTS if e.settings.claims],
        pictures=[png(stem) for plan in EXPERIMENTS for stem in stems(plan)],
        explorers=explorers(),
        own_files=[shown_file(name, output.kind) for name, output in CONFIG.outputs.items()],
    output:
        page="results/report.html",
    log:
        f"{LOGS}/report.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        config=undated_config(),
        config_text=as_yaml(undated_config()),
        infos=[asdict(plan.info) for plan in EXPERIMENTS],
        specs=[plan.spec(plan.work) for plan in EXPERIMENTS],
        own_functions=[output.file.reference for output in CONFIG.outputs.values()],
        notes=lambda _: PLAN.notes(),
        docstrings=docstrings(CONFIG.user_files),
    shell:
        command("report")
