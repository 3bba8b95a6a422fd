"""A study: its config, its table of games, and the user's own code and files."""
