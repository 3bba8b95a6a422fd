"""The engine for any game: it lists the reachable positions, and runs `bellman` on them."""
