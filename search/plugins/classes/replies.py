"""What a player's process tells its parent, as plain data: a move, or an error."""

from collections.abc import Sequence
from typing import TypedDict

from search.game_types import Move
from search.games.contract import Game
from search.plugins.errors import Label, raised_in, users_traceback
from search.plugins.folders import Folder, Unavailable
from search.validation import InputError, PluginError
from search.values import Value

_LONGEST_MESSAGE = 500


class Reply(TypedDict, total=False):
    # To `start_game`.
    cuts_itself_off: bool
    # To `choose`.
    move: Move | None  # None if its answer is no legal move
    shown: str  # that answer
    value: Value | None
    seconds: float
    nodes: int
    leaves: int | None
    tallies: dict[str, int]
    # To either: what it has left running.
    children: list[int]
    threads: int
    # In place of those: a lack of the run's, the parts of the game's error, or its own fault.
    unavailable: str
    game_error: Sequence[str]
    error: str
    trace: str | None
    kind: str


class Relayed(Exception):
    """It carries the failure of a process that the player's own has started."""

    def __init__(self, failure: Reply) -> None:
        self.failure = failure


def failure_of(error: BaseException, folder: Folder, game: Game | None) -> Reply:
    if isinstance(error, Relayed):
        return error.failure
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
