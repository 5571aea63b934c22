"""A notebook shows results as this HTML, in which a user's text stays text."""

import base64
import html
import io
from collections.abc import Iterable
from typing import TYPE_CHECKING

import pandas as pd

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_ROWS = 70


def notebook_html(
    heading: str = "", table: pd.DataFrame | None = None, figures: Iterable["Figure"] = ()
) -> str:
    """Return a heading, a table and figures as one piece of HTML. Each may be left out."""
    parts = [f"<p><strong>{html.escape(heading)}</strong></p>"] if heading else []
    if table is not None:
        digits = "{:,.4g}".format
        parts.append(table.to_html(index=False, border=0, max_rows=_MOST_ROWS, float_format=digits))
    for figure in figures:
        figure.savefig(content := io.BytesIO(), format="png", dpi=100)
        data = base64.b64encode(content.getvalue()).decode()
        parts.append(f'<img alt="A figure of these results" src="data:image/png;base64,{data}">')
    # Or Jupyter would set whatever stands between two dollar signs as mathematics.
    return f'<div class="tex2jax_ignore mathjax_ignore">{"".join(parts)}</div>'
