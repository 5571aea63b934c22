"""Monte Carlo tree search: plain UCT with random playouts, or with a policy, PUCT."""

import ctypes
import math
from collections.abc import Collection
from typing import NamedTuple, Protocol

from search.game_types import Move, State
from search.games.contract import Evaluator, Rules
from search.games.dice import as_fraction, rank_rolled, roll
from search.hashing import random_below, scramble
from search.jit.functions import compilable, compilable_methods
from search.jit.structs import Struct, untouched
from search.runtime.meter import NO_LIMIT, Meter, visit
from search.settings import Settings
from search.techniques.node_hooks import Aids
from search.techniques.workspace import Frame, Workspace
from search.values import MAX_DEPTH, WIN, Value

#: Once the tree has this many nodes it stops growing, and playouts start from its leaves.
MAX_TREE_NODES = 2**22
WON, LOST = 1, -1


class TreeNode(ctypes.Structure):
    """Its reward and its proof are for the side that made `move`."""

    _fields_ = (
        ("move", ctypes.c_int32),
        ("child_count", ctypes.c_int32),
        ("first_child", ctypes.c_int32),
        ("proof", ctypes.c_int16),  # 0 if it has none
        ("is_chance", ctypes.c_bool),  # if so, its children are the outcomes
        ("visits", ctypes.c_int64),
        ("reward", ctypes.c_double),  # 1 a win, 0.5 a draw
    )


class SearchTree(Struct):
    """The nodes that a search has grown, with the root first and each one's children in a row."""

    _fields_ = (
        ("nodes", ctypes.POINTER(TreeNode)),
        ("priors", ctypes.POINTER(ctypes.c_double)),  # of each node, under a policy
        ("size", ctypes.c_int64),
        ("exploration", ctypes.c_double),
        ("most_playouts", ctypes.c_int64),
        ("proves", ctypes.c_bool),
        ("path", ctypes.c_int64 * (MAX_DEPTH + 1)),
    )


class Policy(Protocol):
    def is_given(self) -> bool: ...

    def priors(self, game: Rules, state: State) -> Collection[float]:
        """Return a weight for each of the state's moves, in their natural order."""


@compilable_methods
class NoPolicy(NamedTuple):
    def is_given(self) -> bool:
        return False

    def priors(self, game: Rules, state: State) -> Collection[float]:
        return range(0)


def new_memory(agent: Settings) -> tuple[SearchTree, NoPolicy]:
    tree = SearchTree(
        nodes=untouched(TreeNode, MAX_TREE_NODES),
        priors=untouched(ctypes.c_double, MAX_TREE_NODES),
        exploration=agent.exploration,
        most_playouts=agent.playouts or NO_LIMIT,
        proves=agent.proofs,
    )
    return tree, NoPolicy()


def mcts(
    game: Rules,
    evaluator: Evaluator,
    aids: Aids,
    meter: Meter,
    root: State,
    _ply: int,
    horizon: int,
    memory: tuple[SearchTree, Policy],
) -> Value:
    """Grow the tree until a limit is reached. At `horizon`, the evaluator's sign names a winner."""
    (tree, policy), frames = memory, aids.space.frames
    tree.size = 1
    _reset(tree.nodes[0], 0)
    while meter.playouts < tree.most_playouts and not tree.nodes[0].proof:
        # Select: go down the tree to a node that has had no playout.
        state, ply, rolls, side, node = root, 0, 0, 0, tree.nodes[0]
        _enter(aids.space, meter, ply)
        while ply < min(horizon + rolls, MAX_DEPTH) and (node.visits or ply == 0):
            if game.is_over(state) or not _expand(game, policy, meter, tree, node, state, ply):
                break
            if game.is_chance(state):
                fraction = as_fraction(_bits(aids.space))
                rank = rank_rolled(game.probabilities(state), node.child_count, fraction)
                tree.path[ply], rolls = node.first_child + rank, rolls + 1
            elif policy.is_given():  # option
                tree.path[ply] = _by_puct(tree, node)
            else:
                start = random_below(node.child_count, _bits(aids.space))
                tree.path[ply] = _by_ucb1(tree, node, start)
            node = tree.nodes[tree.path[ply]]
            frames[ply].move, frames[ply].side = node.move, side
            state, ply = game.play(state, node.move), ply + 1
            side ^= not game.moved_again(state)
            _enter(aids.space, meter, ply)

        # Simulate: play at random to the end.
        in_tree = ply
        while ply < horizon + rolls and not (policy.is_given() or game.is_over(state)):
            if game.is_chance(state):
                move, rolls = roll(game, state, _bits(aids.space)), rolls + 1
            else:
                move = game.playout_move(state, _bits(aids.space))
            frames[min(ply, MAX_DEPTH)].move = move
            state, ply = game.play(state, move), ply + 1
            side ^= not game.moved_again(state)
            _enter(aids.space, meter, ply)
        value = game.final_value(state) if game.is_over(state) else evaluator.score(game, state)
        reward = 1.0 if value > 0 else 0.0 if value < 0 else 0.5
        if policy.is_given() and abs(value) < 1 and not game.is_over(state):  # option
            reward = (1 + value) / 2

        # Back up.
        meter.playouts += 1
        tree.nodes[0].visits += 1
        for step in range(in_tree):
            node = tree.nodes[tree.path[step]]
            node.visits += 1
            node.reward += reward if frames[step].side == side else 1 - reward
        if tree.proves and ply == in_tree and abs(value) == WIN:  # option
            _back_up_proof(tree, frames, in_tree, side if value > 0 else 1 - side)
    return 0


@compilable
def _enter(space: Workspace, meter: Meter, ply: int) -> None:
    space.ply = min(ply, MAX_DEPTH)
    visit(meter, space.ply)


@compilable
def _reset(node: TreeNode, move: Move) -> None:
    node.move, node.child_count, node.proof, node.visits, node.reward = move, 0, 0, 0, 0.0
    node.is_chance = False


@compilable
def _expand(
    game: Rules,
    policy: Policy,
    meter: Meter,
    tree: SearchTree,
    node: TreeNode,
    state: State,
    ply: int,
) -> bool:
    """Give the node its children if it has none. False if there is no room."""
    if node.child_count:
        return True
    if game.is_chance(state):
        node.is_chance = _add_children(tree, node, game.outcomes(state))
        return bool(node.is_chance)
    moves = game.moves(state)
    if not _add_children(tree, node, moves):
        return False
    if ply == 0:  # where the moves may be shuffled, to break ties
        for rank in range(node.child_count):
            tree.nodes[node.first_child + rank].move = meter.root_moves[rank]
    if policy.is_given():
        _set_priors(tree, node, moves, policy.priors(game, state))
    return True


@compilable
def _add_children(tree: SearchTree, parent: TreeNode, moves: Collection[Move]) -> bool:
    if tree.size + len(moves) > MAX_TREE_NODES:
        return False
    parent.first_child, parent.child_count = tree.size, len(moves)
    for rank, move in enumerate(moves):
        _reset(tree.nodes[tree.size + rank], move)
    tree.size += len(moves)
    return True


@compilable
def _set_priors(
    tree: SearchTree, parent: TreeNode, moves: Collection[Move], weights: Collection[float]
) -> None:
    total, least = 0.0, 0.0
    for weight in weights:
        total, least = total + weight, min(least, weight)
    if len(weights) != len(moves) or least < 0 or not 0 < total < math.inf:
        raise ValueError("the priors are not a weight for each move")
    for rank, (move, weight) in enumerate(zip(moves, weights)):  # noqa: B905
        index = parent.first_child + rank
        while tree.nodes[index].move != move:  # the root's may be shuffled
            index = parent.first_child + (index + 1 - parent.first_child) % parent.child_count
        tree.priors[index] = weight / total


@compilable
def _by_ucb1(tree: SearchTree, parent: TreeNode, start: int) -> int:
    """Return an untried child, looking from `start` on; else the one with the highest bound."""
    best, best_bound, log_visits = 0, -1.0, math.log(max(parent.visits, 1))
    for offset in range(parent.child_count):
        index: int = parent.first_child + (start + offset) % parent.child_count
        child = tree.nodes[index]
        if child.visits == 0:
            return index
        doubt = math.sqrt(log_visits / child.visits)
        bound = child.reward / child.visits + tree.exploration * doubt
        if bound > best_bound and child.proof != LOST:
            best, best_bound = index, bound
    return best


@compilable
def _by_puct(tree: SearchTree, parent: TreeNode) -> int:
    """Choose as AlphaZero does, on its scale from -1 to 1. An untried move counts as a draw."""
    best, best_bound, reach = 0, -math.inf, tree.exploration * math.sqrt(max(parent.visits, 1))
    for index in range(parent.first_child, parent.first_child + parent.child_count):
        child = tree.nodes[index]
        mean = mean_value(child) if child.visits else 0.0
        bound = mean + reach * tree.priors[index] / (1 + child.visits)
        if bound > best_bound and child.proof != LOST:
            best, best_bound = index, bound
    return best


@compilable
def mean_value(node: TreeNode) -> float:
    """Return the mean result of a visited node's playouts, from -1 to 1."""
    return float(2 * node.reward / node.visits - 1)


@compilable
def _back_up_proof(tree: SearchTree, frames: ctypes.Array[Frame], plies: int, winner: int) -> None:
    """A position is won if one move wins it, and lost if every move loses (Winands, 2008)."""
    for ply in range(plies - 1, -1, -1):
        tree.nodes[tree.path[ply]].proof = WON if frames[ply].side == winner else LOST
        if frames[ply].side != winner:
            parent = tree.nodes[tree.path[ply - 1] if ply else 0]
            for index in range(parent.first_child, parent.first_child + parent.child_count):
                if tree.nodes[index].proof != LOST:
                    return
    tree.nodes[0].proof = LOST if winner == 0 else WON


@compilable
def _bits(space: Workspace) -> int:
    space.chance += 1
    return scramble(space.chance)
