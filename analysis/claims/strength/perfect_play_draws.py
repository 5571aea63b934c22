"""Tic-tac-toe is a draw, and a search with no limit knows it."""

from typing import Any

import pandas as pd

from analysis.claims.requirements import ACCELERATORS, meets
from analysis.claims.selections import on_games, without_copies
from analysis.claims.verdicts import (
    Claim,
    identity,
)
from analysis.figures.charts import Chart, points_of
from analysis.runs.loading import Run
from analysis.stats.matches import scored_pairs
from analysis.stats.samples import mean_of
from analysis.tables.summaries import left_out, with_interval

_LONGEST_GAME = 9
_PERFECT, _RANDOM = "perfect", "random"


def check(run: Run) -> Claim | None:
    games = on_games(run.games, "tictactoe")
    if games.empty:
        return None
    games = games[games["opening"] == ""]
    kinds = {side: _kind(run, games, side) for side in ("agent", "opponent")}
    games = games.assign(ours=kinds["agent"], theirs=kinds["opponent"]).dropna(
        subset=["ours", "theirs"]
    )
    ended = games[games["ending"] == "rules"]
    ended = ended[ended["trial"].isin(without_copies(run, ended)["trial"])]
    # From the view of the perfect player, where there is just one.
    swapped = (ended["ours"] == _RANDOM) & (ended["theirs"] == _PERFECT)
    ended = ended.assign(
        score=ended["score"].mask(swapped, 1 - ended["score"]),
        players=(ended["ours"] + " against " + ended["theirs"]).mask(
            swapped, f"{_PERFECT} against {_RANDOM}"
        ),
    )
    mirror, uneven = (
        ended[ended["players"] == f"{_PERFECT} against {other}"] for other in (_PERFECT, _RANDOM)
    )
    if not ((games["ours"] == _PERFECT) & (games["theirs"] == _PERFECT)).any():
        return None
    what = f"games are drawn, {mirror['moves'].nunique():,} of them distinct"
    parts = [identity("two unlimited players", mirror["score"] == 0.5, what)]
    if len(uneven):
        what = f"games are not lost, and {(uneven['score'] == 1).mean():.1%} are won"
        parts.append(identity("against a random player", uneven["score"] > 0, what))
    table = pd.DataFrame(
        _row(run, players, games_of) for players, games_of in ended.groupby("players")
    )
    return Claim(
        id="perfect_play_draws",
        statement="Two players who search tic-tac-toe to its end always draw.",
        prediction="every game is drawn, and none is lost to a random player",
        rule=(
            "The games start from the empty board. Holds if every game between two players with "
            "no limit is drawn, and fails if one is not. Against a random player, fails if one is "
            "lost."
        ),
        parts=parts,
        table=table,
        charts=[_chart(table)] if len(table) else [],
        left_out_counts=left_out(games),
    )


def _kind(run: Run, games: pd.DataFrame, side: str) -> pd.Series:
    algorithm = games[f"{side}_algorithm"]
    sees_the_end = games[f"{side}_depth"].astype(float).fillna(_LONGEST_GAME) >= _LONGEST_GAME
    free = ["depth", "quiescence", "extra_depth", *ACCELERATORS]
    is_perfect = (
        meets(run, games, [*run.traits.depth_first, *run.traits.solvers], free, side) & sees_the_end
    )
    unknown = pd.Series(None, games.index, dtype="str")
    return unknown.mask(is_perfect, _PERFECT).mask(
        algorithm.isin(run.traits.random_movers), _RANDOM
    )


def _row(run: Run, players: str, games: pd.DataFrame) -> dict[str, Any]:
    row = {"players": players, "games": len(games), "distinct": games["moves"].nunique()}
    pairs = scored_pairs(games, run.traits)
    for name, score in [("won", 1), ("drawn", 0.5), ("lost", 0)]:
        shares = (games["score"] == score).groupby(games["trial"].astype("str")).mean()
        share = mean_of(pairs, shares.reindex(pairs["trial"].astype("str")), are_shares=True)
        row |= with_interval(name, share)
    return row


def _chart(table: pd.DataFrame) -> Chart:
    predicted = {
        "won": {f"{_PERFECT} against {_PERFECT}": 0},
        "drawn": {f"{_PERFECT} against {_PERFECT}": 1},
        "lost": {f"{_PERFECT} against {_PERFECT}": 0, f"{_PERFECT} against {_RANDOM}": 0},
    }
    return Chart(
        "perfect_play_draws",
        "How the games ended for the player named first, with 95% intervals. Each player moves "
        "first in half of them.",
        pd.concat(
            points_of(table, "players", name).assign(
                series=name, predicted=table["players"].map(expected)
            )
            for name, expected in predicted.items()
        ),
        x_title="players",
        y_title="share of games",
        y_range=(-0.05, 1.05),
    )
