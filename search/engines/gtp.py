"""A Go or Othello engine that speaks the Go Text Protocol."""

import math
import time
from operator import attrgetter
from typing import NamedTuple

from search.engines.engine import Engine
from search.game_types import State
from search.games.board_view import Occupant
from search.games.contract import Game, Position
from search.players.player import Choice, Fault
from search.validation import InputError, Key, nearest

#: With this, an engine captures dead stones before it passes, as scoring the bare board needs.
_THOROUGH_GENMOVE = "kgs-genmove_cleanup"
_OTHER = {"black": "white", "white": "black"}


class _GtpIdentity(NamedTuple):
    name: str
    commands: list[str]


class _Refused(Fault):
    """The engine has answered with a `?`."""


def check_start(game: Game, position: Position) -> None:
    """Refuse a position that the protocol cannot set up."""
    if position.board and game.name != "go":
        fault = ": gtp cannot set up an Othello board; give the moves that lead to it"
        raise InputError(Key("position"), fault)


def _colour(state: State) -> str:
    return "black" if attrgetter("black_to_move")(state) else "white"


class GtpEngine(Engine):
    """The engine keeps a board of its own, so it is told each move that it has not seen."""

    @property
    def name(self) -> str:
        return self._identity.name

    def _new_game(self, seed: int) -> None:
        identity = self.process.facts
        if not isinstance(identity, _GtpIdentity):  # so the process is new
            name = f"{self._ask('name')} {self._ask('version')}".strip()
            identity = _GtpIdentity(name, self._ask("list_commands").split())
        self._identity, settings, agent = identity, self.game.settings, self.agent
        lists_games = "list_games" in identity.commands
        if lists_games and self.game.name not in self._ask("list_games").lower().split():
            raise Fault("load", f"{identity.name} does not play {self.game.name}")
        self._ask(f"boardsize {settings.get('size') or settings['rows']}")
        self._ask("clear_board")
        if "komi" in settings:
            self._ask(f"komi {settings['komi']:g}")
        if agent.time_ms:
            self._ask(f"time_settings 0 {agent.time_ms / 1e3:.0f} 1")
        if agent.game_time_ms:
            self._ask(f"time_settings {agent.game_time_ms / 1e3:.0f} 0 0")
        if "set_random_seed" in identity.commands:
            self._ask(f"set_random_seed {seed % (2**31 - 1) + 1}")
        for name, value in agent.options.items():
            self._set(name, value)
        self.process.facts = identity
        self._known: Position | None = None  # what the engine has on its board

    def _set(self, name: str, value: object) -> None:
        """The protocol has no options, so each is a command of the engine's own."""
        key, identity = Key(f"agent.options.{name}"), self._identity
        commands = {command.replace("-", "_"): command for command in identity.commands}
        if name not in commands:
            hint = f"did you mean {nearest(name, commands)}? " if commands else ""
            way_out = f"{hint}A flag belongs in agent.player"
            raise InputError(key, f": {identity.name} has no such command; {way_out}")
        try:
            self._ask(f"{commands[name]} {str(value).lower() if type(value) is bool else value}")
        except _Refused as refusal:
            raise InputError(key, f"={value}: {refusal}") from None

    def _choose(self, position: Position) -> Choice:
        self._catch_up(position)
        legal, colour = self.game.named_moves(position), _colour(position.state)
        if self.game.name == "othello" and "pass" in legal:  # it is relayed with the next move
            return self._choice(position, legal["pass"], 0.0)
        commands = self._identity.commands
        if "time_left" in commands:
            self._tell_times(colour)
        verb = _THOROUGH_GENMOVE if _THOROUGH_GENMOVE in commands else "genmove"
        began = time.perf_counter()
        name = self._ask(f"{verb} {colour}", on_the_clock=True).lower()
        seconds = time.perf_counter() - began
        if name == "resign":
            return Choice(None, resigns=True)
        if name not in legal:
            raise self._illegal(repr(name), position)
        self._known = self.game.after(position, legal[name])  # genmove also plays the move
        return self._choice(position, legal[name], seconds)

    def _tell_times(self, colour: str) -> None:
        if self.agent.time_ms:  # some engines take a move's time from this alone
            self._ask(f"time_left {colour} {self.agent.time_ms / 1e3:.0f} 1")
        if self.agent.game_time_ms:
            for side, player in ((_OTHER[colour], self.opponent), (colour, self)):
                if player and player.clock.left < math.inf:
                    self._ask(f"time_left {side} {max(int(player.clock.left), 0)} 0")

    def _catch_up(self, position: Position) -> None:
        known = self._known or self._set_up(position)
        for move in position.moves[len(known.moves) :]:
            (name,) = self.game.notation.names(known.state, [move])
            try:
                self._ask(f"play {_colour(known.state)} {name}")
            except _Refused:
                if (self.game.name, name) != ("othello", "pass"):  # which some make by themselves
                    raise
            known = self.game.after(known, move)
        self._known = known

    def _set_up(self, position: Position) -> Position:
        """Place the stones of a given board, one at a time."""
        check_start(self.game, position)
        start, view = self.game.position(position.board), self.game.board
        assert view
        mover = _colour(start.state)
        colours = {Occupant.MOVER: mover, Occupant.OTHER: _OTHER[mover]}
        for cell in (cell for row in view.cells for cell in row) if position.board else ():
            if colour := colours.get(view.occupant(start.state, cell)):
                self._ask(f"play {colour} {self.game.notation.names(start.state, [cell])[0]}")
        return start

    def _ask(self, command: str, *, on_the_clock: bool = False) -> str:
        """Return the reply, which starts with `=` or `?` and ends with a blank line."""
        self.process.send(command)
        reply: list[str] = []
        for line in self._lines(f"reply to {command!r}", on_the_clock=on_the_clock):
            if reply and not line:
                break
            if line and not reply and line[0] not in "=?":
                fault = f"it answered {command!r} with {line[:80]!r}, which is not gtp"
                raise Fault("crash", f"{fault}; it may need a flag, such as --mode gtp")
            reply += [line] if line else []
        text = "\n".join(reply)
        if text[0] == "?":
            raise _Refused("crash", f"it refused {command!r}: {text[1:200].strip()}")
        return text[1:].strip()
