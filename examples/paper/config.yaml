# A small follow-up to the article. In this folder:
#   coingame run && pdflatex paper && pdflatex paper

archive:
  title: A fair opponent, and a rule of thumb, for the Chalkdust coin game
  description: >
    How fast may the opponent score before best play is worth less than 1/2, and how near to best
    play can a one-sentence rule come?
  include: [paper.tex]

figures: {formats: [pdf], width: 3.4, greyscale: true, titles: false}

experiments:
  article:
    strategies: [optimal, all_in]

  # The games whose break-even rate is sought.
  rates:
    turns: {from: 1, to: 20}
    max_coins: [2, 5, 10]
    strategies: [optimal]
    games: 0
    distributions: false

  thumb:
    parameters:
      boldness: {from: 1/4, to: 6, step: 1/4}
    strategies: [optimal, {name: rule, python: "paper.py:rule_of_thumb"}]

outputs:
  crossings: {table: "paper.py:crossings"}
  break_even: {table: "paper.py:break_even_table", needs: [crossings]}
  fair_rates: {figure: "paper.py:break_even_figure", needs: [crossings]}
  tuning: {figure: "paper.py:tuning_figure"}
  quoted: {numbers: "paper.py:quoted", needs: [crossings]}
