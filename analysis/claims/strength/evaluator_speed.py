"""A rule of thumb: no evaluator is worth more than the one ply that its time would buy."""

import itertools

import numpy as np
import pandas as pd

from analysis.claims.requirements import TECHNIQUES, requiring
from analysis.claims.selections import alike_but_for, limited_by, settings
from analysis.claims.series import NO_EFFECT, efforts_by_cell, score_at, series_of, strengths
from analysis.claims.verdicts import (
    INCONCLUSIVE,
    Claim,
    Part,
    below,
    overall,
    spoken,
)
from analysis.figures.charts import Chart, points_of
from analysis.runs.loading import Run
from analysis.tables.measures import Measured
from analysis.tables.summaries import left_out

_COST = "agent_params_cost"


def check(run: Run) -> Claim | None:
    games = run.pairs
    if _COST not in games:
        return None
    games = requiring(run, games, run.traits.depth_first, ["time_ms", *TECHNIQUES])
    games = games[limited_by(games, "agent", "time_ms") & games[_COST].notna()]
    games = games[alike_but_for(games, "evaluator", "params")]
    if games.empty:
        return None
    found = []
    for name, pairs in settings(run, games, [_COST]):
        if series := series_of(run, pairs, "score", _COST):
            cells = pd.DataFrame(
                {"scope": name, **series.cells, **_prices(run, series), **strengths(series)}
            )
            found.append((name, series, cells))
    if not found:
        return None
    table = pd.concat([cells for *_, cells in found], ignore_index=True)
    return Claim(
        id="evaluator_speed",
        statement="An evaluator that costs more than one further ply is not worth it.",
        prediction="at equal time, score < ½ once an evaluator loses a ply",
        rule=(
            "An evaluator of rising cost meets a cheap one at equal time. Its price is the mean "
            "depth that it loses. Its score at a price of one ply is interpolated between the two "
            "matches either side. Holds if the 95% interval of that is below a half against every "
            f"opponent. Fails if against one it is above, or within ±{NO_EFFECT}."
        ),
        parts=overall("every opponent", [_part(*match, tests=len(found)) for match in found]),
        table=table,
        charts=[_chart(table)],
        left_out_counts=left_out(games),
    )


def _prices(run: Run, series: Measured) -> dict[str, pd.Series]:
    agent, opponent = efforts_by_cell(run, series).values()
    time_ratio = agent["seconds"] / opponent["seconds"].replace(0, np.nan)
    return {
        "times_slower": time_ratio * opponent["nodes"] / agent["nodes"].replace(0, np.nan),
        "time_ratio": time_ratio,
        "plies_lost": opponent["depth"] - agent["depth"],
    }


def _part(name: str, series: Measured, cells: pd.DataFrame, tests: int) -> Part:
    score = score_at(series, list(cells["plies_lost"]), 1.0)
    if not score:
        measurement = "no two neighbouring costs lose less and more than one ply"
        return Part(name, INCONCLUSIVE, measurement, len(series.rows))
    measurement = (
        f"a ply behind, it scores {spoken(score, '.3f')} over {cells['pairs'].min():,} pairs a "
        f"cell; {_flip(cells.dropna(subset='plies_lost'))}"
    )
    return Part(name, below(score, 0.5, NO_EFFECT, tests), measurement, len(series.rows))


def _flip(cells: pd.DataFrame) -> str:
    """Say where the costly evaluator first stops winning."""
    points = cells[["plies_lost", "score"]].to_numpy()
    if points[0][1] <= 0.5:
        return "it does not win even at its lowest cost"
    for (near, won), (far, lost) in itertools.pairwise(points):
        if lost <= 0.5:
            price = np.interp(0.5, [lost, won], [far, near])
            return f"the winner flips at about {price:z.1f} plies lost"
    return f"it still wins at {points[-1][0]:.1f} plies lost"


def _chart(table: pd.DataFrame) -> Chart:
    table = table.dropna(subset="plies_lost")
    return Chart(
        "evaluator_speed",
        "The costly evaluator's score at equal time, with its 95% interval, by the depth that it "
        "loses. The claim is that every line passes below the crossing of the dotted ones.",
        points_of(table, "plies_lost", "score").assign(series=table["scope"]),
        x_title="depth lost to the cheap evaluator (plies)",
        y_title="score",
        references=(0.5,),
        x_reference=1,
        y_range=(-0.03, 1.03),
        ordered_series=True,
    )
