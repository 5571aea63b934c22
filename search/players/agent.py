"""An agent is an algorithm, its limits and its evaluator. At a game, it becomes a player."""

import warnings
from collections.abc import Iterable
from dataclasses import dataclass

from search.algorithms.registry import ALGORITHMS
from search.catalog import MAX_SEED, make_evaluator
from search.games.contract import Game
from search.players.player import search_once
from search.players.random_mover import RandomMover
from search.players.resolving import check_against_algorithm
from search.players.searcher import OnDepth, Searcher
from search.result import SearchResult
from search.settings import Settings
from search.validation import InputError, Key, whole_number


class InterpretedWarning(UserWarning):
    """A plug-in could not be compiled, and runs about a hundred times slower."""


@dataclass(frozen=True, kw_only=True)
class Agent(Settings):
    """These settings define a search. The first limit reached ends it, or else the game's end."""

    def __post_init__(self) -> None:
        super().__post_init__()
        check_against_algorithm(self)

    def search(self, game: Game, position: str = "", *, seed: int = 0) -> SearchResult:
        """Choose a move. `seed` drives every random choice."""
        if not isinstance(game, Game):
            raise InputError(Key("game"), f"={game!r} must come from make_game")
        seed = whole_number("seed", seed, 0, MAX_SEED)
        root = game.position(position)
        if ALGORITHMS[self.algorithm].adapt or not searches(self):
            make_evaluator(
                game, self.evaluator, self.params
            )  # a wrong one is an error, used or not
        result = search_once(make_player(self, game), root, seed)
        if result.why_interpreted and not game.why_interpreted:
            message = f"running interpreted: {result.why_interpreted}"
            warnings.warn(message, InterpretedWarning, stacklevel=2)
        return result


def searches(agent: Settings) -> bool:
    """Say whether the agent looks ahead at all, and so has a use for limits and an evaluator."""
    return ALGORITHMS[agent.algorithm].kernel is not None


def make_player(
    agent: Settings,
    game: Game,
    *,
    guard: int | None = None,
    clock_stops: Iterable[int] | None = None,
    on_depth: OnDepth | None = None,
) -> Searcher | RandomMover:
    """Return the player that these settings describe. `Searcher` explains the options."""
    if not searches(agent):
        return RandomMover(agent, game)
    return Searcher(agent, game, guard=guard, clock_stops=clock_stops, on_depth=on_depth)
