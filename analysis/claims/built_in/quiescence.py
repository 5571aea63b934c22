"""A best move that keeps changing with depth is not to be trusted."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from analysis.claims.outcomes import Check, Outcome, overall, studies_in
from analysis.claims.requirements import ACCELERATORS, TECHNIQUES, requiring
from analysis.claims.rules import INCONCLUSIVE, NO_EFFECT, NO_SAVING, above, all_of, below, rises
from analysis.claims.selections import (
    alike_but_for,
    judged,
    limited_by,
    named_groups,
    without_proofs,
)
from analysis.claims.series import strengths
from analysis.facts import fact
from analysis.runs.factors import plain_rows, value_label
from analysis.runs.loading import Run
from analysis.stats.samples import is_void, mean_of
from analysis.tables.measures import Measured, gathered
from analysis.tables.move_sums import moves_of
from analysis.tables.search_costs import efforts
from analysis.tables.summaries import interval_of, left_out, with_interval

#: Each way to act on it, and what is claimed for that.
_REMEDIES = {
    "extra_depth": "going deeper while the move changes wins more",
    "quiescence": "extending unquiet leaves wins more",
    "settle": "stopping once settled saves nodes",
}
_STATES = ("settled", "unsettled")


def check(run: Run) -> Outcome | None:
    rows, left_out_counts = judged(run, run.searches, ["depth", "quiescence", *ACCELERATORS])
    if rows.empty:
        return None
    rows = rows[limited_by(rows, "agent", "depth") & rows["agent_deepening"].astype(bool)]
    checks, mistakes, changes = [], [], []
    found = named_groups(run, without_proofs(rows[rows["agent_depth"] > 1]), [])
    for name, same in found:
        if (done := same[~is_void(same)]).empty:
            continue
        iterations = pd.concat(run.pieces("iterations", pd.Index(done["trial"]), "depth", "move"))
        changed = _changes(iterations).loc[done["trial"]]
        changes += [
            {"scope": name, "d": depth, "positions": len(flags)}
            | with_interval("changed", mean_of(done, flags, are_shares=True))
            for depth, flags in changed.items()
        ]
        # A void search might have been of either kind, so it counts in both.
        by_state = [done.assign(state=np.where(changed.iloc[:, -1], _STATES[1], _STATES[0]))]
        by_state += [same[is_void(same)].assign(state=state) for state in _STATES]
        searches = pd.concat([part for part in by_state if len(part)], ignore_index=True)
        if rates := gathered(searches, "mistake", ["state"], run.traits):
            checks.append(_trust(name, rates, len(found)))
            cells = pd.DataFrame({"scope": name, **rates.cells, "positions": rates.raw.samples})
            mistakes.append(cells.join(rates.cell_intervals("mistake_rate")))
    if not checks:
        return None
    table, by_depth = pd.concat(mistakes, ignore_index=True), pd.DataFrame(changes)
    tried = {key: games for key in _REMEDIES if len(games := _games_with(run, key))}
    remedies = pd.DataFrame(match for key in tried for match in _matches(run, key, tried[key]))
    for games in tried.values():
        left_out_counts.update(left_out(games))
    checks, more = overall("cell", checks), {"changes": by_depth}
    if len(remedies):
        more["remedies"] = remedies
        checks += [_remedy_check(str(key), same) for key, same in remedies.groupby("remedy")]
    studies = studies_in(rows, *tried.values())
    return Outcome(checks, table, left_out_counts, studies, more_tables=more)


def _changes(iterations: pd.DataFrame) -> pd.DataFrame:
    """For each trial and each depth from 2, say whether that depth changed the best move."""
    moves = iterations.astype({"move": "str"}).pivot(index="trial", columns="depth", values="move")
    return (moves != moves.shift(axis=1)).iloc[:, 1:]


def _trust(name: str, rates: Measured, tests: int) -> Check:
    positions = int(rates.raw.samples.sum())
    if len(rates.cells) < 2:
        found = fact("one_state", state=rates.cells["state"].iat[0])
        return Check(name, INCONCLUSIVE, positions, [found])
    extra, (settled, unsettled) = rates.change(rates.between(0, 1)), rates.raw.means
    found = fact("riskier", settled=settled, unsettled=unsettled, extra=extra)
    return Check(name, rises(extra, NO_EFFECT, tests), positions, [found])


def _games_with(run: Run, key: str) -> pd.DataFrame:
    """Find the games of an agent with this remedy against the same agent without it."""
    if run.pairs.empty:
        return run.pairs
    ours, theirs = (
        run.pairs[f"{side}_{key}"].astype(float).fillna(0) for side in ("agent", "opponent")
    )
    games = run.pairs[(ours != 0) & (theirs == 0)]
    games = requiring(run, games, run.traits.depth_first, ["depth", *TECHNIQUES])
    return games[alike_but_for(games, key) & limited_by(games, "agent", "depth")]


def _has_acted(run: Run, key: str, pairs: pd.DataFrame) -> bool:
    depth = pairs["agent_depth"].iat[0]
    columns = ("side", "extensions", "stop", "depth")
    for moves in run.pieces("moves", pd.Index(pairs["trial"]), *columns):
        signs = {
            "quiescence": moves["extensions"] > 0,
            "settle": (moves["stop"] == "settled") & (moves["depth"] < depth),
            "extra_depth": moves["depth"] > depth,
        }
        if (signs[key] & (moves["side"] == "agent")).any():
            return True
    return False


def _matches(run: Run, key: str, games: pd.DataFrame) -> Iterator[dict[str, object]]:
    factor = f"agent_{key}"
    for name, same in named_groups(run, games, [factor]):
        if not (scores := gathered(same, "score", [factor], run.traits)):
            continue
        for cell, strength in enumerate(plain_rows(strengths(scores))):
            pairs = scores.trials[scores.trials["cell"] == cell]
            agent, opponent = efforts(moves_of(run), pairs["trial"], np.arange(len(pairs))).values()
            cost = mean_of(pairs, np.log(agent["nodes"] / opponent["nodes"]))
            yield {
                "remedy": key,
                "scope": name,
                "override": f"{key}={value_label(pairs[factor].iloc[0])}",
                "acted": _has_acted(run, key, pairs),
                **with_interval("cost_ratio", cost.map(np.exp)),
                **strength,
            }


def _remedy_check(key: str, matches: pd.DataFrame) -> Check:
    scope, idle = _REMEDIES[key], matches[~matches["acted"]]
    names = list(idle["scope"] + " " + idle["override"])
    facts = [fact("idle_remedies", idle=names)] if names else []
    if not (rows := [match for _, match in matches[matches["acted"]].iterrows()]):
        return Check(scope, INCONCLUSIVE, 0, facts)
    if key == "settle":
        ratios = (interval_of(match, "cost_ratio", match["pairs"]) for match in rows)
        verdicts = [below(ratio, 1, NO_SAVING, len(rows)) for ratio in ratios]
        weakest = max(rows, key=lambda match: match["cost_ratio_high"])
    else:
        scores = (interval_of(match, "score", match["pairs"]) for match in rows)
        verdicts = [above(score, 0.5, NO_EFFECT, len(rows)) for score in scores]
        weakest = min(rows, key=lambda match: match["score_low"])
    sizes = {name: interval_of(weakest, name) for name in ("elo", "cost_ratio")}
    found = fact("weakest_remedy", **{**weakest, **sizes}, matches=len(rows))
    return Check(scope, all_of(verdicts), sum(match["pairs"] for match in rows), [found, *facts])
