"""Running trials. This is all that a worker does."""

import contextlib
import gc
import socket
import time
import traceback
from collections.abc import Sequence
from typing import Any, NamedTuple

from analysis.runs.format import COLUMNS
from experiments.execution.watchdog import Hung, watching
from experiments.planning.openings import random_openings
from experiments.planning.trial_plan import Trial
from search import InputError
from search.algorithms.bound_kernel import progress
from search.games.contract import Game, Position
from search.hashing import derive_seed
from search.players.judge import Judge
from search.players.searcher import Searcher
from search.plugins.sources import users_line
from search.settings import is_timed
from search.values import DRAW

#: A worker hands in its rows after this long, and returns the rest of its batch undone.
SLICE_SECONDS = 1.0
#: A plug-in's game may go round in circles. After this many plies it is void.
MAX_GAME_PLIES = 10_000

Row = dict[str, Any]


class Finished(NamedTuple):
    """A trial's rows, without the factors, which the driver has."""

    main: list[Row]
    detail: list[Row]
    seconds: float

    @property
    def has_failed(self) -> bool:
        return "error" in self.main[0]


class _Table:
    """What a trial is played with."""

    def __init__(self, trial: Trial) -> None:
        cell = trial.cell
        self.game = cell.game.build(trial.seed)
        self.players = {
            side: Searcher(it, self.game, guard=cell.guard) for side, it in cell.sides.items()
        }
        self._judge = Judge(self.game, cell.guard) if cell.judge else None
        self._stops = None if trial.stops is None else iter(trial.stops)

    def search(self, side: str, position: Position, seed: int) -> tuple[Row, int | None]:
        """The result's fields, with the judge's, and the move."""
        player = self.players[side]
        # A replay that outlasts its record has gone astray, and may as well end soon.
        stop = None if self._stops is None else next(self._stops, 1)
        result = player.search(position, seed, stop if is_timed(player.agent) else None)
        move = self.game.named_moves(position).get(str(result.move))
        judged = self._judge and result.stop != "guard" and self._judge.judge(position, move)
        return vars(result) | (judged._asdict() if judged else {}), move


def run_batch(trials: Sequence[Trial], hang_seconds: float, expendable: bool) -> list[Finished]:
    """The rows of the first trials: at least one, and as many as fit in a slice of time.

    An `expendable` process may be ended, if nothing else can stop a hang.
    """
    finished: list[Finished] = []
    deadline = time.monotonic() + SLICE_SECONDS
    with contextlib.ExitStack() as stack:
        if any(trial.cell.plugins for trial in trials):
            stack.enter_context(
                watching(lambda: (len(finished), progress()), hang_seconds, expendable)
            )
        elif gc.isenabled():  # plylab's own searches make no cycles
            gc.disable()  # a collection inside a timed search would eat its whole limit
            stack.callback(gc.enable)
        for trial in trials:
            finished.append(_run(trial))
            if time.monotonic() > deadline:
                break
    return finished


def _run(trial: Trial) -> Finished:
    cell, began = trial.cell, time.monotonic()
    try:  # errors are returned as data: an exception may not survive the trip back
        table, text = _Table(trial), trial.position
        if text is None:
            text = next(random_openings(table.game, cell.opening_plies or 0, trial.seed))
        if time.monotonic() - began > 0.05:  # a kernel was compiled, which will not happen again
            began = time.monotonic()
        run = _search if cell.kind == "search" else _pair
        main, detail = run(trial, table, table.game.position(text))
    except Hung as hang:
        return failed(trial, f"it hung, with {hang}{users_line(hang)}; see guard.hang_seconds")
    except InputError as error:
        return failed(trial, str(error))
    except Exception as error:
        return failed(trial, traceback.format_exception_only(error)[-1].strip())
    return Finished([row | _origin(trial) for row in main], detail, time.monotonic() - began)


def failed(trial: Trial, error: str) -> Finished:
    common = {"error": error, **_origin(trial)}
    if trial.cell.kind == "search":
        rows = [{"position": trial.position, "repeat": trial.number, "stop": "error", **common}]
    else:
        common |= {"pair": trial.number, "opening": trial.position, "ending": "error"}
        rows = [{"moved_first": first, **common} for first in (True, False)]
    return Finished(rows, [], 0.0)


def _origin(trial: Trial) -> Row:
    tree_seed = trial.seed if trial.cell.game.is_seeded else None
    return {"trial_seed": trial.seed, "tree_seed": tree_seed, "host": socket.gethostname()}


def _search(trial: Trial, table: _Table, root: Position) -> tuple[list[Row], list[Row]]:
    result, _ = table.search("agent", root, trial.seed)
    where = {"position": table.game.text(root.moves), "repeat": trial.number}
    iterations = [where | iteration._asdict() for iteration in result.pop("iterations")]
    return [where | result], iterations


def _pair(trial: Trial, table: _Table, opening: Position) -> tuple[list[Row], list[Row]]:
    games, moves = [], []
    for moved_first in (True, False):
        which = {"pair": trial.number, "moved_first": moved_first}
        summary, played = _play(table, opening, trial.seed, moved_first)
        games.append(which | summary)
        moves += [which | move for move in played]
    return games, moves


def _play(
    table: _Table, opening: Position, seed: int, agent_to_move: bool
) -> tuple[Row, list[Row]]:
    game, seeds = table.game, side_seeds(seed)
    for player in table.players.values():
        player.new_game()
    position, score = opening, None
    played: list[Row] = []
    while game.legal_moves(position):
        side = "agent" if agent_to_move else "opponent"
        result, move = table.search(side, position, seeds[side])
        result |= {"ply": len(position.moves), "side": side}
        played.append({name: result[name] for name in COLUMNS["moves"] if name in result})
        if move is None or result["stop"] == "guard" or len(played) >= MAX_GAME_PLIES:
            break
        position = game.after(position, move)
        agent_to_move ^= not game.rules.moved_again(position.state)
    else:
        score = final_score(game, position, agent_to_move)
    summary = {
        "opening": game.text(opening.moves),
        "score": score,
        "plies": len(position.moves),
        "moves": game.text(position.moves),
        "ending": "guard" if score is None else "rules",
    }
    return summary, played


def side_seeds(seed: int) -> dict[str, int]:
    return {"agent": seed, "opponent": derive_seed(seed, "opponent")}


def final_score(game: Game, position: Position, agent_to_move: bool) -> float:
    """The agent's."""
    with game.blaming(position):
        value = game.rules.final_value(position.state)
    return 0.5 if value == DRAW else float((value > DRAW) == agent_to_move)
