"""What passes between Snakemake's process and a job, in two files beside the job's log."""

import json
from pathlib import Path
from typing import Any, NamedTuple

from coingame._disk.digests import digest_of
from coingame._disk.folder import write

Files = dict[str, str | list[str]]  # By their names in the rule, as paths from the working folder.


class JobSpec(NamedTuple):
    function: str
    input: Files
    output: Files
    params: dict[str, Any]
    checksums: dict[str, str]  # Of the files, other than its input, that the result depends on.
    code: dict[str, str]  # Checksums of the source behind `function`.

    @property
    def recipe(self) -> str:
        return digest_of([self.function, self.params, self.checksums, self.code])

    def write(self, log: Path) -> None:
        Path(f"{log}.status").unlink(missing_ok=True)
        write(Path(f"{log}.json"), json.dumps(self._asdict(), indent=1).encode())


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
