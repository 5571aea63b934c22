"""What a game and an evaluator must provide."""

import itertools
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, Protocol, TypeVar

from search.games.notation import Notation
from search.jit.functions import compilable_methods
from search.validation import InputError, PluginError, nearest

UNKNOWN_LENGTH = 10**6


class Hooks:
    """What a game may say to help a search. These defaults say nothing."""

    def is_quiet(self: Any, state: Any) -> bool:
        """False if the evaluator cannot be trusted here: a threat stands, or a move is forced."""
        return True

    def priority(self: Any, state: Any, move: int) -> float:
        """For `static` ordering: higher is tried sooner."""
        return 0

    def safe_moves(self: Any, state: Any) -> Iterable[int]:
        """For `solve`: the moves, less any after which the opponent can win at once.

        A game must drop all such moves or none. It is asked only if the mover cannot win at once.
        """
        return self.moves(state)  # type: ignore[no-any-return]

    def soonest_results(self: Any, state: Any) -> tuple[int, int]:
        """For `solve`: the fewest plies in which the mover could win, and lose, by a safe move."""
        return 1, 1

    def plies_left(self: Any, state: Any) -> int:
        """The most plies that the game can still last."""
        return UNKNOWN_LENGTH

    def moved_again(self: Any, state: Any) -> bool:
        """True if the side to move also made the last move. Such a game runs interpreted."""
        return False


class Rules(Protocol):
    """Pure functions over immutable states. A move is an int. `@game_rules` adds the hooks."""

    def moves(self, state: Any) -> Iterable[int]:
        """The legal moves of an unfinished game, in natural order: at least one.

        In a built-in game that compiles, they rise and are below MAX_BRANCHING.
        """

    def play(self, state: Any, move: int) -> Any:
        """The state after a legal move."""

    def is_over(self, state: Any) -> bool: ...

    def final_value(self, state: Any) -> float:
        """A finished game's worth to the side to move: WIN, DRAW, LOSS, or else a score."""

    def key(self, state: Any) -> int:
        """A signed 64-bit hash of all that the game's future depends on."""

    def __getattr__(self, hook: str) -> Any:
        """Each method of `Hooks`."""


Class = TypeVar("Class", bound=type)


def with_hooks(cls: Class) -> Class:
    """Give a class the hooks that it lacks. A NamedTuple cannot inherit them."""
    for name, default in vars(Hooks).items():
        if not name.startswith("_") and not hasattr(cls, name):
            setattr(cls, name, default)
    return cls


def game_rules(cls: Class) -> Class:
    """Mark a NamedTuple as a game's rules, fit to be compiled."""
    return compilable_methods(with_hooks(cls))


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

    rules: Any = field(repr=False)  # Rules
    start: Any = field(repr=False)
    notation: Notation = field(repr=False)
    #: Builders by name, the default first. Their keyword arguments are `agent.params`.
    evaluators: Mapping[str, Callable[..., Evaluator]] = field(repr=False)
    #: False if the game ends in scores, which name no winner.
    has_winner: bool = field(default=True, repr=False)
    #: False if play can go on for ever.
    ends: bool = field(default=True, repr=False)
    #: True if `priority` says more about a move than a history of cut-offs would.
    ranks_moves: bool = field(default=False, repr=False)
    name: str = ""
    settings: Mapping[str, Any] = field(default_factory=dict)

    def position(self, text: str = "") -> Position:
        """The position that these moves lead to."""
        if not isinstance(text, str):
            raise InputError(f"position {text!r} must be text, such as {self.notation.example!r}")
        position = Position((), self.start)
        for name in self.notation.split(text):
            legal = self.named_moves(position)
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
        with self.blaming(position):
            state = position.state
            return [] if self.rules.is_over(state) else list(self.rules.moves(state))

    def named_moves(self, position: Position) -> dict[str, int]:
        moves = self.legal_moves(position)
        named = {self.notation.names(position.state, [move])[0]: move for move in moves}
        if len(named) < len(moves):  # a row would not say which was played
            raise InputError(
                f"game {self.name} has two moves that are the same, or have the same name, "
                f"at position {self.text(position.moves)!r}"
            )
        return named

    def after(self, position: Position, move: int) -> Position:
        with self.blaming(position):
            return Position((*position.moves, move), self.rules.play(position.state, move))

    def text(self, moves: Sequence[int]) -> str:
        """These moves from the start, as `position` reads them."""
        return self.notation.separator.join(self.notation.names(self.start, moves))

    def picture(self, position: Position) -> str:
        """The game's own text for a position: OpenSpiel's and plug-ins have one."""
        with self.blaming(position):
            return str(self.rules.picture(position.state)) if hasattr(self.rules, "picture") else ""

    def pictures(self, moves: Sequence[int]) -> list[str]:
        """Of the start and after each move; none, if the game has none."""
        positions = itertools.accumulate(moves, self.after, initial=self.position())
        return list(map(self.picture, positions)) if hasattr(self.rules, "picture") else []

    def blaming(self, position: Position) -> "_Blame":
        """A context that adds the position to a plug-in's error."""
        return _Blame(self, position)


class _Blame(NamedTuple):
    game: Game
    position: Position

    def __enter__(self) -> None: ...

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        if isinstance(error, PluginError):
            raise error.at(self.game.text(self.position.moves)) from error.__cause__


def _abridged(names: list[str]) -> str:
    return " ".join(names if len(names) <= 12 else [*names[:8], "...", names[-1]])
