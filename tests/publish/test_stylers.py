"""A Styler is typeset as its author wrote it, and text from a data file is never LaTeX."""

import json
import re
import shutil

import numpy as np
import pandas as pd
import pytest

from coingame._publish.own_tables import as_table
from support import call, coingame, configured

pytestmark = pytest.mark.skipif(
    not shutil.which("pdftotext") or not shutil.which("pdflatex"), reason="needs LaTeX"
)
NAMES = [
    *("$5 & $10 club", "{", "}", r"\input{y}", "$x$", r"\(x\)", "[a]", "*b", "a--b", "50% #1"),
    *(r"a\_b", "\\", r"c\\", "{-}", "~^<>|", "_", r"\emph{y}", "$5"),
]


def printed(expression, **data):
    """What a Styler prints, if `expression` is all of its author's code."""
    styler = eval(expression, {"pd": pd, "np": np, **data})
    return json.loads(as_table(styler, [expression.encode()]).schema.metadata[b"coingame.printed"])


@pytest.fixture
def typeset(tmp_path):
    def lines(latex):
        """The page's text with no spaces. Typewriter type has a glyph for each sign in ASCII."""
        head = r"\documentclass{article}\usepackage{booktabs}\usepackage[table]{xcolor}"
        head += r"\pagestyle{empty}\renewcommand\familydefault\ttdefault\paperwidth=200cm"
        head += r"\def\_{\mbox{\char95}}"
        head += r"\def\{{\char123{}}\def\}{\char125{}}\def\textbackslash{\char92{}}"
        head += r"\def\textasciitilde{\char126{}}\def\textasciicircum{\char94{}}"
        (tmp_path / "t.tex").write_text(
            rf"{head}\begin{{document}}{latex}\end{{document}}", "utf-8"
        )
        call(["pdflatex", "-halt-on-error", "t.tex"], tmp_path, errors="replace")
        text = call(["pdftotext", "-layout", "t.pdf", "-"], tmp_path).stdout
        return [squeezed(line) for line in text.splitlines() if line.strip()]

    return lines


def squeezed(text):
    return "".join(text.split())


def test_a_heading_that_is_made_of_its_neighbours_is_one_more_column(typeset):
    table = printed("pd.DataFrame([[1, 2, 3]], columns=['win', 'draw', 'win & draw']).style.hide()")
    assert "\nwin & draw & win \\& draw \\\\\n" in table["latex"]
    assert typeset(table["latex"]) == ["windrawwin&draw", "123"]


def test_the_authors_own_text_prints_as_typed(typeset):
    cells = ["<0.001", "~0.3", "x^2", "$5 to $10", "$5-$10", "all_in", "45%", "a ($), b ($)"]
    cells += ["[0, 1]", "*", "{a, b}", "y~x", "a|b", "two\nlines"]
    table = printed(
        f"pd.DataFrame({{'#': {cells}}}).style.hide().set_caption(('50% & more_x', 'a_b'))"
    )
    assert typeset(table["latex"]) == ["Table1:50%&more_x", "#", *map(squeezed, cells)]
    assert r"\caption[a\_b]" in table["latex"]
    assert table["rows"] == [[cell.replace("\n", " ")] for cell in cells]


@pytest.mark.parametrize(
    "styles",
    [
        "",
        ".format(escape='latex').format_index(escape='latex')",
        ".format(escape='latex-math')",
        r".format(r'\mbox{{{}}}')",
        r".format(lambda name: rf'\mbox{{{name}}}', escape='latex')",
        ".relabel_index(list(frame.name.str.replace('{', '{{').str.replace('}', '}}')))",
        ".format('${:.2f}', subset=[]).set_table_attributes('x')",
    ],
)
def test_names_from_a_file_are_text_in_a_cell_and_in_the_index(typeset, styles):
    is_lossy = "relabel" in styles or "latex-math" in styles  # Escapes then hide their source.
    names = [name for name in NAMES if not (is_lossy and name in (r"a\_b", "{-}"))]
    table = printed(f"frame.style{styles}", frame=pd.DataFrame({"name": names}, names))
    assert typeset(table["latex"]) == ["name", *(2 * squeezed(name) for name in names)]
    assert [row[0] for row in table["rows"]] == names


def test_names_from_a_file_are_text_in_headings_and_in_the_authors_strings(typeset):
    frame = pd.DataFrame([[1] * len(NAMES)], columns=NAMES)
    table = printed(
        r"frame.style.hide().set_caption(rf'\mbox{{Of {names}}}, $n={n}$')",
        frame=frame,
        names=" ".join(NAMES[:2] + NAMES[3:5]),
        n=3,
    )
    caption, header, _ = typeset(table["latex"])
    assert caption == r"Table1:Of$5&$10club{\input{y}$x$,n=3"
    assert header == squeezed("".join(NAMES)) and table["header"] == NAMES


@pytest.mark.parametrize(
    ("cell", "latex"),
    [
        (r"'$V^*$ of all_in'", r"$V^*$ of all\_in"),
        (r"r'\(x_1\) < 45\%'", r"\(x_1\) \textless{} 45\%"),
        (r"r'{\small a} in Table~\ref{t_1}'", r"{\small a} in Table~\ref{t_1}"),
        (r"r'\raisebox{-1pt}[0pt]{\emph{1--2}}'", r"\raisebox{-1pt}[0pt]{\emph{1--2}}"),
        (r"f'$c={2 + 3}$'", "$c=5$"),
        (r"r'In $ at level $\alpha$'", r"In \$ at level $\alpha$"),
        (r"'${}$'.format(str(1) + chr(47) + str(2))", "$1/2$"),
        (r"f'${np.nan:.3f}$'", "$nan$"),
        (r"'${:.0%}$'.format(0.45)", r"$45\%$"),
        (r"r'$%.1f\pm%d$' % (-0.5, 2)", r"$-0.5\pm2$"),
        (r"rf'{0.5}$\pm${0.1}'", r"0.5$\pm$0.1"),
        (r"'$' + 'k_1' + '$'", "$k_1$"),
        (r"""f'${"n"}$'""", "$n$"),
        (r"f'${1e-5:.0e}'.replace('e-0', r'\times10^{-') + '}$'", r"$1\times10^{-5}$"),
        (r"rf'$V_{{\mathrm{{{name}}}}}$'", r"$V_{\mathrm{a\_b}}$"),
        (r"r'\textbf{' + 'all_in' + '}'", r"\textbf{all\_in}"),
        (r"'ε ' + name", r"\ensuremath{\varepsilon} a\_b"),
        (r"command or r'$\in$' or r'\in'", r"\textbackslash{}input"),
    ],
)
def test_latex_that_the_code_spells_stays_latex(typeset, cell, latex):
    table = printed(f"pd.DataFrame([[{cell}]]).style.hide()", name="a_b", command=r"\input")
    assert f"\\midrule\n{latex} \\\\\n" in table["latex"]
    typeset(table["latex"])


def test_a_styler_that_escapes_its_own_cells_gives_pandas_latex():
    frame = r"pd.DataFrame({'$x_1$': [-0.123, 4], r'\emph{y}': ['a_b ~ $c$', 'd']}, ['p', 'q'])"
    expression = f"{frame}.style.format(precision=1, escape='latex')"
    assert printed(expression) == {
        "latex": eval(expression).to_latex(hrules=True),
        "header": ["", "$x_1$", r"\emph{y}"],
        "rows": [["p", "-0.1", "a_b ~ $c$"], ["q", "4.0", "d"]],
    }


def test_levels_names_hidden_parts_and_a_footer_are_escaped_too(typeset):
    columns = pd.MultiIndex.from_product([["a&b"], ["c_1", "c_2", "c_3"]], names=["%", None])
    frame = pd.DataFrame([[1, 2, 3], [4, 5, 6]], pd.Index(["#1", "#2"], name="no_"), columns)
    table = printed(
        "frame.style.hide(frame.index[:1]).hide(frame.columns[:1], axis=1)"
        ".concat(frame.agg(['sum']).style.format('<{}'))",
        frame=frame,
    )
    assert typeset(table["latex"]) == ["%a&b", "c_2c_3", "no_", "#256", "sum<7<9"]
    assert table["header"] == ["no_", "a&b c_2", "a&b c_3"]


@pytest.mark.parametrize(
    ("styles", "cell"),
    [
        ("set_properties(**{'text-align': 'right', 'border': '1px solid'})", "2"),
        ("bar()", "2"),
        ("set_table_styles([{'selector': 'th', 'props': 'text-align: left'}])", "2"),
        ("set_sticky().set_tooltips(frame.astype(str))", "2"),
        ("highlight_max(props='font-weight: bold; width: 2em')", r"\bfseries 2"),
        ("highlight_max(props='font-style: italic; color: red')", r"\itshape \color{red} 2"),
        ("highlight_max(color='Navy')", r"{\cellcolor[rgb]{0.000, 0.000, 0.502}} 2"),
        ("highlight_max(color='transparent')", "2"),
        ("highlight_max(props='color: #00f')", r"\color[HTML]{0000FF} 2"),
        ("highlight_max(props='textbf: --rwrap; text-align: left')", r"\textbf{2}"),
        ("highlight_max(props='color: {red}; font-weight: bold')", r"\color{red} \bfseries 2"),
        ("highlight_max(props='itshape: ; large: --latex--wrap')", r"\itshape {\large 2}"),
    ],
)
def test_css_is_converted_or_left_out(typeset, styles, cell):
    latex = printed(f"frame.style.hide().{styles}", frame=pd.DataFrame({"a": [1, 2]}))["latex"]
    assert f"\n{cell} \\\\\n\\bottomrule" in latex and r"\begin{table}" not in latex
    assert typeset(latex) == ["a", "1", "2"]


def test_commands_for_the_whole_table_are_kept(typeset):
    styles = [{"selector": "label", "props": ":{t_1}"}, {"selector": "td", "props": "color: red"}]
    latex = printed(f"pd.DataFrame([1]).style.set_table_styles({styles})")["latex"]
    assert r"\label{t_1}" in latex and typeset(latex) == ["0", "01"]


def test_a_run_knows_the_authors_code_from_their_data(typeset, tmp_path):
    config = """\
games: 0
draw: []
files: [teams.csv]
experiments: {teams: {rows: teams.csv, named_by: team, turns: 2, strategies: optimal}}
outputs:
  ours: {table: "paper.py:ours"}
  theirs: {table: "paper.py:theirs"}
  filtered: {table: "paper.py:filtered"}
"""
    paper = """\
import pandas as pd
from headings import BEST

def ours(results):
    "A docstring is no code: $x$."
    table = results["teams"].summary.pivot(index="strategy", columns="team", values="turns")
    return table.rename_axis(index=None, columns=BEST).style

def theirs(results):
    return pd.read_csv("teams.csv").style.hide().format({"max_coins": "${:.1f}$"})

def filtered(results):
    return results["teams"].summary.query("max_coins > 2")[["max_coins"]]

def out_of_reach():
    return "$x$"
"""
    folder, names = configured(tmp_path / "study", config), NAMES[:5]
    pd.DataFrame({"team": names, "max_coins": range(1, 6)}).to_csv(
        folder / "teams.csv", index=False
    )
    (folder / "paper.py").write_text(paper)
    (folder / "headings.py").write_text(r"BEST = r'$\max$'")
    coingame(
        "run", *(f"results/{name}.tex" for name in re.findall(r"py:(\w+)", config)), cwd=folder
    )
    header, _ = typeset((folder / "results/ours.tex").read_text())
    assert header == squeezed("max" + "".join(sorted(names)))
    _, *rows = typeset((folder / "results/theirs.tex").read_text())
    assert rows == [f"{squeezed(name)}{coins}.0" for coins, name in enumerate(names, 1)]
    assert (folder / "results/filtered.csv").read_text() == "max_coins\n3\n4\n5\n"


def test_a_long_table_of_percentages_is_whole():
    table = printed("pd.DataFrame({'p': np.arange(20_000) / 100}).style.hide().format('{:.0%}')")
    assert table["latex"].splitlines()[4:-2] == [rf"{n}\% \\" for n in range(20_000)]
