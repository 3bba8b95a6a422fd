"""What a game is: its parameters, moves and payoff, its size, and the built-in strategies."""
