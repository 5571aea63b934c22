"""Monte Carlo tree search: plain UCT, with random playouts."""

import ctypes
import math
import mmap
from typing import Any

from search.algorithms.bound_kernel import BoundKernel
from search.algorithms.driver import Answer, Root
from search.games.contract import UNKNOWN_LENGTH, Evaluator, Rules
from search.hashing import scramble
from search.jit.functions import compilable
from search.jit.structs import Struct
from search.runtime.meter import Meter, visit
from search.settings import Settings
from search.techniques.node_hooks import Aids
from search.techniques.workspace import Workspace
from search.values import MAX_DEPTH

#: Once the tree has this many nodes it stops growing, and playouts start from its leaves.
MAX_TREE_NODES = 2**22


class TreeNode(ctypes.Structure):
    _fields_ = (
        ("move", ctypes.c_int32),
        ("child_count", ctypes.c_int32),
        ("first_child", ctypes.c_int64),
        ("visits", ctypes.c_int64),
        ("reward", ctypes.c_double),  # for the side that made `move`: 1 a win, 0.5 a draw
    )


class SearchTree(Struct):
    _fields_ = (
        ("nodes", ctypes.POINTER(TreeNode)),
        ("size", ctypes.c_int64),
        ("exploration", ctypes.c_double),
        ("path", ctypes.c_int64 * (MAX_DEPTH + 1)),
    )


def new_tree(agent: Settings) -> SearchTree:
    pages = mmap.mmap(-1, MAX_TREE_NODES * ctypes.sizeof(TreeNode), flags=mmap.MAP_PRIVATE)
    nodes = (TreeNode * MAX_TREE_NODES).from_buffer(pages)
    return SearchTree(nodes=nodes, exploration=agent.exploration)


# fmt: off
def mcts(game: Rules, evaluator: Evaluator, aids: Aids, meter: Meter,
         root: Any, _ply: int, horizon: int, tree: SearchTree) -> float:
    """Grow the tree until a limit is reached. At `horizon`, the evaluator's sign names a winner."""
    # fmt: on
    frames = aids.space.frames
    tree.size = 1
    _reset(tree.nodes[0], 0)
    while True:
        # Select: go down the tree to a node that has had no playout.
        state, ply, side, node = root, 0, 0, tree.nodes[0]
        _enter(aids.space, meter, ply)
        while ply < min(horizon, MAX_DEPTH) and (node.visits or ply == 0):
            if game.is_over(state) or not _expand(game, meter, tree, node, state, ply):
                break
            tree.path[ply] = _choose(tree, node, _random(aids.space, node.child_count))
            node = tree.nodes[tree.path[ply]]
            frames[ply].move, frames[ply].side = node.move, side
            state, ply = game.play(state, node.move), ply + 1
            side ^= not game.moved_again(state)
            _enter(aids.space, meter, ply)

        # Simulate: play at random to the end.
        in_tree = ply
        while ply < horizon and not game.is_over(state):
            aids.space.chance += 1
            move = game.playout_move(state, scramble(aids.space.chance))
            frames[min(ply, MAX_DEPTH)].move = move
            state, ply = game.play(state, move), ply + 1
            side ^= not game.moved_again(state)
            _enter(aids.space, meter, ply)
        value = game.final_value(state) if game.is_over(state) else evaluator.score(game, state)
        reward = 1.0 if value > 0 else 0.0 if value < 0 else 0.5

        # Back up.
        meter.playouts += 1
        tree.nodes[0].visits += 1
        for step in range(in_tree):
            node = tree.nodes[tree.path[step]]
            node.visits += 1
            node.reward += reward if frames[step].side == side else 1 - reward
        if meter.playouts < 0:  # never: a limit ends the search, but the compiler needs a way out
            return 0


@compilable
def _enter(space: Workspace, meter: Meter, ply: int) -> None:
    space.ply = min(ply, MAX_DEPTH)
    visit(meter, space.ply)


@compilable
def _reset(node: TreeNode, move: int) -> None:
    node.move, node.child_count, node.visits, node.reward = move, 0, 0, 0.0


@compilable
def _expand(game: Rules, meter: Meter, tree: SearchTree, node: Any, state: Any, ply: int) -> bool:
    """Give the node its children if it has none. False if there is no room."""
    if not node.child_count:
        moves: Any = game.moves(state)
        if tree.size + len(moves) > MAX_TREE_NODES:
            return False
        node.first_child, node.child_count = tree.size, len(moves)
        for rank, move in enumerate(moves):
            _reset(tree.nodes[tree.size + rank], move if ply else meter.root_moves[rank])
        tree.size += len(moves)
    return True


@compilable
def _choose(tree: SearchTree, parent: TreeNode, start: int) -> int:
    """Return an untried child, looking from `start` on; else the one with the highest UCB1 bound.
    """
    best, best_bound, log_visits = 0, -1.0, math.log(max(parent.visits, 1))
    for offset in range(parent.child_count):
        index: int = parent.first_child + (start + offset) % parent.child_count
        child = tree.nodes[index]
        if child.visits == 0:
            return index
        doubt = math.sqrt(log_visits / child.visits)
        bound = child.reward / child.visits + tree.exploration * doubt
        if bound > best_bound:
            best, best_bound = index, bound
    return best


@compilable
def _random(space: Workspace, below: int) -> int:
    space.chance += 1
    return ((scramble(space.chance) >> 31) * below) >> 31


def grow_tree(kernel: BoundKernel, agent: Settings, root: Root, found: Answer) -> None:
    """Run the kernel until a limit ends it, and then read the answer off its tree."""
    try:
        kernel.search(root.state, agent.depth or UNKNOWN_LENGTH, 0, 0)
    finally:
        found.value, found.line = _most_visited_line(kernel.memory)
        found.depth, found.leaves = len(found.line), kernel.meter.playouts


def _most_visited_line(tree: SearchTree) -> tuple[float | None, list[int]]:
    """Return the first move's mean result, from -1 to 1, and the line."""
    line: list[TreeNode] = []
    node = tree.nodes[0]
    while children := tree.nodes[node.first_child : node.first_child + node.child_count]:
        node = max(children, key=lambda child: (child.visits, child.reward))
        if not node.visits:
            break
        line.append(node)
    value = 2 * line[0].reward / line[0].visits - 1 if line else None
    return value, [node.move for node in line]
