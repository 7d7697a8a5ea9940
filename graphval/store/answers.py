"""People's answers, as `(:GraphvalAnswer)` records that are only ever added.

Each has its `number` in the audit's log, and the audit's record counts them as `logged`. Answers that an older format
kept with the draws get negative numbers when they move here, so that they stay first.
"""

from collections.abc import Sequence

from graphval.audits.answers import Answer, Key, add_lines
from graphval.base.errors import InputError
from graphval.network.classes import Class
from graphval.store.queries import query
from graphval.store.transaction import Reader, Writer


def append_answers(writer: Writer, audit_id: str, answers: Sequence[Answer]) -> None:
    """Store answers in one small transaction, which needs no lease and does not open the audit.

    Whoever reads the task next counts them. Call `workflows.auditing.reconsider` soon after, to store their effects.
    """
    if not _add(writer, audit_id, answers, older=0, revisions=1):
        raise InputError(f"The database has no audit `{audit_id}` any more, so this answer was not stored.")


def append_under_lock(writer: Writer, audit_id: str, older: Sequence[Answer], answers: Sequence[Answer]) -> None:
    """The same within a transaction that has locked the audit. `older` move here from the audit's draws."""
    _add(writer, audit_id, [*older, *answers], older=len(older), revisions=0)


def read_answers(reader: Reader, audit_id: str, first: int | None = None) -> list[tuple[int, Answer]]:
    """The audit's answer records in their order, each with its number; or those from the number `first` on."""
    found = (row["answer"] for row in reader.read(query("audits/answers"), id=audit_id, first=first))
    absent = dict.fromkeys(Answer._fields) | Answer._field_defaults  # Neo4j stores no null
    return [(each["number"], Answer._make(each.get(name, absent[name]) for name in Answer._fields)) for each in found]


def latest_answers(reader: Reader, audit_ids: Sequence[str]) -> dict[Key, Class]:
    """Each node's last undisputed answer, as it was typed, in these audits. They are given newest first."""
    found: dict[Key, Class] = {}
    for audit_id in reversed(audit_ids):
        rows, _ = add_lines({}, (line for _, line in read_answers(reader, audit_id)), lambda answer: answer)
        by_turn = sorted(rows.items(), key=lambda row: row[0][1])
        found |= {key: said.latest for (key, _), said in by_turn if said.rival is None}
    return found


def _add(writer: Writer, audit_id: str, answers: Sequence[Answer], older: int, revisions: int) -> bool:
    given = [answer._asdict() for answer in answers]
    return bool(writer.write(query("audits/add_answers"), id=audit_id, answers=given, older=older, revisions=revisions))
