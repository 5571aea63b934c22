"""What came of a claim or a hypothesis: verdicts and numbers, with no sentence."""

import dataclasses
from collections.abc import Collection, Mapping, Sequence
from typing import Any

import pandas as pd

from analysis.claims.rules import FAILS, HOLDS, INCONCLUSIVE, all_of
from analysis.facts import Fact, fact
from analysis.hypotheses.reading import Hypothesis

#: This is the scope of a check on all the series together, which decides no verdict.
AVERAGE = "on average"
_MOST_CHECKS = 12
_WORST_FIRST = [FAILS, INCONCLUSIVE, HOLDS]


@dataclasses.dataclass(frozen=True)
class Check:
    """A claim's verdict in one setting, which `scope` names."""

    scope: str
    verdict: str
    samples: int
    facts: Sequence[Fact]
    has_run: bool = True
    is_overall: bool = False  # it sums up the checks after it

    @property
    def numbers(self) -> dict[str, Any]:
        return {name: value for own in self.facts for name, value in own.numbers.items()}

    def adding(self, *facts: Fact) -> "Check":
        return dataclasses.replace(self, facts=[*self.facts, *facts])


@dataclasses.dataclass(frozen=True)
class Outcome:
    id: str
    checks: list[Check]  # the setting that the theory is about comes first, and gives the verdict
    table: pd.DataFrame
    #: These count the trials that it had to leave out.
    left_out_counts: Mapping[str, int] = dataclasses.field(default_factory=dict)
    studies: Collection[str] = ()  # whose rows it used
    gist: Sequence[Fact] = ()  # the answer in a line, if the first check is too long for that
    notes: Sequence[Fact] = ()  # what else the rows show
    more_tables: Mapping[str, pd.DataFrame] = dataclasses.field(default_factory=dict)
    #: These are the numbers that only a figure needs.
    plotted: Mapping[str, pd.DataFrame] = dataclasses.field(default_factory=dict)
    hypothesis: Hypothesis | None = None  # if it is a user's
    stated_before_rows: bool | None = None

    @property
    def verdict(self) -> str:
        return self.checks[0].verdict


def studies_in(*frames: pd.DataFrame) -> set[str]:
    return {name for rows in frames if len(rows) for name in rows["study"].unique()}


def identity(scope: str, is_equal: Any, kind: str, counts: Any = 1, **numbers: Any) -> Check:
    """Judge an identity, which holds if every row is equal. A row stands for `counts` of them."""
    rows = pd.Series(list(is_equal), dtype=bool).to_numpy()
    equal, total = int((rows * counts).sum()), int((rows * counts + ~rows * counts).sum())
    if not total:
        return Check(scope, INCONCLUSIVE, 0, [fact("no_trial")])
    found = fact(kind, equal=equal, total=total, **numbers)
    return Check(scope, HOLDS if equal == total else FAILS, total, [found])


def not_run(scope: str, needs: str) -> Check:
    """Stand in for the setting that a claim is about, so that no other gives its verdict."""
    return Check(scope, INCONCLUSIVE, 0, [fact("not_run", needs=needs)], has_run=False)


def overall(noun: str, checks: list[Check], average: Check | None = None) -> list[Check]:
    """Put first a check that needs all the others to hold, with the facts of one that decides it.

    Of many, only the worst are kept. The table has them all.
    """
    if len(checks) < 2:
        return checks
    verdict = all_of(check.verdict for check in checks)
    deciding = next(check for check in checks if check.verdict == verdict)
    holding = sum(check.verdict == HOLDS for check in checks)
    count = fact(
        f"overall_{verdict}", holding=holding, checks=len(checks), noun=noun, scope=deciding.scope
    )
    samples = sum(check.samples for check in checks)
    whole = Check(f"every {noun}", verdict, samples, [count, *deciding.facts], is_overall=True)
    if len(checks) > _MOST_CHECKS:
        checks = sorted(checks, key=lambda check: _WORST_FIRST.index(check.verdict))[:_MOST_CHECKS]
    return [whole, *filter(None, [average]), *checks]
