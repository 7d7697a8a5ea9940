"""Networks as saved documents. These field names are the file format: changing one needs a migration."""

from dataclasses import asdict
from typing import Any

from graphval.network.aggregates import Rows, Side
from graphval.network.attributes import Attribute
from graphval.network.design import Design
from graphval.network.groups import Groups
from graphval.network.history import History
from graphval.network.links import Links
from graphval.network.routes import Hop, Route, Rules
from graphval.network.snapshot import Network
from graphval.network.supplied import Supplied
from graphval.network.task import Task

Document = dict[str, Any]

_NETWORK = ("keys", "codes", "declared", "time")
_LINKS = ("size", "direction", "count_once", "self_loops", "count")
_DESIGN = ("scope", "cohorts", "working_probability")


def from_network(network: Network) -> Document:
    return _of(network, _NETWORK) | {
        "classes": network.classes,
        "notes": network.notes,
        "task": network.task and asdict(network.task),
        "links": _of(network.links, _LINKS),
        "types": list(network.links.pairs.items()),
        "shared": [[name, each.members, each.hubs] for name, each in network.links.groups.items()],
        "may_go_forward": network.may_go_forward,
        "design": _of(network.design, _DESIGN),
        "cohort_names": network.design.cohort_names,
        "attributes": [[name, a.kind, a.values, a.names] for name, a in network.attributes.items()],
        "groups": network.groups and [network.groups.values, network.groups.names],
        "values": network.values,
        "unknown": network.unknown,
        "supplied": network.supplied and vars(network.supplied),
        "label_time": network.label_time,
        "history": network.history and _from_history(network.history),
    }


def to_network(saved: Document) -> Network:
    groups, supplied = saved.get("groups"), saved.get("supplied")  # older formats lack whatever is read with `get`
    shared = {name: Groups(members, hubs) for name, members, hubs in saved.get("shared", ())}
    return Network(
        **{name: saved[name] for name in _NETWORK},
        classes=tuple(saved["classes"]),
        notes=tuple(saved["notes"]),
        task=saved["task"] and Task(**saved["task"]),
        links=Links(**saved["links"], pairs=dict(saved["types"]), groups=shared),
        may_go_forward=saved.get("may_go_forward", False),
        design=Design(**saved["design"], cohort_names=tuple(saved["cohort_names"])),
        attributes={name: Attribute(kind, values, tuple(names)) for name, kind, values, names in saved["attributes"]},
        groups=groups and Attribute("category", groups[0], tuple(groups[1])),
        values=saved.get("values"),
        unknown=tuple(saved.get("unknown", ())),
        supplied=supplied and Supplied(**supplied | {"classes": tuple(supplied["classes"])}),
        label_time=saved.get("label_time"),
        history=saved.get("history") and _to_history(saved["history"]),
    )


def _from_history(history: History) -> Document:
    return {
        "size": history.size,
        "rules": asdict(history.rules),
        "routes": [[name, route.kind, route.left, route.right] for name, route in history.routes.items()],
        "rows": [[side, rows.nodes, rows.values, rows.text, rows.times] for side, rows in history.rows.items()],
    }


def _to_history(saved: Document) -> History:
    return History(
        size=saved["size"],
        rules=Rules(**saved["rules"]),
        routes={
            name: Route(kind, *(tuple(map(Hop._make, hops)) for hops in halves))
            for name, kind, *halves in saved["routes"]
        },
        rows={Side(*side): Rows(*columns) for side, *columns in saved["rows"]},
    )


def _of(thing: object, names: tuple[str, ...]) -> Document:
    return {name: getattr(thing, name) for name in names}
