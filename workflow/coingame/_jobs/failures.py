"""How the last line of a failed job's log begins."""

BAD_INPUT = "bad input: "
FAILED = "failed: "
