"""A tournament's standings, cross-table and figures."""

import collections
import math
from collections.abc import Iterator
from typing import Any, NamedTuple

import pandas as pd

from analysis.figures.charts import Chart, HeatMap, points_of
from analysis.runs.compact import only
from analysis.runs.factors import (
    axes_of,
    factors_of,
    first_of_each,
    group_numbers,
    groups,
    labels,
    with_game_labels,
)
from analysis.runs.format import FAULTS
from analysis.stats import bradley_terry
from analysis.stats.intervals import Interval
from analysis.stats.matches import each_game, ended_by, faults_in
from analysis.stats.samples import Samples, mean_of
from analysis.tables.move_sums import Pieces
from analysis.tables.search_costs import efforts
from analysis.tables.summaries import left_out, score_and_elo, with_interval
from analysis.wording import left_out_note

_UNRATED = Interval(math.nan, math.nan, math.nan)
#: For each agent, these count its pairs that were left out, and those that it ended itself.
FAULT_COLUMNS = ["failed", "cut_short", "at_fault"]
_RESULT_COLUMNS = [
    *("name", "against", "pairs", "wins", "draws", "losses"),
    *("score", "score_low", "score_high", "elo", "elo_low", "elo_high"),
]
_FOR_SAMPLES = ["trial", "sample", "pair", "opening", "trial_seed", "tree_seed", "start_key"]
_MOST_COLUMNS = 64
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
    hosts: list[str]  # if it is a gauntlet

    @property
    def leaders(self) -> list[str]:
        """Name the entry that is rated highest, and then those whose intervals overlap its own."""
        ranked = self.standings.dropna(subset="rank")
        ends = ranked.filter(["elo_low", "elo_high", "elo_void_low", "elo_void_high"])
        return list(ranked["name"][ends.max(axis=1) >= ends.head(1).min(axis=None)])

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
        """In a long gauntlet, only the agents that met many have a column."""
        order = columns = list(self.standings["name"])
        if len(order) > _MOST_COLUMNS:
            met = self.results["against"].value_counts()
            columns = [name for name in order if 2 * met.get(name, 0) > met.max()]
        results = self.results.assign(value=values)[self.results["against"].isin(columns)]
        square = results.pivot(index="name", columns="against", values="value")
        return square.reindex(index=order, columns=columns).rename_axis(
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


def events(pairs: pd.DataFrame, moves: Pieces, baseline: str | None) -> Iterator[Event]:
    if pairs.empty:
        return
    pairs = with_game_labels(pairs.astype({"agent_name": "str", "opponent_name": "str"}))
    shared = [factor for factor in factors_of(pairs) if factor not in factors_of(pairs, *_SIDES)]
    found = list(groups(pairs, shared))
    settings = pd.DataFrame([fixed for fixed, _ in found])
    names = labels(settings, list(dict.fromkeys(["game", *axes_of(settings, shared)])))
    for name, (_, played) in zip(names, found, strict=True):
        scored, views = only(played, played["score"].notna()), _from_both_sides(played)
        results, ratings = _results(views), bradley_terry.ratings(played, baseline)
        # The matches share their openings, so each opening is one sample of them all.
        openings = only(scored, ~scored.duplicated(["agent_name", "opponent_name", "sample"]))
        openings = openings.assign(sample=openings["trial_seed"])
        first, second = each_game(openings, "score")
        standings = _standings(_entries(played), views, results, ratings, _efforts(moves, scored))
        hosts = hosts_of(played)
        entered = standings["elo"].round(4).mask(standings["name"].isin(hosts))
        ranks = entered.rank(method="min", ascending=False).astype("Int64")
        yield Event(
            name,
            standings.assign(rank=ranks)[["rank", *standings]],
            results,
            mean_of(openings, (first + 1 - second) / 2, are_shares=True),
            mean_of(openings, openings["plies"]),
            baseline,
            left_out_note(**left_out(played)),
            hosts,
        )


def hosts_of(matches: pd.DataFrame) -> list[str]:
    """Name the agents that all the others had to meet, if those did not meet each other."""
    met = collections.defaultdict(set)
    for first, second in matches[["agent_name", "opponent_name"]].drop_duplicates().to_numpy():
        met[first].add(second)
        met[second].add(first)
    hosts = [name for name, others in met.items() if len(others) == len(met) - 1]
    return hosts if len(hosts) < len(met) else []


def _entries(pairs: pd.DataFrame) -> pd.DataFrame:
    """List every agent, with its pairs that were left out or that it ended, and its forfeits."""
    seats = pd.concat(
        pd.DataFrame(
            {
                "name": pairs[f"{side}_name"],
                "algorithm": pairs[f"{side}_algorithm"].astype("str"),
                "path": _paths(pairs, side),
                "cut_short": ended_by(pairs, "guard") > 0,
                "failed": ended_by(pairs, "error") > 0,
            }
        )
        for side in _SIDES
    )
    how = {"algorithm": "first", "path": "first", "cut_short": "sum", "failed": "sum"}
    entries = seats.groupby("name").agg(how)
    games = faults_in(pairs, "trial", "agent_name", "opponent_name")
    who = games["agent_name"].where(games["fault_side"] == "agent", games["opponent_name"])
    counts = {"at_fault": games["trial"][games["fault"].isna()].groupby(who).nunique()}
    if ended_by(pairs, "forfeit").any():
        counts |= {fault: (games["fault"] == fault).groupby(who).sum() for fault in FAULTS}
    counts = {name: own.reindex(entries.index, fill_value=0) for name, own in counts.items()}
    return entries.assign(**counts).reset_index()


def _paths(rows: pd.DataFrame, side: str) -> pd.Series:
    """Return the file of each row's player, where that is a class."""
    players = rows.get(f"{side}_player", pd.Series(None, rows.index)).astype("string")
    return players.str.extract(r"^(?!uci:|gtp:)(.*\.py):\w+$")[0]


def _efforts(moves: Pieces, pairs: pd.DataFrame) -> pd.DataFrame:
    """Sum the costs of each agent's moves, on either side."""
    names = [f"{side}_name" for side in _SIDES]
    match = group_numbers(pairs, names).to_numpy()
    matches = first_of_each(pairs[names], match)
    sides = (
        own.head(len(matches)).set_axis(matches[f"{side}_name"])
        for side, own in efforts(moves, pairs["trial"], match).items()
    )
    return pd.concat(sides).groupby(level=0).sum(min_count=1)


def _from_both_sides(pairs: pd.DataFrame) -> pd.DataFrame:
    return pd.concat(
        pairs[_FOR_SAMPLES].assign(
            name=pairs[f"{side}_name"],
            against=pairs[f"{other}_name"],
            **{
                name: pairs[name] if side == "agent" else 1 - pairs[name]
                for name in ("score", "score_1", "score_2")
            },
        )
        for side, other in _SIDES.items()
    ).reset_index(drop=True)


def _results(views: pd.DataFrame) -> pd.DataFrame:
    if (scored := views.dropna(subset="score")).empty:
        return pd.DataFrame(columns=_RESULT_COLUMNS)
    points = scored[["score_1", "score_2"]]
    outcomes = {"wins": points == 1, "draws": points == 0.5, "losses": points == 0}
    games = pd.DataFrame({name: own.sum(axis=1) for name, own in outcomes.items()})
    counts = games.groupby([scored["name"], scored["against"]], observed=True).sum()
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
    counts = counts.reindex(entries["name"], fill_value=0)
    scores, costs = views.groupby("name")["score"].mean(), effort.reindex(entries["name"])
    late, has_paths = costs["late"].fillna(0), entries["path"].notna().any()
    rows: list[dict[str, Any]] = []
    for entry in entries.to_dict("records"):
        name = entry["name"]
        sums = costs.loc[name]
        rows.append(
            {"name": name, "algorithm": entry["algorithm"]}
            | with_interval("elo", ratings.get(name, _UNRATED))
            | {column: entry[column] for column in (*FAULT_COLUMNS, *FAULTS) if column in entry}
            | {**counts.loc[name], "score": scores[name]}
            | {
                "depth": _per(sums["plies"], sums["unproven"]),
                "nodes_a_move": _per(sums["nodes"], sums["count"]),
                "ms_a_move": _per(1e3 * sums["seconds"], sums["count"]),
            }
            | ({"late_moves": int(late[name])} if late.any() else {})
            | ({"path": entry["path"]} if has_paths else {})
        )
    # Equal results give ratings that differ in their last digits, which must not decide the order.
    return pd.DataFrame(rows).sort_values(
        "elo", ascending=False, kind="stable", ignore_index=True, key=lambda elo: elo.round(4)
    )


def _per(amount: float, count: float) -> float:
    return amount / count if count else math.nan


def event_charts(stem: str, event: Event) -> list[Chart | HeatMap]:
    if event.results.empty:
        return []
    zero = event.baseline or "the mean"
    rated = event.standings.dropna(subset="elo")
    charts: list[Chart | HeatMap] = [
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
    return charts if len(event.standings) <= _MOST_COLUMNS else charts[:1]
