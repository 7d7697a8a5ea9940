"""Ready queries and a style for Neo4j Browser, filled in for a task, with links that open them."""

import json
from dataclasses import dataclass
from importlib.resources import files
from itertools import cycle
from pathlib import Path
from typing import Any
from urllib.parse import quote, urlencode, urlsplit

from graphval.base.credentials import Credentials
from graphval.base.errors import InputError
from graphval.network.classes import as_text
from graphval.network.patterns import Pattern
from graphval.network.task import Task
from graphval.server.local import LocalServer
from graphval.store import records
from graphval.store.connection import Connection
from graphval.store.names import check_names, split_via
from graphval.store.queries import render
from graphval.store.write.nodes import property_name
from graphval.store.write.runs import stored_names

_QUERIES = ("latest_runs", "least_confident", "neighbours", "cohorts", "open_audit")

# A strong and a pale shade of colours that colour-blind readers can tell apart. The first is for the positive class.
_COLOURS = (
    ("#C8420B", "#FBD5C2"),
    ("#0072B2", "#CDE5F5"),
    ("#00805E", "#C6EBDF"),
    ("#A8508A", "#F0D6E6"),
    ("#A87400", "#FAE7B5"),
    ("#5B4BB7", "#DCD7F5"),
)


@dataclass(frozen=True, kw_only=True)
class ReadyQuery:
    name: str  # of its file in cypher/browser/
    title: str
    text: str
    link: str


@dataclass(frozen=True, kw_only=True)
class Browsing:
    queries: list[ReadyQuery]
    style: dict[str, dict[str, str]]
    style_link: str

    def save(self, folder: str | Path) -> list[Path]:
        """Write files to drop on Browser: a favourite for each query, and the style."""
        texts = {f"{each.name}.cypher": each.text for each in self.queries}
        texts["style.grass"] = json.dumps(self.style, indent=2)
        try:
            Path(folder).mkdir(parents=True, exist_ok=True)
            for name, text in texts.items():
                Path(folder, name).write_text(text + "\n", encoding="utf-8")
        except OSError as error:
            raise InputError(
                f"Cannot write in {folder}: {error.strerror}. Name a folder that you may write to."
            ) from error
        return [Path(folder, name) for name in texts]


def browse(connection: Connection, task: Task, browser_url: str | None = None) -> Browsing:
    rules = style(connection, task)
    return Browsing(
        queries=ready_queries(connection, task, browser_url),
        style=rules,
        style_link=link(connection.credentials, f":style {json.dumps(rules, separators=(',', ':'))}", browser_url),
    )


def ready_queries(connection: Connection, task: Task, browser_url: str | None = None) -> list[ReadyQuery]:
    known = check_names(connection, task, needs_target=False)
    stored = stored_names(task.identity.target) | {
        what: property_name(task.identity.target, what) for what in ("audit", "cohort")
    }
    names = {
        "label": task.node_label,
        "target": task.identity.target,
        "key": task.key,
        "gv": stored,
        "cohort": task.cohort or stored["cohort"],
        "types": task.relationship,
        "direct": bool(task.relationship or not task.link_query),
        "direction": task.direction,
        "weight": task.weight,
        "via": [split_via(via, known) for via in task.via],
        "paths": [path.steps for path in _walked(task)],
    }
    ready = []
    for name in _QUERIES:
        # Browser names a favourite by its first line, so the version comes second.
        comment, _, rest = render(f"browser/{name}", **names).partition("\n")
        text = f"{comment}\nCYPHER 5\n{rest}"
        address = link(connection.credentials, text, browser_url)
        ready.append(ReadyQuery(name=name, title=comment.removeprefix("// "), text=text, link=address))
    return ready


def _walked(task: Task) -> list[Pattern]:
    """The task's paths as they lead from a node to those that it learns from."""
    forth = task._paths if task.direction != "in" else []
    back = [path.backwards for path in task._paths] if task.direction != "out" else []
    return list(dict.fromkeys([*forth, *back]))


def style(connection: Connection, task: Task) -> dict[str, dict[str, str]]:
    """Known nodes are solid and show their class. Predicted ones are pale, and show their key."""

    def selector(label: str) -> str:
        return "node." + label.replace(".", "\\.")

    def solid(colour: str, caption: str) -> dict[str, str]:
        return {"color": colour, "border-color": colour, "text-color-internal": "#FFFFFF", "caption": f"{{{caption}}}"}

    rules: dict[str, dict[str, str]] = json.loads((files("graphval.cypher") / "browser/style.grass").read_text("utf-8"))
    rules[selector(task.node_label)] = solid("#566170", task.key if task.class_label else task.target)
    for name, (strong, pale) in zip(_classes(connection, task), cycle(_COLOURS)):
        if name in task.class_label:
            rules[selector(name)] = solid(strong, task.key)
        predicted = {"color": pale, "text-color-internal": "#1B2430", "border-width": "3px"}
        rules[selector(property_name(task.identity.target, name))] = solid(strong, task.key) | predicted
    return rules


def link(credentials: Credentials, text: str, browser_url: str | None = None) -> str:
    """An address that opens Browser with `text` in its editor and the login filled in, but for the password."""
    server = urlsplit(credentials.uri)
    fields = {"dbms": f"{server.scheme}://{credentials.username}@{server.netloc}"}
    if credentials.database:
        fields["db"] = credentials.database
    # Browser cuts the text at & or #, even if they are percent-encoded. Cypher and JSON both read these escapes.
    fields |= {"cmd": "edit", "arg": text.replace("&", "\\u0026").replace("#", "\\u0023")}
    base = _usual_address(credentials) if browser_url is None else _checked(browser_url)
    return f"{base}?{urlencode(fields, quote_via=quote)}"


def _classes(connection: Connection, task: Task) -> list[str]:
    """The classes of the latest predictions, the positive or else the rarest one first."""
    for run in records.find(connection, records.RUN, **task.identity._asdict()):
        if run["kind"] in ("classify", "validate"):
            result: dict[str, Any] = run["result"]
            rows = sorted(result["classes"], key=lambda row: (row["class"] != result["positive"], row["predicted"]))
            return [as_text(row["class"]) for row in rows]
    return [as_text(value) for value in task.class_label or task.classes]


def _usual_address(credentials: Credentials) -> str:
    if credentials.browser_url:
        return credentials.browser_url
    local = LocalServer().status()
    if local.uri == credentials.uri and local.browser_url:  # named by the settings that `db env` prints
        return local.browser_url
    server = urlsplit(credentials.uri)
    host = server.hostname or ""
    if host.endswith(".databases.neo4j.io"):
        return "https://browser.neo4j.io/"
    host = f"[{host}]" if ":" in host else host
    return f"https://{host}:7473/browser/" if "+" in server.scheme else f"http://{host}:7474/browser/"


def _checked(browser_url: str) -> str:
    if not browser_url.startswith(("http://", "https://")) or set(browser_url) & set("@?#"):
        raise InputError(
            "--browser-url takes Browser's address with no login or query, such as http://HOST:7474/browser/."
        )
    return browser_url
