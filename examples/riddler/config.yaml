# FiveThirtyEight's Riddler, "Can You Flip Your Way To Victory?": finish above 0 with two fair coins.
#   coingame run --directory examples/riddler
experiments:
  riddler:
    turns: [4, 5, 10, 100]
    opponent_rate: 0
    draw_value: 0
    moves:
      small: {1: 1/2, -1: 1/2}
      large: {2: 1/2, -2: 1/2}
    strategies: [optimal, stop_at_target]
