# A grid of games is split into shards. Each is named by a digest of its games, its strategies and
# the user's files behind them, so the store keeps the work of earlier configs too.


wildcard_constraints:
    shard="[0-9a-f]+",
    games=r"\d+",
    seed=r"\d+",


rule solve:
    """Solve a shard's games, and evaluate each strategy in each, or work out their charts."""
    output:
        solutions=f"{STORE}/{{shard}}.solutions",
        exact=f"{STORE}/{{shard}}.exact.npz",
    log:
        f"{LOGS}/solve/{{shard}}.log",
    conda:
        ENVIRONMENT
    resources:
        **requests(lambda w: shard(w).cost()),
    params:
        shard=lambda w: shard(w).spec,
        checksums=lambda w: shard(w).checksums,
    shell:
        job("_run.jobs.games:solve")


rule simulate:
    """Play a shard's games from its stored policies."""
    input:
        solutions=rules.solve.output.solutions,
    output:
        sample=f"{STORE}/{{shard}}.{{games}}-{{seed}}.sample.npz",
    log:
        f"{LOGS}/simulate/{{shard}}.{{games}}-{{seed}}.log",
    conda:
        ENVIRONMENT
    resources:
        **requests(lambda w: shard(w).work.simulating()),
    params:
        shard=lambda w: shard(w).spec,
        games=lambda w: int(w.games),
        seed=lambda w: int(w.seed),
    shell:
        job("_run.jobs.games:simulate")


rule clean:
    """Free the stored work that the present config does not need."""
    log:
        f"{LOGS}/clean.log",
    retries: 0
    localrule: True
    conda:
        ENVIRONMENT
    params:
        needed=stored_work,
    shell:
        job("_results.folder:clean")
