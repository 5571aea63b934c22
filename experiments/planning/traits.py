"""Gather what the algorithms, settings, evaluators and games declare, for the manifest."""

from collections.abc import Iterable
from functools import cache

from analysis.row_types import Json
from analysis.traits import OWN, AlgorithmTraits, GameTraits, Traits
from experiments.planning.cell import Cell
from search import make_game
from search.algorithms.registry import ALGORITHMS, OWN_ALGORITHM, PLAYER, Algorithm
from search.catalog import GAMES, algorithm_of, is_built_in, make_evaluator
from search.settings import SETTINGS


@cache
def declared_traits() -> Traits:
    """Return the traits of all that is built in."""
    games = [make_game(name) for name in GAMES if is_built_in(name)]
    algorithms = {**ALGORITHMS, OWN: OWN_ALGORITHM, "class": PLAYER, "engine": PLAYER}
    evaluators = {
        name: make_evaluator(game, name, {}) for game in games for name in game.evaluators
    }
    return Traits(
        {
            "algorithms": {name: _of_algorithm(name, entry) for name, entry in algorithms.items()},
            "chance": {name: entry.chance for name, entry in SETTINGS.items() if entry.chance},
            "evaluators": {
                name: getattr(evaluator, "traits", {}) for name, evaluator in evaluators.items()
            },
            "games": {
                game.name: {trait: getattr(game, trait) for trait in GameTraits._fields}
                for game in games
            },
        }
    )


def traits_for(cells: Iterable[Cell]) -> Traits:
    """Add each whole search of the user's, which is unlike any other function of theirs."""
    agents = (agent for cell in cells if cell.plugins for agent in cell.sides.values())
    used = {agent.algorithm: algorithm_of(agent) for agent in agents if not agent.player}
    table = declared_traits().table
    whole = {
        str(name): _of_algorithm(name, entry)
        for name, entry in used.items()
        if name not in ALGORITHMS and not entry.deepens
    }
    return Traits({**table, "algorithms": {**table["algorithms"], **whole}})


def _of_algorithm(name: str, algorithm: Algorithm) -> dict[str, Json]:
    traits: dict[str, Json] = {
        "is_player": algorithm is PLAYER,
        "searches": algorithm.kernel is not None,
    }
    traits["is_engine"] = name == "engine"
    others = (trait for trait in AlgorithmTraits._fields if trait not in traits)
    return traits | {trait: getattr(algorithm, trait) for trait in others}
