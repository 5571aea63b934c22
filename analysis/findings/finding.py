"""A finding is what one study's rows say, with no claim to test."""

import dataclasses
from collections.abc import Sequence

import pandas as pd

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
