"""What a validation knows besides its network and its settings."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime

from graphval.audits.audit import Audit
from graphval.base.formats import FORMAT
from graphval.base.ids import moment
from graphval.network.classes import Class
from graphval.predict.trained import Trained


@dataclass(frozen=True, kw_only=True)
class Context:
    """Settings are what the user asks for. These are facts: from the database, the clock, or a run being replayed."""

    audit: Audit | None = None  # the one to rest on
    now: datetime = field(default_factory=moment)
    draws: bool = True  # false for a run that will not be stored, for which a standing audit may draw nothing
    objection: str | None = None  # why the labels are no random sample, if the task's records show that
    coins: Mapping[str, str] = field(default_factory=dict)  # to replay a run: the digests that its audit recorded
    stored: Trained | None = None  # an earlier run's model, which --refit-every allows this one to reuse
    verdicts: Mapping[str | int, Class] = field(default_factory=dict)  # reviewers', by key: only an audit allows them
    earlier_answers: Mapping[str | int, Class] = field(default_factory=dict)  # of earlier audits; they enter no bound
    format: int = FORMAT  # an older one, to replay a run as its release made it
