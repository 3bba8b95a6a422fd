# One job draws all of an experiment's figures, which also differ from one experiment to the next.
for e in (e for e in EXPERIMENTS if e.draws):

    rule:
        name:
            f"draw_{e.name}"
        input:
            tables=[e.figure_tables[table] for table in e.drawn_tables],
            solutions=branch(e.has_explorer, expand(rules.solve.output.solutions, shard=e.shards)),
        output:
            pngs=[f"{PNG_FOLDER}/{e.name}/{name}.png" for name in e.figures],
            vectors=[f"figures/{e.name}/{n}.{kind}" for n in e.figures for kind in VECTOR_FORMATS],
            explorer=branch(e.has_explorer, f"figures/{e.name}/explorer.html"),
        log:
            f"{LOGS}/draw/{e.name}.log",
        conda:
            ENVIRONMENT
        resources:
            **requests(e.work.drawing()),
        params:
            experiment=asdict(e.info),
            grid=e.grid.spec() if e.has_explorer else None,
            figures=CONFIG.figures.settings(),
            docstrings=docstrings(e.table.functions.values() if e.has_explorer else []),
            checksums=checksums([CONFIG.figures.style] if CONFIG.figures.style else [], CONFIG),
        shell:
            job("_publish.figures.drawing:draw")
