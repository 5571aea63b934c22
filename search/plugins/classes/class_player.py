"""The player that passes positions to a user's class, which `class_host.py` runs."""

import base64
import dataclasses
import json
import pickle
from collections.abc import Hashable
from typing import cast

from search.games.contract import Position
from search.players.outside import OutsidePlayer
from search.players.player import Choice, Fault, seed_at
from search.plugins.bundles import Bundle
from search.plugins.classes.replies import Reply
from search.plugins.folders import Unavailable
from search.plugins.scratch import Copy
from search.plugins.sources import Plugin, as_plugin, looks_like_plugin
from search.plugins.tallies import PREFIX, tallies_of
from search.settings import Settings
from search.validation import PluginError


class ClassPlayer(OutsidePlayer):
    """In a run, each of its games has a fresh copy of its files."""

    _copy: Copy | None = None
    _cuts_itself_off = False  # so that however late its answer comes, it was chosen in time
    _is_alone = True  # in its process, with no thread or child that it has started

    def _launch(self) -> tuple[list[str], Hashable]:
        return [], (self.agent.player, repr(self.agent.options))

    def _forgets(self) -> bool:
        return self._is_alone

    def _new_game(self, seed: int) -> None:
        self._seed, player = seed, self.agent.player
        assert isinstance(player, Plugin)
        self._drop_copy()
        self._tallies = tallies_of(player) if isinstance(player.code, Bundle) else None
        if isinstance(player.code, Bundle):
            self._copy = Copy(player.code, player.file)
            player = Plugin.of(player, self._copy)
        evaluator = _with_folder(self.agent.evaluator)
        agent = dataclasses.replace(
            Settings(**vars(self.agent)), player=player, evaluator=evaluator
        )
        request = (agent, _with_folder(self.game.name), self.game.settings, seed, self._tallies)
        reply = self._ask("sign of having loaded", "start_game", *request)
        self._cuts_itself_off = bool(reply["cuts_itself_off"])
        self.process.facts = "it has loaded"

    def close(self) -> None:
        super().close()
        self._drop_copy()

    def _drop_copy(self) -> None:
        if self._copy:
            self._copy.note_writes()
            self._copy.remove()
        self._copy = None

    def _choose(self, position: Position) -> Choice:
        seed = seed_at(position, self._seed)
        reply = self._ask("move", "choose", position.board, position.moves, self.clock.limit, seed)
        move, seconds = reply["move"], reply["seconds"]
        if self._cuts_itself_off:
            seconds = min(seconds, self.clock.limit)
        if move is None or move not in self.game.legal_moves(position):
            self.clock.charge(seconds)  # an agent that is out of time may return anything
            raise self._illegal(reply["shown"], position)
        told = {"nodes": reply["nodes"], "leaves": reply["leaves"], "value": reply["value"]}
        choice = self._choice(position, move, seconds, **told)
        vars(choice.result).update(
            {PREFIX + name: count for name, count in reply["tallies"].items()}
        )
        return choice

    def _ask(self, awaited: str, *request: object) -> Reply:
        """The answer is JSON, since unpickling would run the player's code in this process."""
        self.process.send(base64.b64encode(pickle.dumps(request)).decode())
        is_timed = awaited == "move" and not self._cuts_itself_off
        line = next(self._lines(awaited, on_the_clock=is_timed))
        try:
            reply = cast(Reply, dict(json.loads(line)))
        except (ValueError, TypeError):
            raise Fault("crash", "it wrote to a file descriptor that is not its own") from None
        if "unavailable" in reply:
            raise Unavailable(str(reply["unavailable"]))
        if "game_error" in reply:
            raise PluginError(*reply["game_error"])
        if "error" in reply:
            kind = "timeout" if reply.get("kind") == "timeout" else "crash"
            raise Fault(kind, str(reply["error"]), reply.get("trace"))
        self.process.children = reply["children"]
        self._is_alone = reply["threads"] == 1 and not reply["children"]
        return reply


def _with_folder(name: str | None) -> str | None:
    """The player's process shares this one's copy of a plug-in, and needs no bundle."""
    if name is None or not looks_like_plugin(name):
        return name
    return Plugin.of(name, as_plugin("game", name).folder)
