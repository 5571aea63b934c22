"""An agent may have several limits. This says which one stopped it, and how deep it got."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from analysis.claims.requirements import LIMITS
from analysis.findings.finding import Finding
from analysis.runs.factors import axes_of, group_numbers, overrides_of
from analysis.runs.loading import Run
from analysis.runs.manifest import StudyPlan
from analysis.tables.summaries import completed, left_out
from analysis.traits import Traits

_STOPS = {"depth": "its depth", "nodes": "its node limit", "time": "time"}
_SHARES = [f"by_{stop}" for stop in _STOPS]
_METHOD = (
    "The shares are of all the searches, whatever the other axes. Those that ended by themselves "
    "mostly found a proof. The mean depth leaves the proofs out, since they say nothing of a limit."
)


def binding_limits(run: Run, study: StudyPlan) -> Finding | None:
    rows = run.rows_of(study)
    if study.trial_kind == "search":
        searches = {"agent": rows[["trial", "stop", "depth"]]}
    else:
        rows = rows.drop_duplicates("trial")
        moves = run.of_studies([study.name]).columns("moves", "trial", "side", "stop", "depth")
        searches = {side: moves[moves["side"] == side] for side in ("agent", "opponent")}
    if "agent_name" in rows:  # a tournament's entries each sit on both sides
        rows, searches = _as_agents(rows, searches)
    table = pd.DataFrame(
        row for side, own in searches.items() for row in _by_limits(rows, side, own, run.traits)
    )
    if table.empty:
        return None
    is_simple = table["depth_limit"].notna() & (table[["by_nodes", "by_time"]] == 0).all(axis=1)
    if (is_simple | table["depth_reached"].isna()).all():
        if (
            study.trial_kind == "search"
            or not is_simple.any()
            or left_out(run.rows_of(study))["cut_short"]
        ):
            return None
        sentences = ["Every search reached its depth, unless the game's result was proven sooner."]
    else:
        sentences = [
            _sentence(own) for _, own in table.dropna(subset="depth_reached").groupby("side")
        ]
    shown = table.drop(columns=["side", "depth_limit"])
    unused = [name for name in _SHARES if not shown[name].any()]
    # With one kind of limit, a table of searches has the same depths.
    is_news = study.trial_kind == "match" or (table[_SHARES] > 0).any().sum() > 1
    needs_table = is_news and (~is_simple).sum() > 1 and len(table) > len(sentences)
    return Finding(
        "limits",
        "What stopped the searches",
        sentences,
        shown.drop(columns=unused),
        _METHOD,
        needs_table,
    )


def _as_agents(
    pairs: pd.DataFrame, searches: dict[str, pd.DataFrame]
) -> tuple[pd.DataFrame, dict[str, pd.DataFrame]]:
    """Make each side of each pair a trial of its own, with an agent alone."""
    keys = ["name", "algorithm", *LIMITS]

    def renamed(rows: pd.DataFrame, side: str) -> pd.Series:
        return rows["trial"].astype("str") + side

    seats = (
        pd.DataFrame(
            {f"agent_{key}": pairs[f"{side}_{key}"].astype(object) for key in keys}
        ).assign(trial=renamed(pairs, side))
        for side in searches
    )
    moves = (own.assign(trial=renamed(own, side)) for side, own in searches.items())
    return pd.concat(seats, ignore_index=True), {"agent": pd.concat(moves, ignore_index=True)}


def _by_limits(
    rows: pd.DataFrame, side: str, searches: pd.DataFrame, traits: Traits
) -> Iterator[dict[str, Any]]:
    rows = rows[~rows[f"{side}_algorithm"].isin(traits.random_movers)]
    limits = [f"{side}_{limit}" for limit in LIMITS if rows[f"{side}_{limit}"].notna().any()]
    who = [name for name in (f"{side}_name", f"{side}_algorithm") if name in rows]
    factors = [*axes_of(rows[who].drop_duplicates(), who), *limits]
    agents = group_numbers(rows, factors)
    searches = completed(searches).dropna(subset="depth")  # which a player need not tell
    codes, trials = pd.factorize(searches["trial"])  # a trial is looked up once for all its moves
    agent_of = agents.set_axis(rows["trial"].astype("str")).reindex(trials.astype("str"))
    agent_of = agent_of.to_numpy(float)[codes]
    counts = pd.DataFrame(
        {f"by_{stop}": searches["stop"] == stop for stop in _STOPS}
        | {"by_itself": ~searches["stop"].isin(list(_STOPS))}
        | {"depth_reached": searches["depth"].astype(float).where(searches["stop"] != "proven")}
    ).groupby(agent_of)
    firsts, sizes = pd.Series(agents.index, agents).groupby(level=0).first(), counts.size()
    for agent, means in counts.mean().iterrows():
        cell = rows.loc[firsts[int(agent)]]
        given = [name for name in factors if pd.notna(cell[name])]
        if not set(given) & set(limits):
            continue
        entry = cell.get(f"{side}_name")  # a tournament's, whose name may say its limits already
        yield {
            "side": side,
            "limits": f"the entry {entry}" if pd.notna(entry) else overrides_of(cell, given),
            "depth_limit": None if pd.isna(cell[f"{side}_depth"]) else cell[f"{side}_depth"],
            "searches": sizes[agent],
            **means,
        }


def _sentence(agents: pd.DataFrame) -> str:
    """Speak of the agent that fell furthest short of its depth, or else of the two extremes."""
    shortfall = agents["depth_limit"].astype(float) - agents["depth_reached"]
    if shortfall.max() >= 0.5:
        agent = agents.loc[shortfall.idxmax()]
        return f"{_stopped(agent)}, not {agent['depth_limit']:g}."
    ends = dict.fromkeys([agents["depth_reached"].idxmin(), agents["depth_reached"].idxmax()])
    return " ".join(f"{_stopped(agents.loc[end])}." for end in ends)


def _stopped(agent: pd.Series) -> str:
    stop = max(_STOPS, key=lambda name: agent[f"by_{name}"])
    share = agent[f"by_{stop}"]
    depth = agent["depth_reached"]
    ending = (
        f"{_STOPS[stop]} ended {share:.0%} of the searches" if share else "no limit was reached"
    )
    return f"At {agent['limits']}, {ending}, and unproven ones reached depth {depth:.1f}"
