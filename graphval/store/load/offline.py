"""A large first load into a local server that has never held anything, by Neo4j's offline importer.

It builds the nodes and links that an ordinary load would. Whatever it is unsure of is left to that.
"""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from graphval.base.errors import DatabaseError
from graphval.base.progress import log
from graphval.files.numbers import any_match
from graphval.files.values import type_of
from graphval.server.local import LocalServer
from graphval.store.connection import Connection
from graphval.store.load.plan import Plan
from graphval.store.load.records import ROWS_PER_LOAD
from graphval.store.queries import query

FEWEST_LINKS = 1_000_000  # with fewer, restarting the server costs more than is gained
_TYPES = {"integer": "long", "number": "double", "boolean": "boolean", "text": "string", "empty": "string"}
_UNSAFE = r"[\r\n\x00]"
_OPTIONS = ("--id-type=integer", "--max-off-heap-memory=1g", "--trim-strings=false", "--bad-tolerance=0")


def may_import(connection: Connection, links: int) -> bool:
    local = links >= FEWEST_LINKS and LocalServer().status().uri == connection.credentials.uri
    return local and connection.credentials.database in (None, "neo4j") and _never_used(connection)


def imported(connection: Connection, plan: Plan) -> bool:
    """Whether the nodes and links of a plan for an empty database are now there. Its records are not."""
    if not _is_plain(plan):
        return False
    try:
        return LocalServer().replace_empty_database(
            lambda folder: _write(plan, folder), lambda: _never_used(connection)
        )
    except (DatabaseError, OSError) as error:
        log.warning("Warning: the quick first load did not work, so an ordinary one follows. %s", error)
        return False
    finally:
        connection.forget_transactions()


def _never_used(connection: Connection) -> bool:
    return bool(connection.read(query("load/never_used"))[0]["unused"])


def _is_plain(plan: Plan) -> bool:
    """Lists, times, line breaks and odd names are written otherwise for the importer than they are stored."""
    tables = [*(links.properties for links in plan.links), plan.data.nodes.properties if plan.data.nodes else {}]
    columns = [
        *(column for table in tables for column in table.values()),
        *(each.texts for each in plan.nodes.values()),
    ]
    names = [*plan.nodes, plan.to.key, *(links.record["relationship"] for links in plan.links)]
    return all(
        re.fullmatch(r"\w+", name, re.ASCII) for name in (*names, *(name for table in tables for name in table))
    ) and all(
        type_of(column) in _TYPES and not (type_of(column) == "text" and any_match(column, _UNSAFE))
        for column in columns
    )


def _write(plan: Plan, folder: Path) -> list[str]:
    arguments, first = list(_OPTIONS), dict[str, int]()
    for label, nodes in plan.nodes.items():
        first[label], size = sum(len(plan.nodes[other].texts) for other in first), len(nodes.texts)
        properties = dict(plan.data.nodes.properties) if plan.data.nodes and nodes is plan.own else {}
        # A table's nodes come first, and then those that only links name.
        properties = {
            name: pa.concat_arrays([each, pa.nulls(size - len(each), each.type)]) for name, each in properties.items()
        }
        filled = (pc.if_else(each.is_valid(), f"{name};", "") for name, each in properties.items())
        columns = {
            ":ID": np.arange(size) + first[label],
            **_typed(properties | {nodes.key: pa.array(nodes.keys()).cast(_key_type(nodes.keys()))}),
        }
        columns["gv_load:string"] = pa.repeat(label, size)
        columns["gv_columns:string[]"] = pc.binary_join_element_wise(*filled, pa.repeat(nodes.key, size), "")
        arguments.append(f"--nodes={label}={_saved(columns, folder, len(arguments))}")
    for links in plan.links:
        ends, rows = links.ends, links.rows[np.argsort(links.ends.source[links.rows], kind="stable")]
        columns = {
            ":START_ID": ends.source[rows] + first[ends.near.label],
            ":END_ID": ends.target[rows] + first[ends.far.label],
        }
        columns |= _typed({name: column.take(rows) for name, column in links.properties.items()})
        columns["gv_load:long"] = rows.astype(np.int64) + links.record["number"] * ROWS_PER_LOAD
        arguments.append(f"--relationships={links.record['relationship']}={_saved(columns, folder, len(arguments))}")
    return arguments


def _key_type(keys: Any) -> Any:
    return pa.large_string() if keys.dtype == object else pa.int64()


def _typed(properties: Mapping[str, Any]) -> dict[str, Any]:
    return {f"{name}:{_TYPES[type_of(column)]}": column for name, column in properties.items()}


def _saved(columns: Mapping[str, Any], folder: Path, number: int) -> str:
    pyarrow.csv.write_csv(pa.table(columns), folder / (name := f"part{number}.csv"))
    return name
