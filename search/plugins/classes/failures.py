"""An error in a player's process goes back to its parent as plain data."""

from typing import Any

from search.games.contract import Game
from search.plugins.errors import Label, raised_in, users_traceback
from search.plugins.folders import Folder, Unavailable
from search.validation import InputError, PluginError

_LONGEST_MESSAGE = 500


class Relayed(Exception):
    """It carries the failure of a process that the player's own has started."""


def failure_of(error: BaseException, folder: Folder, game: Game | None) -> dict[str, Any]:
    if isinstance(error, Relayed):
        return dict(error.args[0])
    try:
        folder.check()
        told = error if isinstance(error, InputError) else raised_in(Label.of("it", folder), error)
    except Unavailable as lack:
        told = lack
    if isinstance(told, Unavailable):
        return {"unavailable": str(told)}
    if isinstance(told, PluginError) and game and game.is_to_blame(told):
        return {"game_error": told.parts}
    return {
        "error": str(told)[:_LONGEST_MESSAGE],
        "trace": users_traceback(error),
        "kind": getattr(told, "kind", "crash"),
    }
