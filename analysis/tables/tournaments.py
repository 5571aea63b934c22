"""A tournament's standings, cross-table and figures."""

import collections
import math
from collections.abc import Iterator
from typing import NamedTuple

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
    with_sides_swapped,
)
from analysis.runs.format import FAULTS
from analysis.stats import bradley_terry
from analysis.stats.intervals import Interval
from analysis.stats.matches import each_game, ended_by, faults_in
from analysis.stats.samples import mean_of
from analysis.tables.move_sums import Pieces
from analysis.tables.search_costs import efforts
from analysis.tables.summaries import (
    cell_table,
    interval_columns,
    left_out,
    with_interval,
)
from analysis.wording import SIDES, left_out_note

_UNRATED = Interval(math.nan, math.nan, math.nan)
#: For each agent, these count its pairs that were left out, and those that it ended itself.
FAULT_COLUMNS = ["failed", "cut_short", "at_fault"]
#: `cell_table` reads no more of a pair.
_OF_A_PAIR = [
    *("agent_name", "opponent_name", "score", "score_1", "score_2"),
    *("sample", "pair", "opening", "trial_seed", "tree_seed", "start_key"),
    *("ending", "ending_2", "moves", "moves_2", "fault_side", "fault_side_2"),
]
_MOST_COLUMNS = 64

_OUTCOMES = ["wins", "draws", "losses"]

_FILE_OF_A_CLASS = r"^(?!uci:|gtp:)(.*\.py):\w+$"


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
        counts = self.results[_OUTCOMES].astype(str)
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
        square = square.reindex(index=order, columns=columns)
        return square.rename_axis(index="agent / opponent", columns=None)

    def against_baseline(self) -> pd.DataFrame:
        """Return each agent's own match with the baseline, which assumes nothing of the rest."""
        direct = self.results[self.results["against"] == self.baseline].drop(columns="against")
        verdict = pd.Series("no clear difference", direct.index)
        ends = direct.filter(["score_low", "score_high", "score_void_low", "score_void_high"])
        verdict = verdict.mask(ends.min(axis=1) > 0.5, "stronger")
        verdict = verdict.mask(ends.max(axis=1) < 0.5, "weaker")
        direct = direct.assign(verdict=verdict)
        return direct.sort_values("score", ascending=False, ignore_index=True)


def events(pairs: pd.DataFrame, moves: Pieces, baseline: str | None) -> Iterator[Event]:
    """Rate a tournament's agents, apart for each board and kind of opening."""
    if pairs.empty:
        return
    pairs = with_game_labels(pairs.astype({"agent_name": "str", "opponent_name": "str"}))
    of_sides = factors_of(pairs, *SIDES)
    shared = [factor for factor in factors_of(pairs) if factor not in of_sides]
    found = list(groups(pairs, shared))
    cells = pd.DataFrame([cell for cell, _ in found])
    names = labels(cells, list(dict.fromkeys(["game", *axes_of(cells, shared)])))
    for name, (_, played) in zip(names, found, strict=True):
        scored = only(played, played["score"].notna())
        matches, hosts = _matches(played), hosts_of(played)
        results = [
            "name",
            "against",
            "pairs",
            *_OUTCOMES,
            *interval_columns(matches, "score", "elo"),
        ]
        # The matches share their openings, so each opening is one sample of them all.
        openings = only(scored, ~scored.duplicated(["agent_name", "opponent_name", "sample"]))
        openings = openings.assign(sample=openings["trial_seed"])
        first, second = each_game(openings, "score")
        yield Event(
            name,
            _ranked(_standings(played, matches, _efforts(moves, scored), baseline), hosts),
            matches.loc[matches["pairs"] > 0, results].reset_index(drop=True),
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


def _faults(pairs: pd.DataFrame, names: pd.Index) -> pd.DataFrame:
    """Count the pairs that each agent ended itself, and its forfeits of each kind."""
    games = faults_in(pairs, "trial", "agent_name", "opponent_name")
    who = games["agent_name"].where(games["fault_side"] == "agent", games["opponent_name"])
    counts = {"at_fault": games["trial"][games["fault"].isna()].groupby(who).nunique()}
    if ended_by(pairs, "forfeit").any():
        counts |= {
            fault: games["fault"].eq(fault).astype(int).groupby(who).sum() for fault in FAULTS
        }
    return pd.DataFrame(counts).reindex(names).fillna(0).astype(int)


def _efforts(moves: Pieces, pairs: pd.DataFrame) -> pd.DataFrame:
    """Sum the costs of each agent's moves, on either side."""
    names = [f"{side}_name" for side in SIDES]
    match = group_numbers(pairs, names).to_numpy()
    matches = first_of_each(pairs[names], match)
    sides = (
        sums.head(len(matches)).set_axis(matches[f"{side}_name"])
        for side, sums in efforts(moves, pairs["trial"], match).items()
    )
    return pd.concat(sides).groupby(level=0).sum(min_count=1)


def _matches(pairs: pd.DataFrame) -> pd.DataFrame:
    """Summarise each match twice: as its agent sees it, and as its opponent does."""
    ours = pairs[_OF_A_PAIR]
    theirs = with_sides_swapped(ours).assign(**dict(1 - ours.filter(like="score")))
    table = cell_table(pd.concat([ours, theirs], ignore_index=True), [])
    return table.rename(columns={"agent_name": "name", "opponent_name": "against"})


def _entries(pairs: pd.DataFrame) -> pd.DataFrame:
    """Give each agent's `algorithm`, and its file's `path` if it is a class."""
    seats = (
        pairs.reindex(columns=[f"{side}_name", f"{side}_algorithm", f"{side}_player"])
        .drop_duplicates()
        .astype("string")
        .set_axis(["name", "algorithm", "player"], axis=1)
        for side in SIDES
    )
    entries = pd.concat(seats).groupby("name").first()
    return entries.assign(path=entries["player"].str.extract(_FILE_OF_A_CLASS)[0])


def _standings(
    pairs: pd.DataFrame, matches: pd.DataFrame, costs: pd.DataFrame, baseline: str | None
) -> pd.DataFrame:
    counts = matches.groupby("name")[["failed", "cut_short", "pairs", *_OUTCOMES]].sum()
    names, ratings = counts.index, bradley_terry.ratings(pairs, baseline)
    entries, costs = _entries(pairs).reindex(names), costs.reindex(names)
    parts = [
        entries[["algorithm"]].astype("str"),
        pd.DataFrame([with_interval("elo", ratings.get(name, _UNRATED)) for name in names], names),
        counts[["failed", "cut_short"]],
        _faults(pairs, names),
        counts[_OUTCOMES],
    ]
    table = pd.concat(parts, axis=1).assign(
        score=(counts["wins"] + counts["draws"] / 2) / (2 * counts["pairs"]),
        depth=costs["plies"] / costs["unproven"],
        nodes_a_move=costs["nodes"] / costs["count"],
        ms_a_move=1e3 * costs["seconds"] / costs["count"],
    )
    if costs["late"].any():
        table["late_moves"] = costs["late"].fillna(0).astype(int)
    if (has_path := entries["path"].notna()).any():
        table["path"] = entries["path"].astype(object).where(has_path, None)
    return table.reset_index()


def _ranked(standings: pd.DataFrame, hosts: list[str]) -> pd.DataFrame:
    """Put the strongest first. A gauntlet's hosts get no `rank`."""
    # Equal results give ratings that differ in their last digits, which must not decide the order.
    elos = standings["elo"].round(4).sort_values(ascending=False, kind="stable")
    ranks = elos.mask(standings["name"].isin(hosts)).rank(method="min", ascending=False)
    ranked = standings.loc[elos.index].assign(rank=ranks.astype("Int64"))
    return ranked[["rank", *standings.columns]].reset_index(drop=True)


def event_charts(stem: str, event: Event) -> list[Chart | HeatMap]:
    """Return the figure of the ratings, and a heat map of the scores if that can be read."""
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
