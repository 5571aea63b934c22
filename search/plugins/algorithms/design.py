"""What is fixed about a user's algorithm once it has an agent and a game, compiled or not."""

import dataclasses
from typing import Any

from search.games.contract import Game
from search.plugins.algorithms.aiding import Aided, Unaided
from search.plugins.algorithms.definition import Definition
from search.plugins.algorithms.recursion import Place
from search.plugins.algorithms.roles import Reading, Roles, reading_of
from search.plugins.algorithms.views import AidedGameView, GameView, OrderedGameView
from search.settings import IN_A_NODE, Settings, in_use
from search.validation import InputError, Key


@dataclasses.dataclass(frozen=True)
class Design:
    definition: Definition
    roles: tuple[tuple[Place, Roles], ...]
    is_depth_first: bool
    view: type[GameView]
    has_quiescence: bool

    @property
    def is_aided(self) -> bool:
        return self.view is AidedGameView

    def aids(self, hooks: Any) -> Aided | Unaided:
        return Aided(hooks) if self.is_aided else Unaided()

    def constants(self, roles: Roles | None = None) -> dict[str, Any]:
        """Return the names in capitals of `nodes.py`: for the root, or for a function's calls."""
        if roles is None:
            return {"TAKES_WINDOW": self.definition.takes_window, "IS_AIDED": self.is_aided}
        return {
            "MARK": roles.mark,
            "HAS_DEPTH": bool(roles.depth),
            "IS_UNDERSTOOD": roles.is_understood,
            "ODD_SIGN": roles.signs[0],
            "EVEN_SIGN": roles.signs[1],
            "HAS_QUIESCENCE": self.has_quiescence,
        }


def design_of(definition: Definition, agent: Settings, game: Game) -> Design:
    """Refuse an agent whose techniques could not act on the algorithm as it is written."""
    reading = reading_of(definition, agent.options, game)
    # `static` alone needs nothing of the code, and finds no best line.
    aids = [name for name in in_use(agent, IN_A_NODE) if getattr(agent, name) != "static"]
    _check(definition, reading, agent, [name for name in aids if name not in game.ignores])
    view = GameView if agent.ordering == "none" else OrderedGameView
    return Design(
        definition,
        tuple(sorted(reading.roles.items())),
        reading.is_depth_first,
        AidedGameView if aids and reading.can_be_aided else view,
        bool(agent.quiescence) and "quiescence" not in game.ignores,
    )


def _check(definition: Definition, reading: Reading, agent: Settings, aids: list[str]) -> None:
    if not reading.is_for_the_mover:
        raise InputError(
            f"the {definition.label} returns minus evaluate(state) at depth 0; it must return "
            "the value for the side to move in the state that it is given"
        )
    for name in aids:
        if not reading.can_be_aided:
            way_out = (
                "search each child by a call of a recursive function that takes the state, the "
                "depth left, and alpha and beta if it prunes, each as its own argument, and pass "
                "on the window that you are given, which a search in MTD(f)'s way does not"
            )
        elif name == "quiescence" and not reading.reaches_depth_0:
            way_out = "it scores its last ply itself, and must call itself at depth 0 instead"
        else:
            continue
        fault = f"={getattr(agent, name)} cannot act on the {definition.label}: {way_out}"
        raise InputError(Key(f"agent.{name}"), fault)
