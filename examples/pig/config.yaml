# Pig to 100. Neller and Presser (2004) found that the first player wins 53.06% of games under best
# play. What does the folk rule, to hold at 20, give up? This takes about two minutes, and 2 GB.
#   coingame run --directory examples/pig
experiments:
  pig:
    turns: unlimited
    start_state: {who: 0, bank: 0, rival: 0, pot: 0}
    moves: "pig.py:moves"
    mover: "pig.py:mover"
    payoff: "pig.py:won"
    strategies: [optimal, {name: hold at 20, python: "pig.py:hold_at_20"}]
    chart: {bank: {from: 0, to: 99}, pot: {from: 0, to: 60}, rival: [0, 30, 60]}
figures:
  labels: {bank: your bank, rival: their bank}
