RESULTS = [*outputs_of("summarise"), *outputs_of("draw"), *OWN_OUTPUTS, *rules.build_report.output]


rule pack_archive:
    """Pack the results, and all that made them, as a Workflow Run RO-Crate."""
    input:
        results=RESULTS,
    output:
        archive="results/archive.crate.zip",
    log:
        f"{LOGS}/archive.log",
    retries: 0
    localrule: True
    conda:
        ENVIRONMENT
    params:
        date=PLAN.date,
        figures=PLAN.figure_record,
        read_for_rows=PLAN.reads,
        checksums=lambda _: archive_checksums(CONFIG),
    shell:
        job("_publish.crate:archive")


rule tidy:
    """Once all is made, remove what earlier configs made and this one does not."""
    input:
        results=RESULTS,
    output:
        done=TIDIED,
    log:
        f"{LOGS}/tidy.log",
    retries: 0
    localrule: True
    conda:
        ENVIRONMENT
    params:
        spared=["results/archive.crate.zip"],
    shell:
        job("_results.folder:tidy")
