"""How results look in a notebook. All text is escaped."""

from collections.abc import Iterable, Mapping
from html import escape
from typing import Any

import pandas as pd


def card(headline: str, notes: Iterable[str | None] = (), tables: Mapping[str, Any] | None = None) -> str:
    """A headline, some sentences, and those of the `tables` that have rows, each under its title."""
    parts = [f"<p><b>{escape(headline)}</b></p>", *(f"<p>{escape(note)}</p>" for note in notes if note)]
    for title, rows in (tables or {}).items():
        if rows is not None and len(rows):
            table = pd.DataFrame(rows).to_html(index=False, max_rows=40, na_rep="", float_format="{:.4g}".format)
            parts.append(f"<p>{escape(title)}</p>{table}")
    return f"<div>{''.join(parts)}</div>"


class Page(str):
    """A whole HTML page. It is its own text, and a notebook shows it in a frame."""

    def _repr_html_(self) -> str:
        return f'<iframe sandbox srcdoc="{escape(self)}" style="width: 100%; height: 50rem; border: 0"></iframe>'
