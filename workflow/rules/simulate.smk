rule simulate:
    """Play a shard's games from its stored policies."""
    input:
        spec=f"{SHARD}.simulate.json",
        solve_spec=f"{SHARD}.solve.json",
        policies=f"{SHARD}.policies.npz",
        code=sources("simulate"),
    output:
        f"{SHARD}.sample.npz",
    log:
        f"{LOGS}/{{experiment}}/simulate-{{shard}}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=memory(Work.simulating),
        runtime=minutes(Work.simulating),
    params:
        job=JOB,
    shell:
        "exec {params.job:q} simulate {input.spec:q} {input.solve_spec:q} {input.policies:q} {output:q} >{log:q} 2>&1"
