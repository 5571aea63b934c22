"""What the early depths teach the ordering can save more than they cost."""

import dataclasses
from collections.abc import Iterator
from typing import NamedTuple

import pandas as pd

from analysis.claims.outcomes import Check, Outcome, studies_in
from analysis.claims.requirements import TECHNIQUES, requiring
from analysis.claims.rules import FAILS, HOLDS, INCONCLUSIVE, NO_SAVING, below
from analysis.claims.selections import named_groups, on_shared_boards, without_proofs
from analysis.claims.series import series_of
from analysis.facts import fact
from analysis.runs.loading import Run
from analysis.stats.intervals import Interval, simultaneous
from analysis.tables.measures import Measured
from analysis.tables.summaries import left_out, with_interval

_VARYING = ["agent_depth", "agent_deepening"]


class _BothWays(NamedTuple):
    """One series at one depth, with and without deepening."""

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


def check(run: Run) -> Outcome | None:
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
    checks = [_check(game, [cell for cell in ordered if cell.game == game]) for game in games]
    anywhere = _check("ordered searches", ordered)
    if anywhere.verdict == FAILS:  # some series cannot show that it never pays
        anywhere = dataclasses.replace(anywhere.adding(fact("may_pay")), verdict=INCONCLUSIVE)
    if len(games) == 1 and anywhere.verdict == checks[0].verdict:
        checks = []  # which would only repeat it
    checks.insert(0, anywhere)
    if plain := [cell for cell in deepest if not cell.is_ordered]:
        checks.append(_check("unordered searches", plain))
    studies = studies_in(*(cell.nodes.trials for cell in cells))
    return Outcome(checks, pd.DataFrame(map(_row, cells)), left_out(rows), studies)


def _cells(run: Run, rows: pd.DataFrame) -> Iterator[_BothWays]:
    for name, same in named_groups(run, rows, _VARYING):
        game, ordering = same[["game", "agent_ordering"]].iloc[0]
        is_ordered = ordering not in ("none", *run.traits.words_of_chance("ordering"))
        for _, searches in same.groupby("agent_depth"):
            depth = int(searches["agent_depth"].iloc[0])
            shared = on_shared_boards(searches, ["agent_deepening"])
            if nodes := series_of(run, shared, "nodes", "agent_deepening"):
                yield _BothWays(name, game, is_ordered, depth, nodes)


def _check(scope: str, cells: list[_BothWays]) -> Check:
    # Any one of them could make it hold, so each interval is widened for that.
    verdicts = [below(simultaneous(cell.ratio, len(cells)), 1, NO_SAVING) for cell in cells]
    verdict = HOLDS if HOLDS in verdicts else FAILS if set(verdicts) == {FAILS} else INCONCLUSIVE
    best = min(cells, key=lambda cell: cell.ratio.estimate)
    counts = {"cheaper": verdicts.count(HOLDS), "compared": len(cells), "positions": best.positions}
    found = fact("deepening_pays", ratio=best.ratio, depth=best.depth, series=best.name, **counts)
    return Check(scope, verdict, sum(cell.positions for cell in cells), [found])


def _row(cell: _BothWays) -> dict[str, object]:
    return {
        "game": cell.game,
        "series": cell.name.removeprefix(cell.game).lstrip(", "),
        "d": cell.depth,
        "positions": cell.positions,
        "nodes_once": cell.nodes.raw.means[0],
        "nodes_deepening": cell.nodes.raw.means[1],
        **with_interval("ratio", cell.ratio),
    }
