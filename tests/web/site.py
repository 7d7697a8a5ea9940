"""A service on the test's database, with an audit waiting and a client for each person."""

import html
import re
import subprocess
import sys
from contextlib import contextmanager

from fastapi.testclient import TestClient

import graphval as gv
from graphval.web import tokens
from graphval.web.app import make_app
from graphval.web.service import Service
from simulations.graphs import papers, put

HOSTILE = '"><script>document.title="x"</script>&\'{{7*7}}`'
TASK = gv.Task(node_label="Paper", target="label", show=["title", "x"], aggregate="CITES.amount", value="worth")
RUN = {"positive": "a", "labels": "chosen", "write": True}
PEOPLE = {"ana": "reviewer", "ben": "reviewer", "olga": "owner", "till": "scorer"}
AUDIT = "/tasks/papers/review/audit"


def prepare(db, size=12, **starting):
    """Returns the truth by key, the audit's id, and each person's token."""
    nodes, edges, truth = papers(200)
    rename = {key: key + HOSTILE for key in nodes["id"][::2]}
    nodes = nodes.assign(title=HOSTILE, worth=50).replace({"id": rename})
    put(db, nodes, edges.replace(rename).assign(amount=12.5))
    with gv.connect() as library:
        audit = gv.start_audit(library.validate(TASK, "wvrn", **RUN), size=size, seed=0, **starting)
        library.write_audit(audit)
    return truth.rename(rename), audit.audit_id, {name: tokens.add(name, role) for name, role in PEOPLE.items()}


@contextmanager
def clients(credentials, given):
    app = make_app(Service({"papers": TASK}, credentials))
    with TestClient(app, base_url="http://127.0.0.1") as stranger:
        signed = {name: {"Authorization": f"Bearer {token}"} for name, token in given.items()}
        yield {name: TestClient(app, base_url="http://127.0.0.1", headers=each) for name, each in signed.items()} | {
            None: stranger
        }


def shown(page):
    """The item and the key on a review page, or None."""
    assert page.status_code == 200, page.text
    found = re.search(r"</small> (.*?)</h1>.*name=\"item\" value=\"(.*?)\"", page.text, re.S)
    return found and (html.unescape(found[2]), html.unescape(found[1]))


def answer_all(client, truth, url=AUDIT):
    keys, row = [], shown(client.get(url))
    while row:
        keys.append(row[1])
        row = shown(client.post(url, data={"item": row[0], "answer": truth[row[1]]}))
    return keys


@contextmanager
def served(folder):
    """The real command, on a free port. Yields the process and its address."""
    (folder / "jobs.toml").write_text(
        '[[task]]\nname = "papers"\nnode_label = "Paper"\ntarget = "label"\n'
        'show = ["title", "x"]\naggregate = "CITES.amount"\n'
    )
    command = [sys.executable, "-m", "graphval", "serve", folder / "jobs.toml", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        try:
            yield process, re.search(r"http://127\.0\.0\.1:\d+", process.stdout.readline())[0]
        finally:
            process.kill()
