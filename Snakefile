# solve → simulate → summarise → draw, then the user's own outputs, the report and the archive.
# docs/architecture.md says how a job gets its arguments, and how it is found to be stale.


include: "workflow/rules/common.smk"
include: "workflow/rules/solve.smk"
include: "workflow/rules/summarise.smk"
include: "workflow/rules/draw.smk"
include: "workflow/rules/outputs.smk"
include: "workflow/rules/report.smk"
include: "workflow/rules/archive.smk"


rule all:
    default_target: True
    input:
        rules.tidy.output,
    localrule: True


rule figures:
    input:
        outputs_of("draw"),
        expand(rules.own_figure.output, name=OWN["figure"]),
    localrule: True


# A summary is written only if simulation agrees with the exact results.
rule check:
    input:
        outputs_of("summarise", "summary"),
    localrule: True


rule report:
    input:
        rules.build_report.output,
    localrule: True


rule archive:
    input:
        rules.pack_archive.output,
        rules.tidy.output,
    localrule: True


# What `coingame verify --rerun` compares.
rule _numbers:
    input:
        outputs_of("summarise"),
        OWN_OUTPUTS,
        listings_of_short_tables,
    localrule: True


check_rule_names(workflow)
