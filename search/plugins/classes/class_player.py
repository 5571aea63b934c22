"""The player that passes positions to a user's class, which `class_host.py` runs."""

import base64
import json
import pickle
from collections.abc import Hashable
from pathlib import Path
from typing import Any

from search.games.contract import Position
from search.players.outside import OutsidePlayer
from search.players.player import Choice, Fault, seed_at
from search.plugins.data_files import unsaved_reads
from search.plugins.sources import Plugin, as_plugin, looks_like_plugin
from search.validation import PluginError


class ClassPlayer(OutsidePlayer):
    def _launch(self) -> tuple[list[str], Hashable]:
        return [], (self.agent.player, repr(self.agent.options))

    def _new_game(self, seed: int) -> None:
        self._seed, name = seed, self.game.name
        name = as_plugin("game", name) if looks_like_plugin(name) else name
        assert isinstance(self.agent.player, Plugin)
        reply = self._ask(
            "sign of having loaded", "start_game", vars(self.agent), name, self.game.settings, seed
        )
        unsaved_reads.update(Path(str(path)) for path in reply.get("unsaved", ()))
        self.process.facts = "it has loaded"

    def _choose(self, position: Position) -> Choice:
        seed = seed_at(position, self._seed)
        reply = self._ask("move", "choose", position.board, position.moves, self.clock.limit, seed)
        if reply["move"] not in self.game.legal_moves(position):
            self.clock.charge(reply["seconds"])  # an agent that is out of time may return anything
            raise self._illegal(reply["shown"], position)
        return self._choice(position, reply["move"], reply["seconds"], nodes=reply["nodes"])

    def _ask(self, awaited: str, *request: Any) -> dict[str, Any]:
        """The answer is JSON, since unpickling would run the player's code in this process."""
        self.process.send(base64.b64encode(pickle.dumps(request)).decode())
        line = next(self._lines(awaited, on_the_clock=awaited == "move"))
        try:
            reply = dict(json.loads(line))
        except (ValueError, TypeError):
            raise Fault("crash", "it wrote to a file descriptor that is not its own") from None
        if "game_error" in reply:
            raise PluginError(*reply["game_error"])
        if "error" in reply:
            kind = "timeout" if reply.get("kind") == "timeout" else "crash"
            raise Fault(kind, str(reply["error"]), reply.get("trace") and str(reply["trace"]))
        return reply
