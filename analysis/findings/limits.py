"""An agent may have several limits. This says which one stopped it, and how deep it got."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from analysis.claims.requirements import LIMITS
from analysis.facts import Fact, fact
from analysis.findings.finding import Finding
from analysis.row_types import Record
from analysis.runs.factors import axes_of, groups, overrides_of
from analysis.runs.loading import Run
from analysis.runs.manifest import StudyPlan
from analysis.tables.search_counts import search_counts
from analysis.tables.summaries import completed, left_out

_STOPS = ("depth", "nodes", "time")
_SHARES = [f"by_{stop}" for stop in _STOPS]


def binding_limits(run: Run, study: StudyPlan) -> Finding | None:
    counts = completed(search_counts(run))
    # A player need not tell its depth.
    counts = counts[(counts["study"] == study.name) & counts["depth"].notna()]
    if counts.empty:
        return None
    counts = counts[~counts["agent_algorithm"].isin(run.traits.random_movers)]
    if "agent_name" in counts and counts["agent_name"].notna().all():
        counts = counts.assign(side="agent")  # a tournament's entries each sit on both sides
    table = pd.DataFrame(
        row for side, rows in counts.groupby("side") for row in _by_limits(rows, str(side))
    )
    if table.empty:
        return None
    is_simple = table["depth_limit"].notna() & (table[["by_nodes", "by_time"]] == 0).all(axis=1)
    if (is_simple | table["depth_reached"].isna()).all():
        is_plain_match = study.trial_kind == "match" and is_simple.any()
        if not is_plain_match or left_out(run.rows_of(study))["cut_short"]:
            return None
        facts = []  # only depth was limited, which needs no word
    else:
        sides = table[~is_simple].dropna(subset="depth_reached").groupby("side")
        facts = [_fact(agents) for _, agents in sides]
    shown = table.drop(columns=["side", "depth_limit"])
    unused = [name for name in _SHARES if not shown[name].any()]
    # With one kind of limit, a table of searches has the same depths.
    is_news = study.trial_kind == "match" or (table[_SHARES] > 0).any().sum() > 1
    needs_table = is_news and (~is_simple).sum() > 1 and len(table) > len(facts)
    return Finding("limits", facts, shown.drop(columns=unused), needs_table)


def _by_limits(counts: pd.DataFrame, side: str) -> Iterator[Record]:
    limits = [f"agent_{limit}" for limit in LIMITS if counts[f"agent_{limit}"].notna().any()]
    who = counts.filter(["agent_name", "agent_algorithm"]).columns
    for cell, rows in groups(counts, [*axes_of(counts, who), *limits]):
        given = {
            side + name.removeprefix("agent"): level
            for name, level in cell.items()
            if pd.notna(level)
        }
        if not any(pd.notna(cell[name]) for name in limits):
            continue
        searches, unproven = rows["count"].sum(), rows[rows["stop"] != "proven"]
        shares = rows.groupby("stop")["count"].sum() / searches
        # A tournament's entry has a name, which may say its limits already.
        entry = rows["agent_name"].iat[0] if "agent_name" in rows else None
        yield {
            "side": side,
            "limits": f"the entry {entry}" if pd.notna(entry) else overrides_of(given, given),
            "depth_limit": given.get(f"{side}_depth"),
            "searches": int(searches),
            **{f"by_{stop}": shares.get(stop, 0.0) for stop in _STOPS},
            "by_itself": shares.drop(list(_STOPS), errors="ignore").sum(),
            "depth_reached": np.average(unproven["depth"], weights=unproven["count"])
            if len(unproven)
            else np.nan,
        }


def _fact(agents: pd.DataFrame) -> Fact:
    """Pick the agent that fell furthest short of its depth, or else the two extremes."""
    depths = agents["depth_reached"]
    shortfall = agents["depth_limit"].astype(float) - depths
    if shortfall.max() >= 0.5:
        agent = agents.iloc[int(shortfall.argmax())]
        stop = max(("nodes", "time"), key=lambda name: agent[f"by_{name}"])
        return fact(f"short_by_{stop}", **agent)
    ends = dict.fromkeys([depths.idxmin(), depths.idxmax()])
    return fact("depths", ends=agents.loc[[*ends]])
