"""Claims that a score rises with one of the agent's limits."""

from collections.abc import Callable
from typing import Any, NamedTuple

import pandas as pd

from analysis.charts import Chart
from analysis.claims.selections import without_copies
from analysis.claims.verdicts import Claim, Part, all_of, rises, spoken
from analysis.factors import axes_of, factors_of, groups, labels, title, with_game_labels
from analysis.intervals import Interval
from analysis.loading import Run
from analysis.match_statistics import elo_interval, match_score, scored_pairs, trend
from analysis.summaries import with_interval

#: A gain in score, for each step, too small to matter: about 3.5 Elo.
NO_EFFECT = 0.005
_LIMITS = ("agent_depth", "agent_nodes", "agent_time_ms", "agent_game_time_ms")


class Dose(NamedTuple):
    """The limit that is varied."""

    factor: str
    steps: Callable[[Any], Any]  # its values on the scale on which the trend is fitted
    step_name: str


class _Series(NamedTuple):
    """Cells that differ only in the dose."""

    factors: dict[str, Any]
    pairs: pd.DataFrame
    openings: int
    score: Interval
    elo: Interval | None


def rising_score(run: Run, dose: Dose, claim_id: str, statement: str) -> Claim | None:
    if run.games.empty:
        return None
    others = [name for name in _LIMITS if name != dose.factor]
    games = with_game_labels(run.games)
    games = games[games[dose.factor].notna() & games[others].isna().all(axis=1)]
    games = games[~games["agent_algorithm"].isin(["random", "solve"])]
    fixed = [name for name in factors_of(games) if name != dose.factor]
    all_series = [
        series
        for factors, pairs in groups(scored_pairs(games), fixed)
        if (series := _series(factors, without_copies(pairs), dose))
    ]
    if not all_series:
        return None
    # Incremental trees are the setting that the theory is about, so they come first.
    names = sorted({it.factors["game"] for it in all_series}, key=lambda g: (g != "incremental", g))
    by_game = {
        game: _named([it for it in all_series if it.factors["game"] == game]) for game in names
    }
    table = pd.DataFrame(
        row
        for game, members in by_game.items()
        for name, series in members
        for row in _cells(run, game, name, series, dose)
    )
    return Claim(
        id=claim_id,
        statement=statement,
        prediction=f"the score against a fixed opponent rises with each {dose.step_name}",
        rule=(
            "Each opening gives a least-squares slope of its pair scores across the cells. Holds "
            "if the 95% interval of the mean slope is above zero in every series. Fails if in one "
            f"it is below zero, or within ±{NO_EFFECT} a {dose.step_name}."
        ),
        parts=[_part(game, members, dose) for game, members in by_game.items()],
        table=table,
        charts=[_chart(claim_id, table, dose)],
        cut_short=games.loc[games["ending"] == "guard", "trial"].nunique(),
    )


def _series(factors: dict[str, Any], pairs: pd.DataFrame, dose: Dose) -> _Series | None:
    wide = pairs.pivot(index="trial_seed", columns=dose.factor, values=["score", "record"]).dropna()
    if wide.empty or wide["score"].shape[1] < 2:
        return None
    levels = dose.steps(wide["score"].columns.to_numpy(float))
    gains = trend(wide["score"], levels, distinct=len(wide["record"].drop_duplicates()))
    return _Series(factors, pairs, len(wide), *gains)


def _named(members: list[_Series]) -> list[tuple[str, _Series]]:
    """Each series, with the settings that tell it from the others."""
    settings = pd.DataFrame(series.factors for series in members)
    return list(zip(labels(settings, axes_of(settings, settings.columns)), members, strict=True))


def _part(game: str, members: list[tuple[str, _Series]], dose: Dose) -> Part:
    name, weakest = min(members, key=lambda member: member[1].score.low)
    measurement = f"score {spoken(weakest.score, '+.3f')}"
    if weakest.elo:
        measurement += f", Elo {spoken(weakest.elo, '+.0f')}"
    measurement += f" a {dose.step_name}, over {weakest.openings:,} pairs a cell"
    if len(members) > 1:
        measurement = f"weakest of {len(members)} series ({name}): {measurement}"
    verdict = all_of(rises(series.score, NO_EFFECT) for _, series in members)
    return Part(game, verdict, measurement, sum(len(series.pairs) for _, series in members))


def _cells(run: Run, game: str, name: str, series: _Series, dose: Dose) -> list[dict[str, Any]]:
    moves = run.moves[["trial", "side", "depth", "stop"]]
    # Near the end a search stops at a proof, and its depth says nothing about its limit.
    moves = moves[moves["trial"].isin(series.pairs["trial"])]
    moves = moves[(moves["side"] == "agent") & (moves["stop"] != "proven")]
    cells = []
    for cell, pairs in groups(series.pairs, [dose.factor]):
        score = match_score(pairs)
        cells.append(
            {"game": game, "series": name, **cell, "pairs": len(pairs)}
            | with_interval("score", score)
            | with_interval("elo", elo_interval(score))
            | {"depth_reached": moves.loc[moves["trial"].isin(pairs["trial"]), "depth"].mean()}
            | with_interval("score_slope", series.score)
        )
    return cells


def _chart(claim_id: str, table: pd.DataFrame, dose: Dose) -> Chart:
    names = {dose.factor: "x", "score": "y", "score_low": "low", "score_high": "high"}
    named = (table["game"] + ", " + table["series"]).str.removesuffix(", ")
    family = table["game"].str.split().str[0]
    return Chart(
        claim_id,
        "The score against a fixed opponent, with its 95% interval. The dotted line is an even "
        "match.",
        table.rename(columns=names).assign(
            series=named, panel=family if family.nunique() > 1 else ""
        ),
        x_title=title(dose.factor),
        y_title="score",
        log_x=dose.factor != "agent_depth",
        reference=0.5,
        y_range=(-0.03, 1.03),
    )
