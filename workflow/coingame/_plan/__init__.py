"""From the text of a config to experiments, shards and paths. Every Snakemake start runs this."""
