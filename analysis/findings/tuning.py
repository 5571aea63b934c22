"""A tuning's answer is its validation alone. The rest shows how the winner was found."""

from collections.abc import Iterator

import pandas as pd

from analysis.facts import Fact, fact
from analysis.findings.finding import Finding
from analysis.runs.factors import overrides_of
from analysis.runs.loading import Run
from analysis.runs.manifest import StudyPlan
from analysis.stats.playoff import BLEND, STAGES, TUNING, VALIDATION, playoff_winner
from analysis.tables.summaries import interval_columns, interval_of
from analysis.wording import factor_of


class TuningResults:
    """`table` has a row for each cell of the study."""

    def __init__(self, run: Run, study: StudyPlan, table: pd.DataFrame) -> None:
        assert study.tuning
        self.study, self.plan = study, study.tuning
        self.is_finished = len(run.rows_of(study)) >= study.trials
        self.factors = [factor_of(key) for key in self.plan.space if factor_of(key) in table]
        self.candidates = table[table["stage"] == TUNING].sort_values("candidate")
        self._earlier = table.loc[table["stage"] == VALIDATION, "finals_after"]
        finals = table[table["finals_after"].isin([self.plan.candidates])]
        self.playoff, self.validation = (finals[finals["stage"] == stage] for stage in STAGES[1:])

    def finding(self) -> Finding:
        stages = pd.concat([self.playoff, self.validation])
        results = ["pairs", *interval_columns(stages, "score", "elo")]
        table = stages[["stage", "candidate", *self.factors, *results]]
        return Finding(
            "validation",
            list(self._facts()) if self.is_finished else [fact("unfinished")],
            table.assign(candidate=table["candidate"].map(finalist_name)),
            needs_table=not table.empty,
        )

    def _winner(self) -> pd.Series:
        if len(self.validation):
            return self.validation.iloc[0]
        playoff, numbers = self.playoff, self.playoff["candidate"]
        pairs = playoff[["pairs", "cut_short", "failed"]].sum(axis=1)
        scores = (playoff["score"] * playoff["pairs"] / pairs).fillna(0)
        winner = playoff_winner(dict(zip(numbers, scores, strict=True)), pairs.max())
        return playoff[numbers == winner].iloc[0]

    def _facts(self) -> Iterator[Fact]:
        winner, plan = self._winner(), self.plan
        yield self._answer(winner)
        kind = "blend_wins" if winner["candidate"] == BLEND else "candidate_wins"
        keys = overrides_of(winner, self.factors)
        yield fact(kind, winner=keys, number=winner["candidate"], tried=plan.candidates)
        if 0 < plan.fresh_openings < plan.validation_pairs:
            yield fact("few_openings", fresh=plan.fresh_openings, pairs=plan.validation_pairs)
        if looks := int((self._earlier != plan.candidates).sum()):
            yield fact("earlier_winners", looks=looks)

    def _answer(self, winner: pd.Series) -> Fact:
        if not self.plan.fresh_openings:
            return fact("no_fresh_openings")
        if not winner["pairs"]:
            return fact("no_validation")
        _, low, high, *_ = interval_of(winner, "score").at_worst
        kind = "gain" if low > 0.5 else "weaker" if high < 0.5 else "no_clear_gain"
        return fact(kind, elo=interval_of(winner, "elo"), pairs=winner["pairs"])


def finalist_name(candidate: int) -> str:
    """Name a finalist of the playoff, by its number."""
    return "blend" if candidate == BLEND else f"number {candidate}"
