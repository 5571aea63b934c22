"""The contract says what a game and an evaluator must provide, and what they may declare.

A built-in game is a NamedTuple with the methods of `CoreRules` and any of `Hooks`, marked with
`@game_rules`, and a builder that returns its `Game`. `boards/isolation.py` is a small one.
"""

import reprlib
from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property
from typing import NamedTuple, Never, Protocol, cast

from search.game_types import GameState, Move, State, UsersMove
from search.games.board_view import BoardView
from search.games.notation import BoardNotation, ColumnNumbers, MoveNames, Notation, OwnNames
from search.hashing import combined, random_below
from search.jit.functions import Class, compilable_methods, must_return_integers
from search.jit.move_tags import move_of_rank
from search.jit.status import is_switched_off
from search.validation import InputError, Key, PluginError, nearest, number, whole_number
from search.values import DRAW, MAX_MOVE_NUMBERS, MAX_SCORE, WIN, Value

#: More plies than any search can see.
UNKNOWN_LENGTH = 10**6
_FOR_CHANCE = ("outcomes", "probabilities", "value_range", "moved_again")
NO_MOVES_AT_CHANCE = "game.moves was given a state at which dice are rolled; ask game.chances first"


class CoreRules(Protocol[GameState]):
    """Every game has these. They are pure functions over its own type of state."""

    def moves(self, state: GameState) -> Collection[Move]:
        """Return the 1 to MAX_BRANCHING legal moves of an unfinished game, in natural order.

        Built-in rules cannot allocate, so return a range, a tuple, the `cells` of a set, or a list
        from `jit/move_lists.py`.
        """

    def play(self, state: GameState, move: Move) -> GameState:
        """Return the state after a legal move."""

    def is_over(self, state: GameState) -> bool: ...

    def final_value(self, state: GameState) -> Value:
        """Return a finished game's worth to the side to move: WIN, DRAW, LOSS, or else a score."""

    def key(self, state: GameState) -> int:
        """Return a signed 64-bit hash of all that the game's future depends on."""


class Hooks(CoreRules[State], Protocol):
    """A game may define these to help a search. The defaults say nothing."""

    def is_quiet(self, state: State) -> bool:
        """Return False if a threat stands or a move is forced, so the score cannot be trusted."""
        return True

    def priority(self, state: State, move: Move) -> float:
        """Rank a move for `static` ordering. A higher one is tried sooner."""
        return 0

    def is_urgent(self, state: State, move: Move) -> bool:
        """Say whether `static` ordering tries a move, such as a capture, before the killers."""
        return False

    def safe_moves(self, state: State) -> Collection[Move]:
        """Return the moves, less any after which the opponent can win at once, for `solve`.

        A game must drop all such moves or none. It is asked only if the mover cannot win at once.
        """
        return self.moves(state)

    def soonest_results(self, state: State) -> tuple[int, int]:
        """Return the fewest plies in which the mover could win, and lose, by a safe move."""
        return 1, 1

    def plies_left(self, state: State) -> int:
        """Return the most plies that the game can still last."""
        return UNKNOWN_LENGTH

    def moved_again(self, state: State) -> bool:
        """Say whether the side to move also made the last move."""
        return False

    def is_chance(self, state: State) -> bool:
        """Say whether dice are rolled here. The state belongs to the side that rolls.

        A finished game never rolls. A game that has this needs the next three, and `moved_again`.
        """
        return False

    def outcomes(self, state: State) -> Collection[Move]:
        """Return the outcomes at a chance state. `play` takes one as it takes a move."""
        return range(1)

    def probabilities(self, state: State) -> Sequence[float]:
        """Return the outcomes' probabilities, in their order. They are positive, and sum to 1."""
        return (1.0,)

    def value_range(self, state: State) -> tuple[Value, Value]:
        """Return the least and the most that any score can be worth to the side to move.

        In a game of chance that covers `final_value` too, in which a win is worth 1.
        """
        return -1.0 * MAX_SCORE, 1.0 * MAX_SCORE

    def with_unquiet_moves_only(self, state: State) -> State:
        """Return the state less its quiet moves. With this hook, quiescence may stand pat."""
        return state

    def must_move(self, state: State) -> bool:
        """Say whether the mover may not stand pat here, as when it is in check."""
        return False

    def can_pass(self, state: State) -> bool:
        """Say whether the same board with the other side to move is a state, for a null move."""
        return False

    def pass_turn(self, state: State) -> State:
        """Return that state. It is asked only if `can_pass`."""
        return state

    def playout_move(self, state: State, chance: int) -> Move:
        """Choose the move of a playout, from 62 random bits."""
        moves = self.moves(state)
        return move_of_rank(moves, random_below(len(moves), chance))

    def moves_are_cheap(self) -> bool:
        """Return False if a move takes so long to make that no trick of the kernels would pay."""
        return True

    def board_key(self, state: State) -> int:
        """Return a hash that is equal for states that show the same board, whatever led there."""
        return self.key(state)

    def sibling_key(self, state: State) -> int:
        """Return a hash that need only tell the children of one state apart."""
        return self.key(state)

    def as_users_see(self, state: State) -> tuple[object, object]:
        """Return the `game` and `state` that a plug-in evaluator is given."""
        return self, state

    def users_move(self, move: Move) -> UsersMove:
        """Return a move as a user's algorithm, player or script has it."""
        return move

    def users_moves(self, state: State) -> Collection[UsersMove]:
        return self.moves(state)

    def number_of(self, state: State, users_move: UsersMove) -> Move:
        """Turn a user's legal move back into its number."""
        return int(users_move)  # type: ignore[call-overload, no-any-return]

    def with_users_moves(self) -> "Hooks":
        """Return the `game` that a policy is given, whose `moves` and `play` are the user's."""
        return self


class Rules(Hooks, Protocol):
    """Any game's rules as a search sees them: with every hook, and over opaque states."""


def as_rules(rules: CoreRules[GameState]) -> Rules:
    """Hide the type of state of rules that `@game_rules` or `@with_hooks` has completed."""
    return cast(Rules, rules)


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
    """Record the kind of score. An integer kernel would drop a fraction, so that is refused."""
    setattr(cls, "score_type", scores)  # noqa: B010
    if scores is int:
        fault = f"{cls.__name__}.{method} can return a fraction; declare it with scores=float"
        must_return_integers(getattr(cls, method), InputError(fault))
    return compilable_methods(cls)


def has_whole_scores(*classes: type) -> bool:
    """Say whether these rules and evaluators all declare that their scores are integers."""
    return all(getattr(cls, "score_type", float) is int for cls in classes)


class Evaluator(Protocol):
    """It guesses the value of a leaf. This is any game's, as a search sees it."""

    def score(self, game: Rules, state: State) -> Value:
        """Return an unfinished game's worth to the side to move, within ±MAX_SCORE."""


class GamesEvaluator(Protocol):
    """An evaluator as a game declares it, which may take that game's own rules and states alone."""

    def score(self, game: Never, state: Never) -> Value: ...


@evaluator(scores=int, is_blind=True)
class Zero(NamedTuple):
    """It knows nothing, so that only finished games count."""

    def score(self, game: Rules, state: State) -> int:
        return 0


def zero() -> Evaluator:
    """Make the evaluator that scores every position 0."""
    return Zero()


@evaluator(scores=float, is_blind=True)
class Random(NamedTuple):
    """It scores each position by a number from -1 to 1, drawn from the position and the seed."""

    seed: int

    def score(self, game: Rules, state: State) -> Value:
        lowest, highest = game.value_range(state)
        drawn = (combined(game.board_key(state), self.seed) >> 10) / 2**51 - 1
        return float(min(max(drawn, lowest), highest))


def random(seed: int = 0) -> Evaluator:
    """Make the evaluator that scores each position by chance, and always alike."""
    return Random(whole_number("agent.params.seed", seed, 0, 2**53))


def checked_weights(**weights: float) -> list[float]:
    """Check an evaluator's weights. They become floats, so that one kernel serves for all."""
    return [number(f"agent.params.{name}", weight, -1e6, 1e6) for name, weight in weights.items()]


class Position(NamedTuple):
    """A state, with the moves that led to it."""

    moves: tuple[Move, ...]
    state: State
    board: str = ""  # on which the moves were played, if not the game's own start


@dataclass(frozen=True, eq=False, repr=False)
class Game:
    """A game is its rules and what it declares about itself. `make_game` makes one."""

    rules: Rules
    start: State
    notation: Notation
    #: Every move is a number from 0 up to, and not including, this.
    move_numbers: int
    #: Builders by name, the default first. Their keyword arguments are `agent.params`.
    #: `make_game` adds `zero` and `random`.
    evaluators: Mapping[str, Callable[..., GamesEvaluator]] = field(default_factory=dict)
    #: False if the game ends in scores, which name no winner.
    has_winner: bool = True
    #: False if play can go on for ever.
    ends: bool = True
    #: This is the key that would give a game without an end one.
    to_make_it_end: str = "game.height"
    #: True if `priority` says more about a move than a history of cut-offs would.
    ranks_moves: bool = False
    #: True if a draw may depend on the path, which the key leaves out. A table can then miss one.
    draws_by_path: bool = False
    #: True if every position but the last has `game.branching` moves, as the theory assumes.
    is_regular: bool = False
    #: True if a regular tree has a random score at every node, which is no guide to those below.
    has_random_scores: bool = False
    #: True if a regular tree's neighbouring leaves share most of their value, as in a real game.
    has_related_leaves: bool = False
    #: True if the user wrote out every node, so that a drawing may show the unvisited ones.
    is_written_out: bool = False
    #: This says why the rules can never be compiled, if they cannot.
    why_not_compilable: str | None = None
    board: BoardView | None = None
    #: A game with no `board` may show a state as text.
    picture: Callable[[State], str] | None = None
    name: str = ""
    settings: Mapping[str, object] = field(default_factory=dict)

    def __post_init__(self) -> None:
        hooks, name = self._hooks, type(self.rules).__name__
        if "is_chance" in hooks and not hooks.issuperset(_FOR_CHANCE):
            raise InputError(
                f"the game {name} has is_chance, and so needs {', '.join(_FOR_CHANCE)}"
            )
        if self.extra_turns and hooks & {"safe_moves", "soonest_results"}:
            raise InputError(
                f"the game {name} has extra turns, "
                "and safe_moves and soonest_results assume that turns alternate"
            )
        if not 1 <= self.move_numbers <= MAX_MOVE_NUMBERS:
            raise InputError(
                f"the game {name} has move_numbers={self.move_numbers:,}; "
                f"number its moves from 0 to below {MAX_MOVE_NUMBERS:,}"
            )

    def __repr__(self) -> str:
        return f"Game(name={self.name!r}, settings={self.settings!r})"

    @property
    def _hooks(self) -> frozenset[str]:
        return _hooks_defined_by(self.rules.__class__)

    @property
    def why_interpreted(self) -> str | None:
        """Say why every search of this game is interpreted, if it is."""
        if is_switched_off():
            return "NUMBA_DISABLE_JIT is set"
        return self.why_not_compilable

    @cached_property
    def has_chance(self) -> bool:
        return "is_chance" in self._hooks

    @cached_property
    def extra_turns(self) -> bool:
        """Say whether a side may move twice running."""
        return "moved_again" in self._hooks

    @property
    def stand_pat(self) -> bool:
        """Say whether, past the depth limit, the mover may decline its moves and take the score."""
        return "with_unquiet_moves_only" in self._hooks

    @property
    def ignores(self) -> tuple[str, ...]:
        """Name the agent's keys that change nothing in this game."""
        return () if "is_quiet" in self._hooks or self.stand_pat else ("quiescence",)

    def moves(self, state: State) -> list[UsersMove]:
        """Return the legal moves as a list, which is empty if the game is over."""
        if self.has_chance and self.rules.is_chance(state):
            raise InputError(NO_MOVES_AT_CHANCE)
        return [] if self.rules.is_over(state) else list(self.rules.users_moves(state))

    def chances(self, state: State) -> list[tuple[UsersMove, float]]:
        """Return each outcome with its probability, or nothing unless dice are rolled here."""
        rules = self.rules
        if not rules.is_chance(state):
            return []
        outcomes = map(rules.users_move, rules.outcomes(state))
        return list(zip(outcomes, rules.probabilities(state), strict=False))

    def choices(self, state: State) -> list[UsersMove]:
        """Return all that `play` takes here: the moves, or else the outcomes."""
        return [outcome for outcome, _ in self.chances(state)] or self.moves(state)

    def play(self, state: State, move: UsersMove) -> State:
        """Return the state after a move or an outcome, which may be given by its name."""
        if move not in (legal := self.choices(state)):
            numbers = (self.rules.number_of(state, choice) for choice in legal)
            named = {self.names(state, [number])[0]: number for number in numbers}
            if not isinstance(move, str) or move not in named:
                raise InputError(f"game.play was given {move!r}, not one of {reprlib.repr(legal)}")
            return self.rules.play(state, named[move])
        return self.rules.play(state, self.rules.number_of(state, move))

    def is_over(self, state: State) -> bool:
        """Say whether the game has ended."""
        return bool(self.rules.is_over(state))

    def result(self, state: State) -> int:
        """Return a finished game's result for the side to move: 1, 0 or -1."""
        if not self.rules.is_over(state):
            raise InputError("game.result was given an unfinished game; ask game.is_over first")
        value = self.rules.final_value(state)
        return int(value > 0) - int(value < 0)

    def key(self, state: State) -> int:
        """Return the position's hash, as an algorithm has it, or a built-in game's evaluator."""
        return int(self.rules.key(state))

    def default_evaluator(self) -> Evaluator:
        return cast(Evaluator, next(iter(self.evaluators.values()))())

    def value_of_move(self, child: State, value: Value) -> Value:
        """Turn a value for the side to move in `child` into one for the side that moved there."""
        return value if self.rules.moved_again(child) else -value

    def is_won_by_move(self, child: State) -> bool:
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

    def position_at(self, state: State) -> Position:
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
            named = self.named_moves(position)
            meant = [named[name]] if name in named else []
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

    def legal_moves(self, position: Position) -> list[Move]:
        """Return the numbers of the moves, or of the outcomes if dice are rolled here."""
        try:  # `blaming` would cost more than the rules do
            state = position.state
            if self.has_chance and self.rules.is_chance(state):
                return list(self.rules.outcomes(state))
            return [] if self.rules.is_over(state) else list(self.rules.moves(state))
        except PluginError as error:
            raise error.at(self.text_of(position)) from error.__cause__

    def names(self, state: State, moves: Sequence[Move]) -> list[str]:
        """Return the names of moves played one after another from `state`."""
        if isinstance(self.notation, OwnNames):
            return self.notation.names(state, moves)
        return list(map(self._move_names.__getitem__, moves))

    @cached_property
    def _move_names(self) -> dict[Move, str]:
        return MoveNames(self.notation, self.start)

    def named_moves(self, position: Position) -> dict[str, Move]:
        moves = self.legal_moves(position)
        named = {self.names(position.state, [move])[0]: move for move in moves}
        if len(named) < len(moves):  # a row would not say which was played
            raise InputError(
                f"game {self.name} has two moves that are the same, or have the same name, "
                f"at position {self.text_of(position)!r}"
            )
        return named

    def after(self, position: Position, move: Move) -> Position:
        try:
            state = self.rules.play(position.state, move)
        except PluginError as error:
            raise error.at(self.text_of(position)) from error.__cause__
        return Position((*position.moves, move), state, position.board)

    def text(self, moves: Sequence[Move]) -> str:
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
def _hooks_defined_by(rules: type) -> frozenset[str]:
    hooks = (name for name in vars(Hooks) if not name.startswith("_"))
    return frozenset(name for name in hooks if getattr(rules, name) is not getattr(Hooks, name))


class _Blame(NamedTuple):
    game: Game
    position: Position

    def __enter__(self) -> None: ...

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> None:
        if isinstance(error, PluginError):
            raise error.at(self.game.text_of(self.position)) from error.__cause__


def _is_like(state: object, start: object) -> bool:
    """A built-in game's state is a number, or a named tuple of numbers and of such tuples."""
    if isinstance(start, int):
        return isinstance(state, int)
    if not hasattr(start, "_fields"):
        return not isinstance(state, Position)
    return type(state) is type(start)


def _abridged(names: list[str]) -> str:
    return " ".join(names if len(names) <= 12 else [*names[:8], "...", names[-1]])
