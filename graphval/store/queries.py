"""The queries in `cypher/`, with users' names filled in.

A query file is a Jinja template. Whatever it prints with `{{ }}` passes through `quote`, so a name cannot
become Cypher. Values are never printed: they are parameters.
"""

from importlib.resources import files

import jinja2

from graphval.base.errors import InputError


def quote(name: object) -> str:
    """A node label, relationship type or property name as Cypher text."""
    text = str(name)
    if not text or "\0" in text:
        raise InputError(f"Neo4j cannot use {text!r} as a name. Give one that is not empty and has no NUL.")
    # Neo4j decodes \u escapes before it looks for the closing backtick, so backslashes are escaped too.
    return "`" + text.replace("\\", "\\u005C").replace("`", "``") + "`"


_templates = jinja2.Environment(
    loader=jinja2.FileSystemLoader(str(files("graphval.cypher"))),
    finalize=quote,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)


def render(file: str, /, **names: object) -> str:
    """The text of `cypher/FILE.cypher`."""
    return _templates.get_template(f"{file}.cypher").render(names)


def query(file: str, /, **names: object) -> str:
    """`cypher/FILE.cypher`, ready to run on every supported Neo4j."""
    return "CYPHER 5\n" + render(file, **names)
