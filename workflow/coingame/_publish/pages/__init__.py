"""The pages for readers: the report and the explorer."""

EXPLORER_CELLS = 300_000  # Positions × moves: a page of about 4 MB.
