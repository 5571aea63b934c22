"""Run MCTS from the root, and read its answer off the tree that it has grown."""

import math

from search.algorithms.bound_kernel import BoundKernel
from search.algorithms.deepening_plan import Plan, search_root
from search.algorithms.driver import Answer, Root
from search.algorithms.mcts import SearchTree, TreeNode, mean_value
from search.games.contract import UNKNOWN_LENGTH
from search.jit.functions import compilable
from search.runtime.budget import PLAYOUTS
from search.runtime.meter import Meter
from search.settings import Settings
from search.techniques.node_hooks import AnyAids
from search.values import WIN, Value

ROOT = 0


def horizon_of(agent: Settings) -> int:
    """Return the ply at which a playout stops, and is scored by the evaluator."""
    return agent.depth or UNKNOWN_LENGTH


def grow_tree(kernel: BoundKernel, agent: Settings, root: Root, found: Answer) -> None:
    """Run the kernel until a limit ends it."""
    tree = kernel.memory[0]
    try:
        kernel.search(root.state, horizon_of(agent), 0, 0)
        found.stop = PLAYOUTS
    finally:
        top, game, node = tree.nodes[ROOT], kernel.game, ROOT
        children = tree.nodes[top.first_child : top.first_child + top.child_count]
        found.depth = line_length(tree)
        for _ in range(found.depth):
            node = best_child(tree, node)
            found.line.append(tree.nodes[node].move)
        if found.line:
            found.value = root_value(tree)
        elif any(child.proof for child in children):  # untried, and so no proven loss
            found.line = [tree.nodes[best_child(tree, ROOT)].move]
        by_move = {child.move: child for child in children}
        named = {
            game.names(root.state, [move])[0]: by_move[move]
            for move in (game.rules.moves(root.state) if children else ())
        }
        found.told = {
            "leaves": kernel.meter.playouts,
            "visits": {name: node.visits for name, node in named.items()},
            "mean_values": {name: mean_value(node) for name, node in named.items() if node.visits},
        }


def grow_stored_tree(plan: Plan, meter: Meter, aids: AnyAids) -> None:
    """Run the kernel from compiled code, in the place of `iterative_deepening`."""
    search_root(plan, meter, plan.depth_limit, 0, 0)
    plan.stop = PLAYOUTS


@compilable
def best_child(tree: SearchTree, parent: int) -> int:
    """Return the place of the first child that none surpasses, or ROOT if there is no child."""
    first, count = tree.nodes[parent].first_child, tree.nodes[parent].child_count
    best: int = first if count else ROOT
    for child in range(first + 1, first + count):
        if _surpasses(tree.nodes[child], tree.nodes[best]):
            best = child
    return best


@compilable
def _surpasses(one: TreeNode, other: TreeNode) -> bool:
    return bool((one.proof, one.visits, one.reward) > (other.proof, other.visits, other.reward))


@compilable
def line_length(tree: SearchTree) -> int:
    """Count the best moves in a row from the root, as far as they were tried, or to a roll."""
    length, node = 0, best_child(tree, ROOT)
    while node != ROOT and tree.nodes[node].visits:
        length, node = length + 1, ROOT if tree.nodes[node].is_chance else best_child(tree, node)
    return length


@compilable
def root_value(tree: SearchTree) -> Value:
    """Return the value of the best move, which is NaN if it was never tried."""
    place = best_child(tree, ROOT)
    best = tree.nodes[place]
    if place == ROOT or not best.visits:
        return math.nan
    return float(best.proof * WIN) if best.proof else mean_value(best)
