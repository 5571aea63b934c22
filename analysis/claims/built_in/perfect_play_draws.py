"""Tic-tac-toe is a draw, and a search with no limit knows it."""

import numpy as np
import pandas as pd

from analysis.claims.outcomes import Outcome, identity, studies_in
from analysis.claims.requirements import ACCELERATORS, meets
from analysis.claims.selections import without_copies
from analysis.runs.compact import only
from analysis.runs.loading import Run
from analysis.stats.matches import each_game, ended_by
from analysis.stats.samples import mean_of
from analysis.tables.summaries import left_out, with_interval

_LONGEST_GAME = 9
_PERFECT, _RANDOM = "perfect", "random"


def check(run: Run) -> Outcome | None:
    if run.pairs.empty or (pairs := only(run.pairs, run.pairs["game"] == "tictactoe")).empty:
        return None
    pairs = pairs[pairs["opening"].isin([""])]
    ours, theirs = (_kind(run, pairs, side) for side in ("agent", "opponent"))
    if not ((ours == _PERFECT) & (theirs == _PERFECT)).any():
        return None
    # From the view of the perfect player, where there is just one.
    is_swapped = (ours == _RANDOM) & (theirs == _PERFECT)
    pairs = pairs.assign(
        players=(ours + " against " + theirs).mask(is_swapped, f"{_PERFECT} against {_RANDOM}"),
        **{name: pairs[name].mask(is_swapped, 1 - pairs[name]) for name in ("score_1", "score_2")},
    ).dropna(subset="players")
    by_players = {str(name): same for name, same in without_copies(run, pairs).groupby("players")}
    mirror, uneven = (
        _ended(by_players.get(f"{_PERFECT} against {other}", pairs.head(0)))
        for other in (_PERFECT, _RANDOM)
    )
    distinct = mirror["moves"].nunique()
    checks = [identity("two unlimited players", mirror["score"] == 0.5, "drawn", distinct=distinct)]
    if len(uneven):
        won = (uneven["score"] == 1).mean()
        checks.append(identity("a random opponent", uneven["score"] > 0, "not_lost", won=won))
    table = pd.DataFrame(_row(*item) for item in by_players.items() if len(_ended(item[1])))
    return Outcome(checks, table, left_out(pairs), studies_in(pairs))


def _kind(run: Run, games: pd.DataFrame, side: str) -> pd.Series:
    algorithm = games[f"{side}_algorithm"]
    sees_the_end = games[f"{side}_depth"].astype(float).fillna(_LONGEST_GAME) >= _LONGEST_GAME
    free = ["depth", "quiescence", "extra_depth", *ACCELERATORS]
    is_exact = meets(run, games, [*run.traits.depth_first, *run.traits.solvers], free, side)
    kind = pd.Series(None, games.index, dtype="str").mask(is_exact & sees_the_end, _PERFECT)
    return kind.mask(algorithm.isin(run.traits.random_movers), _RANDOM)


def _ended(pairs: pd.DataFrame) -> pd.DataFrame:
    """Return the games that the rules ended."""
    games = pd.DataFrame(
        {name: np.concatenate(each_game(pairs, name)) for name in ("score", "moves", "ending")}
    )
    return games[games["ending"] == "rules"]


def _row(players: str, pairs: pd.DataFrame) -> dict[str, object]:
    games = _ended(pairs)
    row: dict[str, object] = {"players": players, "games": len(games)}
    row["distinct"] = games["moves"].nunique()
    pairs = pairs[ended_by(pairs, "rules") == 2]
    for name, score in [("won", 1), ("drawn", 0.5), ("lost", 0)]:
        shares = (pairs[["score_1", "score_2"]] == score).mean(axis=1)
        row |= with_interval(name, mean_of(pairs, shares, are_shares=True))
    return row
