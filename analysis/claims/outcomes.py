"""What came of a claim or a hypothesis: verdicts and numbers, with no sentence."""

import dataclasses
from collections.abc import Collection, Iterable, Mapping, Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from analysis.claims.rules import FAILS, HOLDS, INCONCLUSIVE, all_of
from analysis.facts import Fact, fact
from analysis.hypotheses.reading import Hypothesis

#: This is the scope of a check on all the series together, which decides no verdict.
AVERAGE = "on average"
_MOST_CHECKS = 12
_WORST_FIRST = [FAILS, INCONCLUSIVE, HOLDS]


@dataclasses.dataclass(frozen=True)
class Check:
    """A claim's verdict in one game, series or cell, which `scope` names."""

    scope: str
    verdict: str
    samples: int
    facts: Sequence[Fact]
    has_run: bool = True
    is_overall: bool = False  # it sums up the checks after it

    @property
    def numbers(self) -> dict[str, object]:
        return {name: value for found in self.facts for name, value in found.numbers.items()}

    def adding(self, *facts: Fact) -> "Check":
        return dataclasses.replace(self, facts=[*self.facts, *facts])


@dataclasses.dataclass(frozen=True)
class Outcome:
    """What the rows say of one claim or hypothesis."""

    checks: list[Check]  # the case that the theory is about comes first, and gives the verdict
    table: pd.DataFrame
    #: These count the trials that it had to leave out.
    left_out_counts: Mapping[str, int] = dataclasses.field(default_factory=dict)
    studies: Collection[str] = ()  # whose rows it used
    gist: Sequence[Fact] = ()  # the answer in a line, if the first check is too long for that
    notes: Sequence[Fact] = ()  # what else the rows show
    more_tables: Mapping[str, pd.DataFrame] = dataclasses.field(default_factory=dict)
    #: These are the numbers that only a figure needs.
    plotted: Mapping[str, pd.DataFrame] = dataclasses.field(default_factory=dict)
    # The rest are filled in afterwards, and not by a claim's own module.
    id: str = ""
    hypothesis: Hypothesis | None = None  # if it is a user's
    stated_before_rows: bool | None = None

    @property
    def verdict(self) -> str:
        return self.checks[0].verdict

    @property
    def has_run(self) -> bool:
        """Say whether the rows have the case that gives the verdict."""
        return self.checks[0].has_run


def studies_in(*frames: pd.DataFrame) -> set[str]:
    """Name the studies that these rows come from."""
    return {name for rows in frames if len(rows) for name in rows["study"].unique()}


def identity(
    scope: str, is_equal: Iterable[bool], kind: str, counts: ArrayLike = 1, **numbers: object
) -> Check:
    """Judge an identity, which holds if every row is equal. A row stands for `counts` of them."""
    rows = np.fromiter(is_equal, bool)
    weights = np.broadcast_to(counts, len(rows))
    equal, total = int(weights[rows].sum()), int(weights.sum())
    if not total:
        return Check(scope, INCONCLUSIVE, 0, [fact("no_trial")])
    found = fact(kind, equal=equal, total=total, **numbers)
    return Check(scope, HOLDS if equal == total else FAILS, total, [found])


def not_run(scope: str, needs: str) -> Check:
    """Stand in for the case that a claim is about, so that no other gives its verdict."""
    return Check(scope, INCONCLUSIVE, 0, [fact("not_run", needs=needs)], has_run=False)


def overall(
    noun: str, checks: list[Check], average: Check | None = None, links: Sequence[Fact] = ()
) -> list[Check]:
    """Put first a check that needs all the others to hold, with the facts of one that decides it.

    Of many, only the worst are kept. The table has them all. The first check also gets the `links`.
    """
    if len(checks) < 2:
        return [check.adding(*links) for check in checks]
    verdict = all_of(check.verdict for check in checks)
    deciding = next(check for check in checks if check.verdict == verdict)
    holding = sum(check.verdict == HOLDS for check in checks)
    count = fact(
        f"overall_{verdict}", holding=holding, checks=len(checks), noun=noun, scope=deciding.scope
    )
    samples = sum(check.samples for check in checks)
    facts = [count, *deciding.facts, *links]
    whole = Check(f"every {noun}", verdict, samples, facts, is_overall=True)
    if len(checks) > _MOST_CHECKS:
        checks = sorted(checks, key=lambda check: _WORST_FIRST.index(check.verdict))[:_MOST_CHECKS]
    return [whole, *filter(None, [average]), *checks]
