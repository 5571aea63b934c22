"""An engine is a program that is started by a command, with no shell, and asked who it is."""

import abc
import os
import shlex
import shutil
from collections.abc import Hashable

from search.players.outside.base import OutsidePlayer
from search.players.player import Fault
from search.validation import InputError, Key

#: Debian puts its engines here, which is often not on the PATH.
_GAMES_FOLDER = "/usr/games"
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


class Engine(OutsidePlayer):
    @property
    @abc.abstractmethod
    def name(self) -> str:
        """Return its name and version, once a game has been started."""

    def _launch(self) -> tuple[list[str], Hashable]:
        command = command_of(str(self.agent.player))
        return command, (str(self.agent.player), *command, repr(self.agent.options))

    def introduce(self) -> str:
        """Start it for a game, and return its name. Refuse one that fails, or lacks an option."""
        try:
            self.start_game(0)
            return self.name
        except Fault as fault:
            hint = "; GNU Go needs --mode gtp" if str(self.agent.player).endswith("gnugo") else ""
            raise InputError(
                _PLAYER, f"={self.agent.player} did not start: {fault}{hint}"
            ) from None
        finally:
            self.close()
