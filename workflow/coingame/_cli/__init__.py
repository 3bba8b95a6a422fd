"""The command line. Each command loads only what it needs."""

import os

# Before NumPy loads, or it starts a busy thread for each core. Snakemake does the same for jobs.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
