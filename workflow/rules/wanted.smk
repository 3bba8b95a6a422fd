# The files that the config calls for.


def parquet(plan):
    settings = plan.settings
    wanted = {"summary": True} | {
        name: getattr(settings, name) for name in ("distributions", "policies", "claims")
    }
    return [f"results/{plan.name}/{name}.parquet" for name in wanted if wanted[name]]


def texts(plan):
    names = ["numbers.tex"]
    names += [f"summary.{kind}" for kind in LISTINGS] * plan.has_listings
    names += ["policy.csv"] * plan.has_policy_csv + ["claims.md"] * plan.settings.claims
    return [f"results/{plan.name}/{name}" for name in names]


def all_parquet():
    return [table for plan in EXPERIMENTS for table in parquet(plan)]


def all_tables():
    return all_parquet() + [text for plan in EXPERIMENTS for text in texts(plan)]


def with_rivals(wildcards):
    """The experiment, and any other whose macros could have the same names."""
    plans = {plan.macro: plan for plan in EXPERIMENTS}
    macro = experiment(wildcards).macro
    return [plans[prefix] for prefix in [macro, *overlapping(macro, plans)]]


def drawn_tables(plan):
    """Figures may need a table that the user does not want, or optimal play's rows in one."""
    is_public = {
        "summary": True,
        "distributions": plan.settings.distributions,
        "policies": plan.settings.policies and "optimal" in plan.work.strategies,
    }
    names = sorted({name for tables in plan.figures.values() for name in tables})
    return {n: f"{'results' if is_public[n] else PRIVATE}/{plan.name}/{n}.parquet" for n in names}


def style_sheet():
    return watched([CONFIG.figures.style] if CONFIG.figures.style else [], CONFIG)


def png(stem):
    """The report shows PNGs, whether or not the user wants them."""
    return f"{'figures' if 'png' in CONFIG.figures.formats else PRIVATE}/{stem}.png"


def in_formats(stem):
    return [f"figures/{stem}.{kind}" for kind in CONFIG.figures.formats]


def with_png(stems):
    return sorted({file for stem in stems for file in [*in_formats(stem), png(stem)]})


def stems(plan):
    return [f"{plan.name}/{figure}" for figure in plan.figures]


def own(kind):
    return [name for name, output in CONFIG.outputs.items() if output.kind == kind]


def all_stems():
    return [stem for plan in EXPERIMENTS for stem in stems(plan)] + own("figure")


def all_figures():
    return [file for stem in all_stems() for file in in_formats(stem)]


def explorers():
    return [f"figures/{plan.name}/explorer.html" for plan in EXPERIMENTS if plan.has_explorer]


def own_outputs():
    figures = [file for name in own("figure") for file in in_formats(name)]
    tables = expand("results/{name}.parquet", name=own("table"))
    return figures + tables + expand("results/{name}.tex", name=own("numbers"))


def own_listings(wildcards):
    """Known only once the user's tables are made, so this is an input apart from the rest."""
    from pyarrow.parquet import read_metadata

    tables = {name: checkpoints.own_table.get(name=name).output.table for name in own("table")}
    short = [name for name in tables if read_metadata(tables[name]).num_rows <= READABLE_ROWS]
    return expand("results/{name}.{kind}", name=short, kind=LISTINGS)


def shown_file(name, kind):
    """The file from which the report shows one of the user's outputs."""
    files = {
        "figure": png(name),
        "table": f"results/{name}.parquet",
        "numbers": f"results/{name}.tex",
    }
    return files[kind]


def undated_config():
    """An archive fills its date in, and redoing it must give the same report."""
    resolved = CONFIG.resolved()
    resolved["archive"].pop("date", None)
    return resolved


def everything():
    """All that the user gets, but for `own_listings` and the archive."""
    files = [*all_tables(), *all_figures(), *explorers(), *own_outputs()]
    return [*dict.fromkeys(files), "results/report.html"]


def private_files():
    tables = [table for plan in EXPERIMENTS for table in drawn_tables(plan).values()]
    return [file for file in [*tables, *map(png, all_stems())] if file.startswith(PRIVATE)]


def all_that_is_archived():
    code = {name: sha256(path) for name, path in checkout_files().items()}
    return digest_of([code, CONFIG.resolved(), list(map(digest_of, CONFIG.copies().values()))])
