"""A claim as its reader meets it: an outcome, with its words and figures."""

import dataclasses
from collections.abc import Mapping
from functools import cached_property
from typing import TYPE_CHECKING, Any

import pandas as pd
import yaml

from analysis.claims.as_hypotheses import FIELDS
from analysis.claims.outcomes import AVERAGE, Outcome
from analysis.claims.rules import FAILS, HOLDS
from analysis.figures.charts import Chart, readable
from analysis.notebook_html import notebook_html
from analysis.report.claims.clauses import CLAUSES
from analysis.report.claims.cost_charts import cost_charts
from analysis.report.claims.hypotheses import hypothesis_charts, notes_on, text_of
from analysis.report.claims.strength_charts import strength_charts
from analysis.report.claims.texts import TEXTS
from analysis.report.phrasing import clauses
from analysis.vocabulary import CLAIM_FAMILIES
from analysis.wording import left_out_note, listed

if TYPE_CHECKING:
    from matplotlib.figure import Figure


@dataclasses.dataclass(frozen=True)
class Part:
    """The claim in one setting. `measurement` has its `numbers` in words."""

    scope: str
    verdict: str
    measurement: str
    samples: int
    numbers: Mapping[str, Any]


class Claim:
    """A claim or a hypothesis, with its verdict: `holds`, `fails` or `inconclusive`.

    `parts` has the verdict, the measurement and the numbers in each setting, `table` the rows
    behind them, and `figures()` the figures.
    """

    def __init__(self, outcome: Outcome) -> None:
        self.outcome, hypothesis = outcome, outcome.hypothesis
        self.id, self.verdict, self.table = outcome.id, outcome.verdict, outcome.table
        self.more_tables, self.stated_before_rows = outcome.more_tables, outcome.stated_before_rows
        text = text_of(hypothesis) if hypothesis else TEXTS[outcome.id]
        self.title, self.label, self.statement, self.prediction, self.rule = text
        self.parts = [
            Part(own.scope, own.verdict, clauses(own.facts, CLAUSES), own.samples, own.numbers)
            for own in outcome.checks
        ]
        #: This says in a line what decided the verdict.
        self.gist = clauses(outcome.gist, CLAUSES) or self.parts[0].measurement
        if not (outcome.gist or outcome.checks[0].is_overall or len(self.parts) == 1):
            self.gist += f" ({self.parts[0].scope})"
        self.findings = [f"{clauses([note], CLAUSES)}." for note in outcome.notes]
        self.findings += notes_on(hypothesis) if hypothesis else []
        self.cut_short = outcome.left_out_counts.get("cut_short", 0)
        self.failed = outcome.left_out_counts.get("failed", 0)
        self.left_out = left_out_note(self.cut_short, self.failed)
        #: These are the other settings in which the claim fails, though it does not in its own.
        self.exceptions = [
            own.scope
            for own in self.parts
            if own.verdict == FAILS != self.verdict and own.scope != AVERAGE
        ]

    @property
    def verdict_text(self) -> str:
        """Return the verdict with its exceptions, as in `holds on uniform trees; not on mnk`."""
        if not self.exceptions:
            return self.verdict
        contrast = "not" if self.verdict == HOLDS else FAILS
        return f"{self.verdict} on {self.parts[0].scope}; {contrast} on {listed(self.exceptions)}"

    @property
    def as_hypothesis(self) -> str:
        """Return a built-in claim's keys, to copy under `hypotheses`, if it has that form."""
        if self.outcome.hypothesis or self.id not in FIELDS:
            return ""
        fields = {"study": "STUDY", **FIELDS[self.id]}
        return str(
            yaml.safe_dump(fields, default_flow_style=True, sort_keys=False, width=999)
        ).strip()

    @cached_property
    def charts(self) -> list[Chart]:
        if hypothesis := self.outcome.hypothesis:
            charts = hypothesis_charts(hypothesis, self.outcome)
        else:
            is_cost = CLAIM_FAMILIES[self.id] == "cost"
            charts = (cost_charts if is_cost else strength_charts)(self.outcome)
        return [chart.replaced(caption=chart.caption + self.left_out) for chart in charts]

    def figures(self) -> "list[Figure]":
        from analysis.figures.drawing import draw  # a verdict need not wait for Matplotlib

        return [draw(readable(chart)) for chart in self.charts if not chart.points.empty]

    @property
    def parts_in_words(self) -> list[dict[str, Any]]:
        names = ("scope", "verdict", "measurement", "samples")
        return [{name: getattr(part, name) for name in names} for part in self.parts]

    def _repr_html_(self) -> str:
        heading = f"{self.id}: {self.verdict_text}. {self.statement}{self.left_out}"
        return notebook_html(heading, pd.DataFrame(self.parts_in_words), self.figures())

    def __repr__(self) -> str:
        return "\n".join(
            [f"{self.id}: {self.verdict}" + (f".{self.left_out}" if self.left_out else "")]
            + [f"  {part.verdict}, {part.scope}: {part.measurement}" for part in self.parts]
        )
