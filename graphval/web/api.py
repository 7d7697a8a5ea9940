"""What programs call: scores, each task's standing, a health check and metrics."""

from contextlib import suppress
from datetime import datetime
from typing import Annotated, Any

from fastapi import APIRouter, Request, Response
from fastapi.responses import JSONResponse
from prometheus_client import CONTENT_TYPE_LATEST, CollectorRegistry, Gauge, generate_latest
from pydantic import BaseModel, ConfigDict, Field, StrictInt, StrictStr

from graphval.base.errors import DatabaseError
from graphval.web.guard import Anyone, Program
from graphval.web.rendering import page
from graphval.web.service import service_of
from graphval.workflows.review.overview import overview
from graphval.workflows.scoring import NO_GUARANTEE

router = APIRouter()

_GAUGES = {
    "guaranteed": "1 if the predictions in the graph are under a guarantee.",
    "max_error_rate": "The guaranteed ceiling on the share of wrong predictions.",
    "estimated_error_rate": "The estimated share of wrong predictions.",
    "max_missed_value": "The guaranteed ceiling on the value that is missed.",
    "rows_waiting": "The audit's rows that have no answer.",
    "run_timestamp_seconds": "When the run whose predictions are in the graph started.",
}


class Scoring(BaseModel):
    model_config = ConfigDict(extra="forbid")

    keys: list[StrictStr | Annotated[StrictInt, Field(gt=-(10**18), lt=10**18)]] = Field(
        min_length=1, max_length=1000, description="The keys of up to 1,000 nodes."
    )
    reasons: bool = Field(False, description="Add what each score fell without.")
    write: bool = Field(False, description="Keep each unlabelled node's first score on it.")


@router.post("/api/tasks/{name}/score")
def score(request: Request, _: Program, name: str, wanted: Scoring) -> dict[str, Any]:
    """Score nodes now, with the model of the predictions in force. A key that no node has gets `found: false`."""
    scores = service_of(request).desk(name).scorer.score(wanted.keys, with_reasons=wanted.reasons, write=wanted.write)
    return {"run_id": scores[0]["run_id"], "guaranteed": False, "note": NO_GUARANTEE, "scores": scores}


@router.get("/api/tasks")
def tasks(request: Request, _: Program) -> dict[str, list[str]]:
    """The names of the tasks."""
    return {"tasks": list(service_of(request).tasks)}


@router.get("/api/tasks/{name}")
def standing(request: Request, _: Program, name: str) -> dict[str, Any]:
    """How the task stands. Its bounds are null unless `guaranteed` is true."""
    desk = service_of(request).desk(name)
    return {key: value for key, value in overview(desk.connection, desk.task).items() if key != "agreement"}


@router.get("/health")
def health(request: Request) -> Response:
    """200 if Neo4j answers, and otherwise 503. It needs no token."""
    try:
        service_of(request).connection.read("RETURN 1")
    except DatabaseError:
        return JSONResponse({"status": "Neo4j does not answer"}, 503)
    return JSONResponse({"status": "ok"})


@router.get("/metrics")
def metrics(request: Request, _: Program) -> Response:
    """Each task's standing, and the service's requests, for Prometheus."""
    service, registry = service_of(request), CollectorRegistry()
    up = Gauge("graphval_neo4j_up", "1 if Neo4j answers.", registry=registry)
    gauges = {name: Gauge(f"graphval_{name}", text, ["task"], registry=registry) for name, text in _GAUGES.items()}
    with suppress(DatabaseError):
        for task, where in service.tasks.items():
            facts = overview(service.connection, where)
            facts["rows_waiting"] = facts["audit"] and facts["audit"]["unanswered"]
            facts["run_timestamp_seconds"] = (
                facts["started_at"] and datetime.fromisoformat(facts["started_at"]).timestamp()
            )
            for name in (name for name in gauges if facts[name] is not None):
                gauges[name].labels(task).set(facts[name])
        up.set(1)
    return Response(
        generate_latest(registry) + generate_latest(request.app.state.requests), media_type=CONTENT_TYPE_LATEST
    )


@router.get("/api/openapi.json", include_in_schema=False)
def specification(request: Request, _: Anyone) -> dict[str, Any]:
    bearer = {"securitySchemes": {"token": {"type": "http", "scheme": "bearer"}}}
    found: dict[str, Any] = request.app.openapi()
    return found | {"components": found["components"] | bearer, "security": [{"token": []}]}


@router.get("/api", include_in_schema=False)
def documentation(request: Request, _: Anyone) -> Response:
    return page(
        request,
        "api",
        api=request.app.openapi(),
        base=str(request.base_url).rstrip("/"),
        tasks=list(service_of(request).tasks),
    )
