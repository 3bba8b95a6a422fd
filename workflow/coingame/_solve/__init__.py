"""The mathematics: solving, evaluating and simulating. Nothing here writes a file.

Start with `bellman.py` for the recursions, and `protocol.py` for what they run on.
"""
