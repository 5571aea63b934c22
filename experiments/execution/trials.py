"""Run one trial, and turn what its players do into rows."""

import functools
import math
import socket
import time
import traceback
from typing import NamedTuple

from experiments.execution.columns import Detail, Finished, Row
from experiments.execution.move_rows import (
    AS_JSON,
    PackedGame,
    PackedMoves,
    as_json,
    move_row,
    unpacked,
)
from experiments.execution.setups import Setup, Setups
from experiments.formats.epd import is_solved
from experiments.planning.openings import random_openings
from experiments.planning.trial_plan import Trial, side_seeds
from experiments.watchdog import Hung, hang_text
from search import InputError
from search.agents.compiled_games import CompiledGames
from search.agents.judge import ValueCheck
from search.catalog import is_built_in
from search.games.contract import Game, Position
from search.games.dice import after_rolls, dice_seed
from search.hashing import scramble
from search.players.game_results import GameResult
from search.players.player import Choice, Fault
from search.players.python_games import Seat, play_game
from search.players.seed_texts import LONGEST_OPENING
from search.runtime.budget import GUARD

_HOST = socket.gethostname()
_SEAT_ORDERS = (("agent", "opponent"), ("opponent", "agent"))


class _Start(NamedTuple):
    position: Position
    text: str
    key: int


def _read_start(game: Game, text: str) -> _Start:
    position = game.position(text)
    with game.blaming(position):  # a float holds 53 bits, and pandas may make one of it
        return _Start(
            position, game.text_of(position), scramble(game.rules.board_key(position.state)) >> 9
        )


#: Openings come round again in each cell. A built-in or compiled game's states are immutable.
_known_start = functools.lru_cache(maxsize=2**13)(_read_start)


def run_trial(trial: Trial, setups: Setups) -> Finished:
    cell, began = trial.cell, time.monotonic()
    try:  # errors are returned as data: an exception may not survive the trip back
        setup, text = setups.set_up(trial), trial.position
        if text is None:
            plies, balance = cell.opening_plies, cell.opening_balance
            text = next(random_openings(setup.game, plies, trial.seed, balance), None)
        if text is None:
            raise InputError("this tree has no such opening")
        if time.monotonic() - began > 0.05:  # a kernel was compiled, which will not happen again
            began = time.monotonic()
        run = _search if cell.trial_kind == "search" else _pair
        is_shared = (
            is_built_in(cell.game.name) or setup.compiled_games
        ) and not cell.game.is_seeded
        if setup.game.has_chance and cell.trial_kind == "search":
            text = setup.game.text_of(
                after_rolls(setup.game, setup.game.position(text), trial.seed)
            )
        start = (_known_start if is_shared else _read_start)(setup.game, text)
        main, detail = run(trial, setup, start)
    except Hung as hang:
        return failed(trial, hang_text(hang), setups.at_work)
    except Fault as fault:
        return failed(trial, str(fault), setups.at_work, fault.kind)
    except InputError as error:
        return failed(trial, str(error), setups.at_work)
    except Exception as error:
        return failed(trial, traceback.format_exception_only(error)[-1].strip(), setups.at_work)
    origin = _origin(trial) | {"start_key": start.key, "has_dice": setup.game.has_chance or None}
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
    return {"trial_seed": trial.seed, "tree_seed": tree_seed, "host": _HOST}


def _fields(setup: Setup, position: Position, choice: Choice) -> Row:
    """Return the fields of the search behind a choice, with the judge's."""
    if choice.result is None:
        raise InputError("the engine resigned, and gave no move")
    # Naming them all raises if the row's name could mean two moves.
    fields = vars(choice.result) | {"legal_moves": len(setup.game.named_moves(position))}
    for name in (name for name in AS_JSON if fields[name] is not None):
        fields[name] = as_json(fields[name])
    if setup.judge is None or choice.result.stop == "guard":
        return fields
    return fields | setup.judge.judge(position, choice.move)._asdict()


def _check_of_value(check: ValueCheck | None, position: Position, choice: Choice) -> Row:
    result = choice.result
    if not (check and result and result.value is not None and result.move is not None):
        return {}
    return {"minimax_value": check.minimax_value(position, result.depth, result.nodes)}


def _search(trial: Trial, setup: Setup, start: _Start) -> tuple[list[Row], Detail]:
    player, root = setup.players["agent"], start.position
    player.start_game(trial.seed)
    result = _fields(setup, root, choice := player.choose(root))
    result |= _check_of_value(setup.checks.get("agent"), root, choice)
    where = {"position": start.text, "repeat": trial.number}
    if trial.best_moves and result["stop"] != "guard":
        result["solved"] = is_solved(trial.best_moves, result)
    iterations = [where | iteration._asdict() for iteration in result.pop("iterations")]
    return [where | result], iterations


def _pair(trial: Trial, setup: Setup, start: _Start) -> tuple[list[Row], Detail]:
    if setup.compiled_games and len(start.position.moves) <= LONGEST_OPENING:
        try:
            return _compiled_pair(trial, setup, setup.compiled_games, start)
        except Exception:  # compiled code says little, so a plug-in's fault is met again in Python
            if not trial.cell.plugins:
                raise
    first, second = (_game(trial, setup, start, moved_first) for moved_first in (True, False))
    return [first[0], second[0]], first[1] + second[1]


def _compiled_pair(
    trial: Trial, setup: Setup, games: CompiledGames, start: _Start
) -> tuple[list[Row], Detail]:
    seeds, rows, played = list(side_seeds(trial.seed).values()), [], []
    dice = dice_seed(trial.seed) if setup.game.has_chance else 0
    for first, sides in enumerate(_SEAT_ORDERS):
        result, (records, root_moves) = games.play(start.position, first, seeds, dice)
        rows.append(_game_row(trial, setup.game, start, not first, result))
        checks = _first_checks(setup, start, sides, records, result.position.moves)
        played.append(PackedGame(records, root_moves, checks))
        if result.score is None and records and (last := unpacked(records)[-1])["stop"] == GUARD:
            rows[-1]["fault_side"] = sides[last["seat"]]
    return rows, PackedMoves(*played)


def _first_checks(
    setup: Setup, start: _Start, sides: tuple[str, str], packed: bytes, moves: tuple[int, ...]
) -> dict[int, float | None]:
    """Check each side's first move of a compiled game, as `_game` does. The keys are turns."""
    found, unchecked, position = {}, dict(setup.checks), start.position
    for turn, record in enumerate(unpacked(packed) if unchecked else ()):
        for move in moves[len(position.moves) : record["ply"]]:
            position = setup.game.after(position, move)
        check = unchecked.pop(sides[record["seat"]], None)
        if check and not math.isnan(record["value"]):
            found[turn] = check.minimax_value(position, int(record["depth"]), int(record["nodes"]))
        if not unchecked:
            break
    return found


def _game(trial: Trial, setup: Setup, start: _Start, moved_first: bool) -> tuple[Row, list[Row]]:
    """Play one game of a pair, and return its row and those of its moves."""
    sides, which = _SEAT_ORDERS[not moved_first], {"pair": trial.number, "moved_first": moved_first}
    seeds, moves = side_seeds(trial.seed), []
    unchecked = dict(setup.checks)  # a check costs a search, so each side's first move gets one

    def record(seat: int, position: Position, choice: Choice) -> None:
        fields = _fields(setup, position, choice)
        fields |= _check_of_value(unchecked.pop(sides[seat], None), position, choice)
        fields |= {**which, "ply": len(position.moves), "side": sides[seat]}
        moves.append(move_row(fields))

    seats = [Seat(setup.players[side], seeds[side]) for side in sides]
    adjudication, dice = trial.cell.adjudication, dice_seed(trial.seed)
    result = play_game(setup.game, start.position, seats, record, adjudication, dice)
    row = _game_row(trial, setup.game, start, moved_first, result)
    if result.score is None and moves and moves[-1]["stop"] == "guard":
        row["fault_side"] = moves[-1]["side"]
    if fault := result.fault:
        if not trial.cell.faults_forfeit:
            raise fault
        row["fault_side"] = sides[result.score == 1]
        row |= {"fault": fault.kind, "fault_detail": str(fault), "fault_trace": fault.trace}
    return row, moves


def _game_row(
    trial: Trial, game: Game, start: _Start, moved_first: bool, result: GameResult
) -> Row:
    end, score = result.position, result.score
    return {
        "pair": trial.number,
        "moved_first": moved_first,
        "opening": start.text,
        "score": score if moved_first or score is None else 1 - score,
        "plies": len(end.moves),
        "moves": game.text_of(end),
        "ending": "guard" if score is None else result.ending,
        "adjudication": result.adjudged_by,
    }
