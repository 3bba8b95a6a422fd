"""Figures from tables, and the job that draws them. Nothing here computes a result."""
