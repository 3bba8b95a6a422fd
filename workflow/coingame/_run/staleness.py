"""Make Snakemake judge our jobs by content.

Snakemake goes by dates, which copying, cloning and unzipping all falsify, and by records that are
lost with `.snakemake/`. It has no setting for another rule, so its DAG is subclassed. Rules that
are not ours, in a workflow that uses this one as a module, are judged as usual.
"""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from itertools import filterfalse
from pathlib import Path
from typing import Any, ClassVar

import snakemake.workflow
from snakemake.dag import DAG
from snakemake.exceptions import MissingRuleException
from snakemake.jobs import Reason

from coingame._results.folder import WORK, Folder, Receipt, sha256
from coingame._results.project import code_of_job
from coingame._run.job_files import Files, JobSpec, JobStatus, flat
from coingame._run.session import Session, tell
from coingame._study.reads import fingerprint

_MOST_NAMED = 6
# The seed fixes the order of sets, which can reach the numbers of a user's function.
_COMMAND = 'export PYTHONHASHSEED=0; exec "$COINGAME_PYTHON" -P "$COINGAME_JOBS" '
_REMADE = "Input files updated by another job"
_OTHER_INPUTS = "Changed list of input files"

# These cannot be sampled, as a game's answers are, so an archive takes no chance with them.
_OWN_OUTPUTS = "outputs:own_figure", "outputs:own_numbers", "outputs:own_table"


class Reasons(dict[str, set[str]]):
    """Names of files or settings, by what happened to them. Empty if the job is not due."""

    def add(self, heading: str, names: Iterable[str]) -> None:
        for name in names:
            self.setdefault(heading, set()).add(name)

    def extend(self, more: "Reasons") -> None:
        for heading, names in more.items():
            self.add(heading, names)

    def __str__(self) -> str:
        return "; ".join(f"{heading}: {_some(sorted(names))}" for heading, names in self.items())


class ExplainedReason(Reason):  # type: ignore[misc]
    """To Snakemake our stale jobs are forced ones, which is all that it would say of them."""

    why = Reasons()

    def get_names(self) -> Iterable[str]:
        return list(map(str.lower, self.why)) or list(super().get_names())

    def __str__(self) -> str:
        return str(self.why) or str(super().__str__())


def changes_since(receipt: Receipt, spec: JobSpec) -> Reasons:
    """In the job's settings, the user's files and our code."""
    reasons = Reasons()
    if receipt.recipe != spec.recipe:
        for kind, was in receipt.parts.items():
            if was != (now := spec.parts.get(kind, {})):
                reasons.add(f"Changed {kind}", (n for n in was | now if was.get(n) != now.get(n)))
        if not reasons:
            how = "from settings in another order" if receipt.parts else "by another release"
            reasons.add(f"Made {how}", flat(spec.output))
    return reasons


def changes_since_likest(receipts: Iterable[Receipt], spec: JobSpec) -> Reasons:
    """How the job differs from the one most like it among those that left these receipts."""
    changes = [changes_since(r, spec) for r in receipts if r.function == spec.function]
    return min(changes, key=lambda reasons: sum(map(len, reasons.values())), default=Reasons())


def _some(names: list[str]) -> str:
    more = len(names) - _MOST_NAMED
    return ", ".join(names[:_MOST_NAMED]) + (f" and {more} more" if more > 0 else "")


def job(function: str) -> str:
    """The shell command of a rule whose work is done by this `module:function` in `_jobs`."""
    return f"{_COMMAND}{function} --arguments {{log:q}}.json >{{log:q}} 2>&1"


def judge_by_content(session: Session) -> None:
    ByContent.sessions[session.folder] = session
    snakemake.workflow.DAG = ByContent


class ByContent(DAG):  # type: ignore[misc]
    sessions: ClassVar[dict[Folder, Session]] = {}  # A workflow may use ours under many prefixes.

    def __init__(self, *arguments: Any, **keywords: Any) -> None:
        super().__init__(*arguments, **keywords)
        self._reason: dict[Any, ExplainedReason] = defaultdict(ExplainedReason)
        self._checksums: dict[Path, str | None] = {}
        self._fingerprint = cache(fingerprint)
        self._verdicts: dict[Any, Reasons] = {}
        self._new_shards: dict[Any, dict[Any, Reasons]] = {}

    @property
    def _is_real(self) -> bool:
        """Not a dry run, a drawing of the graph, or a node's own reading of the Snakefile."""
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
        self._is_archiving = any("archive:main" in job.rule.shellcmd for job in jobs)
        for folder in {_folder(job) for job in jobs}:
            if self._is_real and not (session := self.sessions[folder]).has_begun:
                session.begin(_outputs(job for job in jobs if _folder(job) == folder))
                session.found_stale(await self._stale_files(folder))
        for job in jobs:
            why = await self._why_due(job)
            if why or job.rule in self.forcerules:
                self.forcefiles.update(job.output)
                self.reason(job).why = why
            # An ancient input's date is ignored. But so is its remaking, even for a forced job.
            for file in job.input:
                file.flags["ancient"] = self.forcefiles.isdisjoint(job.output)
        for session in self.sessions.values():
            session.plan.worker.stop()

    async def _why_due(self, job: Any) -> Reasons:
        """A job is due if it is stale, or if this run makes one of its inputs again."""
        why = Reasons()
        if stale := await self._why_stale(job):
            cause = self._cause_of_new_shards(job)
            why.extend(cause)
            why.extend(stale)
            if cause:  # It says more than the names of the old shards and the new.
                why.pop(_OTHER_INPUTS, None)
        for maker, files in self.dependencies[job].items():
            if not self.forcefiles.isdisjoint(maker.output):
                why.add(_REMADE, (_name(file, _folder(job)) for file in files))
        return why

    async def _why_stale(self, job: Any) -> Reasons:
        """How its outputs, code, settings and inputs differ from what its receipts say."""
        if job in self._verdicts:
            return self._verdicts[job]
        spec, folder, why = _spec(job), _folder(job), Reasons()
        plan = self.sessions[folder].plan
        # Until a checkpoint has been passed, Snakemake lists its output in place of the real input.
        knows_input = not any(file.flags.get("checkpoint_target") for file in job.input)
        used, opened = set[tuple[str, str]](), set[tuple[str, str]]()
        for name in flat(spec.output):
            receipt, checksum = folder.receipt(name), self._checksum(folder.root / name)
            if checksum is None:
                why.add("Missing output files", [name])
            elif receipt is None or receipt.sha256 != checksum:
                why.add("Edited output files", [name])
            if receipt:
                why.extend(changes_since(receipt, spec))
                used.update(receipt.inputs.items())
                opened.update(receipt.opened.items())
                if knows_input:
                    why.add(_OTHER_INPUTS, _differing(list(receipt.inputs), flat(spec.input)))
        for name, checksum in used:
            if self._checksum(folder.root / name) != checksum:
                why.add("Changed input files", [name])
        for name, checksum in opened:
            if self._fingerprint(name, plan.config.folder) != checksum:
                why.add("Changed input files", [name])
        if not why and spec.function == "solve:main":
            why.add(
                "Changed answers",
                plan.shards[job.wildcards.shard].to_ask_again & plan.changed_functions,
            )
        if not why and spec.function in _OWN_OUTPUTS and self._is_archiving:
            why.add("Made afresh for the archive", flat(spec.output))
        if not why:
            why.add(_REMADE, [name for name, _ in used if not await self._is_current(folder, name)])
        self._verdicts[job] = why
        return why

    def _cause_of_new_shards(self, job: Any) -> Reasons:
        """Of those that it makes or reads. This only explains, and never makes a job due."""
        why = Reasons()
        for reader in filter(_is_ours, self.depending[job]):
            why.extend(self._new_shards_of(reader).get(job, Reasons()))
        for cause in self._new_shards_of(job).values():
            why.extend(cause)
        return why

    def _new_shards_of(self, reader: Any) -> dict[Any, Reasons]:
        """By the job that makes each, how they differ from those that `reader` no longer reads.

        A shard is named by its settings, so a change gives a new file, with no receipt to compare.
        But the job that reads it has a receipt, which names the shards that it read before.
        """
        if reader not in self._new_shards:
            folder = _folder(reader)
            receipt = folder.receipt(_name(reader.output[0], folder))
            before = set(receipt.inputs if receipt else [])
            dropped = before - {_name(file, folder) for file in reader.input}
            earlier = {r.recipe: r for r in map(folder.receipt, dropped) if r}
            self._new_shards[reader] = {
                maker: changes_since_likest(earlier.values(), _spec(maker))
                for maker in filter(_is_ours, self.dependencies[reader])
                if earlier and before.isdisjoint(_outputs([maker]))
            }
        return self._new_shards[reader]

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
        """Whether or not this run's targets include them."""
        public = (name for name in folder.published() if not name.startswith(WORK))
        return {name for name in public if not await self._is_current(folder, name)}

    def _really_run(self, jobs: Iterable[Any]) -> list[Any]:
        """Our jobs among these and their groups' members, unless this run only looks."""
        members = (member for job in jobs for member in (job if job.is_group() else [job]))
        return [member for member in members if self._is_real and _is_ours(member)]

    def register_running(self, jobs: Any) -> None:
        """Snakemake is about to delete these jobs' outputs, whoever wrote them."""
        super().register_running(jobs)
        for job in self._really_run(jobs):
            spec, folder = _spec(job), _folder(job)
            for name in flat(spec.output):
                folder.remove_partials(name)
                _make_way(folder, name)
            spec.write(Path(job.log[0]))
            self.sessions[folder].before_job(spec.function)

    async def clean(self, only_temp: bool = False, dryrun: bool = False) -> None:
        """`--delete-all-output` would delete a file that the user has edited."""
        for job in filter(_is_ours, [] if only_temp or dryrun else self.jobs):
            folder = _folder(job)
            for name in filterfalse(folder.checksum_if_ours, _outputs([job])):
                _make_way(folder, name)
        await super().clean(only_temp, dryrun)

    async def finish(self, job: Any, *arguments: Any, **keywords: Any) -> Any:
        for member in self._really_run([job]):
            self._verdicts[member] = Reasons()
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


def _differing(old: list[str], new: list[str]) -> set[str]:
    """Order counts too, since the user's functions get the experiments in the order of the list."""
    moved = {a for a, b in zip(old, dict.fromkeys(new), strict=False) if a != b}
    return set(old) ^ set(new) or moved


def _folder(job: Any) -> Folder:
    return Folder.of_log(job.log[0])


def _outputs(jobs: Iterable[Any]) -> list[str]:
    return [name for job in jobs for name in flat(_named(job.output, _folder(job)))]


def _spec(job: Any) -> JobSpec:
    function, params = job.rule.shellcmd.removeprefix(_COMMAND).split()[0], dict(job.params.items())
    checksums = params.pop("checksums", {})
    inputs, outputs = (_named(side, _folder(job)) for side in (job.input, job.output))
    return JobSpec(function, inputs, outputs, params, checksums, code_of_job(function))


def _named(files: Any, folder: Folder) -> Files:
    return {
        key: _name(value, folder) if isinstance(value, str) else [_name(f, folder) for f in value]
        for key, value in files.items()
    }


def _name(file: str, folder: Folder) -> str:
    return Path(file).relative_to(folder.root).as_posix()
