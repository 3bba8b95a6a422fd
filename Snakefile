# config → solve → simulate → summarise → figures → archive


include: "workflow/rules/common.smk"
include: "workflow/rules/solve.smk"
include: "workflow/rules/simulate.smk"
include: "workflow/rules/summarise.smk"
include: "workflow/rules/figures.smk"
include: "workflow/rules/archive.smk"


report: "workflow/report/workflow.rst"


rule all:
    default_target: True
    input:
        PLAN.outputs(),
        CHECKED,
        TIDIED,
    localrule: True


rule figures:
    input:
        PLAN.outputs(under="figures/"),
        CHECKED,
        TIDIED,
    localrule: True


rule report:
    input:
        REPORT,
    localrule: True


rule archive:
    input:
        ARCHIVE,
    localrule: True
