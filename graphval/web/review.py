"""The reviewers' pages."""

from typing import Annotated, Literal

from fastapi import APIRouter, Form, Request, Response
from fastapi.responses import RedirectResponse

from graphval.base.errors import DatabaseError, GraphvalError, describe
from graphval.web import tokens
from graphval.web.guard import Reviewer
from graphval.web.rendering import page, task_url
from graphval.web.service import service_of

router = APIRouter(include_in_schema=False)

ListName = Literal["audit", "queue", "next", "doubts"]
LONGEST_NOTE = 2_000


@router.get("/tasks/{name}/review/{which}")
def show(request: Request, person: Reviewer, name: str, which: ListName) -> Response:
    reviewers = [each.name for each in tokens.everyone() if each.role == "reviewer"]
    desk = service_of(request).desk(name)
    turn = desk.turn(which, person.name, reviewers)
    return page(request, "review", name=name, here=which, turn=turn, task=desk.task, longest_note=LONGEST_NOTE)


@router.post("/tasks/{name}/review/{which}")
def answer(
    request: Request,
    person: Reviewer,
    name: str,
    which: ListName,
    item: Annotated[str, Form(max_length=20_000)],
    answer: Annotated[str, Form(max_length=20_000)] = "",
    note: Annotated[str, Form(max_length=2 * LONGEST_NOTE)] = "",
) -> Response:
    """An empty answer is "can't tell". If it cannot be stored, the page comes back with all that was typed."""
    try:
        service_of(request).desk(name).answer(which, item, answer or None, person.name, note.strip() or None)
    except GraphvalError as error:
        down = isinstance(error, DatabaseError)
        typed = {"item": item, "answer": answer, "note": note}
        return page(
            request, "unsaved", 503 if down else 409, name=name, here=which, down=down, why=describe(error), **typed
        )
    return RedirectResponse(task_url(name, "review", which), 303)


@router.post("/tasks/{name}/review/{which}/undo")
def undo(request: Request, person: Reviewer, name: str, which: ListName) -> Response:
    service_of(request).desk(name).undo(which, person.name)
    return RedirectResponse(task_url(name, "review", which), 303)
