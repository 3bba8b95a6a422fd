# Three lists of games. The teams in teams.csv are made up.
#   coingame run --directory examples/teams
draw: [by_name, curves]
experiments:
  # Late in a basketball game, what does a team gain by playing to win, and not to score?
  # And what does it lose by planning with last season's figures?
  teams:
    rows: teams.csv
    named_by: team
    columns: {turns: Possessions, head_start: Lead, two: 2P%, three: 3P%, last: 3P% last season}
    moves: "basketball.py:shots"
    opponent: {0: 0.55, 2: 0.3, 3: 0.15}
    strategies:
      - optimal
      - max_score
      - {name: by last season, optimal_for: {parameters: {three: last}}}
  square:
    rows: "basketball.py:doubling"
    p_heads: [0.5, 0.51]
  variants:
    named_by: variant
    rows:
      - {variant: article}
      - {variant: scarce coins, coin_budget: 50}
      - {variant: a rival, opponent: optimal}
