"""In a file of its own, so that only the results which state the version depend on it."""

__version__ = "0.3.0"
