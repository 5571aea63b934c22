"""Running trials. This is all that a worker does."""

import gc
import socket
import time
import traceback
from collections.abc import Sequence
from typing import Any, NamedTuple

from experiments.openings import random_openings
from experiments.plan import Trial
from search.games.contract import Game, Position
from search.hashing import derive_seed
from search.searcher import Searcher
from search.values import DRAW

#: A worker hands in its rows after this long, and returns the rest of its batch undone.
SLICE_SECONDS = 1.0

Row = dict[str, Any]


class Finished(NamedTuple):
    """A trial's rows, without the factors, which the driver has."""

    main: list[Row]
    detail: list[Row]
    seconds: float


def run_batch(trials: Sequence[Trial]) -> list[Finished]:
    """The rows of the first trials: at least one, and as many as fit in a slice of time."""
    finished: list[Finished] = []
    deadline = time.monotonic() + SLICE_SECONDS
    collecting = gc.isenabled()
    gc.disable()  # a collection inside a timed search would eat its whole limit
    try:
        for trial in trials:
            finished.append(_run(trial))
            if time.monotonic() > deadline:
                break
    finally:
        if collecting:
            gc.enable()
    return finished


def _run(trial: Trial) -> Finished:
    cell, began = trial.cell, time.monotonic()
    try:
        game = cell.game.build(trial.seed)
        text = trial.position
        if text is None:
            text = next(random_openings(game, cell.opening_plies or 0, trial.seed))
        players = {side: Searcher(it, game, guard=cell.guard) for side, it in cell.sides.items()}
        if time.monotonic() - began > 0.05:  # a kernel was compiled, which will not happen again
            began = time.monotonic()
        run = _search if cell.kind == "search" else _pair
        main, detail = run(trial, game, game.position(text), players)
    except Exception as error:  # returned as data: an exception may not survive the trip back
        return failed(trial, "".join(traceback.format_exception_only(error)).strip())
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


def _search(
    trial: Trial, game: Game, root: Position, players: dict[str, Searcher]
) -> tuple[list[Row], list[Row]]:
    result = dict(vars(players["agent"].search(root, trial.seed)))
    where = {"position": game.text(root.moves), "repeat": trial.number}
    iterations = [where | iteration._asdict() for iteration in result.pop("iterations")]
    return [where | result], iterations


def _pair(
    trial: Trial, game: Game, opening: Position, players: dict[str, Searcher]
) -> tuple[list[Row], list[Row]]:
    games, moves = [], []
    for moved_first in (True, False):
        which = {"pair": trial.number, "moved_first": moved_first}
        summary, played = _play(game, opening, players, trial.seed, moved_first)
        games.append(which | summary)
        moves += [which | move for move in played]
    return games, moves


def _play(
    game: Game, opening: Position, players: dict[str, Searcher], seed: int, agent_to_move: bool
) -> tuple[Row, list[Row]]:
    seeds = {"agent": seed, "opponent": derive_seed(seed, "opponent")}
    position, played, score = opening, [], None
    while legal := {game.notation.name(move): move for move in game.legal_moves(position)}:
        side = "agent" if agent_to_move else "opponent"
        result = players[side].search(position, seeds[side])
        played.append(
            {"ply": len(position.moves), "side": side}
            | {name: getattr(result, name) for name in _MOVE_FIELDS}
        )
        if result.stop == "guard":
            break
        position = game.after(position, legal[str(result.move)])
        agent_to_move = not agent_to_move
    else:
        value = game.rules.final_value(position.state)
        score = 0.5 if value == DRAW else float((value > DRAW) == agent_to_move)
    summary = {
        "opening": game.text(opening.moves),
        "score": score,
        "plies": len(position.moves),
        "moves": game.text(position.moves),
        "ending": "guard" if score is None else "rules",
    }
    return summary, played


_MOVE_FIELDS = ("move", "value", "depth", "nodes", "seconds", "stop")
