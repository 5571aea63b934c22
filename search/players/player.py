"""Whatever chooses moves is a player: a search, a random mover, a person, a class or an engine."""

from typing import NamedTuple, Protocol

from search.game_types import Move
from search.games.contract import Position
from search.hashing import derive_seed
from search.result import SearchResult
from search.validation import InputError


class Fault(InputError):
    """A player has failed. `kind` is `load`, `crash`, `illegal` or `timeout`."""

    def __init__(self, kind: str, detail: str, trace: str | None = None) -> None:
        super().__init__(detail)
        self.kind, self.trace = kind, trace  # the traceback through its own code, if it raised

    def __reduce__(self) -> tuple[type, tuple[str, str, str | None]]:
        return Fault, (self.kind, str(self), self.trace)


class Choice(NamedTuple):
    """What a player does at its turn."""

    move: Move | None  # None: the player cannot or will not go on
    result: SearchResult | None = None  # of the search behind the move, if there was one
    resigns: bool = False


class Player(Protocol):
    """A player is made for one `Game`, and plays it any number of times until it is closed."""

    def start_game(self, seed: int) -> None:
        """Forget any earlier game. `seed` drives every random choice in this one."""

    def choose(self, position: Position) -> Choice:
        """Choose a move in an unfinished game."""

    def close(self) -> None:
        """Give back whatever the player holds."""


def search_once(player: Player, root: Position, seed: int = 0) -> SearchResult:
    """Return the result of a searching player's first choice in a new game."""
    try:
        player.start_game(seed)
        choice = player.choose(root)
    except Fault as fault:
        raise Fault(fault.kind, f"the player is at fault ({fault.kind}): {fault}") from None
    if choice.resigns:
        raise InputError("the engine resigned, and gave no move")
    result = choice.result
    assert result, "this player reports no search"
    return result


def seed_at(position: Position, seed: int) -> int:
    """Return the seed of a player's choices in this position."""
    return derive_seed(seed, position.moves, *filter(None, [position.board]))
