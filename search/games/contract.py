"""The contract says what a game and an evaluator must provide, and what they may declare."""

import reprlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import Any, NamedTuple, Protocol, TypeVar

from search.games.board_view import BoardView
from search.games.notation import BoardNotation, ColumnNumbers, MoveNames, Notation, OwnNames
from search.hashing import combined
from search.jit.functions import compilable_methods, must_return_integers
from search.jit.status import is_switched_off
from search.validation import InputError, Key, PluginError, nearest, number, whole_number
from search.values import DRAW, MAX_MOVE_NUMBERS, MAX_SCORE, WIN

UNKNOWN_LENGTH = 10**6
_FOR_CHANCE = ("outcomes", "probabilities", "value_range", "moved_again")
NO_MOVES_AT_CHANCE = "game.moves was given a state at which dice are rolled; ask game.chances first"


class Hooks:
    """A game may define these to help a search. The defaults say nothing."""

    def is_quiet(self: Any, state: Any) -> bool:
        """Return False if a threat stands or a move is forced, so the score cannot be trusted."""
        return True

    def priority(self: Any, state: Any, move: int) -> float:
        """Rank a move for `static` ordering. A higher one is tried sooner."""
        return 0

    def is_urgent(self: Any, state: Any, move: int) -> bool:
        """Say whether `static` ordering tries a move, such as a capture, before the killers."""
        return False

    def safe_moves(self: Any, state: Any) -> Iterable[int]:
        """Return the moves, less any after which the opponent can win at once.

        `solve` asks for them.

        A game must drop all such moves or none. It is asked only if the mover cannot win at once.
        """
        return self.moves(state)  # type: ignore[no-any-return]

    def soonest_results(self: Any, state: Any) -> tuple[int, int]:
        """Return the fewest plies in which the mover could win, and lose, by a safe move."""
        return 1, 1

    def plies_left(self: Any, state: Any) -> int:
        """Return the most plies that the game can still last."""
        return UNKNOWN_LENGTH

    def moved_again(self: Any, state: Any) -> bool:
        """Say whether the side to move also made the last move. It needs `Game.extra_turns`."""
        return False

    def is_chance(self: Any, state: Any) -> bool:
        """Say whether dice are rolled here. The state belongs to the side that rolls.

        A finished game never rolls. A game that has this needs the next three, and `moved_again`.
        """
        return False

    def outcomes(self: Any, state: Any) -> Sequence[int]:
        """Return the outcomes at a chance state. `play` takes one as it takes a move."""
        return range(1)

    def probabilities(self: Any, state: Any) -> Sequence[float]:
        """Return the outcomes' probabilities, in their order. They are positive, and sum to 1."""
        return (1.0,)

    def value_range(self: Any, state: Any) -> tuple[float, float]:
        """Return the least and the most that any score can be worth to the side to move.

        In a game of chance that covers `final_value` too, in which a win is worth 1.
        """
        return -1.0 * MAX_SCORE, 1.0 * MAX_SCORE

    def with_unquiet_moves_only(self: Any, state: Any) -> Any:
        """Return the state with its quiet moves taken away. It needs `Game.stand_pat`."""
        return state

    def must_move(self: Any, state: Any) -> bool:
        """Say whether the mover may not stand pat here, as when it is in check."""
        return False

    def can_pass(self: Any, state: Any) -> bool:
        """Say whether the same board with the other side to move is a state, for a null move."""
        return False

    def pass_turn(self: Any, state: Any) -> Any:
        """Return that state. It is asked only if `can_pass`."""
        return state

    def playout_move(self: Any, state: Any, chance: int) -> int:
        """Choose the move of a playout, from 62 random bits."""
        moves = self.moves(state)
        chosen = ((chance >> 31) * len(moves)) >> 31
        for rank, move in enumerate(moves):
            if rank == chosen:
                return int(move)
        return 0

    def moves_are_cheap(self: Any) -> bool:
        """Return False if a move takes so long to make that no trick of the kernels would pay."""
        return True

    def board_key(self: Any, state: Any) -> int:
        """Return a hash that is equal for states that show the same board, whatever led there."""
        return self.key(state)  # type: ignore[no-any-return]

    def sibling_key(self: Any, state: Any) -> int:
        """Return a hash that need only tell the children of one state apart."""
        return self.key(state)  # type: ignore[no-any-return]

    def as_users_see(self: Any, state: Any) -> tuple[Any, Any]:
        """Return the `game` and `state` that a plug-in evaluator is given."""
        return self, state

    def users_move(self: Any, move: int) -> Any:
        """Return a move as a user's algorithm, player or script has it."""
        return move

    def users_moves(self: Any, state: Any) -> Any:
        return self.moves(state)

    def number_of(self: Any, state: Any, users_move: Any) -> int:
        """Turn a user's legal move back into its number."""
        return int(users_move)

    def with_users_moves(self: Any) -> Any:
        """Return the `game` that a policy is given, whose `moves` and `play` are the user's."""
        return self


class Rules(Protocol):
    """Rules are pure functions over immutable states.

    A move is an int. `@game_rules` adds the hooks.
    """

    def moves(self, state: Any) -> Iterable[int]:
        """Return the 1 to MAX_BRANCHING legal moves of an unfinished game, in natural order."""

    def play(self, state: Any, move: int) -> Any:
        """Return the state after a legal move."""

    def is_over(self, state: Any) -> bool: ...

    def final_value(self, state: Any) -> float:
        """Return a finished game's worth to the side to move: WIN, DRAW, LOSS, or else a score."""

    def key(self, state: Any) -> int:
        """Return a signed 64-bit hash of all that the game's future depends on."""

    def __getattr__(self, hook: str) -> Any:
        """The rules also have each method of `Hooks`."""


Class = TypeVar("Class", bound=type)


def with_hooks(cls: Class) -> Class:
    """Give a class the hooks that it lacks. A NamedTuple cannot inherit them."""
    for name, default in vars(Hooks).items():
        if not name.startswith("_") and not hasattr(cls, name):
            setattr(cls, name, default)
    return cls


def game_rules(*, scores: type) -> Callable[[Class], Class]:
    """Mark a NamedTuple as a game's rules, fit to be compiled.

    `scores` is `int` if `final_value` is always a whole number, and else `float`.
    """
    return lambda cls: _declaring_scores(with_hooks(cls), "final_value", scores)


def evaluator(
    *, scores: type, is_exact: bool = False, is_blind: bool = False
) -> Callable[[Class], Class]:
    """Mark a NamedTuple as an evaluator, fit to be compiled. `scores` is `int` or `float`.

    One that `is_exact` gives what the game would give if it ended there. One that `is_blind`
    knows nothing of the game. None may use chance: a position always gets the same score.
    """

    def declare(cls: Class) -> Class:
        setattr(cls, "traits", {"is_exact": is_exact, "is_blind": is_blind})  # noqa: B010
        return _declaring_scores(cls, "score", scores)

    return declare


def _declaring_scores(cls: Class, method: str, scores: type) -> Class:
    """Record the kind of score.

    An integer kernel would drop a fraction, so the compiler checks it.
    """
    setattr(cls, "score_type", scores)  # noqa: B010
    if scores is int:
        fault = f"{cls.__name__}.{method} can return a fraction; declare it with scores=float"
        must_return_integers(getattr(cls, method), InputError(fault))
    return compilable_methods(cls)


def has_whole_scores(*classes: type) -> bool:
    """Say whether these rules and evaluators all declare that their scores are integers."""
    return all(getattr(cls, "score_type", float) is int for cls in classes)


class Evaluator(Protocol):
    def score(self, game: Any, state: Any) -> float:
        """Return an unfinished game's worth to the side to move, within ±MAX_SCORE."""


@evaluator(scores=int, is_blind=True)
class Zero(NamedTuple):
    """It knows nothing, so that only finished games count."""

    def score(self, game: Any, state: Any) -> int:
        return 0


def zero() -> Evaluator:
    return Zero()


@evaluator(scores=float, is_blind=True)
class Random(NamedTuple):
    """It scores each position by a number from -1 to 1, drawn from the position and the seed."""

    seed: int

    def score(self, game: Any, state: Any) -> float:
        lowest, highest = game.value_range(state)
        drawn = (combined(game.board_key(state), self.seed) >> 10) / 2**51 - 1
        return float(min(max(drawn, lowest), highest))


def random(seed: int = 0) -> Evaluator:
    return Random(whole_number("agent.params.seed", seed, 0, 2**53))


def with_weights(cls: Any, *weights: float) -> Evaluator:
    """Make an evaluator whose fields are all weights. They are floats, so one kernel serves all."""
    named = zip(cls._fields, weights, strict=True)
    made: Evaluator = cls(*(number(f"agent.params.{name}", own, -1e6, 1e6) for name, own in named))
    return made


class Position(NamedTuple):
    moves: tuple[int, ...]
    state: Any
    board: str = ""  # on which the moves were played, if not the game's own start


@dataclass(frozen=True, eq=False)
class Game:
    """A game is its rules and what it declares about itself. `make_game` makes one."""

    rules: Any = field(repr=False)  # Rules
    start: Any = field(repr=False)
    notation: Notation = field(repr=False)
    #: Builders by name, the default first. Their keyword arguments are `agent.params`.
    evaluators: Mapping[str, Callable[..., Evaluator]] = field(repr=False)
    #: Every move is a number from 0 up to, and not including, this.
    move_numbers: int = field(repr=False)
    #: False if the game ends in scores, which name no winner.
    has_winner: bool = field(default=True, repr=False)
    #: False if play can go on for ever.
    ends: bool = field(default=True, repr=False)
    #: True if `priority` says more about a move than a history of cut-offs would.
    ranks_moves: bool = field(default=False, repr=False)
    #: True if a side may move twice running, which the rules' `moved_again` then tells.
    extra_turns: bool = field(default=False, repr=False)
    #: True if, past the depth limit, the mover may decline its unquiet moves and take the score.
    stand_pat: bool = field(default=False, repr=False)
    #: True if a draw may depend on the path, which the key leaves out. A table can then miss one.
    draws_by_path: bool = field(default=False, repr=False)
    #: This is the setting that would give a game without an end one.
    to_make_it_end: str = field(default="game.height", repr=False)
    #: True if every position but the last has `game.branching` moves, as the theory assumes.
    is_regular: bool = field(default=False, repr=False)
    #: True if the user wrote out every node, so that a drawing may show the unvisited ones.
    is_written_out: bool = field(default=False, repr=False)
    #: This says why the rules can never be compiled, if they cannot.
    why_not_compilable: str | None = field(default=None, repr=False)
    board: BoardView | None = field(default=None, repr=False)
    #: A game with no `board` may show a state as text.
    picture: Callable[[Any], str] | None = field(default=None, repr=False)
    name: str = ""
    settings: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        rules: Any = type(self.rules)
        if fault := _first_contradiction(rules, self.extra_turns, self.stand_pat):
            raise InputError(f"the game {rules.__name__} {fault}")
        if not 1 <= self.move_numbers <= MAX_MOVE_NUMBERS:
            raise InputError(
                f"the game {rules.__name__} has move_numbers={self.move_numbers:,}; "
                f"number its moves from 0 to below {MAX_MOVE_NUMBERS:,}"
            )

    @property
    def why_interpreted(self) -> str | None:
        """Say why every search of this game is interpreted, if it is."""
        if is_switched_off():
            return "NUMBA_DISABLE_JIT is set"
        return self.why_not_compilable

    @cached_property
    def has_chance(self) -> bool:
        return type(self.rules).is_chance is not Hooks.is_chance

    @property
    def ignores(self) -> tuple[str, ...]:
        """Name the agent's settings that change nothing in this game."""
        is_always_quiet = type(self.rules).is_quiet is Hooks.is_quiet and not self.stand_pat
        return ("quiescence",) if is_always_quiet else ()

    def moves(self, state: Any) -> list[Any]:
        """Return the legal moves as a list, which is empty if the game is over."""
        if self.has_chance and self.rules.is_chance(state):
            raise InputError(NO_MOVES_AT_CHANCE)
        return [] if self.rules.is_over(state) else list(self.rules.users_moves(state))

    def chances(self, state: Any) -> list[tuple[Any, float]]:
        """Return each outcome with its probability, or nothing unless dice are rolled here."""
        rules = self.rules
        if not rules.is_chance(state):
            return []
        outcomes = map(rules.users_move, rules.outcomes(state))
        return list(zip(outcomes, rules.probabilities(state), strict=False))

    def choices(self, state: Any) -> list[Any]:
        """Return all that `play` takes here: the moves, or else the outcomes."""
        return [outcome for outcome, _ in self.chances(state)] or self.moves(state)

    def play(self, state: Any, move: Any) -> Any:
        """Return the state after a move or an outcome, which may be given by its name."""
        if move not in (legal := self.choices(state)):
            named = {self.names(state, [self.rules.number_of(state, own)])[0]: own for own in legal}
            if not isinstance(move, str) or move not in named:
                raise InputError(f"game.play was given {move!r}, not one of {reprlib.repr(legal)}")
            move = named[move]
        return self.rules.play(state, self.rules.number_of(state, move))

    def is_over(self, state: Any) -> bool:
        """Say whether the game has ended."""
        return bool(self.rules.is_over(state))

    def result(self, state: Any) -> int:
        """Return a finished game's result for the side to move: 1, 0 or -1."""
        if not self.rules.is_over(state):
            raise InputError("game.result was given an unfinished game; ask game.is_over first")
        value = self.rules.final_value(state)
        return int(value > 0) - int(value < 0)

    def key(self, state: Any) -> int:
        """Return the position's hash, as an algorithm has it, or a built-in game's evaluator."""
        return int(self.rules.key(state))

    def default_evaluator(self) -> Evaluator:
        return next(iter(self.evaluators.values()))()

    def value_of_move(self, child: Any, value: float) -> float:
        """Turn a value for the side to move in `child` into one for the side that moved there."""
        return value if self.rules.moved_again(child) else -value

    def is_won_by_move(self, child: Any) -> bool:
        """Say whether the move that led to `child` won the game on the spot."""
        if not self.rules.is_over(child):
            return False
        win = 1 if self.has_chance else WIN
        return self.value_of_move(child, self.rules.final_value(child)) == win

    def position(self, text: str = "") -> Position:
        """Return the position that these moves lead to."""
        if not isinstance(text, str):
            raise InputError(
                Key("position"), f" {text!r} must be text, such as {self.notation.example!r}"
            )
        position, moves = Position((), self.start), text
        if isinstance(notation := self.notation, BoardNotation):
            board, moves = notation.board_and_moves(text)
            position = self.set_up(board) if board else position
        for name in notation.split(moves):
            try:
                position = self.after_named(position, name)
            except PluginError:
                raise
            except InputError as error:
                raise InputError(Key("position"), f" {text!r}: ", *error.parts) from None
        return position

    def position_at(self, state: Any) -> Position:
        """Return a position for a script's own state. Compiled code trusts it, so it is checked."""
        try:
            is_ours = _is_like(state, self.start)
            if is_ours and self.board and not self.rules.is_over(state):  # of this size?
                self.default_evaluator().score(self.rules, state)
                is_ours = max(self.rules.moves(state)) < self.move_numbers
            board = f"the state with the key {self.rules.key(state)}"
        except (TypeError, IndexError, AttributeError):
            is_ours = False
        if not is_ours:
            raise InputError(
                f"state={reprlib.repr(state)} is not one of this {self.name}'s; make it by the "
                "game's own start and play"
            )
        return Position((), state, board)

    def plies_in(self, text: str) -> int:
        """Count the moves in a position that plylab wrote, without playing them."""
        if isinstance(self.notation, BoardNotation):
            text = self.notation.board_and_moves(text)[1]
        return len(self.notation.split(text))

    def set_up(self, board: str) -> Position:
        """Return the position that is this board, with no moves played."""
        assert isinstance(self.notation, BoardNotation)
        try:
            state = self.notation.read_board(board)
        except ValueError as error:
            raise InputError(Key("position"), f" {board!r}: {error}") from None
        text = self.notation.write_board(state)
        return Position((), state, "" if text == self.notation.write_board(self.start) else text)

    def after_named(self, position: Position, name: str) -> Position:
        """Play the move of this name, after any forced pass that a transcript leaves out."""
        notation, ply = self.notation, len(position.moves) + 1
        if isinstance(notation, BoardNotation):
            legal = self.legal_moves(position)
            if legal == [notation.unwritten_pass] and name.lower() != "pass":
                return self.after_named(self.after(position, legal[0]), name)
            meant = notation.meant_by(position.state, name, legal)
        elif isinstance(notation, OwnNames):
            meant = [move for own, move in self.named_moves(position).items() if own == name]
        else:
            name_of = self._move_names
            meant = [move for move in self.legal_moves(position) if name_of[move] == name]
        if len(meant) == 1:
            return self.after(position, meant[0])
        if meant:
            choices = " or ".join(notation.names(position.state, [move])[0] for move in meant)
            raise InputError(f"move {ply}, {name}, could be {choices}")
        way_out = f"the game is over after {self.text_of(position)!r}"
        if names := list(self.named_moves(position)):
            way_out = f"the legal ones are {_abridged(names)}"
            if not isinstance(notation, BoardNotation):  # where a like name is seldom a like move
                way_out = f"did you mean {nearest(name, names)}? Legal: {_abridged(names)}"
            if isinstance(notation, ColumnNumbers) and name == "0":
                way_out = "columns count from 1"
        elif self.draws_by_path and self.rules.final_value(position.state) == DRAW:
            way_out += f"; {self.to_make_it_end}=false plays on past a draw by rule"
        raise InputError(f"move {ply}, {name}, is not legal in {self.name}; {way_out}")

    def legal_moves(self, position: Position) -> list[int]:
        """Return the numbers of the moves, or of the outcomes if dice are rolled here."""
        try:  # `blaming` would cost more than the rules do
            state = position.state
            if self.has_chance and self.rules.is_chance(state):
                return list(self.rules.outcomes(state))
            return [] if self.rules.is_over(state) else list(self.rules.moves(state))
        except PluginError as error:
            raise error.at(self.text_of(position)) from error.__cause__

    def names(self, state: Any, moves: Sequence[int]) -> list[str]:
        """Return the names of moves played one after another from `state`."""
        if isinstance(self.notation, OwnNames):
            return self.notation.names(state, moves)
        return list(map(self._move_names.__getitem__, moves))

    @cached_property
    def _move_names(self) -> dict[int, str]:
        return MoveNames(self.notation)

    def named_moves(self, position: Position) -> dict[str, int]:
        moves = self.legal_moves(position)
        named = {self.names(position.state, [move])[0]: move for move in moves}
        if len(named) < len(moves):  # a row would not say which was played
            raise InputError(
                f"game {self.name} has two moves that are the same, or have the same name, "
                f"at position {self.text_of(position)!r}"
            )
        return named

    def after(self, position: Position, move: int) -> Position:
        try:
            state = self.rules.play(position.state, move)
        except PluginError as error:
            raise error.at(self.text_of(position)) from error.__cause__
        return Position((*position.moves, move), state, position.board)

    def text(self, moves: Sequence[int]) -> str:
        """These moves from the start, as `position` reads them."""
        return self.notation.separator.join(self.names(self.start, moves))

    def text_of(self, position: Position) -> str:
        if not position.board:
            return self.text(position.moves)
        moves = self.notation.separator.join(self.names_in(position))
        return f"{position.board} moves {moves}" if moves else position.board

    def names_in(self, position: Position) -> list[str]:
        return self.names(self.start, position.moves)  # no game with boards names by the state

    def is_to_blame(self, error: PluginError) -> bool:
        """Say whether the error came from these rules, and not from a side's own code."""
        return bool(error.parts[0] == getattr(self.rules, "label", None))

    def blaming(self, position: Position) -> "_Blame":
        """Return a context that adds the position to a plug-in's error."""
        return _Blame(self, position)


@cache
def _first_contradiction(rules: type, extra_turns: bool, stand_pat: bool) -> str | None:
    """Compare what a game declares with the hooks that its rules define."""

    def defines(hook: str) -> bool:
        return getattr(rules, hook) is not getattr(Hooks, hook)

    for hook, flag, is_declared in [
        ("moved_again", "extra_turns", extra_turns),
        ("with_unquiet_moves_only", "stand_pat", stand_pat),
    ]:
        if defines(hook) != is_declared:
            return f"must have both {hook} and {flag}=True, or neither"
    if defines("is_chance") and not all(map(defines, _FOR_CHANCE)):
        return f"has is_chance, and so needs {', '.join(_FOR_CHANCE)}"
    if extra_turns and (defines("safe_moves") or defines("soonest_results")):
        return "has extra turns, and safe_moves and soonest_results assume that turns alternate"
    return None


class _Blame(NamedTuple):
    game: Game
    position: Position

    def __enter__(self) -> None: ...

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        if isinstance(error, PluginError):
            raise error.at(self.game.text_of(self.position)) from error.__cause__


def _is_like(state: Any, start: Any) -> bool:
    """A built-in game's state is a number, or a named tuple of numbers and of such tuples."""
    if isinstance(start, int):
        return isinstance(state, int)
    if not hasattr(start, "_fields"):
        return not isinstance(state, Position)
    return type(state) is type(start)


def _abridged(names: list[str]) -> str:
    return " ".join(names if len(names) <= 12 else [*names[:8], "...", names[-1]])
