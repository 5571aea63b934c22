"""A finding is what one study's rows say, with no claim to test."""

import dataclasses
from collections.abc import Sequence

import pandas as pd

from analysis.claims.verdicts import spoken
from analysis.stats.intervals import Interval
from analysis.tables.measures import Measured

MEASURE_NAMES = {
    "seconds": "time",
    "depth": "depth reached",
    "mistake": "mistake rate",
    "solved": "share solved",
}


@dataclasses.dataclass(frozen=True)
class Finding:
    name: str  # of its table's file
    title: str
    sentences: Sequence[str]
    table: pd.DataFrame = dataclasses.field(default_factory=pd.DataFrame)
    method: str = ""
    #: True if the table is the finding, and not just the numbers behind its sentences.
    needs_table: bool = False
    #: A report's opening takes these of the sentences; by default, the first.
    headlines: Sequence[str] = ()


def change_text(measured: Measured, change: Interval, elo: Interval | None = None) -> str:
    """Write `nodes ×0.42 (95%: 0.4 to 0.44)` or `score +0.120 (95%: ...), or +85 Elo`."""
    name = MEASURE_NAMES.get(measured.measure, measured.measure)
    if measured.is_cost:
        return f"{name} ×{spoken(change, ratio_style(change.estimate))}"
    text = f"{name} {spoken(change, '+z.3f' if measured.is_share else '+z,.2f')}"
    return f"{text}, or {elo.estimate:+z.0f} Elo" if elo else text


def ratio_style(ratio: float) -> str:
    return ",.0f" if ratio >= 100 else "#.3g"
