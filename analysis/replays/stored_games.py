"""Find the games of a run, and make their records."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any

import pandas as pd

from analysis.replays.boards import Illustration
from analysis.replays.game_records import GameRecord, Turn, ending_text
from analysis.runs.factors import game_labels, plain_rows
from analysis.runs.loading import RunOnDisk
from analysis.runs.manifest import StudyPlan, factor_defaults
from analysis.runs.trial_rows import TrialRows
from analysis.traits import Traits
from analysis.wording import SIDES, player_text

Row = dict[str, Any]
#: Given a row of `games` and the names of the moves after its opening, it draws them if it can.
Illustrate = Callable[[Row, list[str]], Illustration | None]


def game_name(trial: str, moved_first: bool) -> str:
    """Name one game of a pair. The first is the one in which the agent moved first."""
    return f"{trial}:{2 - moved_first}"


def moves_of(stored: TrialRows, game: Row) -> list[Row]:
    """Return the rows of the moves that were played in one game."""
    return [
        move
        for move in stored.detail_of(game["trial"])
        if move["moved_first"] == game["moved_first"] and move["stop"] != "guard"
    ]


def record_of(
    game: Row, moves: list[Row], manifest: Mapping[str, Any], illustrate: Illustrate
) -> GameRecord:
    """Make the record of a stored game. Raise ValueError if its moves are not legal."""
    label = game_labels(pd.DataFrame([game])).iat[0]
    illustration = illustrate(game, [move["move"] for move in moves])
    opening = [name for name in (game["opening"] or "").split("/") if name]
    defaults, traits = factor_defaults(manifest), Traits(manifest["traits"])
    return GameRecord(
        title=f"{label}, game {game_name(game['trial'], game['moved_first'])}",
        players={
            side: player_text(game, side, defaults, traits.ignored(game, side)) for side in SIDES
        },
        illustration=illustration or Illustration(opening),
        chosen=[Turn.of(move) for move in moves],
        score=game["score"],
        ending=ending_text(game),
    )


def sample_games(run: RunOnDisk, study: StudyPlan, illustrate: Illustrate) -> Iterator[GameRecord]:
    """Yield a win, a draw and a loss of the agent's, each from the middle of the study's rows."""
    games = run.rows_of(study)
    for score in (1, 0.5, 0):
        if (alike := games[games["score"] == score]).empty:
            continue
        (game,) = plain_rows(alike.iloc[[len(alike) // 2]])
        try:
            yield record_of(game, moves_of(run.stored["match"], game), run.manifest, illustrate)
        except (ValueError, TypeError):  # rows that are no game must not cost the whole report
            continue
