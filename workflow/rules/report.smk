rule build_report:
    """Put the whole run on one page."""
    input:
        tables=outputs_of("summarise", "summary", "claims"),
        figures=outputs_of("draw", "pngs", "explorer"),
        own=OWN_OUTPUTS,
    output:
        page="results/report.html",
    log:
        f"{LOGS}/report.log",
    retries: 0
    localrule: True
    conda:
        ENVIRONMENT
    params:
        config=CONFIG.undated(),
        experiments=[asdict(e.info) for e in EXPERIMENTS],
        functions={name: output.file.reference for name, output in CONFIG.outputs.items()},
        docstrings=docstrings(CONFIG.user_files, *(e.table.functions.values() for e in EXPERIMENTS)),
        notes=lambda _: PLAN.notes(),
    shell:
        job("_publish.pages.report:report")
