# To set a partition or an account, see docs/cluster.md.
executor: slurm
jobs: 100
local-cores: 1
# Each attempt asks for twice the memory and time of the one before.
retries: 2
latency-wait: 60
# squeue answers with or without accounting. Without it, sacct waits for ever.
slurm-status-command: squeue
