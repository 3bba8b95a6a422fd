"""What a paper and its readers get: figures, pages, LaTeX, the archive, and `load`."""
