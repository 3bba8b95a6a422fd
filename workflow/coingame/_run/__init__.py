"""Running a study: the plan, its jobs, and their ties to Snakemake and Slurm."""
