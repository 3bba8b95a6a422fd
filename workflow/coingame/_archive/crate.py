"""ro-crate-metadata.json, as a Workflow Run RO-Crate."""

import json
import mimetypes
from pathlib import PurePosixPath
from typing import Any
from urllib.parse import quote

from rocrate.model import ContextEntity, Person
from rocrate.rocrate import ROCrate

from coingame._disk.folder import digest_of
from coingame._results.layout import CONFIG, USERS_FILES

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
DESCRIPTION = (
    "Exact and simulated results for the Chalkdust coin game, with the config, workflow and "
    "source code that made them."
)


def crate_metadata(
    about: dict[str, Any],
    sizes: dict[str, int],
    outputs: list[str],
    versions: dict[str, str],
    config: bytes,
) -> bytes:
    """`about` is the config's archive section, and `sizes` has every other file's size."""
    crate = ROCrate(version=_RO_CRATE)

    def add(identifier: str, kind: str, **properties: Any) -> Any:
        return crate.add(ContextEntity(crate, identifier, {"@type": kind, **properties}))

    def licence(name: str) -> Any:
        identifier = licence_url(name) or f"#{name}"
        return add(identifier, "CreativeWork", name=name, description=f"The licence {name}")

    files = {
        name: crate.add_file(dest_path=name, properties=_described(name, size))
        for name, size in sizes.items()
        if name != "Snakefile"
    }
    workflow = crate.add_workflow(
        dest_path="Snakefile",
        main=True,
        lang="snakemake",
        lang_version=versions["snakemake"],
        properties=_described("Snakefile", sizes["Snakefile"])
        | {"name": "coingame", "version": versions["coingame"]},
    )
    parameters = {
        name: add(f"#{name}", "FormalParameter", name=name, additionalType="File")
        for name in ("config", "inputs", "results", "figures")
    }
    workflow["input"] = [parameters["config"], parameters["inputs"]]
    workflow["output"] = [parameters["results"], parameters["figures"]]
    inputs = [CONFIG, *(name for name in sizes if name.startswith(USERS_FILES))]
    for name in [*inputs, *outputs]:
        slot = "config" if name == CONFIG else "inputs" if name in inputs else name.split("/")[0]
        files[name]["exampleOfWork"] = parameters[slot]
        files[name]["license"] = licence(about["license"])
    run = add(
        f"#run-{digest_of(config)[:16]}",
        "CreateAction",
        name="The run of coingame that made these results",
        description=f"coingame run archive --config {CONFIG}",
        endTime=about["date"],
        actionStatus="http://schema.org/CompletedActionStatus",
    )
    run["instrument"] = workflow
    run["object"], run["result"] = [files[n] for n in inputs], [files[n] for n in outputs]

    root = crate.root_dataset
    root["name"], root["description"] = about["title"], DESCRIPTION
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
        root["identifier"] = workflow["url"] = doi_url(doi)
    files["README.md"]["about"] = root
    metadata = crate.metadata.generate()
    metadata["@graph"] = [_compacted(entity) for entity in metadata["@graph"]]
    return json.dumps(metadata, indent=1, sort_keys=True).encode()


def licence_url(licence: str) -> str | None:
    """SPDX also lets people name licences of their own, which have none."""
    return None if licence.startswith("LicenseRef-") else f"https://spdx.org/licenses/{licence}"


def doi_url(doi: str) -> str:
    return f"https://doi.org/{quote(doi, safe='/:;()')}"


def _compacted(entity: dict[str, Any]) -> dict[str, Any]:
    """RO-Crate asks that a list of one be written as its item."""
    return {k: v[0] if isinstance(v, list) and len(v) == 1 else v for k, v in entity.items()}


def _described(name: str, size: int) -> dict[str, str]:
    unknown = "application/octet-stream" if name.startswith(USERS_FILES) else "text/plain"
    media_type = _MEDIA_TYPES.get(PurePosixPath(name).suffix.lower(), unknown)
    return {"name": name, "contentSize": str(size), "encodingFormat": media_type}
