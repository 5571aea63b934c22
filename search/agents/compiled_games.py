"""Play whole games in compiled code, as `play_game` would, where the game and both sides allow."""

import ctypes
import math
import threading
from collections.abc import Sequence

from search.agents.searcher import Searcher
from search.algorithms.bound_kernel import show_progress_of
from search.algorithms.deepener import StoredSearch
from search.algorithms.deepening_plan import Plan
from search.algorithms.mcts import SearchTree
from search.algorithms.mcts_answers import grow_stored_tree, horizon_of
from search.catalog import algorithm_of, is_built_in
from search.game_types import State
from search.games.contract import Game, Position, zero
from search.jit.function_pointers import ADDRESSES
from search.jit.kernels import compile_kernel
from search.jit.signatures import INTEGER, CompiledType, argument_types
from search.jit.structs import untouched
from search.players.compiled_seats import (
    CompiledSeat,
    CompiledSeats,
    MoveRecord,
    RootMove,
    ScoreSheet,
    SeatOptions,
    take_turn,
)
from search.players.game_results import Adjudication, GameResult, limits_of, result_at
from search.players.player import Player
from search.players.random_mover import RandomMover
from search.players.referee import MAX_TURNS, referee
from search.players.seed_texts import SeedTextWriter
from search.plugins.compiling import check_shape, checked_copies, is_plugged_in, plugin_kernel
from search.runtime.meter import Meter
from search.techniques.node_hooks import Aids
from search.techniques.workspace import Techniques, own_workspace
from search.values import MAX_BRANCHING

_threads = threading.local()
_RECORD_BYTES, _ROOT_MOVE_BYTES = ctypes.sizeof(MoveRecord), ctypes.sizeof(RootMove)
#: A plug-in's moves are all named at once, to see that no two share a name, up to this number.
_MOST_NAMES = 2**16
_NO_STATE = State(None)


def can_play_compiled(game: Game, players: Sequence[Player]) -> bool:
    """Say whether these players' games can be played whole in compiled code, and repay it."""
    has_searcher = any(isinstance(player, Searcher) for player in players)
    is_worth_it = has_searcher or is_built_in(game.name)
    return is_worth_it and not game.why_interpreted and all(map(_can_sit, players))


def _can_sit(player: Player) -> bool:
    if not isinstance(player, Searcher):
        return isinstance(player, RandomMover)
    agent, kernel, algorithm = player.agent, player.machinery.kernel, algorithm_of(player.agent)
    if player.why_interpreted or player.is_replaying or not kernel.runs_alone:
        return False
    has_game_clock = agent.game_time_ms is not None or agent.margin_ms is not None
    has_loop = algorithm.deepens or algorithm.grows_tree
    return has_loop and kernel.can_be_stored and not has_game_clock


class CompiledGames:
    """It seats two players that `can_play_compiled`.

    It raises NotCompilable if a plug-in game's own evaluator is needed, and does not compile.
    """

    def __init__(self, game: Game, players: Sequence[Player], adjudication: Adjudication) -> None:
        if not hasattr(_threads, "sheet"):
            _threads.sheet = ScoreSheet()
        self._sheet: ScoreSheet = _threads.sheet
        self._limits, self._moves_named = limits_of(adjudication), 0
        self._seed_texts = list(map(SeedTextWriter, self._sheet.seed_texts))
        self._records = memoryview(self._sheet.records).cast("B")
        self._moves = memoryview(self._sheet.moves).cast("B").cast("q")
        self._searches = list(map(_stored_search, players))
        first, second = map(_seat_of, players, self._searches)
        if (first.options.grows_tree or second.options.grows_tree) and not self._sheet.root_moves:
            self._sheet.root_moves = untouched(RootMove, MAX_TURNS * MAX_BRANCHING)
        self._meters, aids = (first.meter, second.meter), Aids(own_workspace())
        self._seatings = [
            CompiledSeats(seats, aids, self._sheet) for seats in [(first, second), (second, first)]
        ]
        types = argument_types((first, aids, self._sheet, 0, 0))
        self._sheet.take_turn_at = ADDRESSES[compile_kernel(take_turn, INTEGER(*types))]
        self._is_users_game = is_plugged_in(game.rules)
        evaluator = game.default_evaluator() if adjudication.lead else zero()
        self._rules, self._evaluator = checked_copies(game, evaluator)
        types = argument_types(
            (self._rules, self._evaluator, self._seatings[0], game.start, 0, *self._limits, 0)
        )
        if self._is_users_game:
            self._referee: CompiledType = plugin_kernel(referee, types, game, evaluator)
        else:
            self._referee = compile_kernel(referee, types)
        self.move_to(game)

    def move_to(self, game: Game) -> None:
        """Follow the players to the game that they now have."""
        self._game, self._rules = game, self._rules if self._is_users_game else game.rules
        for search in filter(None, self._searches):
            search.store()

    def play(
        self, opening: Position, first: int, seeds: Sequence[int], dice: int = 0
    ) -> tuple[GameResult, bytes, bytes]:
        """Play a game in which the player `first` has seat 0. `seeds` are the players' own.

        Return its result, whose position has no state; a `MoveRecord` for each turn; and the
        `RootMove`s of each. Where plug-ins take part, this may raise any error, which `play_game`
        can then explain or avoid.
        """
        sheet, game = self._sheet, self._game
        sheet.turns = sheet.plies = sheet.root_move_count = 0
        sheet.has_winner, sheet.is_users_game = game.has_winner, self._is_users_game
        if self._is_users_game:
            check_shape(game, opening.state)
            sheet.greatest_move = -1
        self._seed_texts[first].begin(seeds[0], opening)
        self._seed_texts[1 - first].begin(seeds[1], opening)
        show_progress_of(*self._meters)
        seats, plies = self._seatings[first], len(opening.moves)
        ending, score = self._referee(
            self._rules, self._evaluator, seats, opening.state, plies, *self._limits, dice
        )
        if self._is_users_game and sheet.greatest_move >= self._moves_named:
            self._check_names(sheet.greatest_move + 1)
        played = self._moves[: sheet.plies]
        end = Position((*opening.moves, *played), _NO_STATE, opening.board)
        records = self._records[: sheet.turns * _RECORD_BYTES].tobytes()
        size = sheet.root_move_count * _ROOT_MOVE_BYTES
        root_moves = ctypes.string_at(sheet.root_moves, size) if size else b""
        return result_at(end, ending, score), records, root_moves

    def _check_names(self, moves: int) -> None:
        game = self._game
        if moves > _MOST_NAMES or len(set(game.names(game.start, range(moves)))) < moves:
            raise ValueError("two legal moves may have one name")
        self._moves_named = moves


def _stored_search(player: Player) -> StoredSearch | None:
    if not isinstance(player, Searcher):
        return None
    kernel, deepener = player.machinery
    if deepener:
        return deepener.stored
    return StoredSearch(kernel, Plan(depth_limit=horizon_of(player.agent)), grow_stored_tree)


def _seat_of(player: Player, search: StoredSearch | None) -> CompiledSeat:
    if not (search and isinstance(player, Searcher)):
        options = SeatOptions(shuffles=True, seconds_allowed=math.nan)
        return CompiledSeat(options, Plan(), Meter(), Techniques(), SearchTree())
    agent, kernel = player.agent, player.machinery.kernel
    seconds = agent.time_ms and agent.time_ms / 1e3
    player.set_limits(kernel.meter, seconds, None)
    options = SeatOptions(
        searches=True,
        shuffles=agent.ties == "random",
        deepens=agent.deepening,
        grows_tree=algorithm_of(agent).grows_tree,
        seconds_allowed=seconds or math.nan,
    )
    tree = kernel.memory[0] if options.grows_tree else SearchTree()
    return CompiledSeat(options, search.plan, kernel.meter, kernel.techniques, tree)
