"""More time wins more."""

from analysis.claims.outcomes import Outcome
from analysis.claims.rising_scores import LimitSeries, rising_score
from analysis.facts import Fact, fact
from analysis.runs.loading import Run

AS_HYPOTHESIS = {"measure": "score", "rises_with": "agent.time_ms"}


def check(run: Run) -> Outcome | None:
    return rising_score(run, AS_HYPOTHESIS, _depths)


def _depths(series: LimitSeries) -> list[Fact]:
    known = series.trend.measured.cells.assign(depth=series.depths).dropna()
    if len(known) < 2:
        return []
    (shortest, first), (longest, last) = known.to_numpy(float)[[0, -1]]
    ends = {"first": first, "shortest": shortest, "last": last, "longest": longest}
    return [fact("depths_reached", series=series.trend.name, **ends)]
