# A referee's first questions. What if the player randomises, has the bias wrong, or faces someone
# who reacts? And what does a game look like?
#   coingame run --directory examples/referee
experiments:
  wrong_bias:
    p_heads: {from: 0.45, to: 0.55, step: 0.025}
    strategies: [optimal, {name: as if fair, optimal_for: {p_heads: 1/2}}]
  randomising:
    strategies: [optimal, {name: hedging, python: "players.py:hedge"}]
    paths: 2000
  reacting:
    opponent: "players.py:react"
    strategies: &sides [optimal, all_in, {name: react, python: "players.py:react"}]
  exploited:
    opponent: optimal
    strategies: *sides

outputs:
  coins_flipped: {table: "answers.py:coins_flipped"}
  first_move: {table: "answers.py:first_move"}
