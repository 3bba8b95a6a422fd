rule summarise:
    """Set the exact and simulated figures side by side."""
    input:
        spec=f"{PRIVATE}/shards.json",
        shards=lambda wildcards: experiment(wildcards).shard_files(),
        code=sources("summarise"),
    output:
        "results/{experiment}/summary.parquet",
    log:
        f"{LOGS}/{{experiment}}/summarise.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory(Work.summarising),
        runtime=minutes(Work.summarising),
    params:
        job=JOB,
    shell:
        "exec {params.job:q} summarise {input.spec:q} {output:q} >{log:q} 2>&1"


rule distributions:
    """Collect the exact and simulated final scores."""
    input:
        spec=f"{PRIVATE}/shards.json",
        shards=lambda wildcards: experiment(wildcards).shard_files(),
        code=sources("distributions"),
    output:
        "{folder}/{experiment}/distributions.parquet",
    log:
        f"{LOGS}/{{experiment}}/{{folder}}/distributions.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory(Work.collecting),
        runtime=minutes(Work.collecting),
    params:
        job=JOB,
    shell:
        "exec {params.job:q} distributions {input.spec:q} {output:q} >{log:q} 2>&1"


rule check:
    """Fail if simulation disagrees with the exact results anywhere."""
    input:
        spec=f"{WORK}/check.json",
        summaries=PLAN.summaries(),
        code=sources("check"),
    output:
        CHECKED,
    log:
        f"{LOGS}/check.log",
    priority: 1
    localrule: True
    conda:
        ENVIRONMENT
    params:
        job=JOB,
    shell:
        "exec {params.job:q} check {input.spec:q} {output:q} >{log:q} 2>&1"


rule numbers:
    """Define LaTeX macros for the numbers that an author quotes."""
    input:
        spec=f"{PRIVATE}/numbers.json",
        summary="results/{experiment}/summary.parquet",
        code=sources("numbers"),
    output:
        "results/{experiment}/numbers.tex",
    log:
        f"{LOGS}/{{experiment}}/numbers.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        job=JOB,
    shell:
        "exec {params.job:q} numbers {input.spec:q} {input.summary:q} {output:q} >{log:q} 2>&1"


rule listings:
    """Write a short summary as CSV, Markdown and LaTeX."""
    input:
        summary="results/{experiment}/summary.parquet",
        code=sources("listings"),
    output:
        csv=report(
            "results/{experiment}/summary.csv",
            caption="../report/summary.rst",
            category="{experiment}",
            subcategory="Tables",
            labels={"table": "summary"},
        ),
        markdown="results/{experiment}/summary.md",
        latex="results/{experiment}/summary.tex",
    log:
        f"{LOGS}/{{experiment}}/listings.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        job=JOB,
    shell:
        "exec {params.job:q} listings {input.summary:q} {output:q} >{log:q} 2>&1"


rule tidy:
    """Remove what earlier configs made and this one does not."""
    input:
        spec=f"{WORK}/tidy.json",
        checked=CHECKED,
        code=sources("tidy"),
    output:
        TIDIED,
    log:
        f"{LOGS}/tidy.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        job=JOB,
    shell:
        "exec {params.job:q} tidy {input.spec:q} {output:q} >{log:q} 2>&1"
