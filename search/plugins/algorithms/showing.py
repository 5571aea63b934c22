"""Let others see an interpreted search: a tracer, or plylab when it samples an algorithm."""

import dataclasses
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from search.algorithms.extra_turns import Wrap
from search.game_types import State, UsersMove
from search.plugins.algorithms.aiding import SearchContext
from search.validation import InputError
from search.values import Value


class TooLarge(InputError):
    """The tree has more nodes than may be drawn."""


class NodeSearch(NamedTuple):
    """The search of one node, which `run` makes."""

    game: SearchContext
    state: State
    depth: int | None  # None if the function takes none
    window: tuple[Value, ...]  # alpha and beta, or neither
    run: Callable[[], Value]


class Observer:
    """It is told what the algorithm does. This one takes no notice."""

    def note_play(self, state: State, move: UsersMove, child: State) -> None:
        pass

    def note_score(self, state: State, score: Value) -> None:
        pass

    def note_searched(self, state: State) -> None:
        """This child is about to be searched, by the user's code or by plylab's quiescence."""

    def note_result(self, root: State, result: object) -> None:
        """The user's function has returned this, from a call that plylab made."""

    def around_root(self, search: NodeSearch) -> Value:
        return search.run()

    def around_child(self, search: NodeSearch) -> Value:
        return search.run()


@dataclasses.dataclass
class _Unsearched:
    state: State
    score: Value | None = None


class Showing(Observer):
    """It shows each node to a tracer's `wrap`, as if that were a call of a built-in kernel."""

    def __init__(self, wrap: Wrap) -> None:
        self._wrap = wrap
        #: For each node on the path, the children that it has made and not searched.
        self._unsearched: list[list[_Unsearched]] = []

    def note_play(self, state: State, move: UsersMove, child: State) -> None:
        self._unsearched[-1].append(_Unsearched(child))

    def note_score(self, state: State, score: Value) -> None:
        for child in self._unsearched[-1]:
            if child.state is state:
                child.score = score

    def note_searched(self, state: State) -> None:
        """A child may have been made twice, the first time to be scored for ordering."""
        self._unsearched[-1] = [child for child in self._unsearched[-1] if child.state != state]

    def around_root(self, search: NodeSearch) -> Value:
        return self._show(search, is_counted=False)

    def around_child(self, search: NodeSearch) -> Value:
        self.note_searched(search.state)
        return self._show(search, is_counted=True)

    def _show(self, search: NodeSearch, is_counted: bool) -> Value:
        """`game.play` has counted a child, where the tracer expects that within its call."""
        game, state, depth, window, run = search

        def kernel(*_: object) -> Value:
            game.meter.nodes += is_counted
            self._unsearched.append([])
            value = run()
            for child in self._unsearched.pop():
                if child.score is not None:  # so it is a leaf
                    leaf = NodeSearch(game, child.state, 0, (), partial(float, child.score))
                    self._show(leaf, is_counted=True)
            return value

        game.meter.nodes -= is_counted
        return self._wrap(kernel)(game.rules, None, None, game.meter, state, None, depth, *window)
