"""Tables out, shards between jobs, and strategy tables in."""
