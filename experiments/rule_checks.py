"""Trials that cannot be run again are checked against the rules of their game."""

from collections.abc import Collection, Iterator
from typing import Any

from analysis.runs.differences import Difference
from analysis.runs.factors import plain_rows
from analysis.runs.loading import Run
from experiments.planning.trial_plan import Trial
from search import InputError
from search.games.contract import Game
from search.games.dice import dice_seed
from search.players.player import Choice, Fault
from search.players.python_games import Seat, play_game


class _Recording:
    """This player makes the stored moves of both sides, and then stops as the game did."""

    def __init__(self, game: Game, names: list[str], ending: str) -> None:
        self._game, self.names, self._ending = game, iter(names), ending

    def start_game(self, seed: int) -> None: ...

    def choose(self, position: Any) -> Choice:
        if name := next(self.names, None):
            return Choice(self._game.after_named(position, name).moves[-1])
        if self._ending == "forfeit":
            raise Fault("crash", "its record ends here")
        return Choice(None, resigns=self._ending == "resigned")

    def close(self) -> None: ...


def breaches(run: Run, trials: Collection[Trial]) -> Iterator[tuple[str, Difference]]:
    """Yield each trial whose rows the rules could not have given, and where it goes wrong."""
    planned = {trial.id: trial for trial in trials}
    moves = run.moves[run.moves["trial"].isin(planned) & (run.moves["stop"] != "guard")]
    names = moves.groupby(["trial", "moved_first"], observed=True)["move"].agg(list)
    games = run.games[run.games["trial"].isin(planned) & (run.games["ending"] != "error")]
    for row in plain_rows(games):
        place = f"trial={row['trial']} moved_first={row['moved_first']}"
        own = names.get((row["trial"], row["moved_first"]), [])
        for column, found in _replayed(planned[row["trial"]], row, own).items():
            if row[column] != found:
                yield row["trial"], Difference("games", place, column, str(row[column]), str(found))
    for row in run.searches[run.searches["trial"].isin(planned)].dropna(subset="move").itertuples():
        game = planned[row.trial].cell.game.build(planned[row.trial].seed)
        if row.move not in game.named_moves(game.position(row.position)):
            yield (
                row.trial,
                Difference("searches", f"trial={row.trial}", "move", row.move, "illegal"),
            )


def _replayed(trial: Trial, row: dict[str, Any], names: list[str]) -> dict[str, Any]:
    game = trial.cell.game.build(trial.seed)
    seats = [Seat(recording := _Recording(game, names, row["ending"]), 0)] * 2
    try:
        opening = game.position(row["opening"] if trial.position is None else trial.position)
        adjudication, dice = trial.cell.adjudication, dice_seed(trial.seed)
        outcome = play_game(game, opening, seats, lambda *_: None, adjudication, dice)
    except InputError as error:
        return {"moves": str(error)}
    if extra := next(recording.names, None):
        return {"moves": f"{extra} comes after the end"}
    score = outcome.score if row["moved_first"] or outcome.score is None else 1 - outcome.score
    if row["fault"] == "load":  # which is before anyone's turn
        score = float(row["fault_side"] == "opponent")
    ending = "guard" if score is None else outcome.ending
    end = outcome.position
    return {"moves": game.text_of(end), "plies": len(end.moves), "score": score, "ending": ending}
