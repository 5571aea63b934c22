"""What a game and an evaluator must provide."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol

from search.checks import InputError, nearest
from search.games.notation import Notation
from search.jit.functions import compilable_methods


class Rules(Protocol):
    """Pure functions over immutable states. A move is an int, and the two sides alternate."""

    def moves(self, state: Any) -> Iterable[int]:
        """The legal moves of an unfinished game, in natural order: at least one."""

    def play(self, state: Any, move: int) -> Any:
        """The state after a legal move."""

    def is_over(self, state: Any) -> bool: ...

    def final_value(self, state: Any) -> float:
        """A finished game's worth to the side to move: WIN, DRAW, LOSS, or else a score."""


class Evaluator(Protocol):
    def score(self, game: Any, state: Any) -> float:
        """An unfinished game's worth to the side to move, within ±MAX_SCORE."""


@compilable_methods
class Zero(NamedTuple):
    """Knows nothing, so that only finished games count."""

    def score(self, game: Any, state: Any) -> int:
        return 0


def zero() -> Evaluator:
    return Zero()


class Position(NamedTuple):
    moves: tuple[int, ...]
    state: Any


@dataclass(frozen=True, eq=False)
class Game:
    """The rules that a search needs, and what is needed around them. Made by `make_game`."""

    rules: Rules = field(repr=False)
    start: Any = field(repr=False)
    notation: Notation = field(repr=False)
    #: Builders by name, the default first. Their keyword arguments are `agent.params`.
    evaluators: Mapping[str, Callable[..., Evaluator]] = field(repr=False)
    #: False if the game ends in scores, which name no winner.
    has_winner: bool = field(default=True, repr=False)
    #: False if play can go on for ever.
    ends: bool = field(default=True, repr=False)
    name: str = ""
    settings: Mapping[str, Any] = field(default_factory=dict)

    def position(self, text: str = "") -> Position:
        """The position that these moves lead to."""
        if not isinstance(text, str):
            raise InputError(f"position {text!r} must be text, such as {self.notation.example!r}")
        position = Position((), self.start)
        for name in self.notation.split(text):
            legal = {self.notation.name(move): move for move in self.legal_moves(position)}
            if name not in legal:
                way_out = (
                    f"did you mean {nearest(name, legal)}? Legal: {_abridged(list(legal))}"
                    if legal
                    else f"the game is over after {self.text(position.moves)!r}"
                )
                raise InputError(
                    f"position {text!r}: move {len(position.moves) + 1}, {name}, "
                    f"is not legal in {self.name}; {way_out}"
                )
            position = self.after(position, legal[name])
        return position

    def legal_moves(self, position: Position) -> list[int]:
        return [] if self.rules.is_over(position.state) else list(self.rules.moves(position.state))

    def after(self, position: Position, move: int) -> Position:
        return Position((*position.moves, move), self.rules.play(position.state, move))

    def text(self, moves: Iterable[int]) -> str:
        """These moves as `position` reads them."""
        return self.notation.separator.join(map(self.notation.name, moves))


def _abridged(names: list[str]) -> str:
    return " ".join(names if len(names) <= 12 else [*names[:8], "...", names[-1]])
