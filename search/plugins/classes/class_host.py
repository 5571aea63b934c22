"""Run a user's class in a process that holds nothing of its opponent's or of the run's."""

import base64
import contextlib
import dataclasses
import inspect
import json
import os
import pickle
import random
import reprlib
import sys
import time
from collections.abc import Callable, Mapping
from typing import Any, Protocol

import numpy as np

from search.games.contract import Evaluator, Game, Position
from search.plugins.classes import udacity, udacity_actions
from search.plugins.classes.counted_game import CountedGame
from search.plugins.data_files import unsaved_reads
from search.plugins.sources import Plugin, raised_in, users_traceback
from search.settings import Settings
from search.validation import InputError, PluginError

_CLOCKS = {"wall": time.perf_counter, "cpu": time.process_time}
_LONGEST_MESSAGE = 500


@dataclasses.dataclass(frozen=True)
class Limits:
    """What a player may spend on one move. docs/players.md describes them."""

    depth: int | None
    nodes: int | None
    time_left_ms: Callable[[], float]
    increment_ms: float
    seed: int


def _is_a_helper(choose: Callable[..., Any]) -> bool:
    try:
        inspect.signature(choose).bind("self", "game", "state", "limits")
    except TypeError:
        return True
    return False


class Catalog(Protocol):
    """It finds games and evaluators by name."""

    def make_game(self, name: str, /, **settings: Any) -> Game: ...

    def make_evaluator(
        self, game: Game, name: str | None, params: Mapping[str, Any]
    ) -> Evaluator: ...


class _Host:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog

    def start_game(
        self, agent: dict[str, Any], game: str, settings: Mapping[str, Any], seed: int
    ) -> dict[str, Any]:
        self._agent, self._game = Settings(**agent), self._catalog.make_game(game, **settings)
        self._position = self._game.position()
        self._counted = CountedGame(
            self._game,
            lambda: self._catalog.make_evaluator(self._game, agent["evaluator"], agent["params"]),
        )
        plugin: Any = self._agent.player
        assert isinstance(plugin, Plugin)
        random.seed(seed)
        np.random.seed(seed % 2**32)
        unsaved_reads.clear()
        udacity.offer_board()
        udacity_actions.offer_state(plugin)
        if plugin.folder and str(plugin.folder) not in sys.path:  # for any package beside it
            sys.path.append(str(plugin.folder))
        cls = plugin.load(afresh=True)  # so that not even its module remembers another game
        is_from_a_course = hasattr(cls, "get_move") or hasattr(cls, "get_action")
        if hasattr(cls, "choose") and not (is_from_a_course and _is_a_helper(cls.choose)):
            self._player = cls(**self._agent.options)
        elif hasattr(cls, "get_move"):
            self._player = udacity.Adapter(cls, self._agent.options, self._game)
        elif hasattr(cls, "get_action"):
            self._player = udacity_actions.Adapter(cls, self._agent.options, self._game)
        else:
            methods = "choose(game, state, limits), get_move(game, time_left) or get_action(state)"
            raise InputError(f"{plugin} must be a class with the method {methods}")
        return {"unsaved": sorted(map(str, unsaved_reads))}

    def choose(
        self, board: str, moves: tuple[int, ...], seconds: float, seed: int
    ) -> dict[str, Any]:
        position, agent, now = self._reached(board, moves), self._agent, _CLOCKS[self._agent.clock]
        named = self._game.named_moves(position)  # before the player can change the state

        def time_left_ms() -> float:
            return (seconds - (now() - began)) * 1e3

        limits = Limits(agent.depth, agent.nodes, time_left_ms, agent.increment_ms or 0.0, seed)
        self._counted.plays, began = 0, now()
        answer = self._player.choose(self._counted, position.state, limits)
        taken = now() - began
        return {
            "move": self._counted.move_meant_by(answer, named),
            "shown": reprlib.repr(answer),
            "seconds": taken,
            "nodes": self._counted.plays + 1,
        }

    def _reached(self, board: str, moves: tuple[int, ...]) -> Position:
        """Go on from the last position, unless a plug-in's state could have been changed in it."""
        position = self._position
        is_on_the_way = board == position.board and moves[: len(position.moves)] == position.moves
        if not (is_on_the_way and self._counted.has_immutable_states):
            position = self._catalog.make_game(self._game.name, **self._game.settings).position(
                board
            )
        for move in moves[len(position.moves) :]:
            self._game.legal_moves(position)  # which tells a plug-in's rules the moves' numbers
            position = self._game.after(position, move)
        self._position = position
        return position

    def answer(self, verb: str, *arguments: Any) -> dict[str, Any]:
        try:
            return dict(getattr(self, verb)(*arguments))
        except InputError as error:
            game = getattr(self, "_game", None)
            if isinstance(error, PluginError) and game and game.is_to_blame(error):
                return {"game_error": error.parts}
            return _failure(str(error), error) | {"kind": getattr(error, "kind", "crash")}
        except BaseException as error:
            return _failure(str(raised_in("it", error)), error)


def _failure(message: str, error: BaseException) -> dict[str, Any]:
    return {"error": message[:_LONGEST_MESSAGE], "trace": users_traceback(error)}


def serve(catalog: Catalog) -> None:
    """Answer requests until there are no more. Whatever the class prints goes to standard error."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "w")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    host, pid = _Host(catalog), os.getpid()
    for line in requests:
        reply = host.answer(*pickle.loads(base64.b64decode(line)))
        if os.getpid() != pid:  # the class has forked, and only the parent may answer
            return
        for stream in (sys.__stdout__, sys.__stderr__):
            with contextlib.suppress(ValueError, AttributeError):  # it may have closed them
                stream.flush()  # type: ignore[union-attr]
        print(json.dumps(reply), file=replies, flush=True)
