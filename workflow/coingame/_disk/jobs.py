"""What passes between the controller and a job: an order, and the job's reply."""

import json
from pathlib import Path
from typing import Any, NamedTuple

from coingame._disk.digests import digest_of
from coingame._disk.folder import write

Named = dict[str, str | list[str]]


class JobSpec(NamedTuple):
    """Paths are from the working folder, and `code` has the checksum of each source file."""

    job: str
    code: dict[str, str]
    settings: dict[str, Any]
    inputs: Named
    outputs: Named

    @property
    def recipe(self) -> str:
        return digest_of([self.job, self.code, self.settings])

    def send(self, log: Path) -> None:
        log.with_suffix(".reply").unlink(missing_ok=True)
        write(log.with_suffix(".order"), json.dumps(self).encode())

    @classmethod
    def beside(cls, log: Path) -> "JobSpec":
        return cls(*json.loads(log.with_suffix(".order").read_bytes()))


class JobStatus(NamedTuple):
    """A job that was killed leaves none."""

    notes: list[str]
    failure: str | None = None
    is_bad_input: bool = False

    def send(self, log: Path) -> None:
        log.with_suffix(".reply").write_text(json.dumps(self))

    @classmethod
    def beside(cls, log: Path) -> "JobStatus":
        try:
            return cls(*json.loads(log.with_suffix(".reply").read_bytes()))
        except (OSError, ValueError):
            return cls([])


def flat(named: Named) -> list[str]:
    return [p for paths in named.values() for p in ([paths] if isinstance(paths, str) else paths)]
