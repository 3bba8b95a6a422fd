# The user's own figures, numbers and tables. Each function is given every experiment's tables.

TABLES = outputs_of("summarise", *KINDS_OF_TABLE)
# It can solve their games too, whose rules may change in a way that no table shows.
GAMES = {"the games": " ".join(PLAN.shards)}
OWN_FILES = {
    "figure": [f"{PNG_FOLDER}/{{name}}.png", *(f"figures/{{name}}.{f}" for f in VECTOR_FORMATS)],
    "numbers": ["results/{name}.tex"],
    "table": [f"results/{{name}}.{suffix}" for suffix in ["parquet", *TEXT_FORMATS]],
}
OWN = {kind: [n for n, o in CONFIG.outputs.items() if o.kind == kind] for kind in OWN_FILES}
OWN_OUTPUTS = flatten([expand(files, name=OWN[kind]) for kind, files in OWN_FILES.items()])

for kind, files in OWN_FILES.items():

    rule:
        name:
            f"own_{kind}"
        input:
            tables=TABLES,
            needed=lambda w: [f"results/{name}.parquet" for name in CONFIG.outputs[w.name].needs],
            unpublished=branch(kind == "figure", outputs_of("summarise", "unpublished")),
        output:
            files=files,
        log:
            f"{LOGS}/outputs/{{name}}.log",
        wildcard_constraints:
            name="|".join(map(re.escape, OWN[kind])) or "(?!)",
        conda:
            ENVIRONMENT
        resources:
            **requests(PLAN.own_output_cost),
        params:
            kind=lambda w: CONFIG.outputs[w.name].kind,
            details={"figure": PLAN.figure_record, "numbers": OWN["numbers"]}.get(kind),
            function=lambda w: CONFIG.outputs[w.name].file.reference,
            checksums=lambda w: checksums(CONFIG.files_behind(w.name), CONFIG) | GAMES,
        shell:
            job("_run.jobs.outputs:own_output")
