"""In a ladder each limit plays another of its own, as depth d plays depth d − 1."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from analysis.claims.selections import alike_but_for, limited_by, settings
from analysis.claims.series import NO_EFFECT, efforts_by_cell, strengths
from analysis.claims.verdicts import INCONCLUSIVE, Part, rises, spoken
from analysis.figures.charts import Chart, points_of
from analysis.runs.compact import only
from analysis.runs.factors import title
from analysis.runs.loading import Run
from analysis.stats.intervals import Interval
from analysis.tables.measures import gathered

RULE = (
    " Where the opponent's limit moves with the agent's, the side with the higher limit must "
    "score over a half, on average, by the same rule."
)


class Ladder(NamedTuple):
    game: str
    name: str
    lead: Interval  # of the side with the higher limit, over a score of a half
    table: pd.DataFrame
    samples: int
    can_act: bool

    def part(self, limit: str, tests: int) -> Part:
        scope = f"{self.name}, against a moving opponent"
        if not self.can_act:
            reason = f"every search reached a proof before agent.{limit} could end it"
            return Part(scope, INCONCLUSIVE, reason, 0)
        score = spoken(self.lead.shifted(0.5).clipped(0, 1), ".3f")
        measurement = f"the higher {limit} scores {score}, over {len(self.table)} steps"
        return Part(scope, rises(self.lead, NO_EFFECT, tests), measurement, self.samples)


def ladders(run: Run, games: pd.DataFrame, limit: str) -> Iterator[Ladder]:
    ours, theirs = f"agent_{limit}", f"opponent_{limit}"
    if games[theirs].nunique() < 2:
        return
    games = only(games, limited_by(games, "opponent", limit) & alike_but_for(games, limit))
    if games[theirs].nunique() < 2:
        return
    for name, pairs in settings(run, games, [ours, theirs]):
        if not (series := gathered(pairs, "score", [ours, theirs], run.traits)):
            continue
        steps, game = series.cells, pairs["game"].iat[0]
        signs = np.sign((steps[ours] - steps[theirs]).to_numpy(float))
        if not (steps[ours].is_unique and steps[theirs].nunique() > 1 and signs.all()):
            continue
        names = {"game": game, "series": name.removeprefix(game).lstrip(", ")}
        table = pd.DataFrame({**names, **steps, **strengths(series)})
        lead = series.raw.weighted_sum(signs / len(signs)).shifted(-signs.mean() / 2)
        can_act = any(own["unproven"].any() for own in efforts_by_cell(run, series).values())
        yield Ladder(game, name, lead, table, len(series.rows), can_act)


def ladder_chart(claim_id: str, found: list[Ladder], limit: str) -> Chart:
    table = pd.concat([ladder.table.assign(series=ladder.name) for ladder in found])
    return Chart(
        f"{claim_id}.ladder",
        "The Elo of each limit over its own opponent, with its 95% interval.",
        points_of(table.reset_index(), f"agent_{limit}", "elo"),
        x_title=title(f"agent_{limit}"),
        y_title="Elo",
        log_x=limit != "depth",
        references=(0,),
    )
