# What does caution cost, and does it cost less when the coins favour you?
#   coingame run --directory examples/own_strategy
experiments:
  fair:
    strategies: &strategies
      - optimal
      - {name: careful, python: "rules.py:careful"}
  biased:
    p_heads: {from: 0.45, to: 0.6, step: 0.025}
    strategies: *strategies
