"""The application: its routes, signing in, and how errors are shown."""

import time
from collections.abc import AsyncIterator, Awaitable, Callable, Collection
from contextlib import asynccontextmanager
from importlib.resources import files
from typing import Annotated

from fastapi import APIRouter, FastAPI, Form, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse, RedirectResponse
from prometheus_client import CollectorRegistry, Histogram
from starlette.exceptions import HTTPException

from graphval import __version__
from graphval.base.errors import DatabaseError, GraphvalError, describe
from graphval.web import api, owner, review, tokens
from graphval.web.guard import COOKIE, HEADERS, Anyone, Guard
from graphval.web.rendering import page, task_url
from graphval.web.service import Service, service_of
from graphval.workflows.review.overview import overview

router = APIRouter(include_in_schema=False)
ROUTERS = (router, review.router, owner.router, api.router)

_SIGNED_IN_DAYS = 30


def make_app(service: Service, hosts: Collection[str] = (), public_url: str | None = None) -> FastAPI:
    """`hosts` are the names that it goes by, besides loopback's."""

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        yield
        service.close()

    app = FastAPI(title="graphval", version=__version__, openapi_url=None, lifespan=lifespan, redirect_slashes=False)
    app.state.service, app.state.requests = service, CollectorRegistry()
    app.state.secure = bool(public_url and public_url.startswith("https:"))
    guard = Guard(hosts, public_url)
    seconds = Histogram("graphval_request_seconds", "Time to answer.", ["route", "status"], registry=app.state.requests)

    @app.middleware("http")
    async def guarded(request: Request, answer: Callable[[Request], Awaitable[Response]]) -> Response:
        started = time.monotonic()
        try:
            request.state.person = guard.admit(request)
            response = await answer(request)
        except (HTTPException, GraphvalError) as error:
            response = _refusal(request, error)
        response.headers.update(HEADERS)
        route = getattr(request.scope.get("route"), "path", "none")
        seconds.labels(route, response.status_code).observe(time.monotonic() - started)
        return response

    for each in ROUTERS:
        app.include_router(each)
    for kind in (HTTPException, RequestValidationError, GraphvalError):
        app.add_exception_handler(kind, _refusal)
    return app


@router.get("/")
def home(request: Request, person: Anyone) -> Response:
    service = service_of(request)
    if person.role == "scorer":
        return RedirectResponse("/api", 303)
    if person.role == "reviewer" and len(service.tasks) == 1:
        return RedirectResponse(task_url(*service.tasks, "review", "audit"), 303)
    found = {
        name: overview(service.connection, task) if person.role == "owner" else None
        for name, task in service.tasks.items()
    }
    return page(request, "home", tasks=found)


@router.get("/sign-in")
def sign_in_by_link(request: Request, token: str = "") -> Response:
    """It moves on at once, which takes the token out of the address bar."""
    if tokens.holder_of(token.strip()) is None:
        raise HTTPException(401, "That token is not known here. Ask an owner for a new one.")
    response = RedirectResponse("/", 303)
    age, secure = _SIGNED_IN_DAYS * 86_400, request.app.state.secure
    response.set_cookie(COOKIE, token.strip(), max_age=age, httponly=True, samesite="lax", secure=secure)
    return response


@router.post("/sign-in")
def sign_in(request: Request, token: Annotated[str, Form()] = "") -> Response:
    return sign_in_by_link(request, token)


@router.post("/sign-out")
def sign_out(_: Anyone) -> Response:
    response = RedirectResponse("/", 303)
    response.delete_cookie(COOKIE)
    return response


@router.get("/keys.js")
def script(_: Anyone) -> Response:
    return Response(files("graphval.web").joinpath("keys.js").read_bytes(), media_type="text/javascript")


def _refusal(request: Request, error: Exception) -> Response:
    """JSON for programs, and a page for people."""
    headers = None
    if isinstance(error, HTTPException):
        status, text, headers = error.status_code, error.detail, error.headers
    elif isinstance(error, RequestValidationError):
        faults = (f"{'.'.join(map(str, each['loc'][1:2]))}: {each['msg']}." for each in error.errors()[:3])
        status, text = 422, " ".join(faults)
    else:
        status, text = 503 if isinstance(error, DatabaseError) else 409, describe(error)
    if request.url.path.startswith(("/api/", "/metrics", "/health")):
        return JSONResponse({"error": text}, status, headers)
    response = page(request, "refusal", status, code=status, why=text)
    response.headers.update(headers or {})
    return response
