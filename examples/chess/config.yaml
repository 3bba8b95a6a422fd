# A two-game chess match against a stronger player, from cut-the-knot.org/Probability/RightStrategy.shtml.
# A level match goes to sudden death, which bold play wins 45% of the time.
#   coingame run --directory examples/chess
experiments:
  chess:
    turns: 2
    opponent_rate: 0
    draw_value: 0.45
    moves:
      timid: {0: 0.9, -1: 0.1}
      bold: {1: 0.45, -1: 0.55}
    strategies:
      - optimal
      - {name: timid first, table: timid_first.csv, default: bold}
