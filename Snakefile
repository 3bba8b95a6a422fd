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


rule figures:
    input:
        outputs_of("draw"),
        expand(OWN_FILES["figure"], name=OWN["figure"]),


# A summary is written only if simulation agrees with the exact results.
rule check:
    input:
        outputs_of("summarise", "summary"),


rule report:
    input:
        rules.build_report.output,


rule archive:
    input:
        rules.pack_archive.output,
        rules.tidy.output,


# What `coingame verify --rerun` compares.
rule _numbers:
    input:
        outputs_of("summarise"),
        OWN_OUTPUTS,


check_rule_names(workflow)
