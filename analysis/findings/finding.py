"""A finding is what one study's rows show, with no claim to test. It has numbers, and no words."""

import dataclasses
from collections.abc import Sequence

import pandas as pd

from analysis.facts import Fact


@dataclasses.dataclass(frozen=True)
class Finding:
    """The facts that one finder gives, with the table behind them."""

    name: str  # of its table's file
    facts: Sequence[Fact]
    table: pd.DataFrame = dataclasses.field(default_factory=pd.DataFrame)
    #: True if the table is the finding, and not just the numbers behind its facts.
    needs_table: bool = False
