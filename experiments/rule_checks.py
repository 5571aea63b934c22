"""Trials that cannot be run again are checked against the rules of their game."""

from collections.abc import Collection, Iterator

from analysis.row_types import Row
from analysis.runs.differences import Difference
from analysis.runs.factors import plain_rows
from analysis.runs.loading import Run
from experiments.execution.move_rows import Fields
from experiments.execution.trials import outcome_of
from experiments.planning.trial_plan import Trial
from search import InputError
from search.games.contract import Game, Position
from search.games.dice import dice_seed
from search.players.player import Choice, Fault
from search.players.python_games import Seat, play_game


class _Recording:
    """This player makes the stored moves of both sides, and then stops as the game did."""

    def __init__(self, game: Game, names: list[str], ending: str) -> None:
        self._game, self.names, self._ending = game, iter(names), ending

    def start_game(self, seed: int) -> None: ...

    def choose(self, position: Position) -> Choice:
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
        trial = planned[str(row["trial"])]
        place = f"trial={trial.id} moved_first={row['moved_first']}"
        found = _replayed(trial, row, names.get((trial.id, row["moved_first"]), []))
        for column, value in found.items():
            if row[column] != value:
                yield trial.id, Difference("games", place, column, str(row[column]), str(value))
    searches = run.searches[run.searches["trial"].isin(planned)].dropna(subset="move")
    for trial_id, text, move in searches[["trial", "position", "move"]].to_numpy():
        game = planned[trial_id].cell.game.build(planned[trial_id].seed)
        if move not in game.named_moves(game.position(text)):
            yield trial_id, Difference("searches", f"trial={trial_id}", "move", move, "illegal")


def _replayed(trial: Trial, row: Row, names: list[str]) -> Fields:
    """Return the columns that the rules give to a game with these moves."""
    game = trial.cell.game.build(trial.seed)
    recording = _Recording(game, names, str(row["ending"]))
    seats, dice = [Seat(recording, 0)] * 2, dice_seed(trial.seed)
    try:
        opening = game.position(str(row["opening"]) if trial.position is None else trial.position)
        result = play_game(game, opening, seats, lambda *_: None, trial.cell.adjudication, dice)
    except InputError as error:
        return {"moves": str(error)}
    if extra := next(recording.names, None):
        return {"moves": f"{extra} comes after the end"}
    outcome = outcome_of(game, result, bool(row["moved_first"]))
    if row["fault"] == "load":  # which is before anyone's turn
        outcome["score"] = float(row["fault_side"] == "opponent")
    return outcome
