"""A user's algorithm may keep arrays, call its own quiescence, and pass."""

import math
from collections import Counter
from pathlib import Path

import pytest

from analysis import load_run
from search import Agent, InputError, make_game
from search.agents.searcher import Searcher
from search.games.random_games import random_line
from search.players.player import search_once
from search.tracing import trace

SOURCE = """
import math
import numpy as np

CREDIT = np.zeros((2, 64), dtype=np.int64)
ROW = CREDIT[0]
SEEN = {}

def learning(game, evaluate, state, depth, alpha, beta, last=np.full(40, -1)):
    if depth <= 0 or game.is_over(state):
        return evaluate(state)
    moves = list(game.moves(state))
    moves.sort(key=lambda move: (move == last[depth], CREDIT[depth % 2, move]), reverse=True)
    best = -math.inf
    for move in moves:
        child = game.play(state, move)
        best = max(best, -learning(game, evaluate, child, depth - 1, -beta, -alpha))
        alpha = max(alpha, best)
        if alpha >= beta:
            CREDIT[depth % 2, move] += depth
            last[depth] = move
            break
    return best

def calm(game, evaluate, state, alpha, beta):
    best = evaluate(state)
    if game.is_over(state) or game.is_quiet(state):
        return best
    for move in game.moves(state):
        if best < beta:
            child = game.play(state, move)
            best = max(best, -calm(game, evaluate, child, -beta, -max(alpha, best)))
    return best

def passing(game, evaluate, state, depth, alpha, beta):
    if depth <= 0 or game.is_over(state):
        return calm(game, evaluate, state, alpha, beta)
    if depth > 1 and game.can_pass(state) and evaluate(state) >= beta:
        if -passing(game, evaluate, game.pass_turn(state), depth - 2, -beta, 1 - beta) >= beta:
            return beta
    best = -math.inf
    for move in game.moves(state):
        child = game.play(state, move)
        best = max(best, -passing(game, evaluate, child, depth - 1, -beta, -max(alpha, best)))
        if best >= beta:
            break
    return best

def twice(game, evaluate, state, depth, alpha, beta):
    if depth <= 0 or game.is_over(state):
        return evaluate(state)
    if depth > 1:
        twice(game, evaluate, state, depth - 2, alpha, beta)
    best = -math.inf
    for move in game.moves(state):
        child = game.play(state, move)
        best = max(best, -twice(game, evaluate, child, depth - 1, -beta, -max(alpha, best)))
        if best >= beta:
            break
    return best

def for_its_caller(game, evaluate, state, depth):
    if depth <= 0 or game.is_over(state):
        return -evaluate(state)
    children = [game.play(state, move) for move in game.moves(state)]
    return -max(for_its_caller(game, evaluate, child, depth - 1) for child in children)

def by_levels(game, evaluate, state, depth):
    level = [state]
    for _ in range(depth):
        level = [game.play(s, m) for s in level if not game.is_over(s) for m in game.moves(s)]
    return evaluate(state)

def with_views(game, evaluate, state, depth):
    ROW[0] += 1
    return evaluate(state) + CREDIT[0, 0]

def with_a_dict(game, evaluate, state, depth):
    return SEEN.setdefault(game.key(state), evaluate(state))
"""
ISOLATION = make_game("isolation", rows=5, cols=5)


@pytest.fixture(scope="module")
def mine(tmp_path_factory):
    (file := tmp_path_factory.mktemp("own") / "mine.py").write_text(SOURCE)
    return file


@pytest.mark.parametrize("name", ["learning", pytest.param("passing", marks=pytest.mark.slow)])
def test_compiled_is_interpreted_from_search_to_search(mine, name):
    agent = Agent(algorithm=f"{mine}:{name}", depth=5)
    searchers = [Searcher(agent, ISOLATION, compiled=compiled) for compiled in (True, False)]
    assert searchers[0].why_interpreted is None
    for position in random_line(ISOLATION, 1)[2:-1] * 2:
        compiled, plain = (search_once(searcher, position) for searcher in searchers)
        assert (compiled.value, compiled.nodes_by_ply) == (plain.value, plain.nodes_by_ply)


@pytest.mark.slow
@pytest.mark.parametrize("kind", ["searches repeats=12", "matches opponent.depth=2 pairs=12"])
def test_each_trial_starts_with_fresh_arrays(mine, plylab, kind):
    keys = f"game=isolation_5x5 agent.algorithm={mine}:learning agent.depth=5 opening_plies=2"
    assert plylab(f"run {kind} {keys} ray.workers=0 out=run").code == 0
    assert "Identical" in plylab("reproduce run --trust --sample 4 ray.workers=0").out
    for row in load_run("run").searches.itertuples():
        alone = Agent(algorithm=f"{mine}:learning", depth=5).search(ISOLATION, row.position)
        assert (row.nodes, row.compiled) == (alone.nodes, True)


@pytest.mark.parametrize(
    ("name", "advice"),
    [
        ("with_views", "two of its arrays share their memory"),
        ("with_a_dict", "SEEN is a dict; use a NumPy array"),
    ],
)
def test_what_cannot_compile_is_told_why(mine, name, advice):
    assert advice in Searcher(Agent(algorithm=f"{mine}:{name}", depth=2), ISOLATION).why_interpreted


def test_a_search_that_is_not_depth_first_is_counted_and_limited_but_not_aided(mine):
    def searched(**settings):
        return search_once(Searcher(Agent(**settings), ISOLATION, compiled=False), root)

    root, algorithm = ISOLATION.position("c3a1"), f"{mine}:by_levels"
    users, minimax = searched(algorithm=algorithm, depth=4), searched(algorithm="minimax", depth=4)
    assert (users.nodes, users.nodes_by_ply, users.cutoffs) == (minimax.nodes, [], None)
    assert searched(algorithm=algorithm, nodes=50).nodes == 50
    with pytest.raises(InputError, match=r"table_mb=1.0 cannot act on"):
        searched(algorithm=algorithm, depth=4, table_mb=1)


@pytest.mark.parametrize("compiled", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_a_second_search_of_a_position_adds_only_its_own_plays(mine, compiled):
    searcher = Searcher(Agent(algorithm=f"{mine}:twice", depth=6), ISOLATION, compiled=compiled)
    found = search_once(searcher, root := ISOLATION.position("c3a1"))
    calls = Counter()

    class Plain:
        moves, is_over = ISOLATION.moves, ISOLATION.is_over

        def play(self, state, move):
            calls["play"] += 1
            return ISOLATION.play(state, move)

    def evaluate(state):
        calls["evaluate"] += 1
        if ISOLATION.is_over(state):
            return state.free.bit_count() * -1 - 1000  # a later loss is better
        return ISOLATION.default_evaluator().score(ISOLATION.rules, state)

    names, best = {}, -math.inf
    exec(SOURCE, names)
    for move in ISOLATION.moves(root.state):
        child = Plain().play(root.state, move)
        best = max(best, -names["twice"](Plain(), evaluate, child, 5, -math.inf, -best))
    assert (found.value, found.nodes, found.leaves) == (best, calls["play"] + 1, calls["evaluate"])


def test_values_that_are_not_the_movers_are_refused(mine):
    with pytest.raises(InputError, match="has its value the other way round"):
        Agent(algorithm=f"{mine}:for_its_caller", depth=2, table_mb=1).search(ISOLATION)


def test_our_quiescence_never_takes_the_place_of_its_own(mine):
    with pytest.raises(InputError, match=r"at depth 0 it returns .* where evaluate gives"):
        Agent(algorithm=f"{mine}:passing", depth=3, quiescence=2).search(ISOLATION)


def test_a_null_move_is_drawn_and_a_search_with_no_calls_is_not(mine):
    root = ISOLATION.position("c3a1")
    result, (only,) = trace(Agent(algorithm=f"{mine}:passing", depth=4), ISOLATION, root, 0, 9999)
    moves = [node.move for node in only.root.walk()]
    assert (len(moves), "null" in moves) == (result.nodes, True)
    forms = Path(__file__).parents[3] / "data/alphabeta_forms.py"
    with pytest.raises(InputError, match="cannot be drawn: with_a_stack"):
        trace(Agent(algorithm=f"{forms}:with_a_stack", depth=4), ISOLATION, root, 0, 9999)


@pytest.mark.parametrize("name", ["isolation", "tictactoe", "connect4", "othello", "go", "chess"])
def test_a_pass_keeps_the_board_and_gives_it_to_the_other_side(name):
    game, passes = make_game(name), 0
    rules, view = game.rules, game.board
    cells = [cell for row in view.cells for cell in row]
    for state in (position.state for seed in range(3) for position in random_line(game, seed)):
        is_in_check = name == "chess" and bool(state.checkers)
        assert rules.can_pass(state) == (not rules.is_over(state) and not is_in_check)
        if rules.can_pass(state):
            passed, passes = rules.pass_turn(state), passes + 1
            swapped = {"MOVER": "OTHER", "OTHER": "MOVER"}
            before, after = (
                [view.occupant(shown, c).name for c in cells] for shown in (state, passed)
            )
            assert after == [swapped.get(name, name) for name in before]
    assert passes > 10


def test_a_tree_has_no_passes():
    game = make_game("uniform")
    assert not game.rules.can_pass(game.start)
