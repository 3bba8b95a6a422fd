"""Why a job is due, in the words of a dry run."""

from collections.abc import Iterable

from snakemake.jobs import Reason

from coingame._disk.folder import Receipt
from coingame._disk.jobs import JobSpec, flat

_MOST_NAMED = 6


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
