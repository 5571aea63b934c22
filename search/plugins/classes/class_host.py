"""Run a user's class in a process that holds nothing of its opponent's or of the run's."""

import base64
import contextlib
import inspect
import json
import math
import multiprocessing
import os
import pickle
import random
import reprlib
import sys
import time
from collections.abc import Mapping
from typing import Protocol, cast

import numpy as np

from search.game_types import State
from search.games.contract import Evaluator, Game, Position
from search.plugins.adapters import PluginRules
from search.plugins.algorithms.definition import definition_for
from search.plugins.classes import udacity, udacity_actions, udacity_turns
from search.plugins.classes.counted_game import CountedGame, PlayerLimits, Stopped
from search.plugins.classes.cpu_clock import CpuClock, descendants
from search.plugins.classes.function_player import FunctionPlayer
from search.plugins.classes.replies import Reply, failure_of
from search.plugins.classes.udacity import is_from_the_course
from search.plugins.folders import Folder
from search.plugins.scratch import Scratch
from search.plugins.sources import Plugin, check_syntax
from search.plugins.users_game import move_meant_by
from search.settings import Settings
from search.validation import InputError

#: The files beside a player may be its rivals', or the course's own, so none stands in for these.
_RESERVED = frozenset(sys.stdlib_module_names)
_ADAPTERS = (udacity.GetMovePlayer, udacity_turns.GetActionPlayer)


class _Chooser(Protocol):
    def choose(self, game: CountedGame, state: State, limits: PlayerLimits) -> object: ...


class Catalog(Protocol):
    """It finds games and evaluators by name."""

    def make_game(self, name: str, /, **settings: object) -> Game: ...

    def make_evaluator(
        self, game: Game, name: str | None, params: Mapping[str, object]
    ) -> Evaluator: ...


class _Host:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog, self._cpu_clock = catalog, CpuClock()
        self._stay, self._working = contextlib.ExitStack(), os.getcwd()  # noqa: PTH109

    def start_game(
        self,
        agent: Settings,
        game: str,
        settings: Mapping[str, object],
        seed: int,
        tallies: tuple[str, ...] | None,
    ) -> Reply:
        self._agent, catalog, plugin = agent, self._catalog, agent.player
        assert isinstance(plugin, Plugin)
        self._move_into(plugin.folder)
        self._game = catalog.make_game(game, **settings)
        self._position = self._game.position()
        self._counted = CountedGame(
            self._game,
            lambda: catalog.make_evaluator(self._game, agent.evaluator, agent.params),
            tallies,
        )
        self._counted.most_plays = (self._agent.nodes or math.inf) - 1  # the root is a node too
        random.seed(seed)
        np.random.seed(seed % 2**32)
        self._player = self._player_of(plugin)
        return {"cuts_itself_off": isinstance(self._player, udacity_turns.GetActionPlayer)}

    def _move_into(self, folder: Folder) -> None:
        self._stay.close()
        self._folder = folder
        self._stay.enter_context(folder)
        if isinstance(folder, Scratch):
            os.environ["PWD"] = str(folder.home)
            sys.path[:] = [entry for entry in sys.path if entry != self._working]

    def _player_of(self, plugin: Plugin) -> _Chooser:
        udacity.offer_board()
        udacity_actions.offer_state(self._folder)
        check_syntax("the player", plugin.file, plugin.code.source)
        is_udacitys = is_from_the_course(plugin)
        # It loads afresh, so that not even its module remembers another game.
        cls = plugin.load_afresh((_RESERVED | {"isolation"}) if is_udacitys else _RESERVED)
        if inspect.isfunction(inspect.unwrap(cls)):
            return FunctionPlayer(definition_for(plugin, cls), self._agent.options, self._game)
        # In an agent of the course, a method called `choose` is only a helper.
        is_udacitys &= hasattr(cls, "get_move") or hasattr(cls, "get_action")
        if hasattr(cls, "choose") and not is_udacitys:
            return cast(_Chooser, cls(**self._agent.options))
        if hasattr(cls, "get_move"):
            return udacity.GetMovePlayer(cls, self._agent.options, self._game)
        if hasattr(cls, "get_action"):
            return udacity_turns.GetActionPlayer(cls, self._agent, self._game, self._folder)
        methods = "choose(game, state, limits), get_move(game, time_left) or get_action(state)"
        raise InputError(f"{plugin} must be a class with the method {methods}")

    def choose(self, board: str, moves: tuple[int, ...], seconds: float, seed: int) -> Reply:
        position, agent, counted = self._reached(board, moves), self._agent, self._counted
        # The moves are listed before the player can change the state.
        names = {move: name for name, move in self._game.named_moves(position).items()}
        now = self._cpu_clock if agent.clock == "cpu" else time.perf_counter

        def exactly_now() -> float:
            if agent.clock == "cpu":
                self._cpu_clock.count_children()
            return now()

        limits = PlayerLimits(
            depth=agent.depth,
            nodes=agent.nodes,
            playouts=agent.playouts,
            time_left_ms=lambda: (seconds - (now() - began)) * 1e3,
            nodes_left=lambda: counted.most_plays - counted.plays,
            increment_ms=agent.increment_ms or 0.0,
            seed=seed,
        )
        counted.begin_move(seed, limits.time_left_ms)
        answer, began = None, exactly_now()
        try:
            answer = self._player.choose(counted, position.state, limits)
        except Stopped:
            answer = counted.reported and counted.reported[0]
        taken = max(exactly_now() - began, 0.0)
        counted.check_nodes()  # it may have caught the fault
        move = move_meant_by(answer, self._game.rules, names)
        reported, value = counted.reported or (answer, None)
        if reported is not answer and move_meant_by(reported, self._game.rules, names) != move:
            value = None  # which stands only for its own move
        return {
            "move": move,
            "value": value,
            "leaves": None if isinstance(self._player, _ADAPTERS) else counted.leaves,
            "tallies": counted.tallies,
            "shown": reprlib.repr(answer),
            "seconds": taken,
            "nodes": counted.plays + 1,
        }

    def _reached(self, board: str, moves: tuple[int, ...]) -> Position:
        """Go on from the last position, unless a plug-in's state could have been changed in it."""
        position = self._position
        is_on_the_way = board == position.board and moves[: len(position.moves)] == position.moves
        is_mutable = isinstance(self._game.rules, PluginRules) or self._game.why_not_compilable
        if is_mutable or not is_on_the_way:
            afresh = self._catalog.make_game(self._game.name, **self._game.settings)
            position = afresh.position(board)
        for move in moves[len(position.moves) :]:
            self._game.legal_moves(position)  # which tells a plug-in's rules the moves' numbers
            position = self._game.after(position, move)
        self._position = position
        return position

    def answer(self, verb: str, *arguments: object) -> Reply:
        try:
            reply: Reply = getattr(self, verb)(*arguments)
            self._folder.check()
        except BaseException as error:
            return failure_of(error, self._folder, getattr(self, "_game", None))
        children = [child.pid for child in descendants()]
        return reply | {"children": children, "threads": len(sys._current_frames())}


def serve(catalog: Catalog) -> None:
    """Answer requests until there are no more. Whatever the class prints goes to standard error."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "w")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    multiprocessing.set_start_method("fork", force=True)  # no other could find a private module
    host, pid = _Host(catalog), os.getpid()
    for line in requests:
        reply = host.answer(*pickle.loads(base64.b64decode(line)))
        if os.getpid() != pid:  # the class has forked, and only the parent may answer
            return
        for stream in (sys.__stdout__, sys.__stderr__):
            with contextlib.suppress(ValueError, AttributeError):  # it may have closed them
                stream.flush()  # type: ignore[union-attr]
        print(json.dumps(reply), file=replies, flush=True)
