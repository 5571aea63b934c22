"""A search that must stop early starts to throw games away."""

import math
from collections.abc import Iterator

import pandas as pd

from analysis.claims.requirements import ACCELERATORS, LIMITS, PACING
from analysis.claims.selections import judged, limited_by, on_shared_boards, settings
from analysis.claims.series import NO_EFFECT, series_of
from analysis.claims.verdicts import (
    FAILS,
    INCONCLUSIVE,
    Claim,
    Part,
    all_of,
    overall,
    rises,
    spoken,
)
from analysis.figures.charts import Chart, points_of
from analysis.runs.factors import title
from analysis.runs.loading import Run
from analysis.tables.measures import Measured

_UNITS = {"depth": "depth {:g}", "nodes": "{:,.0f} nodes", "time_ms": "{:g} ms"}


def check(run: Run) -> Claim | None:
    free = [*LIMITS, *ACCELERATORS, *PACING, "quiescence", "extra_depth"]
    rows, left_out_counts = judged(run, run.searches, free)
    if rows.empty:
        return None
    varying = [*(f"agent_{limit}" for limit in LIMITS), "agent_deepening"]
    found = [
        (name, ladders, same[limited_by(same, "agent") & same["mistake"].notna()])
        for name, same in settings(run, rows, varying)
        if (ladders := dict(_ladders(run, same)))
    ]
    if not found:
        return None
    tests = sum(len(ladders) for _, ladders, _ in found)
    parts = [_part(name, ladders, unlimited, tests) for name, ladders, unlimited in found]
    table = pd.concat(
        pd.DataFrame(
            {"scope": name, "limit": limit, **ladder.cells, "positions": ladder.raw.samples}
        ).join(ladder.cell_intervals("mistake_rate"))
        for name, ladders, _ in found
        for limit, ladder in ladders.items()
    ).reset_index(drop=True)
    return Claim(
        id="limits_cause_mistakes",
        statement="Under a limit, a player starts to make mistakes.",
        prediction="no mistakes with no limit, and more under a tight one",
        rule=(
            "A mistake is a move that worsens the solved outcome. For each kind of limit, the "
            "tightest and the loosest (or none) are compared on the same positions. Holds if the "
            "95% interval of the extra mistakes is above zero for every kind. Fails if for one it "
            f"is below zero or within ±{NO_EFFECT}, or if a search with no limit makes a mistake."
        ),
        parts=overall("every game", parts),
        table=table,
        left_out_counts=left_out_counts,
        charts=[
            _chart(limit, own) for limit in _UNITS if len(own := table[table["limit"] == limit])
        ],
    )


def _ladders(run: Run, rows: pd.DataFrame) -> Iterator[tuple[str, Measured]]:
    """For each kind of limit, yield the mistakes at each level. No limit is an infinite one."""
    for limit in _UNITS:
        chosen = rows[limited_by(rows, "agent", limit) | limited_by(rows, "agent")]
        chosen = chosen.assign(level=chosen[f"agent_{limit}"].astype(float).fillna(math.inf))
        if ladder := series_of(run, on_shared_boards(chosen, ["level"]), "mistake", "level"):
            yield limit, ladder


def _part(name: str, ladders: dict[str, Measured], unlimited: pd.DataFrame, tests: int) -> Part:
    extra = [ladder.change(ladder.between(-1, 0)) for ladder in ladders.values()]
    # Limits so loose that none costs a move say nothing of what a tight one does.
    can_act = [ladder.raw.means.any() for ladder in ladders.values()]
    verdict = all_of(
        rises(gap, NO_EFFECT, tests) if acts else INCONCLUSIVE
        for gap, acts in zip(extra, can_act, strict=True)
    )
    phrases = [
        f"{spoken(ladder.raw.mean(0), '.1%')} "
        f"at {_UNITS[limit].format(ladder.cells['level'].iat[0])}"
        for limit, ladder in ladders.items()
    ]
    positions = int(min(ladder.raw.samples.min() for ladder in ladders.values()))
    measurement = f"mistakes in {', '.join(phrases)}, over {positions:,} positions"
    if not all(can_act):
        measurement += "; the tightest limit is too loose to cost a move"
    if len(unlimited):
        blunders = int(unlimited["mistake"].sum())
        measurement += f"; {blunders:,} in {len(unlimited):,} searches with no limit"
        verdict = FAILS if blunders else verdict
    return Part(name, verdict, measurement, positions)


def _chart(limit: str, cells: pd.DataFrame) -> Chart:
    cells = cells[cells["level"] < math.inf]
    return Chart(
        f"limits_cause_mistakes.{limit}",
        "The share of moves that worsen the solved outcome, with its 95% interval. The dotted "
        "line is perfect play.",
        points_of(cells, "level", "mistake_rate").assign(series=cells["scope"]),
        x_title=title(f"agent_{limit}"),
        y_title="mistakes a move",
        log_x=limit != "depth",
        references=(0,),
    )
