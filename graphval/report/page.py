"""A run as one self-contained HTML page. Every name is escaped, and the page has no script."""

import re
from collections.abc import Sequence
from importlib.resources import files

import jinja2
from markupsafe import Markup, escape

from graphval.report import inputs, page_charts, page_cover, page_verdict, statements, wording, worth
from graphval.report.wording import Facts


def _code(text: str) -> Markup:
    """`text`, escaped, with options and whatever it has between backticks set as code."""
    return Markup(re.sub(r"`([^`]+)`|(?<!\S)(--[a-z-]+)", r"<code>\1\2</code>", str(escape(text))))


_templates = jinja2.Environment(
    loader=jinja2.FileSystemLoader(str(files("graphval.report"))),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.globals |= {"wording": wording, "charts": page_charts, "verdicts": page_verdict}
_templates.globals |= {"inputs": inputs, "statements": statements, "worth": worth, "cover": page_cover}
_templates.filters |= {
    "number": "{:,}".format,
    "percent": lambda share: "" if share is None else f"{share:.1%}",
    "code": _code,
    "plain": wording.plain,
    "name": wording.class_name,
    "minute": lambda time: time[:16].replace("T", " "),
    "score": lambda value: "undefined" if value is None else f"{value:.3f}",
}


def render_page(facts: Facts, earlier: Sequence[Facts] = ()) -> str:
    """`facts` is a run's JSON object with its task and status. `earlier` is the task's validations, oldest first."""
    scored = facts["kind"] in ("evaluate", "compare")
    template = _templates.get_template("page_evaluation.html" if scored else "page_predictions.html")
    return template.render(run=facts, earlier=list(earlier), state=page_verdict.state(facts))
