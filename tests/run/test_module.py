"""The workflow inside the user's own, as a module or included."""

import sys

import pytest

from support import ROOT, call, edit, table

SETTINGS = "games: 0\nexperiments: {g: {turns: [010, 3], max_coins: 3}}\n"
OWN_RULE = """
rule paper:
    default_target: True
    input: "{prefix}results/g/numbers.tex"
    output: "paper.txt"
    shell:
        "cat {{input}} > {{output}};"
        "echo {{config[journal]}} $(printenv PYTHONSAFEPATH) >> {{output}}"
"""
MODULE = """
module coingame:
    snakefile: "{snakefile}"
    config: config["coins"]
    prefix: "{prefix}"

use rule * from coingame as coins_*
"""


def snakemake(folder, *arguments, **options):
    return call(
        [sys.executable, "-P", "-m", "snakemake", "--cores", 2, *arguments], folder, **options
    )


@pytest.mark.parametrize(
    ("use", "prefix"), [(MODULE, ""), (MODULE, "coins/"), ('include: "{snakefile}"', "")]
)
def test_the_hosts_config_is_used_as_it_was_typed(tmp_path, use, prefix):
    nested = "coins:\n" + "".join(f"  {line}\n" for line in SETTINGS.splitlines())
    config = tmp_path / "paper.yaml"
    config.write_text(f"journal: Chalkdust\n{nested if use == MODULE else SETTINGS}")
    rules = (use + OWN_RULE).format(snakefile=ROOT / "Snakefile", prefix=prefix)
    (tmp_path / "Snakefile").write_text(f'configfile: "paper.yaml"\n{rules}')
    snakemake(tmp_path)
    assert set(table(tmp_path / prefix, "g").turns) == {3, 10}
    first = (tmp_path / "paper.txt").read_text()
    assert "GOptimalMaxValue" in first and first.endswith("Chalkdust\n")
    assert "Nothing to be done" in snakemake(tmp_path).stderr
    edit(config, "max_coins: 3", "max_coins: 2")
    snakemake(tmp_path)
    assert set(table(tmp_path / prefix, "g").max_coins) == {2}
    assert (tmp_path / "paper.txt").read_text() != first


def test_a_config_made_in_python_is_checked(tmp_path):
    rules = MODULE.format(snakefile=ROOT / "Snakefile", prefix="")
    given = '{"experiments": {"g": {"max_coin": 3}}}'
    (tmp_path / "Snakefile").write_text(rules.replace('config["coins"]', given))
    assert "did you mean 'max_coins'" in snakemake(tmp_path, status=2).stderr
