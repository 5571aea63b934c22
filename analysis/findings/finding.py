"""A finding is what one study's rows say, with no claim to test."""

import dataclasses
from collections.abc import Sequence

import pandas as pd

from analysis.figures.charts import Chart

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
    #: What the terminal shows in place of the sentences: a small table, and remarks on it.
    brief: pd.DataFrame | None = None
    remarks: Sequence[str] = ()
    chart: Chart | None = None

    @property
    def is_worth_showing(self) -> bool:
        """Any other has only a table to save."""
        return bool(self.sentences) or self.needs_table
