"""The options of storing a run."""

from dataclasses import dataclass

from graphval.base.errors import InputError, require_between
from graphval.base.options import flag_of, option, options_of

_PANEL = "With --write"


@dataclass(frozen=True, kw_only=True)
class Writing:
    write: bool = option(False, "Store the result in Neo4j.")
    add_labels: bool = option(False, "Add a node label per predicted class, for Browser's colours.", _PANEL)
    keep_outside_scope: bool = option(False, "Keep earlier predictions on the nodes outside --scope.", _PANEL)
    changed_only: bool = option(False, "Write only the nodes that changed. The bound stays on the run.", _PANEL)
    refit_every: float | None = option(
        None,
        "Reuse the stored model until it is this old. That is faster, and changes fewer predictions.",
        _PANEL,
        metavar="DAYS",
    )

    def __post_init__(self) -> None:
        if self.refit_every is not None:
            require_between("--refit-every", self.refit_every, 0, 100_000, closed=True)

    def require_write(self) -> None:
        for each, _ in options_of(self):
            if getattr(self, each.name) and not self.write:
                raise InputError(f"{flag_of(each)} does nothing without --write. Add --write, or leave it out.")


@dataclass(frozen=True, kw_only=True)
class GatedWriting(Writing):
    write_anyway: bool = option(False, "Replace the predictions even if a limit is not met.", _PANEL)
