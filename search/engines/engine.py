"""An engine is a program that is started by a command, with no shell, and asked who it is."""

import abc
import os
import shlex
import shutil
from collections.abc import Hashable
from typing import NamedTuple, Protocol

from search.players.game_clock import GameClock
from search.players.outside import OutsidePlayer
from search.players.player import Fault
from search.validation import InputError, Key

#: Debian puts its engines here, which is often not on the PATH.
_GAMES_FOLDER = "/usr/games"
_NEEDED_FLAGS = {"gnugo": "--mode gtp", "gnuchess": "--uci"}
_PLAYER = Key("agent.player")


def command_of(player: str) -> list[str]:
    """Split `uci:COMMAND` into words, with the program's full path first."""
    try:
        program, *arguments = shlex.split(player[4:])
    except ValueError:
        raise InputError(_PLAYER, f"={player} needs a command, with its quotes closed") from None
    path = os.pathsep.join([os.environ.get("PATH", os.defpath), _GAMES_FOLDER])
    if not (found := shutil.which(os.path.expanduser(program), path=path)):  # noqa: PTH111
        raise InputError(
            _PLAYER,
            f"={player}: there is no program {program!r} that can be run, on the PATH or in "
            f"{_GAMES_FOLDER}; install it, or give its path, in quotes if that has spaces",
        )
    return [os.path.abspath(found), *arguments]  # noqa: PTH100


class Introduction(NamedTuple):
    """What a run learns of an engine before it begins."""

    name: str  # with its version
    chance: tuple[str, ...]  # such as `Threads=2`, whether that was set or is its default


class Opponent(Protocol):
    clock: GameClock


class Engine(OutsidePlayer):
    """A player that is another program. Its subclasses speak the protocols."""

    opponent: Opponent | None = None  # in a game, if it keeps a clock

    @property
    @abc.abstractmethod
    def name(self) -> str:
        """Return its name and version, once a game has been started."""

    def _examine(self) -> tuple[str, ...]:
        """Refuse an engine that does not do as it is told. Return its options that bring chance."""
        return ()

    def _launch(self) -> tuple[list[str], Hashable]:
        """An engine may keep anything that it was told, so only the same player gets it again."""
        command, game = command_of(str(self.agent.player)), self.game
        return command, (*command, repr(self.agent), game.name, repr(game.settings))

    def introduce(self) -> Introduction:
        """Start it for a game. Refuse one that fails, lacks an option, or ignores a limit."""
        try:
            self.start_game(0)
            return Introduction(self.name, self._examine())
        except Fault as fault:
            flag = _NEEDED_FLAGS.get(str(self.agent.player)[4:].rpartition("/")[2])
            hint = f"; it needs {flag}" if flag else ""
            raise InputError(
                _PLAYER, f"={self.agent.player} did not start: {fault}{hint}"
            ) from None
        finally:
            self.close()
