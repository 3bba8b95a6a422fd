"""The engine for plain games: fixed moves, no state, no reply, and the article's payoff.

Values then rise with the score from 0 to 1, and depend only on the turns left and the *gap*: the
score less the whole part of the target. A *row* holds one turn's values, for the gaps at which the
game is not yet decided.
"""
