"""Find the games of a run, and make their records."""

from collections.abc import Callable, Collection, Iterator
from typing import Any

import numpy as np
import pandas as pd

from analysis.replays.boards import Illustration
from analysis.replays.game_records import (
    DICE,
    TURN_COLUMNS,
    GameRecord,
    Turn,
    ending_text,
)
from analysis.runs.factors import OTHER_SIDE, game_labels, with_sides_swapped
from analysis.runs.loading import RunOnDisk
from analysis.runs.manifest import Manifest, StudyPlan, factor_defaults
from analysis.runs.trial_ids import id_numbers
from analysis.runs.trial_rows import TrialRows
from analysis.stats.matches import each_game
from analysis.traits import Traits
from analysis.wording import SIDES, player_text

#: A row of `games` or `moves` as Arrow gives it, with None in its gaps.
Row = dict[str, Any]
#: Given a row of `games` and the names of the moves after its opening, it draws them if it can.
Illustrate = Callable[[Row, list[str]], Illustration | None]


def game_name(trial: str, moved_first: bool) -> str:
    """Name one game of a pair. The first is the one in which the agent moved first."""
    return f"{trial}:{2 - moved_first}"


def from_both_sides(games: pd.DataFrame) -> pd.DataFrame:
    """Return each game twice: as it is, and `is_swapped` so that its opponent is the agent.

    `moved_first` stays as it was, since it names the game.
    """
    swapped = with_sides_swapped(games).assign(
        score=1 - games["score"], fault_side=games["fault_side"].astype(object).map(OTHER_SIDE)
    )
    return pd.concat(
        [games.assign(is_swapped=False), swapped.assign(is_swapped=True)], ignore_index=True
    )


def moves_of(stored: TrialRows, game: Row, only: Collection[str] = ()) -> list[Row]:
    """Return the rows of the moves that were played in one game, or `only` some columns."""
    return [
        move
        for move in stored.rows_of("moves", id_numbers([game["trial"]])[0], only)
        if move["moved_first"] == game["moved_first"] and move["stop"] != "guard"
    ]


def record_of(
    game: Row, moves: list[Row], manifest: Manifest, illustrate: Illustrate
) -> GameRecord:
    """Make the record of a stored game. Raise ValueError if its moves are not legal."""
    label = game_labels(pd.DataFrame([game])).iat[0]
    defaults, traits = factor_defaults(manifest), Traits(manifest["traits"])
    title = f"{label}, game {game_name(game['trial'], game['moved_first'])}"
    players = {
        side: player_text(game, side, defaults, traits.ignored(game, side)) for side in SIDES
    }
    return titled_record(title, players, game, moves, illustrate)


def titled_record(
    title: str, players: dict[str, str], game: Row, moves: list[Row], illustrate: Illustrate
) -> GameRecord:
    """Make a stored game's record, under this title and with these names for its players."""
    opening = [name for name in (game["opening"] or "").split("/") if name]
    turns = [Turn.of(move, bool(game.get("has_dice"))) for move in moves]
    if game.get("has_dice"):  # a roll has no row, and is only among the game's moves
        chosen = {move["ply"]: turn for move, turn in zip(moves, turns, strict=True)}
        names = list(enumerate(filter(None, (game["moves"] or "").split("/"))))
        turns = [chosen.get(ply) or Turn(name, DICE) for ply, name in names[len(opening) :]]
    illustration = illustrate(game, [turn.move for turn in turns])
    shown = illustration or Illustration(opening)
    return GameRecord(title, players, shown, turns, game["score"], ending_text(game))


def sample_games(run: RunOnDisk, study: StudyPlan, illustrate: Illustrate) -> Iterator[GameRecord]:
    """Yield a win, a draw and a loss of the agent's, each from the middle of the study's rows."""
    pairs, stored = run.rows_of(study), run.stored["match"]
    scores = np.column_stack(each_game(pairs, "score")).ravel()
    for score in (1, 0.5, 0):
        if not len(alike := np.flatnonzero(scores == score)):
            continue
        pair, which = divmod(alike[len(alike) // 2], 2)
        game = stored.rows_of("games", pairs["trial"].iat[pair])[which]
        try:
            moves = moves_of(stored, game, ("moved_first", *TURN_COLUMNS))
            yield record_of(game, moves, run.manifest, illustrate)
        except (ValueError, TypeError):  # rows that are no game must not cost the whole report
            continue
