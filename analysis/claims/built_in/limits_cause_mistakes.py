"""A search that must stop early starts to throw games away."""

import math
from collections.abc import Iterator

import pandas as pd

from analysis.claims.outcomes import Check, Outcome, overall, studies_in
from analysis.claims.requirements import ACCELERATORS, LIMITS, PACING
from analysis.claims.rules import FAILS, INCONCLUSIVE, NO_EFFECT, all_of, rises
from analysis.claims.selections import judged, limited_by, named_groups, on_shared_boards
from analysis.claims.series import series_of
from analysis.facts import fact
from analysis.runs.loading import Run
from analysis.tables.measures import Measured

ABOUT_BUDGETS = True


def check(run: Run) -> Outcome | None:
    free = [*LIMITS, *ACCELERATORS, *PACING, "quiescence", "extra_depth"]
    rows, left_out_counts = judged(run, run.searches, free)
    if rows.empty:
        return None
    varying = [*(f"agent_{limit}" for limit in LIMITS), "agent_deepening"]
    found = [
        (name, ladders, same[limited_by(same, "agent") & same["mistake"].notna()])
        for name, same in named_groups(run, rows, varying)
        if (ladders := dict(_ladders(run, same)))
    ]
    if not found:
        return None
    tests = sum(len(ladders) for _, ladders, _ in found)
    checks = [_check(name, ladders, unlimited, tests) for name, ladders, unlimited in found]
    table = pd.concat(
        pd.DataFrame(
            {"scope": name, "limit": limit, **ladder.cells, "positions": ladder.raw.samples}
        ).join(ladder.cell_intervals("mistake_rate"))
        for name, ladders, _ in found
        for limit, ladder in ladders.items()
    ).reset_index(drop=True)
    used = (ladder.trials for _, ladders, _ in found for ladder in ladders.values())
    return Outcome(overall("series", checks), table, left_out_counts, studies_in(*used))


def _ladders(run: Run, rows: pd.DataFrame) -> Iterator[tuple[str, Measured]]:
    """For each kind of limit, yield the mistakes at each level. No limit is an infinite one."""
    for limit in ("depth", "nodes", "time_ms"):
        chosen = rows[limited_by(rows, "agent", limit) | limited_by(rows, "agent")]
        chosen = chosen.assign(level=chosen[f"agent_{limit}"].astype(float).fillna(math.inf))
        if ladder := series_of(run, on_shared_boards(chosen, ["level"]), "mistake", "level"):
            yield limit, ladder


def _check(name: str, ladders: dict[str, Measured], unlimited: pd.DataFrame, tests: int) -> Check:
    extra = [ladder.change(ladder.between(-1, 0)) for ladder in ladders.values()]
    # Limits so loose that none costs a move say nothing of what a tight one does.
    can_act = [ladder.raw.means.any() for ladder in ladders.values()]
    verdict = all_of(
        rises(gap, NO_EFFECT, tests) if acts else INCONCLUSIVE
        for gap, acts in zip(extra, can_act, strict=True)
    )
    facts = []
    for limit, ladder in ladders.items():
        level = ladder.cells["level"].iat[0]
        facts.append(fact("tightest", rate=ladder.raw.mean(0), axis=f"agent_{limit}", level=level))
    if not all(can_act):
        facts.append(fact("too_loose"))
    if len(unlimited):
        blunders = int(unlimited["mistake"].sum())
        facts.append(fact("unlimited", mistakes=blunders, searches=len(unlimited)))
        verdict = FAILS if blunders else verdict
    positions = min(int(ladder.raw.samples.min()) for ladder in ladders.values())
    return Check(name, verdict, positions, facts)
