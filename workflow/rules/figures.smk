rule figure:
    """Draw one figure in each format."""
    input:
        spec=f"{PRIVATE}/figures.json",
        tables=lambda wildcards: experiment(wildcards).figures()[wildcards.figure],
        code=sources("figure"),
    output:
        [
            report(
                f"figures/{{experiment}}/{{figure}}.{kind}",
                caption="../report/figure.rst",
                category="{experiment}",
                subcategory="Figures",
                labels={"figure": "{figure}", "format": kind},
            )
            for kind in PLAN.config.figures.formats
        ],
    log:
        f"{LOGS}/{{experiment}}/figure-{{figure}}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory(Work.drawing),
        runtime=minutes(Work.drawing),
    params:
        job=JOB,
    shell:
        "exec {params.job:q} figure {input.spec:q} {input.tables:q} {output:q} >{log:q} 2>&1"


rule explorer:
    """Build the page on which readers explore and play one game."""
    input:
        spec=f"{PRIVATE}/game.json",
        code=sources("explorer"),
    output:
        "figures/{experiment}/explorer.html",
    log:
        f"{LOGS}/{{experiment}}/explorer.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        job=JOB,
    shell:
        "exec {params.job:q} explorer {input.spec:q} {output:q} >{log:q} 2>&1"
