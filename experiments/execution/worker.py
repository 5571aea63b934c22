"""A worker runs trials, and turns what their players do into rows."""

import contextlib
import gc
import socket
import time
import traceback
from collections.abc import Sequence

from analysis.runs.format import own_columns
from experiments.execution.seating import Seating, Setup, hang_text
from experiments.execution.watchdog import Hung, watching
from experiments.planning.openings import random_openings
from experiments.planning.trial_plan import Finished, Row, Trial, side_seeds
from search import Agent, InputError
from search.algorithms.bound_kernel import progress
from search.games.contract import Position
from search.hashing import scramble
from search.players.judge import minimax_value
from search.players.outside import processes
from search.players.player import Choice, Fault
from search.players.referee import Seat, play_game
from search.plugins.sources import Plugin
from search.result import COUNTERS

#: A worker hands in its rows after this long, and returns the rest of its batch undone.
SLICE_SECONDS = 1.0

_MOVE_COLUMNS = tuple(own_columns("moves", COUNTERS))


def run_batch(trials: Sequence[Trial], hang_seconds: float, expendable: bool) -> list[Finished]:
    """Return the rows of the first trials: at least one, and as many as fit in a slice of time.

    An `expendable` process may be ended, if nothing else can stop a hang.
    """
    finished: list[Finished] = []
    deadline = time.monotonic() + SLICE_SECONDS
    with contextlib.ExitStack() as stack:
        if any(trial.cell.plugins for trial in trials):
            stack.enter_context(
                watching(
                    lambda: (len(finished), progress(), processes.heartbeats),
                    hang_seconds,
                    expendable,
                )
            )
        elif gc.isenabled():  # plylab's own searches make no cycles
            gc.disable()  # a collection inside a timed search would eat its whole limit
            stack.callback(gc.enable)
        players = stack.enter_context(contextlib.closing(Seating(hang_seconds)))
        for trial in trials:
            finished.append(_run(trial, players))
            if finished[-1].has_failed:
                players.close()
            if time.monotonic() > deadline:
                break
    return finished


def _run(trial: Trial, players: Seating) -> Finished:
    cell, began = trial.cell, time.monotonic()
    try:  # errors are returned as data: an exception may not survive the trip back
        setup, text = players.set_up(trial), trial.position
        if text is None:
            plies, balance = cell.opening_plies or 0, cell.opening_balance
            text = next(random_openings(setup.game, plies, trial.seed, balance), None)
        if text is None:
            raise InputError("this tree has no such opening")
        if time.monotonic() - began > 0.05:  # a kernel was compiled, which will not happen again
            began = time.monotonic()
        run = _search if cell.trial_kind == "search" else _pair
        start = setup.game.position(text)
        with setup.game.blaming(start):  # a float holds 53 bits, and pandas may make one of it
            origin = _origin(trial) | {
                "start_key": scramble(setup.game.rules.board_key(start.state)) >> 9
            }
        main, detail = run(trial, setup, start)
    except Hung as hang:
        return failed(trial, hang_text(hang), players.at_work)
    except Fault as fault:
        return failed(trial, str(fault), players.at_work, fault.kind)
    except InputError as error:
        return failed(trial, str(error), players.at_work)
    except Exception as error:
        return failed(trial, traceback.format_exception_only(error)[-1].strip(), players.at_work)
    return Finished([row | origin for row in main], detail, time.monotonic() - began)


def failed(trial: Trial, error: str, side: str | None = None, fault: str | None = None) -> Finished:
    """Make the rows of a trial that failed, while this side was at work if that is known."""
    common = {"error": error, **_origin(trial)}
    if trial.cell.trial_kind == "search":
        rows = [{"position": trial.position, "repeat": trial.number, "stop": "error", **common}]
    else:
        common |= {"pair": trial.number, "opening": trial.position, "ending": "error"}
        common |= {"fault_side": side, "fault": fault}
        rows = [{"moved_first": first, **common} for first in (True, False)]
    return Finished(rows, [], 0.0)


def _origin(trial: Trial) -> Row:
    tree_seed = trial.seed if trial.cell.game.is_seeded else None
    return {"trial_seed": trial.seed, "tree_seed": tree_seed, "host": socket.gethostname()}


def _fields(setup: Setup, position: Position, choice: Choice) -> Row:
    """Return the fields of the search behind a choice, with the judge's."""
    if choice.result is None:
        raise InputError("the engine resigned, and gave no move")
    # Naming them all raises if the row's name could mean two moves.
    fields = vars(choice.result) | {"legal_moves": len(setup.game.named_moves(position))}
    if setup.judge is None or choice.result.stop == "guard":
        return fields
    return fields | setup.judge.judge(position, choice.move)._asdict()


def _check_of_value(agent: Agent, setup: Setup, position: Position, choice: Choice) -> Row:
    if not (isinstance(agent.algorithm, Plugin) and choice.result):
        return {}
    return {"minimax_value": minimax_value(agent, setup.game, position, choice.result)}


def _search(trial: Trial, setup: Setup, root: Position) -> tuple[list[Row], list[Row]]:
    player = setup.players["agent"]
    player.start_game(trial.seed)
    result = _fields(setup, root, choice := player.choose(root))
    result |= _check_of_value(trial.cell.agent, setup, root, choice)
    where = {"position": setup.game.text_of(root), "repeat": trial.number}
    if trial.best_moves and result["stop"] != "guard":
        result["solved"] = result["move"] in trial.best_moves
    iterations = [where | iteration._asdict() for iteration in result.pop("iterations")]
    return [where | result], iterations


def _pair(trial: Trial, setup: Setup, opening: Position) -> tuple[list[Row], list[Row]]:
    first, second = (_game(trial, setup, opening, moved_first) for moved_first in (True, False))
    return [first[0], second[0]], first[1] + second[1]


def _game(
    trial: Trial, setup: Setup, opening: Position, moved_first: bool
) -> tuple[Row, list[Row]]:
    """Play one game of a pair, and return its row and those of its moves."""
    sides = ("agent", "opponent") if moved_first else ("opponent", "agent")
    which = {"pair": trial.number, "moved_first": moved_first}
    game, seeds, moves = setup.game, side_seeds(trial.seed), []
    unchecked = dict(trial.cell.sides)  # a check costs a search, so each side's first move gets one

    def record(seat: int, position: Position, choice: Choice) -> None:
        fields = _fields(setup, position, choice)
        if agent := unchecked.pop(sides[seat], None):
            fields |= _check_of_value(agent, setup, position, choice)
        fields |= {**which, "ply": len(position.moves), "side": sides[seat]}
        moves.append({name: fields[name] for name in _MOVE_COLUMNS if name in fields})

    seats = [Seat(setup.players[side], seeds[side]) for side in sides]
    end, score, adjudged_by, ending, fault = play_game(
        game, opening, seats, record, trial.cell.adjudication
    )
    row = which | {
        "opening": game.text_of(opening),
        "score": score if moved_first or score is None else 1 - score,
        "plies": len(end.moves),
        "moves": game.text_of(end),
        "ending": "guard" if score is None else ending,
        "adjudication": adjudged_by,
    }
    if score is None and moves[-1]["stop"] == "guard":
        row["fault_side"] = moves[-1]["side"]
    if fault:
        if not trial.cell.faults_forfeit:
            raise fault
        row |= {"fault_side": sides[score == 1], "fault": fault.kind, "fault_detail": str(fault)}
    return row, moves
