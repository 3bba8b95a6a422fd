# The last four ends of a curling match, against an average team. The model and teams are made up.
# docs/two-sides.md builds it step by step.
#   coingame run --directory examples/curling
experiments:
  even:
    turns: unlimited
    moves: "curling.py:moves"
    mover: "curling.py:mover"
    start_state: {left: 4, hammer: us, house: empty}
    parameters: {two: 0.30, steal: 0.12}
    strategies: &strategies [optimal, {name: by the book, python: "curling.py:by_the_book"}]

  teams:
    turns: unlimited
    moves: "curling.py:moves"
    mover: "curling.py:mover"
    start_state: {left: 4, hammer: [us, them], house: empty}
    rows: teams.csv
    named_by: team
    strategies: *strategies
    draw: by_name

  coach:
    turns: unlimited
    moves: "curling.py:moves"
    mover: "curling.py:mover"
    start_state: {left: 4, hammer: us, house: empty}
    rows: teams.csv
    named_by: team
    chart: {left: {from: 1, to: 6}, score: {from: -3, to: 3}, house: [clean, crowded]}
    draw: chart

archive:
  title: When to blank an end
  description: Best play in the last ends of a curling match, for three made-up teams.

figures:
  labels: {left: ends left, score: lead, start_hammer: hammer}
