# The user's own figures, numbers and tables. Each function is given every experiment's tables.
TABLES = outputs_of("summarise", "summary", "distributions", "policies", "paths", "claims")
OWN = {
    kind: [name for name, output in CONFIG.outputs.items() if output.kind == kind]
    for kind in ("figure", "numbers", "table")
}


rule own_figure:
    input:
        tables=TABLES,
        unpublished=outputs_of("summarise", "unpublished"),
    output:
        png=f"{PNG_FOLDER}/{{name}}.png",
        vectors=expand("figures/{{name}}.{kind}", kind=VECTOR_FORMATS),
    log:
        f"{LOGS}/outputs/{{name}}.log",
    wildcard_constraints:
        name=one_of(OWN["figure"]),
    conda:
        ENVIRONMENT
    resources:
        **requests(PLAN.own_output_cost),
    params:
        function=lambda w: own_function(w).reference,
        figures=PLAN.figure_record,
        checksums=lambda w: checksums([own_function(w), *STYLE_SHEET], CONFIG),
    shell:
        job("_run.jobs.outputs:own_figure")


rule own_numbers:
    input:
        tables=TABLES,
    output:
        macros="results/{name}.tex",
    log:
        f"{LOGS}/outputs/{{name}}.log",
    wildcard_constraints:
        name=one_of(OWN["numbers"]),
    conda:
        ENVIRONMENT
    resources:
        **requests(PLAN.own_output_cost),
    params:
        function=lambda w: own_function(w).reference,
        names=OWN["numbers"],
        checksums=lambda w: checksums([own_function(w)], CONFIG),
    shell:
        job("_run.jobs.outputs:own_numbers")


checkpoint own_table:
    """Only once a table is made is it known whether it is short enough to write as text too."""
    input:
        tables=TABLES,
    output:
        table="results/{name}.parquet",
    log:
        f"{LOGS}/outputs/{{name}}.log",
    wildcard_constraints:
        name=one_of(OWN["table"]),
    conda:
        ENVIRONMENT
    resources:
        **requests(PLAN.own_output_cost),
    params:
        function=lambda w: own_function(w).reference,
        checksums=lambda w: checksums([own_function(w)], CONFIG),
    shell:
        job("_run.jobs.outputs:own_table")


rule own_listings:
    input:
        table="results/{name}.parquet",
    output:
        listings=expand("results/{{name}}.{kind}", kind=TEXT_FORMATS),
    log:
        f"{LOGS}/own_listings/{{name}}.log",
    wildcard_constraints:
        name=one_of(OWN["table"]),
    retries: 0
    localrule: True
    conda:
        ENVIRONMENT
    shell:
        job("_run.jobs.outputs:own_listings")


OWN_OUTPUTS = [
    *expand(rules.own_figure.output, name=OWN["figure"]),
    *expand(rules.own_numbers.output, name=OWN["numbers"]),
    *expand(rules.own_table.output, name=OWN["table"]),
]
