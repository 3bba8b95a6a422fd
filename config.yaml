# Check this file with `coingame plan`, and run it with `coingame run`.
# docs/config.md lists every key.

seed: 2017
games: 100000 # simulated for each game and strategy; 0 skips simulation

experiments:
  # The game in the article. Each experiment gets a folder in results/ and in figures/.
  article:
    turns: 10
    max_coins: 10
    opponent_rate: 1/2
    strategies: [optimal, optimal_fewest, stop_at_target, stop_when_ahead, all_in]
    claims: true # check the article's statements; only for this game
    paths: 1000 # games of each strategy to keep whole, turn by turn

  # A parameter takes a value, a list or a range, and every combination is played.
  sweep:
    turns: {from: 1, to: 20}
    max_coins: {from: 1, to: 12}
    opponent_rate: [0, 1/4, 1/2, 3/4, 1]
    strategies: [optimal, all_in]

  # With biased coins, playing to win parts from playing to score.
  bias:
    p_heads: {from: 0.4, to: 0.6, step: 0.01}
    strategies: [optimal, optimal_most, max_score]

  # The more that each point is worth, the more of the chance of winning best play gives up.
  trade_off:
    p_heads: 0.6
    point_value: [0.00001, 0.0001, 0.0003, 0.001, 0.003, 0.01, 0.03, 0.1, 0.3, 1]
    strategies: [optimal]

figures:
  formats: [png] # add pdf or svg for a manuscript
  dpi: 200
