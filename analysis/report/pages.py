"""A report is one HTML page that needs no other file. Its templates use these filters."""

import base64
import functools
import re
from collections.abc import Callable, Iterable

import pandas as pd
from markupsafe import Markup, escape

from analysis.report import templating
from analysis.report.glossary import Glossary
from analysis.report.sections import as_csv
from analysis.report.table_text import as_text
from analysis.row_types import Row, Scalar
from analysis.runs.axes import varying
from analysis.runs.factors import factors_of, labels, with_game_labels
from analysis.runs.loading import Run
from analysis.runs.manifest import factor_defaults
from analysis.stats.intervals import spoken
from analysis.wording import ALWAYS_NAMED


def render_page(template: str, runs: Iterable[Run], /, **content: object) -> str:
    """Fill in a page about these runs."""
    counters: list[str] = []
    defaults: dict[str, Scalar] = {}
    for run in runs:
        counters += run.manifest["counters"]
        defaults |= factor_defaults(run.manifest)
    filters: dict[str, Callable[..., object]] = {
        "as_text": as_text,
        "as_csv": lambda table: as_csv(table).encode(),
        "unsaid": functools.partial(_unsaid, set()),
        "formula": _formula,
        "swept": functools.partial(swept, counters),
        "fixed": functools.partial(_fixed, defaults),
        "spoken": spoken,
        "explained": Glossary().explained,
        "thousands": "{:,}".format,
        "base64": lambda content: base64.b64encode(content).decode(),
    }
    return templating.render(template, filters, **content)


def _unsaid(said: set[str], sentences: Iterable[str]) -> list[str]:
    """Keep those that the page has not had yet."""
    new = [sentence for sentence in dict.fromkeys(sentences) if sentence and sentence not in said]
    said.update(new)
    return new


def _formula(text: str) -> Markup:
    """Write `b^(d+1)` with a real exponent, variables in italics, and no break in a term."""
    text = re.sub(r" ([−+×/]) ", "\N{NO-BREAK SPACE}\\1\N{NO-BREAK SPACE}", text)
    slanted = re.sub(r"(?<![\w'&;#])([bdkST])(?![\w;])", r"<var>\1</var>", str(escape(text)))
    return Markup(re.sub(r"\^(?:\(([^()]*)\)|(<var>.</var>|\w))", r"<sup>\1\2</sup>", slanted))


def swept(counters: list[str], table: pd.DataFrame) -> pd.DataFrame:
    """Return a study's table without the factors that tell no cells apart."""
    if table.empty:
        return table
    table = with_game_labels(table)
    factors = factors_of(table)
    # A test's decision is given above the table, in words that fit its bounds.
    measures = [name for name in table if name not in (*factors, "sprt")]
    counts = table.filter(["cut_short", "failed", *counters])
    quiet = counts.columns[~counts.any()]
    return table[[*varying(table), *measures]].drop(columns=quiet)


def _fixed(defaults: Row, table: pd.DataFrame) -> str:
    """Return the keys' values that all the cells of a study share."""
    if table.empty:
        return ""
    table = with_game_labels(table)
    shared = [
        name
        for name in factors_of(table)
        if table[name].nunique(dropna=False) == 1
        and pd.notna(table[name].iat[0])
        and (defaults.get(name) != table[name].iat[0] or name.partition("_")[2] in ALWAYS_NAMED)
    ]
    return labels(table.head(1), shared)[0]
