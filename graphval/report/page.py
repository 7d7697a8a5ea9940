"""A run as one self-contained HTML page. Every name is escaped, and the page has no script."""

from collections.abc import Sequence
from importlib.resources import files

import jinja2

from graphval.report import page_charts, page_verdict, wording
from graphval.report.wording import Facts

_templates = jinja2.Environment(
    loader=jinja2.FileSystemLoader(str(files("graphval.report"))),
    autoescape=True,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_templates.globals |= {"wording": wording, "charts": page_charts, "verdicts": page_verdict}
_templates.filters |= {
    "number": "{:,}".format,
    "name": wording.class_name,
    "minute": lambda time: time[:16].replace("T", " "),
    "score": lambda value: "undefined" if value is None else f"{value:.3f}",
}


def render_page(facts: Facts, earlier: Sequence[Facts] = ()) -> str:
    """`facts` is a run's JSON object with its task and status. `earlier` is the task's validations, oldest first."""
    scored = facts["kind"] in ("evaluate", "compare")
    template = _templates.get_template("page_evaluation.html" if scored else "page_predictions.html")
    return template.render(run=facts, earlier=list(earlier), state=page_verdict.state(facts))
