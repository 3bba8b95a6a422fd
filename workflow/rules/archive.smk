rule build_report:
    """Build Snakemake's own HTML report."""
    input:
        config=FROZEN_CONFIG,
        results=PLAN.outputs(),
        checked=[CHECKED, TIDIED],
        captions=sorted(ROOT.glob("workflow/report/*.rst")),
    output:
        REPORT,
    log:
        f"{LOGS}/report.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        job=JOB,
    shell:
        "exec {params.job:q} report {input.config:q} {output:q} >{log:q} 2>&1"


rule pack_archive:
    """Pack the results, and all that made them, as a Workflow Run RO-Crate."""
    input:
        spec=f"{WORK}/archive.json",
        config=FROZEN_CONFIG,
        results=PLAN.outputs(),
        checked=[CHECKED, TIDIED],
        code=list(checkout_files().values()),
    output:
        ARCHIVE,
    log:
        f"{LOGS}/archive.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        job=JOB,
    shell:
        "exec {params.job:q} archive {input.spec:q} {input.config:q} {output:q} >{log:q} 2>&1"
