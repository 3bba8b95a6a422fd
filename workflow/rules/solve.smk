rule solve:
    """Solve a shard's games, and evaluate each strategy exactly."""
    input:
        spec=f"{SHARD}.solve.json",
        code=sources("solve"),
    output:
        exact=f"{SHARD}.exact.npz",
        policies=f"{SHARD}.policies.npz",
    log:
        f"{LOGS}/{{experiment}}/solve-{{shard}}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory(Work.solving),
        runtime=minutes(Work.solving),
    params:
        job=JOB,
    shell:
        "exec {params.job:q} solve {input.spec:q} {output:q} >{log:q} 2>&1"


rule policies:
    """List each strategy's move, value and regret, state by state."""
    input:
        spec=f"{PRIVATE}/strategies.json",
        code=sources("policies"),
    output:
        "{folder}/{experiment}/policies.parquet",
    log:
        f"{LOGS}/{{experiment}}/{{folder}}/policies.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory(Work.listing),
        runtime=minutes(Work.listing),
    params:
        job=JOB,
    shell:
        "exec {params.job:q} policies {input.spec:q} {output:q} >{log:q} 2>&1"


rule policy_csv:
    """Write the optimal policy for a spreadsheet."""
    input:
        spec=f"{PRIVATE}/game.json",
        code=sources("policy_csv"),
    output:
        "results/{experiment}/policy.csv",
    log:
        f"{LOGS}/{{experiment}}/policy_csv.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        job=JOB,
    shell:
        "exec {params.job:q} policy_csv {input.spec:q} {output:q} >{log:q} 2>&1"


rule claims:
    """Decide the article's statements in exact arithmetic."""
    input:
        spec=f"{PRIVATE}/game.json",
        code=sources("claims"),
    output:
        table="results/{experiment}/claims.parquet",
        page=report(
            "results/{experiment}/claims.md",
            caption="../report/claims.rst",
            category="{experiment}",
            subcategory="Tables",
            labels={"table": "claims"},
        ),
    log:
        f"{LOGS}/{{experiment}}/claims.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        job=JOB,
    shell:
        "exec {params.job:q} claims {input.spec:q} {output:q} >{log:q} 2>&1"
