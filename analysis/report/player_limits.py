"""Warnings that a class or an engine did not keep the limits that it was given."""

from collections.abc import Iterator

import pandas as pd

from analysis.runs.factors import value_label
from analysis.runs.loading import Run
from analysis.tables.search_counts import search_counts
from analysis.tables.summaries import completed
from analysis.wording import listed

#: On average, a limit is not kept if so small or so large a share of it is used.
_KEPT = {"nodes": (0.5, 1.5), "depth": (0.75, 1.25)}
_NAMED = 6


def player_limits(run: Run) -> Iterator[str]:
    if (counts := completed(search_counts(run))).empty:
        return
    counts = counts[counts["agent_algorithm"].isin(run.traits.players)]
    names = counts.get("agent_name", pd.Series(None, counts.index))
    counts = counts.assign(who=counts["side"].where(names.isna(), "agents." + names.astype("str")))
    for study, own in counts.groupby("study", sort=False):
        is_engine = own["agent_algorithm"].isin(run.traits.algorithms(is_engine=True))
        if unkept := [text for limit in _KEPT for text in _unkept(own[is_engine], limit)]:
            yield (
                f"Limits not kept in {study}: {listed(unkept, most=_NAMED)}. Those rows do not "
                "show what such a limit buys."
            )
        yield from _late_moves(str(study), own)


def _unkept(counts: pd.DataFrame, limit: str) -> Iterator[str]:
    """Leave out the searches that a mate or another limit ended."""
    counts = counts[counts["stop"].isin([limit, "player"])]
    used = counts["nodes"] if limit == "nodes" else counts["depth"] * counts["count"]
    terms = pd.DataFrame({"used": used, "searches": counts["count"] * used.notna()})
    keys = [counts["who"], counts.get("agent_player"), counts[f"agent_{limit}"].astype(float)]
    least, most = _KEPT[limit]
    for (who, player, level), (total, searches) in terms.groupby(keys).sum().iterrows():
        setting = f"{player} at {who}.{limit}={value_label(level)}"
        if not searches:
            yield f"{setting} never said what it used"
        elif not least <= (mean := total / searches) / level <= most:
            yield f"{setting} reported {mean:,.{int(limit == 'depth')}f} on average"


def _late_moves(study: str, counts: pd.DataFrame) -> Iterator[str]:
    sums = counts.groupby("who")[["overran", "count"]].sum()
    late = sums[sums["overran"] > 0].sort_values("overran", ascending=False, kind="stable")
    if shares := [
        f"{who} in {over:,.0f} of {moves:,.0f}" for who, over, moves in late.itertuples()
    ]:
        side = "opponent" if list(late.index) == ["opponent"] else "agent"
        yield (
            f"Late moves in {study}: {listed(shares, most=_NAMED)}. They came within the margin, "
            f"and were allowed; with {side}.margin_ms=0, a late move forfeits its game."
        )
