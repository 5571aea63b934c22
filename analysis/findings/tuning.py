"""A tuning's answer is its validation alone. The rest shows how the winner was found."""

import math
from collections.abc import Iterator

import pandas as pd

from analysis.claims.verdicts import spoken
from analysis.figures.charts import Chart, points_of
from analysis.findings.finding import Finding
from analysis.runs.factors import is_scale, overrides_of, title, value_label
from analysis.runs.loading import Run
from analysis.runs.manifest import StudyPlan
from analysis.stats.playoff import BLEND, STAGES, TUNING, VALIDATION, playoff_winner
from analysis.tables.summaries import interval_columns, interval_of
from analysis.wording import factor_of, plural

_METHOD = (
    "Scores in tuning and in the playoff chose the winner, so they flatter it. Only the validation "
    "measures a gain: where there is none, it reports one in at most 1 run of 40."
)
_SMOOTHING = 10  # candidates


class TuningResults:
    """`table` has a row for each cell of the study."""

    def __init__(self, run: Run, study: StudyPlan, table: pd.DataFrame) -> None:
        assert study.tuning
        self._study, self._plan = study, study.tuning
        self.is_finished = len(run.rows_of(study)) >= study.trials
        self._factors = [factor_of(key) for key in self._plan.space if factor_of(key) in table]
        self._candidates = table[table["stage"] == TUNING].sort_values("candidate")
        self._earlier = table.loc[table["stage"] == VALIDATION, "finals_after"]
        finals = table[table["finals_after"].isin([self._plan.candidates])]
        self._playoff, self._validation = (finals[finals["stage"] == own] for own in STAGES[1:])

    @property
    def sentences(self) -> list[str]:
        if not self.is_finished:
            return ["It is unfinished, so has no answer yet."]
        return list(self._sentences())

    def finding(self) -> Finding:
        stages = pd.concat([self._playoff, self._validation])
        table = stages[
            [
                "stage",
                "candidate",
                *self._factors,
                "pairs",
                *interval_columns(stages, "score", "elo"),
            ]
        ]
        return Finding(
            "validation",
            "The winner, and its validation",
            self.sentences,
            table.assign(candidate=table["candidate"].map(_name)),
            _METHOD,
            needs_table=not table.empty,
            headlines=self.sentences[:2],
        )

    def _winner(self) -> pd.Series:
        if len(self._validation):
            return self._validation.iloc[0]
        playoff = self._playoff.set_index("candidate", drop=False)
        pairs = playoff[["pairs", "cut_short", "failed"]].sum(axis=1)
        scores = (playoff["score"] * playoff["pairs"] / pairs).fillna(0)
        return playoff.loc[playoff_winner(scores.to_dict(), pairs.max())]

    def _sentences(self) -> Iterator[str]:
        winner, plan = self._winner(), self._plan
        yield self._verdict(winner)
        origin = (
            "which blends the best candidates"
            if winner["candidate"] == BLEND
            else f"candidate {_name(winner['candidate'])}"
        )
        yield (
            f"The winner is {overrides_of(winner, self._factors)}, {origin} "
            f"of the {plan.candidates:,} tried."
        )
        if 0 < plan.fresh_openings < plan.validation_pairs:
            yield (
                f"The game has too few openings: {plural(plan.fresh_openings, 'fresh one')}, for "
                f"validation_pairs={plan.validation_pairs}. Raise opening_plies."
            )
        if looks := int((self._earlier != plan.candidates).sum()):
            yield (
                f"The same openings validated {plural(looks, 'earlier winner')}. Raising "
                "candidates until a gain shows makes one likely by chance; try another seed."
            )

    def _verdict(self, winner: pd.Series) -> str:
        if not self._plan.fresh_openings:
            return (
                "No gain can be measured: the game has too few openings, and tuning met them all. "
                "Raise opening_plies, or lower pairs."
            )
        if not winner["pairs"]:
            return "No gain can be measured, since no pair of the validation has a score."
        score, elo = interval_of(winner, "score"), spoken(interval_of(winner, "elo"), "+z.0f")
        pairs = plural(winner["pairs"], "pair")
        match = f"against the opponent, in {pairs} on openings that tuning never met"
        if score.at_worst.low > 0.5:
            return f"The gain is {elo} Elo {match}."
        standing = "is weaker, at" if score.at_worst.high < 0.5 else "stands at"
        return f"No clear gain: the winner {standing} {elo} Elo {match}."

    def charts(self) -> Iterator[Chart]:
        name, candidates = self._study.name, self._candidates
        if len(self._playoff):
            yield self._validation_chart()
        each = pd.DataFrame({"x": candidates["candidate"], "y": candidates["score"]})
        trend = each["y"].rolling(_SMOOTHING, center=True).mean()
        yield Chart(
            f"{name}.progress",
            f"Each candidate's score on the shared openings, in the order drawn, "
            f"and the mean of {_SMOOTHING} in a row.",
            pd.concat(
                [
                    each.assign(series="candidate"),
                    each.assign(y=trend, series=f"mean of {_SMOOTHING}"),
                ],
                ignore_index=True,
            ),
            x_title="candidate",
            y_title="score",
            references=(0.5,),
            is_scattered=True,
        )
        logarithmic = list(map(factor_of, self._plan.logarithmic))
        for factor in self._factors:
            used = candidates.dropna(subset=factor) if "_params_" in factor else candidates
            x = (
                used[factor]
                if is_scale(used[factor])
                else used[factor].astype(object).map(value_label)
            )
            is_marked = len(self._validation) and is_scale(used[factor])
            mark = float(self._validation[factor].astype(float).iat[0]) if is_marked else math.nan
            yield Chart(
                f"{name}.{factor}",
                f"Each candidate's score against its {title(factor)}. The others vary too."
                + ("" if math.isnan(mark) else " The line marks the winner's."),
                pd.DataFrame({"x": x, "y": used["score"]}),
                x_title=title(factor),
                y_title="score",
                log_x=factor in logarithmic,
                references=(0.5,),
                x_reference=None if math.isnan(mark) else mark,
                is_scattered=True,
            )

    def _validation_chart(self) -> Chart:
        luckiest = self._candidates.nlargest(1, "score")
        stages = pd.concat(
            [luckiest, self._playoff.sort_values("candidate"), self._validation], ignore_index=True
        )
        stages = stages.assign(series=stages["stage"], who=stages["candidate"].map(_name))
        return Chart(
            f"{self._study.name}.validation",
            "Elo over the opponent, with 95% intervals: the best score in tuning, and the "
            "finalists' in each later stage. Only a validation is unbiased.",
            points_of(stages, "who", "elo"),
            x_title="finalist",
            y_title="Elo",
            series_title="stage",
            references=(0,),
        )


def _name(candidate: int) -> str:
    return "blend" if candidate == BLEND else f"number {candidate}"
