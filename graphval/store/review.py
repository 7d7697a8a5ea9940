"""What the review page keeps in the database: who is working on what, and verdicts outside an audit."""

from collections.abc import Sequence
from typing import NamedTuple

import neo4j

from graphval.network.classes import Class
from graphval.network.task import Identity
from graphval.store.connection import Connection
from graphval.store.queries import query
from graphval.store.transaction import Reader, Transaction, Writer

CLAIM_MINUTES = 30


class Verdict(NamedTuple):
    """What a reviewer made of a node that was chosen, and not drawn at random. No bound ever counts it."""

    key: str | int
    answer: Class | None  # None is "can't tell", or an undo
    at: str
    by: str
    source: str  # the list that the node was on
    note: str | None


def claim(connection: Connection, task: Identity, by: str, items: Sequence[str], first: bool = False) -> str | None:
    """One of `items` that is now this person's alone. They keep their own, unless it must be the `first`."""

    def work(open_transaction: neo4j.Transaction) -> str | None:
        locked, given = Transaction(open_transaction), {"items": list(items), "by": by, "first": first}
        locked.write(query("review/lock"), **task._asdict())
        rows = locked.write(query("review/claim"), **task._asdict(), **given, milliseconds=CLAIM_MINUTES * 60_000)
        return str(rows[0]["item"]) if rows else None

    if not items:
        return None
    # The first people to come may each make a node to lock. Once those are stored, they all lock the oldest too.
    connection.write(query("review/lock"), **task._asdict())
    return connection.transact(work)


def add_verdict(writer: Writer, task: Identity, verdict: Verdict) -> None:
    writer.write(query("review/add_verdict"), **task._asdict(), verdict=verdict._asdict())


def read_verdicts(reader: Reader, task: Identity) -> list[Verdict]:
    return list(map(Verdict._make, reader.read(query("review/verdicts"), **task._asdict())[0]["verdicts"]))


def standing_verdicts(verdicts: Sequence[Verdict]) -> dict[str | int, Class]:
    """For each node, the latest verdict that its author has not taken back."""
    latest: dict[tuple[str | int, str], Class | None] = {}
    for each in verdicts:
        latest.pop((each.key, each.by), None)
        latest[each.key, each.by] = each.answer
    return {key: answer for (key, _), answer in latest.items() if answer is not None}
