"""The docs say what the product does."""

import doctest
import itertools
import json
import re
import runpy
import shlex
import shutil
import sys
import tomllib

import jsonschema
import pytest
import yaml

import coingame as package
from coingame._study.config import load
from support import ROOT, SNAKEMAKE, call, coingame, configured

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
GUIDES = "tutorial.md", "your-question.md", "two-sides.md"
EXAMPLE = ROOT / "examples/own_strategy"


def blocks(language):
    pattern = re.compile(rf"```{language}\n(.*?)```", re.DOTALL)
    return [(page.name, block) for page in PAGES for block in pattern.findall(page.read_text())]


@pytest.mark.parametrize("page", ["README.md", "docs/method.md", "docs/python.md"])
def test_python_examples(page):
    failed, attempted = doctest.testfile(str(ROOT / page), module_relative=False)
    assert attempted and not failed


def test_command_examples(tmp_path):
    shutil.copy(EXAMPLE / "rules.py", tmp_path)
    examples = [part for _, block in blocks("console") for part in block.split("$ coingame ")[1:]]
    assert examples
    for example in examples:
        command, *shown = example.splitlines()
        assert set(shown) <= set(coingame(*shlex.split(command), cwd=tmp_path).stdout.splitlines())


def test_the_tutorial_shows_the_examples_files():
    files = [
        file.read_text() for file in ROOT.glob("examples/*/*") if file.suffix in (".py", ".yaml")
    ]
    shown = [b for kind in ("python", "yaml") for page, b in blocks(kind) if page in GUIDES]
    assert len(shown) >= 4
    for block in shown:
        assert any(block in text for text in files), block


def test_the_rule_graph_is_snakemakes(tmp_path):
    outputs = {kind: {kind: "rules.py:careful"} for kind in ("figure", "table", "numbers")}
    outputs |= {f"{kind}2": own | {"needs": "table"} for kind, own in outputs.items()}
    configured(tmp_path, json.dumps({"experiments": {"E": {"claims": True}}, "outputs": outputs}))
    shutil.copy(EXAMPLE / "rules.py", tmp_path)
    graph = call([*SNAKEMAKE, "archive", "results/table.md", "--rulegraph"], tmp_path).stdout
    names = dict(re.findall(r'(\d+)\[label = "(\w+)"', graph))
    edges = {(names[a], names[b]) for a, b in re.findall(r"(\d+) -> (\d+)", graph)}
    shown = {
        (a, b)
        for line in dict(blocks("mermaid"))["architecture.md"].splitlines()[1:]
        for a, b in itertools.product(*(re.findall(r"\w+", side) for side in line.split("-->")))
    }
    assert shown == {edge for edge in edges if not {"tidy", "pack_archive", "archive"} & {*edge}}


def test_every_config_shown_loads_and_fits_the_schema(tmp_path):
    schema = json.loads((ROOT / "docs/config.schema.json").read_text())
    files = [ROOT / "config.yaml", *ROOT.glob("examples/*/config.yaml")]
    for file in ROOT.glob("examples/*/*"):
        if file.suffix in (".py", ".mplstyle", ".csv"):
            shutil.copy(file, tmp_path)
    (tmp_path / "journal.mplstyle").touch()
    for _, block in blocks("yaml"):
        text = f"experiments:\n{block}" if block.startswith("  ") else block
        text += "experiments: {a: {}}" * ("experiments:" not in text)
        jsonschema.validate(load(configured(tmp_path, text) / "config.yaml").resolved(), schema)
    for file in files:
        jsonschema.validate(json.loads(json.dumps(yaml.safe_load(file.read_text()))), schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate({"experiments": {"a": {"max_coin": 3}}}, schema)


def test_the_schema_and_reference_pages_are_current():
    for name, text in runpy.run_path(str(ROOT / "docs/generate.py"))["pages"]().items():
        assert (ROOT / "docs" / name).read_text() == text, "run python docs/generate.py"


def test_the_table_of_strategies():
    rows = re.findall(
        r"\| `(\w+)` \|.*\| (0\.\d{10}) \| (0\.\d{10}) \|", (ROOT / "docs/method.md").read_text()
    )
    assert len(rows) == 7
    for name, *figures in rows:
        outcomes = package.evaluate(package.Game(), name)
        assert figures == [f"{outcomes.value:.10f}", f"{outcomes.p_win:.10f}"]


def test_links_lead_somewhere():
    for page in [*PAGES, ROOT / "CHANGELOG.md"]:
        for link, part in re.findall(r'(?:\]\(|src=")([^)"#]*)#?([^)"]*)', page.read_text()):
            target = page.parent / link if link else page
            assert target.exists(), (page.name, link)
            if part:
                headings = re.findall(r"(?m)^#+ (.*)", target.read_text())
                anchors = [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
                assert part in anchors, (page.name, link, part)


def test_importing_the_package_is_light():
    loaded = call(
        [sys.executable, "-c", "import coingame, sys; print(*sys.modules)"]
    ).stdout.split()
    assert not {"pandas", "matplotlib", "snakemake", "numba"} & set(loaded)


def test_versions_and_environments_agree():
    assert yaml.safe_load((ROOT / "CITATION.cff").read_text())["version"] == package.__version__
    lock = (ROOT / "envs/requirements.txt").read_text()
    pins = yaml.safe_load((ROOT / "envs/environment.yaml").read_text())["dependencies"][-1]["pip"]
    needed = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]["dependencies"]
    assert [pin.split("==")[0] for pin in pins] == [need.split(">=")[0] for need in needed]
    assert all(f"\n{pin.replace('[reports]', '')} " in lock for pin in pins)
    assert "://" not in lock
