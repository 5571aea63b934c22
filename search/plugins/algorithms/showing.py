"""Show the nodes of an interpreted algorithm to a tracer, as the calls of a built-in kernel."""

from collections.abc import Callable
from typing import Any

from search.algorithms.extra_turns import Wrap
from search.plugins.algorithms.checked_game import CheckedGame
from search.plugins.algorithms.shapes import Shape
from search.validation import InputError


class TooLarge(InputError):
    """The tree has more nodes than may be drawn."""


class Showing:
    def __init__(self, wrap: Wrap) -> None:
        self._wrap = wrap
        #: For each node on the path, the children made and not searched, with any score.
        self._unsearched: list[list[list[Any]]] = []

    def watching(self, game: CheckedGame) -> CheckedGame:
        play, evaluate = game.play, game.evaluate

        def noting_child(state: Any, move: Any) -> Any:
            self._unsearched[-1].append(entry := [play(state, move), None])
            return entry[0]

        def noting_score(state: Any) -> float:
            score = evaluate(state)
            for entry in (own for own in self._unsearched[-1] if own[0] is state):
                entry[1] = score
            return score

        vars(game).update(play=noting_child, evaluate=noting_score)
        return game

    def note_searched(self, state: Any) -> None:
        """A child may have been made twice, the first time to be scored for ordering."""
        self._unsearched[-1] = [own for own in self._unsearched[-1] if own[0] != state]

    def around(self, in_node: Any, shape: Shape) -> Any:
        def shown(game: Any, state: Any, ply: int, depth: int, *rest: Any) -> float:
            self.note_searched(state)
            window = rest[:2] if shape.window else ()
            return self._child(
                game, state, depth, window, lambda: in_node(game, state, ply, depth, *rest)
            )

        return shown

    def _child(
        self, game: Any, state: Any, depth: int, window: Any, search: Callable[[], float]
    ) -> float:
        """`game.play` has counted it, where a kernel would count it within its call."""

        def counting() -> float:
            game.meter.nodes += 1
            return search()

        game.meter.nodes -= 1
        return self.show(game, state, depth, window, counting)

    def show(
        self, game: Any, state: Any, depth: int, window: Any, search: Callable[[], float]
    ) -> float:
        def kernel(*_: Any) -> float:
            self._unsearched.append([])
            value = search()
            for child, score in self._unsearched.pop():
                if score is not None:
                    self._child(game, child, 0, (), lambda score=score: score)  # type: ignore[misc]
            return value

        return self._wrap(kernel)(game.rules, None, None, game.meter, state, None, depth, *window)
