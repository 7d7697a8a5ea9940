"""Answering on the page: blind, by several people at once, and without losing anything."""

import re
import socket
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import httpx
import pytest

import graphval as gv
from graphval.store.lease import Lease
from graphval.web import tokens
from graphval.workflows.review import desk
from simulations.graphs import as_json, users_state, written
from tests.chromium import chromium_page
from tests.web.site import AUDIT, HOSTILE, RUN, TASK, answer_all, clients, prepare, served, shown

QUEUE = "/tasks/papers/review/queue"


def other(name):
    return "ab"[name == "a"]


def test_a_row_that_is_answered_while_it_is_being_offered_goes_to_nobody_else(db, monkeypatch):
    truth, _, _ = prepare(db)
    here, claim = desk.Desk(db, TASK), desk.claim
    first = here.turn("audit", "ana", [])

    def after_the_other_has_moved_on(*given):
        monkeypatch.setattr(desk, "claim", claim)
        here.answer("audit", first.item, truth[first.key], "ana", None)
        here.turn("audit", "ana", [])
        return claim(*given)

    monkeypatch.setattr(desk, "claim", after_the_other_has_moved_on)
    assert here.turn("audit", "ben", []).item not in (None, first.item)
    here.close()


def test_several_people_never_get_the_same_row_and_their_answers_make_the_bound(db, cli):
    truth, audit_id, given = prepare(db, size=30)
    before = users_state(db)
    with clients(db.credentials, given) as web, Lease(db, *TASK.identity), ThreadPoolExecutor() as pool:
        ana, ben, olga = pool.map(lambda name: answer_all(web[name], truth), ("ana", "ben", "olga"))
    with gv.connect() as library:
        audit, result = library.audit(audit_id), library.validate(TASK, "wvrn", **RUN)
    assert sorted(ana + ben + olga) == sorted(audit.asked) and ana and ben and len(audit.log) == len(audit.asked)
    assert as_json(cli("audit", "list", "--json"))["audits"][0]["unanswered"] == 0 and users_state(db) == before
    assert (result.predictions["predicted"] != truth[result.predictions.index]).sum() <= result.max_errors < 60


def test_an_audits_row_is_the_same_page_whatever_the_model_or_the_label_says(db):
    _, audit_id, given = prepare(db)
    with clients(db.credentials, given) as web:
        page = web["ana"].get(AUDIT)
        db.write(
            """MATCH (n:Paper) WHERE n.gv_label_predicted IS NOT NULL SET n.gv_label_predicted = 'secret',
            n.gv_label_probability = 0.4321, n.gv_label_confidence = 0.4321, n.gv_label_flagged = NOT n.gv_label_flagged
            WITH n WHERE n.id = $key SET n.label = 'secret'""",
            key=shown(page)[1],
        )
        assert web["ana"].get(AUDIT).text == page.text and HOSTILE not in page.text and "&lt;script&gt;" in page.text
        assert "cmd=edit" not in page.text and audit_id not in page.text and "12.5" in page.text


def test_second_looks_go_to_another_person_and_disagreements_to_an_owner(db, clock):
    truth, audit_id, given = prepare(db, second_looks=3)
    with clients(db.credentials, given) as web, gv.connect() as library:
        answer_all(web["ana"], truth)
        clock(1)
        first = library.validate(TASK, "wvrn", **RUN)
        assert shown(web["ana"].get(AUDIT)) is None and len(answer_all(web["ben"], truth.map(other))) == 3
        items = re.findall(r'name="item" value="(.*?)"', page := web["olga"].get("/tasks/papers").text)
        assert len(items) == 3 and "0 of 3" in page
        for item, ruling in zip(items, ("first", "changed", "second"), strict=True):
            page = web["olga"].post("/tasks/papers/settle", data={"item": item, "ruling": ruling}).text
        audit = library.audit(audit_id)
        assert 'name="item"' not in page and audit.disagreements == 0 and first.guaranteed
        assert sum(answer != truth[key] for key, answer in audit.answers.items()) == 2 and audit.corrections == 2


def test_undo_cant_tell_a_repeat_and_a_late_rival(db):
    truth, audit_id, given = prepare(db)
    with clients(db.credentials, given) as web, gv.connect() as library:
        item, key = shown(web["ana"].get(AUDIT))
        for _ in range(2):
            web["ana"].post(AUDIT, data={"item": item, "answer": other(truth[key]), "note": HOSTILE})
        assert [line.note for line in library.audit(audit_id).log] == [HOSTILE]
        assert shown(web["ana"].post(f"{AUDIT}/undo")) == (item, key) and not library.audit(audit_id).answers
        assert shown(web["ana"].post(AUDIT, data={"item": item, "answer": ""})) != (item, key)
        assert shown(web["ben"].get(AUDIT)) == (item, key)
        web["ben"].post(AUDIT, data={"item": item, "answer": truth[key]})
        web["olga"].post(AUDIT, data={"item": item, "answer": ""})
        assert library.audit(audit_id).answers == {key: truth[key]}
        web["ana"].post(AUDIT, data={"item": item, "answer": other(truth[key]), "note": HOSTILE})
        page = web["olga"].get("/tasks/papers").text
        assert not library.audit(audit_id).answers and "Disagreements" in page and HOSTILE not in page
        assert web["ana"].post(AUDIT, data={"item": item, "answer": "zebra"}).status_code == 409
        history = web["olga"].get("/tasks/papers/history", params={"key": key}).text
        assert "ben" in history and HOSTILE not in history


def test_verdicts_train_the_model_only_under_an_audit_and_enter_no_bound(db, cli, tmp_path):
    truth, audit_id, given = prepare(db, size=40)
    flagged = {key for key, node in written(db).items() if node.get("gv_label_flagged")}
    with clients(db.credentials, given) as web, gv.connect() as library:
        asked = set(library.audit(audit_id).asked)
        assert "Reasons" in (page := web["ana"].get(QUEUE).text) and "Score for a" in page
        judged = answer_all(web["ana"], dict.fromkeys(truth.index, "b"), QUEUE)
        assert set(judged) == flagged - asked and flagged & asked and not library.audit(audit_id).log
        assert shown(web["ana"].post(f"{QUEUE}/undo"))[1] == judged[-1]
        held_out = library.validate(TASK, "wvrn", method="holdout", labels="random")
        audited = library.validate(TASK, "wvrn", **RUN)
        assert (held_out.predictions["predicted"][judged] == "a").mean() > 0.8 and gv.replay(audited.run_id).same
        assert (audited.predictions.loc[judged[:-1], ["predicted", "answered"]] == "b").all(axis=None)
        assert (audited.predictions["predicted"] != truth[audited.predictions.index]).sum() <= audited.max_errors
    kept = as_json(
        cli("runs", "clear", "--node-label", "Paper", "--target", "label", "--answers-to", tmp_path, "--json")
    )
    assert "verdicts" in kept["answers"][0] and not db.read(
        "MATCH (n) WHERE labels(n)[0] STARTS WITH 'Graphval' RETURN n"
    )


@pytest.mark.parametrize("name", ["next", "doubts"])
def test_the_lists_that_need_a_fit_come_in_their_own_time(db, name):
    truth, _, given = prepare(db)
    url = f"/tasks/papers/review/{name}"
    db.write("MATCH (n:Paper {label: 'a'}) WITH n LIMIT 5 SET n.label = 'b'")
    with clients(db.credentials, given) as web:
        while "Working this list out" in (page := web["ana"].get(url)).text:
            pass
        item, key = shown(page)
        assert shown(web["ana"].post(url, data={"item": item, "answer": truth[key]})) != (item, key)
    assert db.read("MATCH (v:GraphvalVerdict) RETURN v.key AS key, v.source AS source") == [
        {"key": key, "source": name}
    ]


def test_when_neo4j_is_down_the_page_says_so_and_keeps_what_was_typed(db, server):
    truth, audit_id, given = prepare(db)
    with clients(db.credentials, given) as web:
        item, key = shown(web["ana"].get(AUDIT))
    with socket.socket() as unused:  # it holds a port on which nothing listens
        unused.bind(("127.0.0.1", 0))
        down = replace(db.credentials, uri=f"bolt://127.0.0.1:{unused.getsockname()[1]}")
        with clients(down, given) as web:
            page = web["ana"].post(AUDIT, data={"item": item, "answer": truth[key], "note": "rang them"})
            assert [web[who].get(url).status_code for who, url in ((None, "/health"), ("ana", AUDIT))] == [503, 503]
            assert "graphval_neo4j_up 0.0" in web["till"].get("/metrics").text
    assert page.status_code == 503 and "Neo4j does not answer" in page.text and ">rang them<" in page.text
    with clients(db.credentials, given) as web, gv.connect() as library:
        web["ana"].post(AUDIT, data=dict(re.findall(r'name="(item|answer)" value="(.*?)"', page.text)))
        assert library.audit(audit_id).answers == {key: truth[key]}


def test_by_keyboard_alone_on_a_phones_width_and_then_a_kill(db, tmp_path):
    _, audit_id, given = prepare(db)
    with (
        served(tmp_path) as (process, address),
        chromium_page(address, viewport={"width": 360, "height": 700}) as (page, refused),
    ):

        def press(key):
            with page.expect_navigation():
                page.keyboard.press(key)

        page.goto(address)
        page.wait_for_selector("input:focus")
        page.keyboard.type(given["ana"])
        press("Enter")
        first, left = page.inner_text("h1"), int(page.inner_text("#left b"))
        press("1")
        press("u")
        assert page.inner_text("h1") == first
        page.keyboard.type("nu 12")
        page.keyboard.press("Escape")
        press("2")
        press("0")
        assert int(page.inner_text("#left b")) == left - 2
        page.goto(f"{address}/sign-in?token={given['olga']}")
        for path in (
            "/",
            AUDIT,
            QUEUE,
            "/tasks/papers",
            "/tasks/papers/history?key=p00001",
            "/api",
            "/tasks/papers/report",
        ):
            assert page.goto(address + path).ok and page.title() != "x"
            assert page.evaluate("document.documentElement.scrollWidth") <= 360, path
        assert not refused
        process.kill()
    with gv.connect() as library:
        assert [(line.answer, line.note) for line in library.audit(audit_id).log] == [
            ("a", None),
            (None, None),
            ("b", "u 12"),
            (None, None),
        ]


def test_the_first_start_prints_an_owners_link(db, tmp_path, home):
    with served(tmp_path) as (process, _):
        process.stdout.readline()
        link = process.stdout.readline().strip()
        page = httpx.get(link, follow_redirects=True, trust_env=False, timeout=60)
    assert "holds no predictions" in page.text and [each.role for each in tokens.everyone()] == ["owner"]
    assert link.rpartition("=")[2] not in (home / "tokens.json").read_text()
