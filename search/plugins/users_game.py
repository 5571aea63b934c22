"""The one `game` that a user's algorithm and a user's player are given."""

import abc
import contextlib
import numbers
from collections.abc import Mapping

import numpy as np

from search.game_types import Move, State, UsersMove
from search.games.contract import Game, Rules
from search.games.state_keys import state_key
from search.plugins.compilable_copies import users_rules
from search.values import Value, within_range


class UsersGame(abc.ABC):
    """A move is a column from 1 in Connect Four, and in your own game what its `moves` gives.

    In any other game it is a whole number. `game.settings` has the game's settings. `game` also has
    the helpers that an evaluator's has.
    """

    def __init__(self, game: Game) -> None:
        self._game, self._rules, self.settings = game, game.rules, dict(game.settings)

    def moves(self, state: State) -> list[UsersMove]:
        """Return the legal moves as a list, which is empty if the game is over."""
        return self._game.moves(state)

    def chances(self, state: State) -> list[tuple[UsersMove, float]]:
        """Return each outcome with its probability, or an empty list unless dice are rolled here.

        Such a state has no moves, and `play` takes an outcome.
        """
        return self._game.chances(state)

    @abc.abstractmethod
    def ordered_moves(self, state: State) -> list[UsersMove]:
        """Return the same, with the game's own guess at the best first: its `static` order."""

    @abc.abstractmethod
    def play(self, state: State, move: UsersMove) -> State:
        """Return the state after a legal move. Each call is a node."""

    def can_pass(self, state: State) -> bool:
        """Say whether the side to move may give up its turn, for a null move.

        It may not when in check, in a finished game, in a synthetic tree or in an OpenSpiel game.
        In your own game it may only if you define both `can_pass` and `pass_turn`.
        """
        return bool(self._rules.can_pass(state))

    @abc.abstractmethod
    def pass_turn(self, state: State) -> State:
        """Return the state after giving up the turn. Each call is a node."""

    def is_over(self, state: State) -> bool:
        """Say whether the game has ended."""
        return bool(self._rules.is_over(state))

    def result(self, state: State) -> int:
        """Return a finished game's result for the side to move: 1, 0 or -1."""
        value = self._rules.final_value(state)
        return int(value > 0) - int(value < 0)

    @abc.abstractmethod
    def evaluate(self, state: State) -> float:
        """Return the score of `agent.evaluator` for the side to move, or a finished game's value.

        A win is worth `search.WIN`, less its distance where plylab knows that; or 1 in a game of
        chance. Each call is a leaf.
        """

    def moved_again(self, state: State) -> bool:
        """Say whether the side to move also made the last move."""
        return bool(self._rules.moved_again(state))

    def is_quiet(self, state: State) -> bool:
        """Return False if a threat stands or a move is forced, so the score cannot be trusted.

        In chess that is when the side to move is in check, or has an urgent move.
        """
        return bool(self._rules.is_quiet(state))

    def is_urgent(self, state: State, move: UsersMove) -> bool:
        """Say whether `static` ordering tries the move even before the killer moves.

        In chess this is true of a capture, unless it takes a cheaper piece that is defended, and
        of any other move that promotes to a queen. In the other games it is always false.
        """
        return bool(self._rules.is_urgent(state, self._rules.number_of(state, move)))

    def key(self, state: State) -> int:
        """Return a hash of the position."""
        return int(self._rules.key(state))

    def name(self, state: State, move: UsersMove) -> str:
        """Return a move's name, as results give it."""
        return self._game.notation.names(state, [self._rules.number_of(state, move)])[0]

    @abc.abstractmethod
    def random(self, choices: int) -> int:
        """Return a whole number from 0 to `choices - 1`, drawn from the search's seed."""

    @abc.abstractmethod
    def tally(self, name: str, amount: int = 1) -> None:
        """Add a whole number to your own counter, which is `tally_NAME` in results and rows."""

    @abc.abstractmethod
    def report(self, move: UsersMove, value: float | None = None) -> None:
        """Tell plylab the best move so far, and its value. It is played if a limit stops you.

        In a recursive function this does nothing, since deepening keeps the best move.
        """

    def __getattr__(self, helper: str) -> object:
        if helper.startswith("_"):
            raise AttributeError(helper)
        return getattr(users_rules(self._rules), helper)


#: The methods that every such `game` has. Any other attribute is one of the game's helpers.
METHODS = tuple(name for name in vars(UsersGame) if not name.startswith("_"))


def move_meant_by(answer: object, rules: Rules, names: Mapping[Move, str]) -> Move | None:
    """Return which of the named moves an answer is: in the user's own form, or else by name."""

    def content(move: object) -> tuple[bool, int]:
        return isinstance(move, bool | np.bool_), state_key(move)  # True is not the move 1

    with contextlib.suppress(TypeError, RecursionError):  # no move is such a thing
        meant = content(answer)
        for number in names:
            if content(rules.users_move(number)) == meant:
                return number
    named = (number for number, name in names.items() if isinstance(answer, str) and name == answer)
    return next(named, None)


def checked_amount(amount: object) -> int:
    """Refuse an amount that `game.tally` cannot take."""
    if not isinstance(amount, numbers.Integral | np.bool_):
        raise TypeError(f"game.tally was given the amount {amount!r}, which is not a whole number")
    return int(amount)


def checked_value(value: object) -> Value | None:
    """Refuse a value that `game.report` cannot take, and bring an infinite one into range."""
    if value is None:
        return None
    if not isinstance(value, numbers.Real) or value != value:
        raise ValueError(f"game.report was given the value {value!r}, which is not a number")
    return within_range(float(value))
