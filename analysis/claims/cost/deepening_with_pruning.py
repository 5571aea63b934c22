"""What the early depths teach the ordering can save more than they cost."""

from collections.abc import Iterator
from typing import Any, NamedTuple

import pandas as pd

from analysis.claims.requirements import TECHNIQUES, requiring
from analysis.claims.selections import on_shared_boards, settings, without_proofs
from analysis.claims.series import series_of
from analysis.claims.verdicts import (
    FAILS,
    HOLDS,
    INCONCLUSIVE,
    NO_SAVING,
    Claim,
    Part,
    below,
    needing_samples,
    spoken,
)
from analysis.figures.charts import Chart, points_of
from analysis.runs.loading import Run
from analysis.stats.intervals import Interval, simultaneous
from analysis.tables.measures import Measured
from analysis.tables.summaries import left_out, with_interval

_VARYING = ["agent_depth", "agent_deepening"]


class _Cell(NamedTuple):
    name: str
    game: str
    is_ordered: bool
    depth: int
    nodes: Measured  # without deepening, and with it

    @property
    def ratio(self) -> Interval:
        return self.nodes.change(self.nodes.between(0, 1))

    @property
    def positions(self) -> int:
        return int(self.nodes.raw.samples.min())


def check(run: Run) -> Claim | None:
    rows = run.searches
    if rows.empty or (rows["agent_ordering"] == "none").all():
        return None
    rows = requiring(
        run, rows[rows["agent_depth"].notna()], run.traits.pruning, ["depth", *TECHNIQUES]
    )
    # Deepening ends at a proof, which would pass for a saving. Only full searches are compared.
    is_short = (rows["stop"] == "depth") & (rows["depth"] != rows["agent_depth"])
    cells = list(_cells(run, without_proofs(rows[~is_short])))
    deepest = [deep for deep in {cell.name: cell for cell in cells}.values() if deep.depth > 1]
    ordered = [cell for cell in deepest if cell.is_ordered]
    if not ordered:
        return None
    games = list(dict.fromkeys(cell.game for cell in ordered))
    parts = [_part(game, [cell for cell in ordered if cell.game == game]) for game in games]
    anywhere = _part("with ordering", ordered)
    if anywhere.verdict == FAILS:  # some settings cannot show that it never pays
        reason = f"{anywhere.measurement}; it may pay at greater depths, or in other games"
        anywhere = Part(anywhere.scope, INCONCLUSIVE, reason, anywhere.samples)
    parts = (
        [anywhere]
        if len(games) == 1 and anywhere.verdict == parts[0].verdict
        else [anywhere, *parts]
    )
    if plain := [cell for cell in deepest if not cell.is_ordered]:
        parts.append(_part("without ordering", plain))
    table = pd.DataFrame(map(_row, cells))
    return Claim(
        id="deepening_with_pruning",
        statement="With move ordering, deepening can cost less than one search to its last depth.",
        prediction="nodes of depths 1 to d < nodes of depth d alone",
        rule=(
            "Each position is searched with and without deepening, under the same ordering and "
            "table, and is left out if either search ends in a proof. A ratio is the geometric "
            "mean over positions. Holds if, at the greatest depth, some setting's simultaneous "
            "(Bonferroni, 95%) interval is below 1. It fails for a game if every one there is "
            f"above 1, or within {NO_SAVING:.0%} of it; the claim itself, which says only that "
            "deepening can pay, is then inconclusive."
        ),
        parts=parts,
        table=table,
        charts=[_chart(table)],
        left_out_counts=left_out(rows),
    )


def _cells(run: Run, rows: pd.DataFrame) -> Iterator[_Cell]:
    for name, same in settings(run, rows, _VARYING):
        is_ordered = same["agent_ordering"].iat[0] not in (
            "none",
            *run.traits.words_of_chance("ordering"),
        )
        for depth, searches in same.groupby("agent_depth"):
            shared = on_shared_boards(searches, ["agent_deepening"])
            if nodes := series_of(run, shared, "nodes", "agent_deepening"):
                yield _Cell(name, same["game"].iat[0], is_ordered, int(depth), nodes)


def _part(scope: str, cells: list[_Cell]) -> Part:
    verdicts = [below(simultaneous(cell.ratio, len(cells)), 1, NO_SAVING) for cell in cells]
    verdict = HOLDS if HOLDS in verdicts else FAILS if set(verdicts) == {FAILS} else INCONCLUSIVE
    best = min(cells, key=lambda cell: cell.ratio.estimate)
    measurement = (
        f"deepening is cheaper in {verdicts.count(HOLDS)} of {len(cells)} settings; the lowest "
        f"ratio is {spoken(best.ratio, '.2f')}, over {best.positions:,} positions at depth "
        f"{best.depth} of {best.name}"
    )
    return needing_samples(Part(scope, verdict, measurement, sum(cell.positions for cell in cells)))


def _row(cell: _Cell) -> dict[str, Any]:
    return {
        "game": cell.game,
        "series": cell.name.removeprefix(cell.game).lstrip(", "),
        "d": cell.depth,
        "positions": cell.positions,
        "nodes_once": cell.nodes.raw.means[0],
        "nodes_deepening": cell.nodes.raw.means[1],
        **with_interval("ratio", cell.ratio),
    }


def _chart(table: pd.DataFrame) -> Chart:
    return Chart(
        "deepening_with_pruning",
        "Nodes with deepening over nodes without, with 95% intervals. Below the dotted line "
        "deepening is the cheaper.",
        points_of(table, "d", "ratio").assign(panel=table["game"]),
        x_title="last depth d (plies)",
        y_title="deepening / one search",
        references=(1,),
    )
