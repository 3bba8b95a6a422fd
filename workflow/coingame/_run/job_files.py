"""What passes between Snakemake's process and a job: two files beside the job's log, and a record
of where the user's files are."""

import json
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from coingame._reading.files import digest_of
from coingame._results.folder import write

Files = dict[str, str | list[str]]  # By their names in the rule, as paths from the working folder.


@dataclass(frozen=True)
class JobSpec:
    function: str
    input: Files
    output: Files
    params: dict[str, Any]
    checksums: dict[str, str]  # Of the files, other than its input, that the result depends on.
    code: str  # A digest of the source behind `function`.

    @cached_property
    def recipe(self) -> str:
        """A result is stale if this has changed, or one of its inputs has."""
        return digest_of([self.function, self.params, self.checksums, self.code])

    @classmethod
    def read(cls, path: Path) -> "JobSpec":
        return cls(**json.loads(path.read_bytes()))

    def write(self, log: Path) -> None:
        Path(f"{log}.status").unlink(missing_ok=True)
        write(Path(f"{log}.json"), json.dumps(asdict(self), indent=1).encode())


class JobStatus(NamedTuple):
    """A job that was killed leaves none."""

    notes: list[str]
    failure: str | None = None
    is_bad_input: bool = False

    def write(self, log: Path) -> None:
        Path(f"{log}.status").write_text(json.dumps(self))

    @classmethod
    def read(cls, log: Path) -> "JobStatus":
        try:
            return cls(*json.loads(Path(f"{log}.status").read_bytes()))
        except (OSError, ValueError):
            return cls([])


def flat(files: Files) -> list[str]:
    return [p for paths in files.values() for p in ([paths] if isinstance(paths, str) else paths)]
