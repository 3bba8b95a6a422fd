"""Make Snakemake judge our jobs by content.

Snakemake goes by dates, which copying, cloning and unzipping all falsify, and by records that are
lost with `.snakemake/`. It has no setting for another rule, so its DAG is subclassed. Rules that
are not ours, in a workflow that uses this one as a module, are judged as usual.
"""

from collections.abc import AsyncIterator, Iterable
from functools import cache
from itertools import filterfalse
from pathlib import Path
from typing import Any, ClassVar

import snakemake.workflow
from snakemake.dag import DAG
from snakemake.exceptions import MissingRuleException

from coingame._reading.files import digest_of, sha256
from coingame._results.folder import WORK, Folder
from coingame._results.project import checkout_files, code_digest
from coingame._run.jobs.runner import Files, JobSpec, JobStatus, flat
from coingame._run.session import Session, tell
from coingame._study.config import Config
from coingame._study.reads import fingerprint

# The seed fixes the order of sets, which can reach the numbers of a user's function.
_COMMAND = 'export PYTHONHASHSEED=0; exec "$COINGAME_PYTHON" -P "$COINGAME_JOBS" '

_code_digest = cache(code_digest)  # A run judges all its jobs by one reading of the code.


def job(function: str) -> str:
    """The shell command of a rule whose work is done by this `module:function` of the package."""
    return f"{_COMMAND}{function} --arguments {{log:q}}.json >{{log:q}} 2>&1"


def archive_checksums(config: Config) -> dict[str, str]:
    """Checksums of what an archive holds besides results. Comments count, as files go in whole."""
    ours = {name: sha256(path) for name, path in checkout_files().items()}
    theirs = {name: digest_of(content) for name, content in config.copies().items()}
    theirs |= {n: fingerprint(str(p), Path()) for n, p in config.included(config.folder).items()}
    return ours | theirs | {"the config": digest_of(config.resolved())}


def judge_by_content(session: Session) -> None:
    ByContent.sessions[session.folder] = session
    snakemake.workflow.DAG = ByContent


class ByContent(DAG):  # type: ignore[misc]
    sessions: ClassVar[dict[Folder, Session]] = {}  # A workflow may use ours under many prefixes.

    def __init__(self, *arguments: Any, **keywords: Any) -> None:
        super().__init__(*arguments, **keywords)
        self._checksums: dict[Path, str | None] = {}
        self._fingerprint = cache(fingerprint)
        self._verdicts: dict[Any, str | None] = {}  # By job: why it is stale, if it is.

    @property
    def _is_real(self) -> bool:
        """Whether jobs will run: this is no dry run, drawing of the graph, or cluster's node."""
        workflow = self.workflow
        acts = workflow.executor_plugin and not workflow.dryrun and not workflow.touch
        return bool(acts and workflow.is_main_process)

    async def update_needrun(self, create_inventory: bool = False) -> None:
        if self.workflow.is_main_process:
            await self._force_what_is_stale()
        await super().update_needrun(create_inventory)
        if not self.rules_allowed_for_needrun:
            for job in filter(_is_ours, self.jobs):
                is_due = not self.finished(job) and not self.forcefiles.isdisjoint(job.output)
                assert self.needrun(job) or not is_due, f"Snakemake would leave {job.output} stale"

    async def _force_what_is_stale(self) -> None:
        jobs = [job for level in self.toposorted() for job in level if _is_ours(job)]
        self._is_archiving = any(":archive " in job.rule.shellcmd for job in jobs)
        for folder in {_folder(job) for job in jobs}:
            if self._is_real and not (session := self.sessions[folder]).has_begun:
                session.begin(_outputs(job for job in jobs if _folder(job) == folder))
                session.found_stale(await self._stale_files(folder))
        for job in jobs:
            if (why := await self._why_stale(job)) and self.workflow.dryrun:
                tell(f"{job.rule} is stale: {why}.")  # Snakemake will only call it forced.
            sources = (file for maker in self.dependencies[job] for file in maker.output)
            if why or job.rule in self.forcerules or not self.forcefiles.isdisjoint(sources):
                self.forcefiles.update(job.output)
            # An ancient input's date is ignored. But so is its remaking, even for a forced job.
            for file in job.input:
                file.flags["ancient"] = self.forcefiles.isdisjoint(job.output)
        for session in self.sessions.values():
            session.plan.worker.stop()

    async def _why_stale(self, job: Any) -> str | None:
        if job not in self._verdicts:
            self._verdicts[job] = await anext(self._reasons(job), None)
        return self._verdicts[job]

    async def _reasons(self, job: Any) -> AsyncIterator[str]:
        """How the job differs from its outputs' receipts. The costly checks come last."""
        spec, folder = _spec(job), _folder(job)
        plan, inputs = self.sessions[folder].plan, list(dict.fromkeys(flat(spec.input)))
        used, opened = set[tuple[str, str]](), set[tuple[str, str]]()
        for name in flat(spec.output):
            receipt = folder.receipt(name)
            if receipt is None:
                yield "it has not been run with these settings and files"
            elif receipt.sha256 != self._checksum(folder.root / name):
                yield f"{name} is missing, or was edited"
            elif receipt.recipe != spec.recipe or list(receipt.inputs) != inputs:
                yield "its settings, its list of inputs, or the code behind it has changed"
            else:
                used.update(receipt.inputs.items())
                opened.update(receipt.opened.items())
        for name, checksum in sorted(used):
            if self._checksum(folder.root / name) != checksum:
                yield f"{name} has changed"
        for name, checksum in sorted(opened):
            if self._fingerprint(name, plan.config.folder) != checksum:
                yield f"{name} has changed"
        if spec.function.endswith(":solve"):
            for function in plan.shards[job.wildcards.shard].to_ask_again & plan.changed_functions:
                yield f"{function} gives other answers"
        # These cannot be asked again, as a game's functions are, so an archive takes no chance.
        if self._is_archiving and spec.function.endswith(":own_output"):
            yield "it is made afresh for every archive"
        for name, _ in sorted(used):
            if not await self._is_current(folder, name):
                yield f"{name} is stale"

    async def _is_current(self, folder: Folder, name: str) -> bool:
        try:
            makers = await self.file2jobs((folder.root / name).as_posix())
        except MissingRuleException:
            return False
        return _is_ours(makers[0]) and not await self._why_stale(makers[0])

    def _checksum(self, path: Path) -> str | None:
        if path not in self._checksums:
            self._checksums[path] = sha256(path) if path.is_file() else None
        return self._checksums[path]

    async def _stale_files(self, folder: Folder) -> set[str]:
        """Every published file that is stale, whether or not this run's targets include it."""
        public = (name for name in folder.published() if not name.startswith(WORK))
        return {name for name in public if not await self._is_current(folder, name)}

    def _really_run(self, jobs: Iterable[Any]) -> list[Any]:
        """Our jobs among these and their groups' members, unless this run only looks."""
        members = (member for job in jobs for member in (job if job.is_group() else [job]))
        return [member for member in members if self._is_real and _is_ours(member)]

    def register_running(self, jobs: Any) -> None:
        """Set the user's edits aside, as Snakemake is about to delete these jobs' outputs."""
        super().register_running(jobs)
        for job in self._really_run(jobs):
            spec, folder = _spec(job), _folder(job)
            for name in flat(spec.output):
                folder.remove_partials(name)
                _make_way(folder, name)
            spec.write(Path(job.log[0]))
            self.sessions[folder].before_job(spec.function)

    async def clean(self, only_temp: bool = False, dryrun: bool = False) -> None:
        """Keep `--delete-all-output` from deleting a file that the user has edited."""
        for job in filter(_is_ours, [] if only_temp or dryrun else self.jobs):
            folder = _folder(job)
            for name in filterfalse(folder.checksum_if_ours, _outputs([job])):
                _make_way(folder, name)
        await super().clean(only_temp, dryrun)

    async def finish(self, job: Any, *arguments: Any, **keywords: Any) -> Any:
        for member in self._really_run([job]):
            self._verdicts[member] = None
            for file in member.output:
                self._checksums.pop(Path(file), None)
            self.sessions[_folder(member)].remade(_outputs([member]))
            for note in JobStatus.read(Path(member.log[0])).notes:
                tell(note)
        return await super().finish(job, *arguments, **keywords)

    async def check_output_mtime(self, job: Any, expanded_output: Any) -> None:
        if not _is_ours(job):
            await super().check_output_mtime(job, expanded_output)


def _is_ours(job: Any) -> bool:
    return str(job.rule.shellcmd).startswith(_COMMAND)


def _make_way(folder: Folder, name: str) -> None:
    if aside := folder.clear(name):
        tell(f"Your {name} is now {aside}.")


def _folder(job: Any) -> Folder:
    return Folder.of_log(job.log[0])


def _outputs(jobs: Iterable[Any]) -> list[str]:
    return [name for job in jobs for name in flat(_named(job.output, _folder(job)))]


def _spec(job: Any) -> JobSpec:
    function, params = job.rule.shellcmd.removeprefix(_COMMAND).split()[0], dict(job.params.items())
    checksums = params.pop("checksums", {})
    inputs, outputs = (_named(side, _folder(job)) for side in (job.input, job.output))
    return JobSpec(function, inputs, outputs, params, checksums, _code_digest(function))


def _named(files: Any, folder: Folder) -> Files:
    return {
        key: _name(value, folder) if isinstance(value, str) else [_name(f, folder) for f in value]
        for key, value in files.items()
    }


def _name(file: str, folder: Folder) -> str:
    return Path(file).relative_to(folder.root).as_posix()
