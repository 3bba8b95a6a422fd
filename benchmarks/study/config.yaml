# A study of the size that a follow-up paper has, for timing the edit loop.
games: 10000
figures: {formats: [png, pdf], width: 3.4, dpi: 150}
experiments:
  article: {strategies: [optimal, stop_at_target, all_in]}
  lengths:
    turns: [5, 10, 20, 40, 80, 160]
    max_coins: [4, 10]
    target: {from: 0, to: 30, step: 1/2}
    strategies: [optimal]
    games: 0
  budget: {coin_budget: 40}
  rival: {opponent: optimal}
  cautious:
    parameters: {spare: {from: 0, to: 9}}
    strategies: [optimal, {name: cautious, python: "rules.py:cautious"}]
  tiring:
    moves: "rules.py:tiring"
    start_state: 0
    parameters: {fatigue: [0.001, 0.002]}
    strategies: [optimal]
  catching_up: {moves: "rules.py:catching_up"}
  tolls:
    turns: 30
    moves: "rules.py:tolls"
    parameters: {toll: [0, 1, 2]}
    strategies: [optimal]
  # The teams are made up.
  league: &league {rows: teams.csv, named_by: team, moves: "rules.py:by_team", draw: by_name}
  trailing: {<<: *league, head_start: [-4, -2]}
files: [teams.csv]
outputs:
  values: {table: "paper.py:values"}
  by_length: {figure: "paper.py:by_length"}
  quoted: {numbers: "paper.py:quoted"}
