# A rule for each experiment, as each has figures of its own, and one process draws them all.
for plan in EXPERIMENTS:

    rule:
        name:
            f"draw_{plan.name}"
        input:
            **drawn_tables(plan),
        output:
            figures=with_png(stems(plan)),
        log:
            f"{LOGS}/draw/{plan.name}.log",
        conda:
            ENVIRONMENT
        resources:
            mem_mb=lambda _, attempt, cost=plan.work.drawing(): cost.memory_request(attempt),
            runtime=lambda _, attempt, cost=plan.work.drawing(): cost.minutes_request(attempt),
        params:
            info=asdict(plan.info),
            settings=CONFIG.figures.settings(),
            watched=style_sheet(),
        shell:
            command("figures")
