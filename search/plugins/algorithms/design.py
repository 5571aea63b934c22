"""What is fixed about a user's algorithm once it has an agent and a game, compiled or not."""

import dataclasses
from collections.abc import Mapping

from search.algorithms.extra_turns import KernelFunction
from search.games.contract import Game
from search.plugins.algorithms import nodes
from search.plugins.algorithms.aiding import Aided, Unaided
from search.plugins.algorithms.definition import Definition
from search.plugins.algorithms.functions import Place, functions_of
from search.plugins.algorithms.shapes import Shape, shapes_or_reason
from search.plugins.algorithms.views import AidedGameView, GameView, OrderedGameView
from search.settings import IN_A_NODE, Settings, in_use
from search.validation import InputError, Key


@dataclasses.dataclass(frozen=True)
class Design:
    """It is hashable, so that the code compiled for one serves every agent that has the same."""

    definition: Definition
    shapes: tuple[tuple[Place, Shape], ...] = ()  # none, if plylab cannot follow its calls
    returns_move: bool = False  # beside its value, and so is given the root
    view: type[GameView] = GameView
    has_quiescence: bool = False

    @property
    def is_aided(self) -> bool:
        return self.view is AidedGameView

    @property
    def has_the_root(self) -> bool:
        return self.returns_move or self.definition.is_whole

    @property
    def aids(self) -> type[Aided | Unaided]:
        return Aided if self.is_aided else Unaided

    def root(self, function: KernelFunction) -> KernelFunction:
        """Return what makes a pass from the root, by calls of this function."""
        search = nodes.given_root if self.returns_move else nodes.root
        return nodes.linked(
            nodes.whole_search if self.definition.is_whole else search,
            function=function,
            HAS_WINDOW=self.definition.takes_window,
            IS_FOLLOWED=bool(self.shapes),
            IS_AIDED=self.is_aided,
        )

    def constants(self, shape: Shape) -> dict[str, object]:
        """Return the names in capitals of `nodes.py`, for the calls of one function."""
        return {
            "HAS_DEPTH": bool(shape.depth),
            "HAS_WINDOW": bool(shape.window),
            "SIGN": shape.sign,
            "HAS_QUIESCENCE": self.has_quiescence,
        }


def design_of(definition: Definition, agent: Settings, game: Game, returns_move: bool) -> Design:
    """Refuse an agent or a game that needs more of the algorithm than its shape tells."""
    shapes = shapes_or_reason(definition, game.extra_turns)
    # `static` alone needs nothing of the code, and finds no best line.
    aids = [name for name in in_use(agent, IN_A_NODE) if getattr(agent, name) != "static"]
    why_not = None
    if isinstance(shapes, str):
        why_not = shapes
    elif not any(shape.depth for shape in _recursive(definition, shapes)):
        why_not = "no recursive function of its has an argument `depth` that counts down; give one"
    for name in (name for name in aids if why_not and name not in game.ignores):
        fault = f"={getattr(agent, name)} cannot act on the {definition.label}: {why_not}"
        raise InputError(Key(f"agent.{name}"), fault)
    if game.has_chance and not (definition.is_whole or definition.uses("chances")):
        raise InputError(
            f"{game.name} has dice, which the {definition.label} does not allow for; where "
            "game.chances(state) lists outcomes, return the average of their values"
        )
    takes_care = definition.is_whole or definition.reaches("moved_again")
    if isinstance(shapes, str) and game.extra_turns and not takes_care:
        raise InputError(
            f"in {game.name} a side may move again, which the {definition.label} does not allow "
            f"for; ask game.moved_again(child), or leave it to plylab: {shapes}"
        )
    is_ordered = agent.ordering != "none" or (returns_move and agent.ties == "random")
    return Design(
        definition,
        () if isinstance(shapes, str) else tuple(sorted(shapes.items())),
        returns_move,
        AidedGameView if aids and not why_not else OrderedGameView if is_ordered else GameView,
        bool(agent.quiescence) and "quiescence" not in game.ignores,
    )


def _recursive(definition: Definition, shapes: Mapping[Place, Shape]) -> list[Shape]:
    """Leave out a function that only starts the others."""
    return [
        shape
        for place, shape in shapes.items()
        if place != definition.place or functions_of(definition.plugin)[place].is_recursive
    ]
