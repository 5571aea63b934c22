"""A tournament's standings, cross-table and figures."""

import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import pandas as pd

from analysis.figures.charts import Chart, HeatMap, points_of
from analysis.runs.factors import axes_of, factors_of, groups, labels, with_game_labels
from analysis.runs.format import FAULTS
from analysis.stats import bradley_terry
from analysis.stats.intervals import Interval
from analysis.stats.matches import pairs_of
from analysis.stats.samples import Samples, mean_of
from analysis.tables.search_costs import efforts
from analysis.tables.summaries import left_out, score_and_elo, with_interval
from analysis.traits import Traits
from analysis.wording import left_out_note

_UNRATED = Interval(math.nan, math.nan, math.nan)
#: For each agent, these count its pairs that were left out, and those that it ended itself.
FAULT_COLUMNS = ["failed", "cut_short", "at_fault"]
_RESULT_COLUMNS = [
    *("name", "against", "pairs", "wins", "draws", "losses"),
    *("score", "score_low", "score_high", "elo", "elo_low", "elo_high"),
]
_FOR_SAMPLES = ["trial", "sample", "pair", "opening", "trial_seed", "tree_seed", "start_key"]
_SIDES = {"agent": "opponent", "opponent": "agent"}


class Event(NamedTuple):
    """A tournament's games on one board, from one kind of opening."""

    name: str
    standings: pd.DataFrame  # a row for each agent, the strongest first
    results: pd.DataFrame  # a row for each agent and each of its opponents
    first_mover_score: Interval
    plies: Interval
    baseline: str | None
    left_out: str  # a sentence that counts the pairs that failed or were cut short, if any

    @property
    def cross_table(self) -> pd.DataFrame:
        """Return each row's wins, draws and losses against each column."""
        counts = self.results[["wins", "draws", "losses"]].astype(str)
        records = counts["wins"] + "–" + counts["draws"] + "–" + counts["losses"]
        square = self._square(records).astype(object)
        return square.where(square.notna(), "").astype(str)

    @property
    def scores(self) -> pd.DataFrame:
        return self._square(self.results["score"])

    def _square(self, values: pd.Series) -> pd.DataFrame:
        square = self.results.assign(value=values).pivot(
            index="name", columns="against", values="value"
        )
        order = list(self.standings["name"])
        return square.reindex(index=order, columns=order).rename_axis(
            index="agent / opponent", columns=None
        )

    def against_baseline(self) -> pd.DataFrame:
        """Return each agent's own match with the baseline, which assumes nothing of the rest."""
        direct = self.results[self.results["against"] == self.baseline].drop(columns="against")
        verdict = pd.Series("no clear difference", direct.index)
        ends = direct.reindex(
            columns=["score_low", "score_high", "score_void_low", "score_void_high"]
        )
        verdict = verdict.mask(ends.min(axis=1) > 0.5, "stronger")
        verdict = verdict.mask(ends.max(axis=1) < 0.5, "weaker")
        return direct.assign(verdict=verdict).sort_values(
            "score", ascending=False, ignore_index=True
        )


def events(
    games: pd.DataFrame, moves: pd.DataFrame, baseline: str | None, traits: Traits
) -> Iterator[Event]:
    if games.empty:
        return
    games = with_game_labels(games.astype({"agent_name": "str", "opponent_name": "str"}))
    shared = [factor for factor in factors_of(games) if factor not in factors_of(games, *_SIDES)]
    found = list(groups(games, shared))
    settings, effort = pd.DataFrame([fixed for fixed, _ in found]), efforts(moves)
    names = labels(settings, list(dict.fromkeys(["game", *axes_of(settings, shared)])))
    for name, (_, own) in zip(names, found, strict=True):
        played = pairs_of(own, traits)
        pairs, views = played.dropna(subset="score"), _from_both_sides(played)
        results, ratings = _results(views, own), bradley_terry.ratings(pairs, baseline)
        # The matches share their openings, so each opening is one sample of them all.
        openings = pairs.drop_duplicates(["agent_name", "opponent_name", "sample"])
        openings = openings.assign(sample=openings["trial_seed"])
        yield Event(
            name,
            _standings(_entries(own), views.dropna(subset="score"), results, ratings, effort),
            results,
            mean_of(openings, openings["first_mover_score"], are_shares=True),
            mean_of(openings, openings["plies"]),
            baseline,
            left_out_note(**left_out(own)),
        )


def _entries(games: pd.DataFrame) -> pd.DataFrame:
    """List every agent, with its pairs that were left out or that it ended, and its forfeits."""
    seats = pd.concat(
        games[["trial", "pair", "ending", "fault"]].assign(
            name=games[f"{side}_name"],
            algorithm=games[f"{side}_algorithm"].astype("str"),
            is_at_fault=games["fault_side"] == side,
        )
        for side in _SIDES
    )
    faults = FAULTS if (games["ending"] == "forfeit").any() else ()
    return pd.DataFrame(
        {"name": name, "algorithm": own["algorithm"].iat[0]}
        | left_out(own)
        | {"at_fault": own.loc[own["is_at_fault"] & own["fault"].isna(), "trial"].nunique()}
        | {fault: int((own["is_at_fault"] & (own["fault"] == fault)).sum()) for fault in faults}
        for name, own in seats.groupby("name", observed=True)
    )


def _from_both_sides(pairs: pd.DataFrame) -> pd.DataFrame:
    return pd.concat(
        pairs[_FOR_SAMPLES].assign(
            side=side,
            name=pairs[f"{side}_name"],
            against=pairs[f"{other}_name"],
            score=pairs["score"] if side == "agent" else 1 - pairs["score"],
        )
        for side, other in _SIDES.items()
    )


def _results(views: pd.DataFrame, games: pd.DataFrame) -> pd.DataFrame:
    if (scored := views.dropna(subset="score")).empty:
        return pd.DataFrame(columns=_RESULT_COLUMNS)
    each = scored.merge(games[["trial", "score"]], on="trial", suffixes=("", "_game"))
    points = each["score_game"].where(each["side"] == "agent", 1 - each["score_game"])
    outcomes = pd.DataFrame({"wins": points == 1, "draws": points == 0.5, "losses": points == 0})
    counts = outcomes.groupby([each["name"], each["against"]], observed=True).sum()
    by_match = views.groupby(["name", "against"], observed=True)
    means = Samples(views, by_match.ngroup()).means(views["score"], are_shares=True)
    sizes = by_match["score"].count().to_frame("pairs")
    scores = pd.DataFrame(score_and_elo(means.each), sizes.index)
    return sizes.join(counts, how="inner").join(scores).reset_index()


def _standings(
    entries: pd.DataFrame,
    views: pd.DataFrame,
    results: pd.DataFrame,
    ratings: dict[str, Interval],
    effort: pd.DataFrame,
) -> pd.DataFrame:
    counts = results.groupby("name", observed=True)[["wins", "draws", "losses"]].sum()
    counts, by_name = (
        counts.reindex(entries["name"], fill_value=0),
        views.groupby("name", observed=True).indices,
    )
    costs = effort.reindex(pd.MultiIndex.from_frame(views[["trial", "side"]]))
    rows: list[dict[str, Any]] = []
    for entry in entries.to_dict("records"):
        name = entry["name"]
        places = by_name.get(name, [])
        own, sums = views.iloc[places], costs.iloc[places].sum(min_count=1)
        rows.append(
            {"name": name, "algorithm": entry["algorithm"]}
            | with_interval("elo", ratings.get(name, _UNRATED))
            | {column: entry[column] for column in (*FAULT_COLUMNS, *FAULTS) if column in entry}
            | {**counts.loc[name], "score": own["score"].mean()}
            | {
                "depth": _per(sums["plies"], sums["unproven"]),
                "nodes_a_move": _per(sums["nodes"], sums["moves"]),
                "ms_a_move": _per(1e3 * sums["seconds"], sums["moves"]),
            }
        )
    return pd.DataFrame(rows).sort_values("elo", ascending=False, kind="stable", ignore_index=True)


def _per(amount: float, count: float) -> float:
    return amount / count if count else math.nan


def event_charts(stem: str, event: Event) -> list[Chart | HeatMap]:
    if event.results.empty:
        return []
    zero = event.baseline or "the mean"
    rated = event.standings.dropna(subset="elo")
    return [
        Chart(
            f"{stem}.elo",
            f"Bradley-Terry Elo on {event.name}, over {zero}, with 95% intervals.{event.left_out}",
            points_of(rated, "name", "elo").assign(series=rated["algorithm"]),
            x_title="agent",
            y_title=f"Elo over {zero}",
            series_title="algorithm",
            references=(0,),
        ),
        HeatMap(
            f"{stem}.scores",
            f"Each row's score against each column on {event.name}, in per cent.{event.left_out}",
            event.scores,
        ),
    ]
