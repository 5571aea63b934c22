"""A forfeit is a result, but one that a reader must be told of."""

from collections.abc import Iterator

import pandas as pd

from analysis.runs.loading import Run
from analysis.stats.matches import faults_in
from analysis.wording import SIDES, plural

_MOST_LINES, _LONGEST_DETAIL = 12, 240


def forfeits(run: Run) -> pd.DataFrame:
    """Count the games that each side lost by each kind of fault, and quote one such fault."""
    if run.pairs.empty:
        return pd.DataFrame()
    names = [f"{side}_{key}" for side in SIDES for key in ("player", "name")]
    games = faults_in(run.pairs, "study", *run.pairs.filter(names))
    if (games := games[games["ending"] == "forfeit"]).empty:
        return pd.DataFrame()

    def of_the_loser(key: str) -> pd.Series:
        sides = games.reindex(columns=[f"agent_{key}", f"opponent_{key}"]).astype(object)
        return sides.iloc[:, 0].where(games["fault_side"] == "agent", sides.iloc[:, 1])

    who = games["fault_side"].astype(object)
    for name in map(of_the_loser, ("player", "name")):
        who = name.where(name.notna(), who)
    faults = games[["study", "fault", "fault_detail"]].astype("str").assign(name=who)
    by_kind = faults.groupby(["study", "name", "fault"])["fault_detail"]
    return by_kind.agg(games="size", example="first").reset_index()


def forfeit_warnings(run: Run) -> Iterator[str]:
    """Tell who forfeited, how often and why."""
    table = forfeits(run)
    for study, name, fault, games, example in table.head(_MOST_LINES).to_numpy():
        lost = f"{name} lost {plural(games, 'game')} by {fault}"
        yield f"Forfeits in {study}: {lost}, such as: {example[:_LONGEST_DETAIL]}"
    if len(table) > _MOST_LINES:
        yield f"Forfeits: {len(table) - _MOST_LINES:,} more are in tables/run.forfeits.csv."
