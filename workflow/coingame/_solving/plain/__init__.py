"""The fast path, for plain games only: it needs a step payoff and monotone values."""
