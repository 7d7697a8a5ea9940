"""An audit in the database: its draws, in pieces if they are large, and its answers, each a record of its own."""

from dataclasses import dataclass, fields, replace
from functools import partial

from graphval.audits.audit import Audit
from graphval.base.errors import InputError, UnreadableAuditError
from graphval.base.formats import FORMAT
from graphval.base.ids import is_id
from graphval.saved import archive, audits as saved_audits, older_audits
from graphval.store import pieces
from graphval.store.answers import append_under_lock, read_answers
from graphval.store.queries import query
from graphval.store.records import Record
from graphval.store.transaction import Reader, Writer
from graphval.workflows.drawing import promise_of
from graphval.workflows.state import State, StoredDraws


def open_audit(reader: Reader, record: Record, state: State, known: State | None) -> tuple[Audit, StoredDraws]:
    """The audit of `record`, with the answers that it counts. Draws that `known` has opened are not read again."""
    try:
        try:
            drawn, draws = _read_draws(reader, record, state, known)
        except pieces.MissingPieceError:  # a run may have replaced the draws while they were read
            drawn, draws = _read_draws(reader, record, state, known)
        logged = record.get("logged", 0)
        found = [(number, answer) for number, answer in read_answers(reader, record["id"]) if number < logged]
        if missing := logged - sum(number >= 0 for number, _ in found):
            raise InputError(
                f"{missing:,} of its GraphvalAnswer nodes were deleted, or are hidden from this user. Restore them "
                "from a backup, or grant MATCH on that node label."
            )
    except InputError as error:
        raise UnreadableAuditError(f"Audit {record['id']} cannot be read. {error} Or start a new audit.") from error
    inside = drawn.log[: draws.answers_inside]
    added = tuple(answer for number, answer in found if number >= 0 or not inside)
    if drawn.log == inside + added:
        return drawn, draws
    return replace(drawn, log=inside).with_answers(added), draws


@dataclass(frozen=True)
class PackedDraws:
    """An audit without its answers, ready to be stored."""

    data: bytes
    pieces: dict[str, archive.Piece]


def pack(audit: Audit, stored: State) -> PackedDraws | None:
    """None if the database holds these draws already, and in today's format."""
    before, draws = stored.opened.get(audit.audit_id), stored.draws.get(audit.audit_id)
    if before is not None and draws is not None and stored.audit_record(audit.audit_id)["format"] == FORMAT:
        names = (each.name for each in fields(audit) if each.name != "log")
        if all(getattr(audit, name) is getattr(before, name) for name in names):
            return None
    return PackedDraws(*archive.to_pieces(saved_audits.to_document(replace(audit, log=()))))


def save_audit(locked: Writer, audit: Audit, packed: PackedDraws | None, stored: State) -> None:
    """Store what `audit` has beyond the stored copy. Its record must exist, and be locked."""
    before, draws = stored.opened.get(audit.audit_id), stored.draws.get(audit.audit_id)
    if packed is not None:
        pieces.put(locked, audit.audit_id, packed.pieces)
        needed = list(packed.pieces)
        locked.write(query("audits/save_draws"), id=audit.audit_id, data=packed.data, pieces=needed, format=FORMAT)
    log = before.log if before else ()
    older, added = log[: draws.answers_inside if draws else 0], audit.log[len(log) :]
    if older or added:
        append_under_lock(locked, audit.audit_id, older, added)


def _read_draws(reader: Reader, record: Record, state: State, known: State | None) -> tuple[Audit, StoredDraws]:
    audit_id = record["id"]
    data = next((bytes(row["data"]) for row in reader.read(query("audits/draws"), id=audit_id)), None)
    if known and audit_id in known.draws and known.draws[audit_id].data == data:
        return known.opened[audit_id], known.draws[audit_id]
    if data is None:
        audit = _from_format_1(record, state)
    else:
        audit = saved_audits.from_document(archive.read(data, partial(pieces.get_bytes, reader, audit_id)))
    if record["format"] == 2:
        for run in (run for run in state.runs if run["id"] == record["result"].get("follows")):
            audit = older_audits.as_its_last_run_left_it(audit, run["result"])
    return audit, StoredDraws(data=data, answers_inside=len(audit.log))


def _from_format_1(record: Record, state: State) -> Audit:
    if record["format"] > 1:
        raise InputError(
            "Its GraphvalState node was deleted, or is hidden from this user. Restore it from a backup, or grant MATCH "
            "on that node label."
        )
    path = older_audits.format_1_file(record["id"] if is_id(record["id"]) else "")
    if not path.exists():
        raise InputError(
            f"An earlier graphval kept it in a file, which is not at {path}. Run once with --write and "
            "GRAPHVAL_HOME as it was when the audit was drawn, which moves it into the database."
        )
    audit = saved_audits.from_document(archive.read(path))
    promised = next((promise_of(run["result"]) for run in state.runs if run["id"] == audit.frozen.run_id), None)
    return replace(audit, frozen=replace(audit.frozen, promised=promised))
