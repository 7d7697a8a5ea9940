"""Every route against every role, requests that nobody may make, and the API."""

import pytest

import graphval as gv
from graphval.web import guard
from graphval.web.app import ROUTERS
from simulations.graphs import as_json
from tests.web.site import AUDIT, PEOPLE, RUN, TASK, answer_all, clients, prepare

EVERYONE, PROGRAMS, REVIEWERS = {"reviewer", "owner", "scorer"}, {"owner", "scorer"}, {"reviewer", "owner"}
ALLOWED = {
    "GET /health": {None, *EVERYONE},
    **dict.fromkeys(("GET /sign-in", "POST /sign-in"), frozenset()),  # without the token as a parameter
    **dict.fromkeys(("GET /", "POST /sign-out", "GET /keys.js", "GET /api", "GET /api/openapi.json"), EVERYONE),
    **dict.fromkeys((f"{way} /tasks/{{name}}/review/{{which}}" for way in ("GET", "POST")), REVIEWERS),
    "POST /tasks/{name}/review/{which}/undo": REVIEWERS,
    **dict.fromkeys((f"GET /tasks/{{name}}{page}" for page in ("", "/history", "/report")), frozenset({"owner"})),
    "POST /tasks/{name}/settle": {"owner"},
    **dict.fromkeys(
        ("POST /api/tasks/{name}/score", "GET /api/tasks", "GET /api/tasks/{name}", "GET /metrics"), PROGRAMS
    ),
}
SCORE = "/api/tasks/papers/score"


@pytest.fixture
def web(db):
    truth, _, given = prepare(db)
    with clients(db.credentials, given) as found:
        yield found | {"truth": truth, "tokens": given}


def test_each_route_is_for_its_roles_alone_and_for_no_foreign_host_or_origin(web):
    assert {f"{way} {route.path}" for router in ROUTERS for route in router.routes for way in route.methods} == set(
        ALLOWED
    )
    for route, roles in ALLOWED.items():
        way, path = route.format(name="papers", which="audit").split()
        for name in (None, *PEOPLE):
            status = web[name].request(way, path, follow_redirects=False).status_code
            assert (status not in (401, 403)) == (PEOPLE.get(name) in roles) and status < 500, (route, name)
        assert web["olga"].request(way, path, headers={"Host": "elsewhere.test"}).status_code == 421
        for origin in ("http://elsewhere.test", "http://127.0.0.1:1", "null"):
            assert web["olga"].request(way, path, headers={"Origin": origin}).status_code == 403


def test_oversized_and_too_frequent_requests_are_refused(web, monkeypatch):
    assert web["ana"].post(AUDIT, data={"item": "x", "note": "x" * 300_000}).status_code == 413
    assert web["till"].post(SCORE, content=iter([b"{}"])).status_code == 411
    for body in ({"keys": list(range(1001))}, {"keys": []}, {"keys": [1.5]}, {"keys": [10**30]}, {"key": 1}):
        assert web["till"].post(SCORE, json=body).status_code == 422
    monkeypatch.setattr(guard, "A_MINUTE", dict.fromkeys(guard.A_MINUTE, 5))
    for name in (None, "ana"):
        assert web[name].get("/keys.js").status_code != 429
        assert [web[name].get("/keys.js").status_code for _ in range(11)].count(429) >= 2
    assert web["ben"].get("/keys.js").status_code == 200


def test_tokens_are_listed_and_removed_at_once(web, cli, home):
    assert (
        cli("token", "add", "ana", "--role", "owner").exit_code
        == cli("token", "add", "x", "--role", "king").exit_code
        == 2
    )
    assert {each["name"]: each["role"] for each in as_json(cli("token", "list", "--json"))["tokens"]} == PEOPLE
    cookie = (
        web[None].get("/sign-in", params={"token": web["tokens"]["ana"]}, follow_redirects=False).headers["set-cookie"]
    )
    assert "HttpOnly" in cookie and web[None].get(AUDIT).status_code == 200
    cli("token", "remove", "ana")
    assert web[None].get(AUDIT).status_code == 401 and (home / "tokens.json").stat().st_mode & 0o077 == 0


def test_programs_get_scores_from_each_new_model_and_the_standing(web):
    def scored():
        return web["till"].post(SCORE, json={"keys": ["p00001", 5], "reasons": True}).json()

    before, standing = scored(), web["till"].get("/api/tasks/papers").json()
    assert [each["found"] for each in before["scores"]] == [True, False] and not before["guaranteed"]
    assert (standing["guaranteed"], standing["max_errors"], standing["run_id"]) == (False, None, before["run_id"])
    answer_all(web["ana"], web["truth"])
    with gv.connect() as library:
        result = library.validate(TASK, "logistic", **RUN)
    standing = web["till"].get("/api/tasks/papers").json()
    assert scored()["run_id"] == result.run_id and standing["max_errors"] == result.max_errors
    assert (
        standing["nights"][-1]["events"] == ["new model", "new audit"]
        and "Value missed" in web["olga"].get("/tasks/papers").text
    )
    assert 'graphval_guaranteed{task="papers"} 1.0' in web["till"].get("/metrics").text
    assert "/api/tasks/{name}/score" in web["till"].get("/api/openapi.json").json()["paths"]
