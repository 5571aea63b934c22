"""A claim as its reader meets it: an outcome, with its words and figures."""

import dataclasses
import functools
from collections.abc import Mapping
from typing import TYPE_CHECKING

import pandas as pd
import yaml

from analysis.claims import module_of
from analysis.claims.outcomes import AVERAGE, Outcome
from analysis.claims.rules import FAILS, HOLDS
from analysis.figures.charts import Chart, readable
from analysis.notebook_html import notebook_html
from analysis.report.claims.hypotheses import hypothesis_charts, notes_on, text_of
from analysis.report.claims.texts import SHARED_CLAUSES, ClaimText
from analysis.report.phrasing import clauses
from analysis.row_types import Row
from analysis.wording import left_out_note, listed

if TYPE_CHECKING:
    from matplotlib.figure import Figure


_BUILT_IN = "analysis.report.claims.built_in"


@dataclasses.dataclass(frozen=True)
class Part:
    """The claim in one game, series or cell. `measurement` has its `numbers` in words."""

    scope: str
    verdict: str
    measurement: str
    samples: int
    numbers: Mapping[str, object]


class Claim:
    """A claim or a hypothesis, with its verdict: `holds`, `fails` or `inconclusive`.

    `parts` has the verdict, the measurement and the numbers of each test of it, `table` the rows
    behind them, and `figures()` the figures.
    """

    def __init__(self, outcome: Outcome) -> None:
        self.outcome, hypothesis = outcome, outcome.hypothesis
        self.id, self.verdict, self.table = outcome.id, outcome.verdict, outcome.table
        self.more_tables, self.stated_before_rows = outcome.more_tables, outcome.stated_before_rows
        text: ClaimText = text_of(hypothesis) if hypothesis else module_of(self.id, _BUILT_IN).TEXT
        self.title, self.label, self.statement = text.title, text.label, text.statement
        self.prediction, self.rule, self.study_needs = text.prediction, text.rule, text.study_needs
        self._keys = text.as_hypothesis
        worded = functools.partial(clauses, templates={**SHARED_CLAUSES, **text.clauses})
        self.parts = [
            Part(check.scope, check.verdict, worded(check.facts), check.samples, check.numbers)
            for check in outcome.checks
        ]
        #: This says in a line what decided the verdict.
        self.gist = worded(outcome.gist) or self.parts[0].measurement
        if not (outcome.gist or outcome.checks[0].is_overall or len(self.parts) == 1):
            self.gist += f" ({self.parts[0].scope})"
        self.findings = [f"{worded([note])}." for note in outcome.notes]
        self.findings += notes_on(hypothesis) if hypothesis else []
        self.cut_short = outcome.left_out_counts.get("cut_short", 0)
        self.failed = outcome.left_out_counts.get("failed", 0)
        self.left_out = left_out_note(self.cut_short, self.failed)
        #: These are the other parts in which the claim fails, though it does not in the first.
        self.exceptions = [
            part.scope
            for part in self.parts
            if part.verdict == FAILS != self.verdict and part.scope != AVERAGE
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
        if not self._keys:
            return ""
        keys = {"study": "STUDY", **self._keys}
        return yaml.safe_dump(keys, default_flow_style=True, sort_keys=False, width=999).strip()

    @functools.cached_property
    def charts(self) -> list[Chart]:
        outcome, charts = self.outcome, []
        if outcome.hypothesis:
            charts = hypothesis_charts(outcome.hypothesis, outcome)
        elif any(map(len, [self.table, *outcome.plotted.values()])):
            draw = module_of(self.id, _BUILT_IN).charts
            charts = list(draw(self.table, **self.more_tables, **outcome.plotted))
        return [chart.noting(self.left_out) for chart in charts]

    def figures(self) -> "list[Figure]":
        from analysis.figures.drawing import draw  # a verdict need not wait for Matplotlib

        return [draw(readable(chart)) for chart in self.charts if not chart.points.empty]

    @property
    def parts_in_words(self) -> list[Row]:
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
