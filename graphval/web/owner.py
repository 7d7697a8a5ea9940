"""The owners' pages."""

from typing import Annotated

from fastapi import APIRouter, Form, Query, Request, Response
from fastapi.responses import HTMLResponse, RedirectResponse

from graphval.base.errors import InputError
from graphval.report.scores import history_rows
from graphval.web.guard import Owner
from graphval.web.rendering import page, task_url
from graphval.web.service import service_of
from graphval.workflows.database import Database
from graphval.workflows.node_history import node_history
from graphval.workflows.review.overview import overview

router = APIRouter(include_in_schema=False)


@router.get("/tasks/{name}")
def task(request: Request, _: Owner, name: str) -> Response:
    desk = service_of(request).desk(name)
    facts = overview(desk.connection, desk.task)
    return page(request, "task", name=name, here="overview", facts=facts, disagreements=desk.disagreements())


@router.post("/tasks/{name}/settle")
def settle(
    request: Request, person: Owner, name: str, item: Annotated[str, Form()], ruling: Annotated[str, Form()]
) -> Response:
    service_of(request).desk(name).settle(item, ruling, person.name)
    return RedirectResponse(f"{task_url(name)}#disagreements", 303)


@router.get("/tasks/{name}/history")
def history(request: Request, _: Owner, name: str, key: Annotated[str, Query(max_length=2_000)]) -> Response:
    desk = service_of(request).desk(name)
    found = node_history(desk.connection, desk.task, key.strip())
    return page(request, "history", name=name, key=key, rows=history_rows(found), notes=found["notes"])


@router.get("/tasks/{name}/report")
def report(request: Request, _: Owner, name: str) -> Response:
    desk = service_of(request).desk(name)
    if (run_id := overview(desk.connection, desk.task)["run_id"]) is None:
        raise InputError("The graph holds no predictions for this task yet, so there is no report.")
    return HTMLResponse(str(Database(desk.connection).report(run_id)))
