"""Hand a student's code the root of a problem, and note all that it does."""

import contextlib
import dataclasses
import inspect
import math
import numbers
import reprlib
import sys
import traceback
from collections.abc import Callable, Iterator, Mapping
from operator import methodcaller
from pathlib import Path
from types import FrameType
from typing import NamedTuple

from search.game_types import State, UsersMove
from search.games.contract import NO_MOVES_AT_CHANCE
from search.homework.problems import Problem, ProblemNode
from search.plugins.algorithms.definition import definition_of
from search.plugins.algorithms.views import CANNOT_PASS, random_below
from search.plugins.classes.counted_game import PlayerLimits
from search.plugins.errors import raised_in
from search.plugins.jit.ownership import runs_users_code
from search.plugins.sources import Plugin, check_syntax
from search.plugins.users_game import UsersGame
from search.tracing import Line
from search.validation import InputError
from search.values import Value

PLAY, SCORE, RETURN = "play", "score", "return"
#: Code that goes so many moves past its depth may never come back.
_MOST_MOVES_PAST = 2


class Action(NamedTuple):
    kind: str
    node: ProblemNode  # that it made, scored or returned from
    line: Line | None = None  # known only if the code is being followed
    value: object = None  # that it returned


@dataclasses.dataclass
class Conduct:
    """What the code did. `leaves` has the nodes that it scored, and then left."""

    events: list[Action] = dataclasses.field(default_factory=list)
    leaves: list[ProblemNode] = dataclasses.field(default_factory=list)
    value: float | None = None
    move: UsersMove = None
    has_move: bool = False  # is it of a form that returns one?
    has_own_wins: bool = False  # since it asked for `game.result`
    is_stopped: bool = False  # for going far too deep
    error: str = ""


class _FarTooDeep(BaseException):
    """No `except Exception` of the student's catches it."""


def users_frame(frame: FrameType | None) -> FrameType | None:
    """Return the innermost function of the user's own, passing over lambdas and comprehensions."""
    stack = traceback.walk_stack(frame) if frame else ()
    users = [outer for outer, _ in stack if runs_users_code(outer)]
    named = [outer for outer in users if outer.f_code.co_name[0] != "<"]
    return next(iter(named or users), None)


class _NotingGame(UsersGame):
    def __init__(self, problem: Problem, is_whole: bool, is_followed: bool) -> None:
        super().__init__(problem.game)
        self._is_whole = is_whole
        self._problem, self._is_followed, self._draws = problem, is_followed, 0
        self._by_identity = {id(problem.root.state): problem.root}
        self._conduct = Conduct()
        self._reported: tuple[UsersMove, Value] = (None, math.nan)
        self._at_work: dict[FrameType, ProblemNode] = {}

    def _node(self, state: State) -> ProblemNode:
        if node := self._by_identity.get(id(state)):
            return node
        for node in reversed(self._by_identity.values()):  # it may have been copied
            if type(state) is type(node.state) and state == node.state:
                return node
        raise TypeError(f"the game was given {reprlib.repr(state)}, which is not a state")

    def _note(self, kind: str, node: ProblemNode, at_work: ProblemNode) -> None:
        line = None
        if self._is_followed and (frame := users_frame(sys._getframe())):
            line = Line(frame.f_code.co_filename, frame.f_lineno)
            self._at_work.setdefault(frame, at_work)
        self._conduct.events.append(Action(kind, node, line))

    def _note_return(self, frame: FrameType, event: str, value: object) -> None:
        is_last = not frame.f_code.co_flags & inspect.CO_GENERATOR
        if event == "return" and is_last and (node := self._at_work.pop(frame, None)):
            line = Line(frame.f_code.co_filename, frame.f_lineno)
            is_a_move = self._is_whole and not node.parent
            self._conduct.events.append(Action(RETURN, node, line, None if is_a_move else value))

    def moves(self, state: State) -> list[UsersMove]:
        if (node := self._node(state)).shares:
            raise ValueError(NO_MOVES_AT_CHANCE)
        return list(node.children)

    def ordered_moves(self, state: State) -> list[UsersMove]:
        return self.moves(state)

    def chances(self, state: State) -> list[tuple[UsersMove, float]]:
        node = self._node(state)
        return list(zip(node.children, node.shares, strict=True)) if node.shares else []

    def play(self, state: State, move: UsersMove) -> State:
        node, leaves = self._node(state), self._conduct.leaves
        if not (child := node.children.get(move)):
            raise ValueError(f"game.play was given {move!r}, which is not among game.moves(state)")
        events = self._conduct.events
        if leaves and leaves[-1] is node and events[-1].kind != PLAY:
            leaves.pop()  # some code scores every node, and only then asks whether it is a leaf
        self._note(PLAY, child, node)
        if child.moves_made > self._problem.depth + _MOST_MOVES_PAST:
            raise _FarTooDeep
        self._by_identity[id(child.state)] = child
        return child.state

    def evaluate(self, state: State) -> float:
        node, leaves = self._node(state), self._conduct.leaves
        if not leaves or leaves[-1] is not node or self._conduct.events[-1].kind == PLAY:
            leaves.append(node)
            self._note(SCORE, node, node)
        return node.score if node.is_max else -node.score

    def result(self, state: State) -> int:
        if not self.is_over(state):
            raise ValueError("game.result was given an unfinished game; ask game.is_over first")
        self._conduct.has_own_wins, score = True, self.evaluate(state)
        return (score > 0) - (score < 0)

    def is_over(self, state: State) -> bool:
        return self._node(state).is_over

    def moved_again(self, state: State) -> bool:
        node = self._node(state)
        return bool(node.parent and node.parent.is_max == node.is_max)

    def key(self, state: State) -> int:
        return hash(self._node(state).state)

    def name(self, state: State, move: UsersMove) -> str:
        return self._node(state).children[move].name

    def is_quiet(self, state: State) -> bool:
        return True

    def is_urgent(self, state: State, move: UsersMove) -> bool:
        return False

    def can_pass(self, state: State) -> bool:
        return False

    def pass_turn(self, state: State) -> State:
        raise ValueError(CANNOT_PASS)

    def random(self, choices: int) -> int:
        self._draws += 1
        return random_below(self._draws, choices)

    def tally(self, name: str, amount: int = 1) -> None:
        """A check has no use for it."""

    def report(self, move: UsersMove, value: float | None = None) -> None:
        self._reported = move, math.nan if value is None else float(value)
        if self._is_whole and self._is_followed and (frame := users_frame(sys._getframe())):
            line = Line(frame.f_code.co_filename, frame.f_lineno)
            self._conduct.events.append(Action(RETURN, self._problem.root, line, value))


class Submission:
    """A function of either form, or a class with `choose`. A file that won't load raises here.

    `on_call` is told of each problem before the code is, so that a hang can be stopped.
    """

    def __init__(
        self,
        plugin: Plugin,
        options: Mapping[str, object],
        on_call: Callable[[Problem], None] = lambda problem: None,
    ) -> None:
        self._label, self._on_call = plugin.label("it"), on_call
        check_syntax("agent.algorithm", Path(plugin.file).name, plugin.code.source)
        self._function, self._options = plugin.load(), dict(options)
        self._is_class = inspect.isclass(self._function)
        if self._is_class and not hasattr(self._function, "choose"):
            raise InputError(f"{plugin.name} must have the method choose(game, state, limits)")
        self.is_whole, self.takes_window = True, False
        if not self._is_class:
            definition = definition_of(plugin)
            definition.options(options)
            self._function = definition.function
            self.is_whole, self.takes_window = definition.is_whole, definition.takes_window

    def conduct_on(self, problem: Problem, is_followed: bool = False) -> Conduct:
        """To follow the code is slow, and finds the lines of its events."""
        self._on_call(problem)
        game = _NotingGame(problem, self.is_whole, is_followed)
        conduct = game._conduct
        try:
            with self._label.folder, _following(game) if is_followed else contextlib.nullcontext():
                result = self._result(game, problem)
        except _FarTooDeep:
            conduct.is_stopped = True
        except (Exception, SystemExit) as error:
            conduct.error = str(raised_in(self._label, error))
        else:
            self._read(result, game._reported, conduct)
        return conduct

    def _result(self, game: _NotingGame, problem: Problem) -> object:
        state, options = problem.root.state, self._options
        if not self.is_whole:
            window = problem.window if self.takes_window else ()
            return self._function(game, game.evaluate, state, problem.depth, *window, **options)
        limits = PlayerLimits(problem.depth, None, None, lambda: math.inf, lambda: math.inf, 0.0, 0)
        if self._is_class:
            return methodcaller("choose", game, state, limits)(self._function(**options))
        return self._function(game, state, limits, **options)

    def _read(self, result: object, reported: tuple[UsersMove, float], conduct: Conduct) -> None:
        if self.is_whole:
            move, reported_value = reported
            is_told = isinstance(result, int) and result == move and not math.isnan(reported_value)
            conduct.has_move, conduct.move = True, result
            conduct.value = reported_value if is_told else None
            return
        value = result
        if isinstance(result, tuple | list) and len(result) == 2:
            conduct.has_move, (value, conduct.move) = True, result
        if isinstance(value, numbers.Real) and value == value:
            conduct.value = float(value)
        else:
            lines = [event.line for event in conduct.events if event.kind == RETURN]
            where = f", at {lines[-1]}" if lines else ""
            conduct.error = f"it returns {reprlib.repr(result)}, and no value{where}"


@contextlib.contextmanager
def _following(game: _NotingGame) -> Iterator[None]:
    usual = sys.getprofile()
    sys.setprofile(game._note_return)
    try:
        yield
    finally:
        sys.setprofile(usual)
