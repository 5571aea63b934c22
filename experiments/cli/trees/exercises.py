"""Make an exercise of a search, and draw a small tree for each student."""

import itertools
import json
import random

from experiments.cli.trees.text import ALPHA
from search import Agent, InputError, make_game
from search.hashing import derive_seed
from search.settings import Settings
from search.tracing import NOT_REACHED, Pass, trace

#: Without any of these, `plylab tree` has no tree of its own to show.
_SAY_WHAT_TO_SEARCH = (
    "game",
    "position",
    "opening_plies",
    "agent.depth",
    "agent.nodes",
    "agent.time_ms",
)
_HIGHEST_LEAF, _MOST_NODES = 20, 100


def wants_a_seeds_tree(keys: list[str]) -> bool:
    return not any(key.startswith(_SAY_WHAT_TO_SEARCH) or key == "agent" for key in keys)


def leaves_for(seed: int) -> str:
    """Return `game.leaves` for three plies and 12 to 16 distinct leaves, which have a cut-off."""
    # random() is the one method whose sequence Python promises to keep.
    draw = random.Random(derive_seed("exercise", seed)).random
    while True:
        values = iter(sorted(range(1, _HIGHEST_LEAF + 1), key=lambda _: draw()))
        sizes = [[2 + (draw() < 0.3) for _ in range(2)] for _ in range(3)]
        leaves = [[list(itertools.islice(values, size)) for size in branch] for branch in sizes]
        if sum(map(sum, sizes)) > 16:
            continue
        game = make_game("tree", leaves=leaves)
        _, (one,) = trace(Agent(), game, game.position(), 0, _MOST_NODES)
        if any(node.is_cut_off for node in one.root.walk()):
            return json.dumps(leaves, separators=(",", ":"))


def task_of(passes: list[Pass], agent: Settings) -> str:
    """Say what the student is to do. Refuse a search that can't be followed on one sheet."""
    nodes = list(passes[0].root.walk())
    has_chance = any(node.is_chance and node.children for node in nodes)
    faults = {
        "makes several passes; give it agent.depth, and no other limit": len(passes) > 1,
        "is ended by a limit; give it agent.depth, and no other limit": nodes[0].value is None
        or any(child.fate == NOT_REACHED for node in nodes for child in node.children),
        "uses a table or quiescence, or searches a move twice; use plain alphabeta or minimax": (
            agent.quiescence or any(node.note or node.move == "null" for node in nodes)
        ),
    }
    if agent.chance_pruning != "none" and nodes[0].window and has_chance:
        faults["prunes where dice are rolled; set agent.chance_pruning=none"] = True
    for fault in (fault for fault, is_so in faults.items() if is_so):
        raise InputError(f"--exercise needs one plain search, and this one {fault}")
    chance = ""
    if has_chance:
        chance = " At a circle, average the outcomes by their probabilities, to two decimals"
        chance += ", and search each in the full window." if nodes[0].window else "."
    if not nodes[0].window:
        return f"Search from left to right by minimax. In each box, write the node's value.{chance}"
    return (
        "Search from left to right by alpha-beta. In each box that you visit, write the best value "
        f"found there. Cut off a node's other moves once that is ≥ β for MAX, or ≤ {ALPHA} for MIN."
        f"{chance}"
    )
