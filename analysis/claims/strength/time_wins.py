"""More time wins more."""

from analysis.claims.outcomes import Outcome
from analysis.claims.rising_scores import Series, rising_score
from analysis.facts import Fact, fact
from analysis.runs.loading import Run


def check(run: Run) -> Outcome | None:
    return rising_score(run, "time_wins", _depths)


def _depths(series: Series) -> list[Fact]:
    known = series.trend.measured.cells.assign(depth=series.depths).dropna()
    if len(known) < 2:
        return []
    (shortest, first), (longest, last) = known.to_numpy(float)[[0, -1]]
    ends = {"first": first, "shortest": shortest, "last": last, "longest": longest}
    return [fact("depths_reached", series=series.trend.name, **ends)]
