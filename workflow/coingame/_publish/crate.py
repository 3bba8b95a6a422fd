"""Write the archive, a Workflow Run RO-Crate.

Its bytes depend only on the files, the software and the date.
"""

import datetime
import io
import json
import mimetypes
import os
import re
import shutil
import warnings
import zipfile
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import quote

import yaml
from rocrate.model import ContextEntity, Person
from rocrate.rocrate import ROCrate

from coingame._reading.errors import InputError
from coingame._reading.files import digest_of, sha256
from coingame._results.archive import CONFIG, SUMS, in_archive
from coingame._results.folder import FIGURE_TABLES, FROZEN_CONFIG, MANIFEST, WORK, Folder, made_with
from coingame._results.markup import markdown
from coingame._results.project import ROOT, checkout_files
from coingame._results.tables import FORMAT_VERSION, data_dictionary
from coingame._study.config import Config, as_yaml, load
from coingame._study.dependencies import installed_versions
from coingame._study.output_settings import COMMON_LICENCES
from coingame._study.reads import unlisted
from coingame._study.user_code import home
from coingame._study.user_files import INPUTS

Members = dict[str, Path | bytes]
_SCRIPTS = ("reproduce", "envs/install", "envs/relock")
_ZIP_YEARS = range(1980, 2108)
_CFF_DOI = re.compile(r"[\w:/;.()\[\]\\-]+", re.ASCII)

# One matching set: each of these builds on RO-Crate 1.1.
_RO_CRATE = "1.1"
_PROFILES = {
    "https://w3id.org/ro/wfrun/process/0.5": ("Process Run Crate", "0.5"),
    "https://w3id.org/ro/wfrun/workflow/0.5": ("Workflow Run Crate", "0.5"),
    "https://w3id.org/workflowhub/workflow-ro-crate/1.0": ("Workflow RO-Crate", "1.0"),
}
_CODE_LICENCE = "MIT"
# Python's own table, without what this machine adds to it.
_MEDIA_TYPES = mimetypes.MimeTypes().types_map[True] | {
    ".gz": "application/gzip",
    ".md": "text/markdown",
    ".npy": "application/x-npy",
    ".npz": "application/zip",
    ".parquet": "application/vnd.apache.parquet",
    ".xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    ".yaml": "application/yaml",
}
_DESCRIPTION = "Exact and simulated results, with the config, workflow and code that made them."
_DICTIONARY = "# Data dictionary\n\nAny `named_by` columns and own parameters are keys too.\n\n"
_CRATE_METADATA = "ro-crate-metadata.json"
_README = """\
# {title}

{description}

Cite these results as in CITATION.cff. They are under the licence {license}. They were made with
coingame, which is under the one in LICENSE, and grew from an article by Alex Bolton ("Winning the
Chalkdust coin game", Chalkdust, 3 August 2017).

| path | holds |
|---|---|
| `results/`, `figures/` | the tables and figures; `results/report.html` shows them all |
| `DICTIONARY.md` | what each column means |
| `config.yaml`, `inputs/` | the resolved config, and its files; compile any manuscript from here |
| `Snakefile`, `workflow/`, `profiles/` | the workflow and source code that ran |
| `envs/`, `coingame.json` | the locked environment, and the versions that made the results |
| `ro-crate-metadata.json` | all of this, as a Workflow Run RO-Crate |

## Check it, and redo it

```sh
sha256sum -c SHA256SUMS
sh reproduce --config config.yaml --directory redo
```

The second needs Python 3.11 or later. It installs the locked packages, and runs the code in this
folder. With coingame installed, `coingame verify . --rerun` redoes the results and compares them.
If `inputs/` holds Python, read it first, and add `--trust-python`.

## Extend it

1. In a copy of this folder, add an experiment to `config.yaml`. Put its Python and its data in
   `inputs/`, and name them as the config names the others, like `inputs/rules.py:moves`.
2. Under `archive`, give your own title, description and authors, and remove the date and any DOI.
3. Run `sh reproduce`. The first run computes everything, and replaces results/ and figures/.
"""


def archive(
    results: list[Path],
    archive: Path,
    date: str | None,
    figures: dict[str, Any],
    read_for_rows: list[str],
) -> None:
    """The job of the rule pack_archive."""
    root = (folder := Folder.of_this_job()).root
    paths = {path.relative_to(root).as_posix(): path for path in results}
    kept = [name for name in paths if name.startswith(FIGURE_TABLES) or not name.startswith(WORK)]
    outputs = {in_archive(name): paths[name] for name in kept}
    included = (config := load(root / FROZEN_CONFIG)).included(home().folder)
    for name in (name for name, path in included.items() if not path.is_file()):
        raise InputError(f"archive.include: there is no {name.partition('/')[2]}; make it first")
    sources = [*included.values(), *(path for path in results if path.name == "summary.parquet")]
    latest = max((p for p in sources if p.suffix in (".tex", ".parquet")), key=os.path.getmtime)
    for path in (p for p in included.values() if p.with_suffix(".tex") in sources):
        if path.suffix == ".pdf" and path.stat().st_mtime < latest.stat().st_mtime:
            warnings.warn(
                f"{path.name} is older than {latest.name}; compile it again", stacklevel=1
            )
    missing = unlisted([*dict(folder.reads(paths)), *read_for_rows], home())
    if relative := sorted(name for name in missing if not Path(name).is_absolute()):
        raise InputError(
            f"your code reads {', '.join(relative)}, without which the archive could not be "
            "redone; keep each in the config's folder, and list it under `files`"
        )
    manifest = made_with(folder, kept) | {"figures": figures}
    pack(archive, config, included | outputs, date, manifest)


def pack(
    path: Path, config: Config, files: dict[str, Path], date: str | None, manifest: dict[str, Any]
) -> None:
    resolved = config.resolved()
    about = resolved["archive"]
    about["date"] = date or datetime.datetime.now(datetime.UTC).date().isoformat()
    manifest = {"format_version": FORMAT_VERSION, **manifest}
    words = {"description": _DESCRIPTION} | about
    readme = _README.format(**{key: markdown(str(text)) for key, text in words.items()})
    members: Members = {
        **checkout_files(),
        **files,
        **config.copies(),
        CONFIG: as_yaml(resolved).encode(),
        MANIFEST: json.dumps(manifest, indent=1).encode(),
        "README.md": readme.encode(),
        "DICTIONARY.md": (_DICTIONARY + data_dictionary()).encode(),
        "CITATION.cff": _citation(words),
    }
    members = dict(sorted(members.items()))
    members[_CRATE_METADATA] = _crate_metadata(words, members)
    sums = (f"{_digest(member)}  {name}\n" for name, member in members.items())
    members[SUMS] = "".join(sums).encode()
    _write_zip(path, members, datetime.date.fromisoformat(about["date"]))


def _size(member: Path | bytes) -> int:
    return len(member) if isinstance(member, bytes) else member.stat().st_size


def _digest(member: Path | bytes) -> str:
    return digest_of(member) if isinstance(member, bytes) else sha256(member)


def _citation(about: dict[str, Any]) -> bytes:
    software = yaml.safe_load((ROOT / "CITATION.cff").read_bytes())
    references = software["references"]
    if software["type"] == "software":  # In an unpacked archive, it is among the references.
        references = [
            {k: software[k] for k in ("type", "title", "authors", "version")},
            *references,
        ]
    citation = {
        "cff-version": software["cff-version"],
        "message": "If you use these results, please cite them as below.",
        "type": "dataset",
        "title": about["title"],
        "abstract": about["description"],
        # Each name is kept whole, since splitting it would be a guess.
        "authors": [{"name": name} for name in dict.fromkeys(about.get("authors", ["anonymous"]))],
        "date-released": about["date"],
    }
    # The format allows only the licences of 2021, and not every character that a DOI may hold.
    if (licence := about["license"]) in COMMON_LICENCES:
        citation["license"] = licence
    elif url := _licence_url(licence):
        citation["license-url"] = url
    if doi := about.get("doi"):
        citation |= {"doi": doi} if _CFF_DOI.fullmatch(doi) else {"url": _doi_url(doi)}
    citation["references"] = references
    return yaml.safe_dump(citation, sort_keys=False, allow_unicode=True).encode()


def _write_zip(path: Path, members: Members, date: datetime.date) -> None:
    stamp = (date.year, date.month, date.day) if date.year in _ZIP_YEARS else (1980, 1, 1)
    with zipfile.ZipFile(path, "w") as packed:
        for name, member in members.items():
            entry = zipfile.ZipInfo(name, (*stamp, 0, 0, 0))
            entry.external_attr = (0o100755 if name in _SCRIPTS else 0o100644) << 16
            entry.compress_type = zipfile.ZIP_DEFLATED
            entry.file_size = _size(member)  # Tells zipfile when it needs 64-bit sizes.
            source = io.BytesIO(member) if isinstance(member, bytes) else member.open("rb")
            with source, packed.open(entry, "w") as target:
                shutil.copyfileobj(source, target)


def _crate_metadata(about: dict[str, Any], members: Members) -> bytes:
    """ro-crate-metadata.json. `about` is the config's `archive`, and `members` the other files."""
    versions = installed_versions()
    crate = ROCrate(version=_RO_CRATE)

    def add(identifier: str, kind: str, **properties: Any) -> Any:
        return crate.add(ContextEntity(crate, identifier, {"@type": kind, **properties}))

    def licence(name: str) -> Any:
        identifier = _licence_url(name) or f"#{name}"
        return add(identifier, "CreativeWork", name=name, description=f"The licence {name}")

    files = {
        name: crate.add_file(dest_path=name, properties=_described(name, member))
        for name, member in members.items()
        if name != "Snakefile"
    }
    workflow = crate.add_workflow(
        dest_path="Snakefile",
        main=True,
        lang="snakemake",
        lang_version=versions["snakemake"],
        properties=_described("Snakefile", members["Snakefile"])
        | {"name": "coingame", "version": versions["coingame"]},
    )
    parameters = {
        name: add(f"#{name}", "FormalParameter", name=name, additionalType="File")
        for name in ("config", "inputs", "results", "figures")
    }
    workflow["input"] = [parameters["config"], parameters["inputs"]]
    workflow["output"] = [parameters["results"], parameters["figures"]]
    inputs = [CONFIG, *(name for name in members if name.startswith(f"{INPUTS}/"))]
    outputs = [name for name in members if name.startswith(("results/", "figures/"))]
    for name in [*inputs, *outputs]:
        slot = "config" if name == CONFIG else "inputs" if name in inputs else name.split("/")[0]
        files[name]["exampleOfWork"] = parameters[slot]
        files[name]["license"] = licence(about["license"])
    run = add(
        f"#run-{_digest(members[CONFIG])[:16]}",
        "CreateAction",
        name="The run of coingame that made these results",
        description=f"coingame run archive --config {CONFIG}",
        endTime=about["date"],
        actionStatus="http://schema.org/CompletedActionStatus",
    )
    run["instrument"] = workflow
    run["object"], run["result"] = [files[n] for n in inputs], [files[n] for n in outputs]

    root = crate.root_dataset
    root["name"], root["description"] = about["title"], about["description"]
    root["datePublished"], root["mentions"] = about["date"], run
    # WorkflowHub gives the code the crate's own licence, so each result carries the study's.
    root["license"] = workflow["license"] = licence(_CODE_LICENCE)
    root["conformsTo"] = [
        add(url, "CreativeWork", name=name, version=version)
        for url, (name, version) in _PROFILES.items()
    ]
    if authors := about.get("authors"):
        root["author"] = run["agent"] = [
            crate.add(Person(crate, f"#author-{number}", {"name": name}))
            for number, name in enumerate(dict.fromkeys(authors), start=1)
        ]
    if doi := about.get("doi"):
        root["identifier"] = workflow["url"] = _doi_url(doi)
    files["README.md"]["about"] = root
    metadata = crate.metadata.generate()
    metadata["@graph"] = [_compacted(entity) for entity in metadata["@graph"]]
    return json.dumps(metadata, indent=1, sort_keys=True).encode()


def _licence_url(licence: str) -> str | None:
    """The licence's page at SPDX, or None for one that is the user's own."""
    return None if licence.startswith("LicenseRef-") else f"https://spdx.org/licenses/{licence}"


def _doi_url(doi: str) -> str:
    return f"https://doi.org/{quote(doi, safe='/:;()')}"


def _compacted(entity: dict[str, Any]) -> dict[str, Any]:
    """The entity with each list of one written as its item, as RO-Crate asks."""
    return {k: v[0] if isinstance(v, list) and len(v) == 1 else v for k, v in entity.items()}


def _described(name: str, member: Path | bytes) -> dict[str, str]:
    unknown = "application/octet-stream" if name.startswith(f"{INPUTS}/") else "text/plain"
    media_type = _MEDIA_TYPES.get(PurePosixPath(name).suffix.lower(), unknown)
    return {"name": name, "contentSize": str(_size(member)), "encodingFormat": media_type}
