# Haghani and Dewey's experiment: from $25, make 300 even bets on a coin that lands heads 60% of the
# time. Winnings stop at $250. How near does betting a fixed share come to best play?
#   coingame run --directory examples/biased_bets
games: 10000
experiments:
  best_play:
    <<: &game
      turns: 300
      head_start: 25
      target: 249.5 # So that the tables give the chance of reaching the cap.
      moves: "betting.py:bets"
      payoff: "betting.py:wealth"
    strategies: [optimal]
  shares:
    <<: *game
    parameters: {share: [0.1, 0.15, 0.2, 0.3]}
    strategies: [optimal, {name: fixed share, python: "betting.py:fixed_share"}]
