"""Run one trial, and turn what its players do into rows."""

import functools
import math
import socket
import time
import traceback
from collections.abc import Callable, Sequence
from typing import NamedTuple

from analysis.wording import SIDES
from experiments.execution.columns import Finished
from experiments.execution.move_rows import Fields, Turns, fields_of
from experiments.execution.setups import Setup, Setups
from experiments.formats.epd import is_solved
from experiments.planning.openings import random_openings
from experiments.planning.trial_plan import Trial, side_seeds
from experiments.watchdog import Hung, hang_text
from search import InputError
from search.catalog import is_built_in
from search.games.contract import Game, Position
from search.games.dice import after_rolls, dice_seed
from search.hashing import scramble
from search.players.game_results import GameResult
from search.players.player import Choice, Fault
from search.players.python_games import Seat, play_game
from search.players.referee import MAX_TURNS
from search.players.seed_texts import LONGEST_OPENING
from search.result import SearchResult

_HOST = socket.gethostname()
_SEAT_ORDERS = (SIDES, SIDES[::-1])


class _TrialStart(NamedTuple):
    position: Position
    text: str
    key: int


def _read_start(game: Game, text: str) -> _TrialStart:
    position = game.position(text)
    with game.blaming(position):
        key = scramble(game.rules.board_key(position.state)) >> 9  # a float holds 53 bits
        return _TrialStart(position, game.text_of(position), key)


#: Openings come round again in each cell. A built-in or compiled game's states are immutable.
_known_start = functools.lru_cache(maxsize=2**13)(_read_start)


def run_trial(trial: Trial, setups: Setups) -> Finished:
    began = time.monotonic()
    try:  # errors are returned as data: an exception may not survive the trip back
        setup = setups.set_up(trial)
        start = _start_of(trial, setup)
        if time.monotonic() - began > 0.05:  # a kernel was compiled, which will not happen again
            began = time.monotonic()
        run = _search if trial.cell.trial_kind == "search" else _pair
        finished = run(trial, setup, start)
    except Hung as hang:
        return failed(trial, hang_text(hang), setups.at_work)
    except Fault as fault:
        return failed(trial, str(fault), setups.at_work, fault.kind)
    except InputError as error:
        return failed(trial, str(error), setups.at_work)
    except Exception as error:
        return failed(trial, traceback.format_exception_only(error)[-1].strip(), setups.at_work)
    origin = _origin(trial) | {"start_key": start.key, "has_dice": setup.game.has_chance or None}
    for row in finished.main:
        row |= origin
    return finished._replace(seconds=time.monotonic() - began)


def _start_of(trial: Trial, setup: Setup) -> _TrialStart:
    cell, game, text = trial.cell, setup.game, trial.position
    if text is None:
        openings = random_openings(game, cell.opening_plies, trial.seed, cell.opening_balance)
        if (text := next(openings, None)) is None:
            raise InputError("this tree has no such opening")
    if game.has_chance and cell.trial_kind == "search":
        text = game.text_of(after_rolls(game, game.position(text), trial.seed))
    is_immutable = is_built_in(cell.game.name) or setup.compiled_games
    return (_known_start if is_immutable and not cell.game.is_seeded else _read_start)(game, text)


def failed(trial: Trial, error: str, side: str | None = None, fault: str | None = None) -> Finished:
    """Make the rows of a trial that failed, while this side was at work if that is known."""
    common: Fields = {"error": error, **_origin(trial)}
    if trial.cell.trial_kind == "search":
        rows = [{"position": trial.position, "repeat": trial.number, "stop": "error", **common}]
    else:
        common |= {"pair": trial.number, "opening": trial.position, "ending": "error"}
        common |= {"fault_side": side, "fault": fault}
        rows = [{"moved_first": first, **common} for first in (True, False)]
    return Finished(trial, rows)


def _origin(trial: Trial) -> Fields:
    tree_seed = trial.seed if trial.cell.game.is_seeded else None
    return {"trial_seed": trial.seed, "tree_seed": tree_seed, "host": _HOST}


def _result_of(choice: Choice) -> SearchResult:
    if choice.result is None:
        raise InputError("the engine resigned, and gave no move")
    return choice.result


def _count_moves(game: Game, position: Position) -> int:
    """Naming them all raises if a row's name could mean two moves."""
    return len(game.named_moves(position))


def _search(trial: Trial, setup: Setup, start: _TrialStart) -> Finished:
    player, root = setup.players["agent"], start.position
    player.start_game(trial.seed)
    choice = player.choose(root)
    result, where = _result_of(choice), {"position": start.text, "repeat": trial.number}
    row = where | fields_of(result) | {"legal_moves": _count_moves(setup.game, root)}
    if setup.judge and result.stop != "guard":
        row |= setup.judge.judge(root, choice.move)._asdict()
    check = setup.checks.get("agent")
    if check and result.value is not None and result.move is not None:
        row["minimax_value"] = check.minimax_value(root, result.depth, result.nodes)
    if trial.best_moves and result.stop != "guard":
        row["solved"] = is_solved(trial.best_moves, vars(result))
    return Finished(trial, [row], [where | step._asdict() for step in result.iterations])


#: Given the place in `SIDES` of the side that begins, this plays one game of a pair.
_Play = Callable[[int], tuple[GameResult, Turns]]


def _pair(trial: Trial, setup: Setup, start: _TrialStart) -> Finished:
    game, opening = setup.game, start.position
    seeds = list(side_seeds(trial.seed).values())
    dice = dice_seed(trial.seed) if game.has_chance else 0

    def in_compiled_code(first: int) -> tuple[GameResult, Turns]:
        assert setup.compiled_games
        result, records, root_moves = setup.compiled_games.play(opening, first, seeds, dice)
        return result, Turns(game, records, root_moves)

    def in_python(first: int) -> tuple[GameResult, Turns]:
        def record(seat: int, position: Position, choice: Choice) -> None:
            turns.add(seat, len(position.moves), _count_moves(game, position), _result_of(choice))

        turns = Turns(game)
        seats = [Seat(setup.players[SIDES[side]], seeds[side]) for side in (first, 1 - first)]
        return play_game(game, opening, seats, record, trial.cell.adjudication, dice), turns

    if setup.compiled_games and len(opening.moves) <= LONGEST_OPENING:
        try:
            return _both_games(trial, setup, start, in_compiled_code)
        except Exception:  # compiled code says little, so a plug-in's fault is met again in Python
            if not trial.cell.plugins:
                raise
    return _both_games(trial, setup, start, in_python)


def _both_games(trial: Trial, setup: Setup, start: _TrialStart, play: _Play) -> Finished:
    rows, games = [], []
    for first, sides in enumerate(_SEAT_ORDERS):
        result, turns = play(first)
        if result.fault and not trial.cell.faults_forfeit:
            raise result.fault
        if setup.judge or setup.checks:
            _review(setup, start.position, result.position, sides, turns)
        row = outcome_of(setup.game, result, moved_first=not first)
        row["pair"], row["opening"] = trial.number, start.text
        if result.fault or result.score is None:
            row |= _fault_of(result, sides, turns)
        rows.append(row)
        games.append(turns)
    return Finished(trial, rows, games=games)


def _review(
    setup: Setup, position: Position, end: Position, sides: Sequence[str], turns: Turns
) -> None:
    """Go over a game from its opening, to judge its moves and to check its values."""
    unchecked = dict(setup.checks)  # a check costs a search, so each side's first move gets one
    for turn, record in enumerate(turns.unpacked()):
        if not (setup.judge or unchecked):
            break
        ply, notes = int(record["ply"]), turns.notes.setdefault(turn, {})
        for move in end.moves[len(position.moves) : ply]:
            position = setup.game.after(position, move)
        if setup.judge and ply < len(end.moves):  # or else the guard stopped this search
            notes |= setup.judge.judge(position, end.moves[ply])._asdict()
        check = unchecked.pop(sides[record["seat"]], None)
        if check and not math.isnan(record["value"]):
            depth, nodes = int(record["depth"]), int(record["nodes"])
            notes["minimax_value"] = check.minimax_value(position, depth, nodes)


def outcome_of(game: Game, result: GameResult, moved_first: bool) -> Fields:
    """Return what a game's row says of how it went, for the agent."""
    end, score = result.position, result.score
    return {
        "moved_first": moved_first,
        "score": score if moved_first or score is None else 1 - score,
        "plies": len(end.moves),
        "moves": game.text_of(end),
        "ending": "guard" if score is None else result.ending,
        "adjudication": result.adjudged_by,
    }


def _fault_of(result: GameResult, sides: Sequence[str], turns: Turns) -> Fields:
    """Say why a game was forfeited, or is void. `sides` has the side in each seat."""
    if fault := result.fault:
        return {
            "fault_side": sides[result.score == 1],
            "fault": fault.kind,
            "fault_detail": str(fault),
            "fault_trace": fault.trace,
        }
    if turns.count and (last := turns.unpacked()[-1])["ply"] == len(result.position.moves):
        return {"fault_side": sides[last["seat"]]}  # whose search the guard stopped
    return {"fault_detail": f"it had not ended after {MAX_TURNS:,} plies"}
