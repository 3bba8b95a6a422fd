# Snakemake applies these to every run.
scheduler: greedy
# The workflow takes a lock of its own, which cannot outlive a killed run.
nolock: true
rerun-incomplete: true
# Settings reach jobs as input files. The only param is the path of Python, which changes no result.
rerun-triggers: [mtime, input, code]
show-failed-logs: true
