"""The archive, what is in it for a manuscript, and `verify`."""

import getpass
import io
import json
import os
import re
import shutil
import sys
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import yaml
from rocrate.rocrate import ROCrate

from archives import members_of, repacked
from coingame import InputError
from coingame._cli.comparing import verify
from coingame._publish import crate as pack
from coingame._study.config import load
from coingame._study.output_settings import COMMON_LICENCES
from support import ROOT, call, coingame, configured, outputs

CONFIG = """\
games: 100
figures: {formats: [png, pdf, svg], dpi: 40}
archive: {title: "50% <b>& $x_1$", authors: ["Études & Co: #1"], doi: "https://doi.org/10.1234/a_b"}
experiments:
  my_game:
    turns: 2
    opponent_rate: -1/2
    moves: {"=1+1": {0: 0.9, -1: 0.1}, "$a|b$": {1: 0.45, -1: 0.55}}
    strategies: [optimal, {name: "@50% of $x_1 & $y", table: "my plan.csv", default: "=1+1"}]
"""
ODD_NAME = "@50% of $x_1 & $y"
ARCHIVE = "results/archive.crate.zip"
SUMMARY = "results/my_game/summary.parquet"
RUN = ["run", "archive", "--config", "seed=010"]
DATED = {"SOURCE_DATE_EPOCH": "1501718400"}


def study(folder):
    (configured(folder, CONFIG) / "my plan.csv").write_text("turn,score,move\n1,0,$a|b$\n")
    return folder


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = study(tmp_path_factory.mktemp("study"))
    coingame(*RUN, cwd=folder, env=DATED)
    return folder


@pytest.fixture
def members(folder):
    return members_of(folder / ARCHIVE)


@pytest.fixture
def unpacked(folder, tmp_path):
    shutil.unpack_archive(folder / ARCHIVE, tmp_path / "un packed")
    return tmp_path / "un packed"


def test_it_holds_the_results_and_all_that_made_them(folder, members):
    assert outputs(folder).items() - members.items() == {(ARCHIVE, (folder / ARCHIVE).read_bytes())}
    assert {
        "Snakefile",
        "workflow/coingame/_solve/engines.py",
        "envs/requirements.txt",
    } <= members.keys()
    config = yaml.safe_load(members["config.yaml"])
    assert (config["seed"], config["archive"]["date"]) == (10, "2017-08-03")
    assert members[config["experiments"]["my_game"]["strategies"][0]["table"]].startswith(b"turn")
    assert json.loads(members["coingame.json"])["versions"]["pandas"] == pd.__version__
    assert yaml.safe_load(members["CITATION.cff"])["authors"] == [{"name": "Études & Co: #1"}]
    for column in pq.read_schema(folder / SUMMARY).names:
        assert f"`{column}`" in members["DICTIONARY.md"].decode()


def test_it_holds_nothing_local(folder, members):
    assert not [name for name in members if re.search(r"_work|\.(log|npz|pyc|nb[ci])$", name)]
    for name, content in members.items():
        for local in folder, ROOT, sys.prefix, Path.home(), f"/{getpass.getuser()}":
            assert not re.search(rb"(?<![\w.])" + re.escape(f"{local}/".encode()), content), name


def test_the_must_rules_of_the_profiles(members, unpacked):
    metadata = json.loads(members["ro-crate-metadata.json"])
    graph = {entity["@id"]: entity for entity in metadata["@graph"]}
    assert len(graph) == len(metadata["@graph"])

    def listed(entity, key):
        return entity[key] if isinstance(entity[key], list) else [entity[key]]

    def ids(entity, key):
        return {item["@id"] for item in listed(entity, key)}

    # RO-Crate 1.1
    assert listed(metadata, "@context")[0] == "https://w3id.org/ro/crate/1.1/context"
    descriptor, root = graph["ro-crate-metadata.json"], graph["./"]
    assert (descriptor["@type"], descriptor["about"]) == ("CreativeWork", {"@id": "./"})
    assert "https://w3id.org/ro/crate/1.1" in ids(descriptor, "conformsTo")
    assert (root["@type"], root["datePublished"]) == ("Dataset", "2017-08-03")
    assert root["name"] and root["description"] and ids(root, "license") <= graph.keys()
    files = {name for name, entity in graph.items() if "File" in listed(entity, "@type")}
    assert files == ids(root, "hasPart")
    assert not [name for name in files if " " in name]
    assert {name.replace("%20", " ") for name in files} == members.keys() - {
        "SHA256SUMS",
        "ro-crate-metadata.json",
    }
    for entity in graph.values():  # It is flat: other entities appear only as references.
        assert all(
            set(v) == {"@id"} for key in entity for v in listed(entity, key) if isinstance(v, dict)
        )
    # Workflow RO-Crate 1.0
    workflow = graph[root["mainEntity"]["@id"]]
    assert set(workflow["@type"]) >= {"File", "SoftwareSourceCode", "ComputationalWorkflow"}
    assert (
        workflow["name"]
        and graph[workflow["programmingLanguage"]["@id"]]["@type"] == "ComputerLanguage"
    )
    # Process Run Crate 0.5 and Workflow Run Crate 0.5
    assert ids(root, "conformsTo") == {
        "https://w3id.org/ro/wfrun/process/0.5",
        "https://w3id.org/ro/wfrun/workflow/0.5",
        "https://w3id.org/workflowhub/workflow-ro-crate/1.0",
    }
    assert {graph[name]["@type"] for name in ids(root, "conformsTo")} == {"CreativeWork"}
    (action,) = (graph[name] for name in ids(root, "mentions"))
    assert (action["@type"], action["instrument"]) == ("CreateAction", root["mainEntity"])
    for side, slots in ("object", "input"), ("result", "output"):
        assert {graph[name]["exampleOfWork"]["@id"] for name in ids(action, side)} == ids(
            workflow, slots
        )
        for name in ids(workflow, slots):
            assert graph[name]["@type"] == "FormalParameter" and graph[name]["additionalType"]
    assert ROCrate(unpacked).mainEntity.id == "Snakefile"


def test_the_code_and_the_results_each_have_their_licence(unpacked):
    crate = ROCrate(unpacked)
    assert crate.root_dataset["license"]["name"] == crate.mainEntity["license"]["name"] == "MIT"
    assert crate.get(SUMMARY)["license"]["name"] == "CC-BY-4.0"
    assert yaml.safe_load((unpacked / "CITATION.cff").read_bytes())["license"] == "CC-BY-4.0"


@pytest.mark.fresh
def test_the_real_validator_misses_only_facts_that_we_lack(folder, tmp_path):
    crate = tmp_path / "crate"  # The validator fails in a folder with a space in its name.
    shutil.unpack_archive(folder / ARCHIVE, crate)
    uv, python = [sys.executable, "-m", "uv"], tmp_path / "validator/bin/python"
    call([*uv, "venv", "--python", sys.executable, tmp_path / "validator"])
    install = [*uv, "pip", "install", "--python", python]
    call([*install, "roc-validator==0.13.0"])
    call([*install, "--no-deps", "rocrate==0.13.0"])
    said = call([python, "-I", ROOT / "tests/validate_crate.py", crate, tmp_path / "cache"])
    found = json.loads(said.stdout)
    assert found["checks"] > 100
    assert {severity for severity, _, _ in found["issues"]} == {"RECOMMENDED"}
    lacking = "publisher|affiliation|ORCID|Bioschemas|id SHOULD be an absolute URI"
    assert not [message for *_, message in found["issues"] if not re.search(lacking, message)]


ABOUT = {
    "{license: MIT, doi: 'https://doi.org/10.1234/a?x=1'}": {"license": "MIT", "doi": "10.1234/a"},
    "{license: CDLA-Permissive-2.0, doi: '10.1234/<a>'}": {
        "license-url": "https://spdx.org/licenses/CDLA-Permissive-2.0",
        "url": "https://doi.org/10.1234/%3Ca%3E",
    },
    "{license: LicenseRef-mine}": {},
}


def packed(folder, about="{}", files="config.yaml"):
    configured(folder, f"archive: {about}\nfiles: {files}\nexperiments: {{g: {{}}}}")
    pack.pack(folder / "crate.zip", load(folder / "config.yaml"), {}, None, {})
    return members_of(folder / "crate.zip")


def test_a_listed_folder_leaves_its_hidden_files_and_folders_out(tmp_path):
    for name in "data/kept.txt", "data/.secret", "data/.git/config":
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).touch()
    inputs = [name for name in packed(tmp_path, files="data") if name.startswith("inputs/")]
    assert inputs == ["inputs/data/kept.txt"]


@pytest.mark.parametrize("about", ABOUT)
def test_the_citation_has_each_fact_where_its_format_allows(tmp_path, about):
    citation = yaml.safe_load(packed(tmp_path, about)["CITATION.cff"])
    keys = citation.keys() & {"license", "license-url", "doi", "url"}
    assert {key: citation[key] for key in keys} == ABOUT[about]


@pytest.mark.fresh
def test_citations_are_valid_by_their_schema(tmp_path):
    validate = [sys.executable, "-m", "uv", "tool", "run", "cffconvert==2.0.0", "--validate"]
    call(validate, ROOT)
    for about in [*ABOUT, *(f"{{license: {licence}}}" for licence in COMMON_LICENCES)]:
        (tmp_path / "CITATION.cff").write_bytes(packed(tmp_path, about)["CITATION.cff"])
        call(validate, tmp_path)


def test_users_files_have_their_media_types(tmp_path):
    types = {"a.npy": "application/x-npy", "a.JPG": "image/jpeg", "a.x": "application/octet-stream"}
    for name in types:
        (tmp_path / name).touch()
    metadata = packed(tmp_path, files=list(types))["ro-crate-metadata.json"]
    graph = {entity["@id"]: entity for entity in json.loads(metadata)["@graph"]}
    assert {name: graph[f"inputs/{name}"]["encodingFormat"] for name in types} == types


@pytest.mark.skipif(not shutil.which("sha256sum"), reason="needs sha256sum")
def test_sha256sum_accepts_the_sums(unpacked):
    assert f"{SUMMARY}: OK" in call(["sha256sum", "--strict", "-c", "SHA256SUMS"], unpacked).stdout


def test_its_own_code_gives_the_same_bytes_in_another_folder_zone_and_style(folder, unpacked):
    for file in unpacked.rglob("*"):  # As unzip leaves an archive that is dated ahead.
        os.utime(file, (4e9, 4e9))
    (unpacked / "matplotlibrc").write_text(
        "font.size: 30\nsavefig.bbox: tight\nlines.linewidth: 9\n"
    )
    elsewhere = {
        "PYTHONPATH": str(unpacked / "workflow"),
        "TZ": "Asia/Tokyo",
        "MATPLOTLIBRC": str(unpacked),
    }
    coingame(
        "run",
        "archive",
        "--config",
        "config.yaml",
        "--directory",
        "redo",
        cwd=unpacked,
        env=elsewhere,
    )
    assert outputs(unpacked / "redo") == outputs(folder)


@pytest.mark.fresh
def test_its_instructions_work_with_only_python(folder, unpacked):
    redo = re.findall(r"```sh\n(.*?)```", (unpacked / "README.md").read_text(), re.DOTALL)[-1]
    call(["sh", "-c", redo], unpacked)
    assert (unpacked / ".venv").is_dir()
    assert outputs(unpacked / "redo", "*.parquet") == outputs(folder, "*.parquet")


def test_fonts_are_embedded(members):
    assert b"/FontFile2" in members["figures/my_game/policy.pdf"]
    assert b"<text" not in members["figures/my_game/policy.svg"]


def test_users_text_stays_text(folder, members):
    def text(name):
        return members[f"results/my_game/{name}"].decode()

    assert f",'{ODD_NAME}," in text("summary.csv") and ",'-1/2," in text("summary.csv")
    assert r"@50\% of \$x\_1 \& \$y & " in text("summary.tex")
    assert r"| @50% of \$x_1 \& \$y |" in text("summary.md")
    assert r"# 50% \<b\>\& \$x_1\$" in members["README.md"].decode()
    assert "<!-- @50% of $x_1 &amp; $y -->" in members["figures/my_game/strategies.svg"].decode()
    assert ",'=1+1\n" in text("policy.csv")
    game = yaml.safe_load(CONFIG)["experiments"]["my_game"]
    options = ["--turns=2", "--opponent-rate=-1/2", "--moves", json.dumps(game["moves"]), "--json"]
    assert (
        json.loads(coingame("evaluate", "results/my_game/policy.csv", *options, cwd=folder).stdout)[
            "regret"
        ]
        == 0
    )


def test_macros_hold_the_tables_numbers(folder, members):
    lines = members["results/my_game/numbers.tex"].decode().splitlines()[1:]
    macros = dict(
        re.fullmatch(r"\\newcommand\{\\([A-Za-z]+)\}\{(.+)\}", line).groups() for line in lines
    )
    optimal = pd.read_parquet(folder / SUMMARY).iloc[1]
    assert len(macros) == len(lines)
    assert macros["MyGameOptimalValue"] == f"{optimal.value:.4f}"
    assert macros["MyGameOptimalMeanScore"] == rf"\ensuremath{{{optimal.mean_score:.4f}}}"


def test_a_rerun_names_what_was_forged_and_runs_nothing_archived(members, tmp_path):
    summary, saved = pq.read_table(io.BytesIO(members[SUMMARY])), io.BytesIO()
    frame = summary.to_pandas()
    frame["value"] *= [1 + 1e-11, 1 + 1e-9]
    frame["sim_wins"] += [0, 1]
    pq.write_table(pa.Table.from_pandas(frame, summary.schema), saved)
    members[SUMMARY] = saved.getvalue()
    forgeries = {
        "numbers.tex": (b"Turns}{2}", b"Turns}{3}"),
        "policy.csv": (b"1,0,", b"1,1,"),
        "summary.csv": (b",100,", b",1000,"),
        "summary.md": (b"| optimal | 0.", b"| optimal | 1."),
        "summary.tex": (b"optimal & 0.", b"optimal & 1."),
    }
    for name, (old, new) in forgeries.items():
        members[f"results/my_game/{name}"] = members[f"results/my_game/{name}"].replace(old, new, 1)
    members["coingame.json"] = b'{"format_version": 1, "versions": {"numpy": "0.1"}}'
    # The first release took this licence.
    members["config.yaml"] = members["config.yaml"].replace(b"CC-BY-4.0", b"CC0")
    members["config.yaml"] += b"files: [inputs/numpy.py, inputs/sitecustomize.py]\n"
    for name in "workflow/coingame/__init__.py", "inputs/numpy.py", "inputs/sitecustomize.py":
        members[name] = f"open({str(tmp_path / 'ran')!r}, 'w')".encode()

    archive = repacked(members, tmp_path, new_sums=True)
    said = coingame("verify", archive, "--rerun", status=1).stdout
    found = re.findall(r"^results/my_game/(\S+): (.*)", said, re.MULTILINE)
    assert [name for name, _ in found] == sorted([*forgeries, *["summary.parquet"] * 2])
    row = dict(found)["summary.parquet"]
    assert re.fullmatch(r"optimal: value 0\.\d{8,} → 0\.\d+; sim_wins \d+ → \d+", row)
    assert "numpy is 0.1 in the archive" in said
    uncompared = ", ".join(re.findall("Not compared: (.*)", said)).split(", ")
    assert set(uncompared) == {n for n in members if re.match(r"figures/|results/.*html", n)}
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ("experiments: {a: {strategies: {name: f, python: 'inputs/f.py:f'}}}", "--trust-python"),
        ("experiments: {a: {moves: 'inputs/f.py:f'}}", "--trust-python"),
        ("experiments: {a: {payoff: 'inputs/f.py:f'}}", "--trust-python"),
        ("{experiments: {a: {}}, outputs: {n: {numbers: 'inputs/f.py:f'}}}", "--trust-python"),
        ("experiments: {a: {strategies: {name: t, table: ../t.csv}}}", "escapes"),
        ("{experiments: {a: {}}, figures: {style: OUTSIDE}}", "escapes"),
        ("{experiments: {a: {}}, home: /, files: [OUTSIDE]}", "escapes"),
    ],
)
def test_an_untrusted_config_runs_no_python_and_reads_nothing_else(tmp_path, config, message):
    (tmp_path / "outside").touch()
    members = {
        "coingame.json": b'{"format_version": 1}',
        "config.yaml": config.replace("OUTSIDE", str(tmp_path / "outside")).encode(),
        "inputs/f.py": f"open({str(tmp_path / 'ran')!r}, 'w')\nf = lambda: 1".encode(),
    }
    with pytest.raises(InputError, match=message):
        verify(repacked(members, tmp_path, new_sums=True), rerun=True, trust_python=False)
    assert not (tmp_path / "ran").exists()
