"""Pages from templates. Everything in them is escaped."""

from importlib.resources import files
from typing import Any
from urllib.parse import quote

import jinja2
from fastapi import Request
from fastapi.responses import HTMLResponse

from graphval.bounds.wording import at_most
from graphval.network.classes import as_text
from graphval.web import pictures


def task_url(name: str, *more: str) -> str:
    return "/".join(["/tasks", quote(name, safe=""), *more])


_templates = jinja2.Environment(
    loader=jinja2.FileSystemLoader(str(files("graphval.web"))),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.globals |= {"task_url": task_url, "pictures": pictures}
_templates.filters |= {
    "number": "{:,.0f}".format,
    "text": as_text,
    "at_most": at_most,
    "minute": lambda time: time[:16].replace("T", " "),
}


def page(request: Request, template: str, status: int = 200, /, **values: Any) -> HTMLResponse:
    known = {"person": getattr(request.state, "person", None), "name": None, "here": None}
    return HTMLResponse(_templates.get_template(f"{template}.html").render(known | values), status)
