"""Play whole games between two built-in players in compiled code, as `play_game` would."""

import ctypes
import math
import threading
from collections.abc import Sequence
from typing import Any

from search.agents.searcher import Searcher
from search.algorithms.bound_kernel import show_progress_of
from search.algorithms.deepening_plan import Plan
from search.catalog import is_built_in
from search.games.contract import Game, Position
from search.jit.function_pointers import ADDRESSES
from search.jit.kernels import compile_kernel
from search.jit.signatures import INTEGER, argument_types
from search.players.compiled_seats import (
    CompiledSeat,
    CompiledSeats,
    MoveRecord,
    ScoreSheet,
    SeatOptions,
    take_turn,
)
from search.players.game_results import Adjudication, GameResult, limits_of, result_at
from search.players.player import Player
from search.players.random_mover import RandomMover
from search.players.referee import referee
from search.players.seed_texts import SeedTextWriter
from search.runtime.meter import Meter
from search.techniques.node_hooks import Aids
from search.techniques.workspace import Techniques, own_workspace

_threads = threading.local()
_RECORD_BYTES = ctypes.sizeof(MoveRecord)


def can_play_compiled(game: Game, players: Sequence[Player]) -> bool:
    return is_built_in(game.name) and not game.why_interpreted and all(map(_can_sit, players))


def _can_sit(player: Player) -> bool:
    if not isinstance(player, Searcher):
        return isinstance(player, RandomMover)
    agent, deepener = player.agent, player.machinery.deepener
    if player.why_interpreted or player.is_replaying or not player.machinery.kernel.runs_alone:
        return False
    has_game_clock = agent.game_time_ms is not None or agent.margin_ms is not None
    return deepener is not None and deepener.can_be_stored and not has_game_clock


class CompiledGames:
    """It seats two players that `can_play_compiled`."""

    def __init__(self, game: Game, players: Sequence[Player], adjudication: Adjudication) -> None:
        if not hasattr(_threads, "sheet"):
            _threads.sheet = ScoreSheet()
        self._sheet: ScoreSheet = _threads.sheet
        self._players, self._limits = players, limits_of(adjudication)
        self._seed_texts = list(map(SeedTextWriter, self._sheet.seed_texts))
        self._records = memoryview(self._sheet.records).cast("B")
        self._moves = memoryview(self._sheet.moves).cast("B").cast("q")
        first, second = map(_seat_of, players)
        self._meters, aids = (first.meter, second.meter), Aids(own_workspace())
        self._seatings = [
            CompiledSeats(own, aids, self._sheet) for own in [(first, second), (second, first)]
        ]
        types = argument_types((first, aids, self._sheet, 0, 0))
        self._sheet.take_turn_at = ADDRESSES[compile_kernel(take_turn, INTEGER(*types))]
        self._evaluator = game.default_evaluator()
        arguments = (game.rules, self._evaluator, self._seatings[0], game.start, 0, *self._limits)
        self._referee = compile_kernel(referee, argument_types(arguments))
        self.move_to(game)

    def move_to(self, game: Game) -> None:
        """Follow the players to the game that they now have."""
        self._game = game
        for player in self._players:
            if isinstance(player, Searcher) and player.machinery.deepener:
                player.machinery.deepener.store()

    def play(self, opening: Position, first: int, seeds: Sequence[int]) -> tuple[GameResult, bytes]:
        """Play a game in which the player `first` has seat 0. `seeds` are the players' own.

        Return its result, whose position has no state, and the `MoveRecord` of each turn.
        """
        sheet, game = self._sheet, self._game
        sheet.turns, sheet.has_winner = 0, game.has_winner
        self._seed_texts[first].begin(seeds[0], opening)
        self._seed_texts[1 - first].begin(seeds[1], opening)
        show_progress_of(*self._meters)
        seats, plies = self._seatings[first], len(opening.moves)
        ending, score = self._referee(
            game.rules, self._evaluator, seats, opening.state, plies, *self._limits
        )
        result = result_at(opening, ending, score)
        played = self._moves[: sheet.turns - (result.score is None)]  # the last made no move
        end = Position((*opening.moves, *played), None, opening.board)
        return GameResult(end, *result[1:]), self._records[: sheet.turns * _RECORD_BYTES].tobytes()


def _seat_of(player: Any) -> CompiledSeat:
    if isinstance(player, RandomMover):
        return CompiledSeat(
            SeatOptions(shuffles=True, seconds_allowed=math.nan), Plan(), Meter(), Techniques()
        )
    agent, (kernel, deepener) = player.agent, player.machinery
    seconds = agent.time_ms and agent.time_ms / 1e3
    player.set_limits(kernel.meter, seconds, None)
    options = SeatOptions(
        searches=True,
        shuffles=agent.ties == "random",
        deepens=agent.deepening,
        seconds_allowed=seconds or math.nan,
    )
    return CompiledSeat(options, deepener.plan, kernel.meter, kernel.techniques)
