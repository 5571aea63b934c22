"""A user's algorithm is counted as a built-in one is, and means the same compiled."""

import math
import sys

import pytest

from search import Agent, InputError, make_game
from search.agents.searcher import Searcher
from search.games.random_games import random_line
from search.players.player import search_once
from search.tracing import trace

SOURCE = """
import math

def alphabeta(game, evaluate, state, depth, alpha, beta):
    if depth <= 0 or game.is_over(state):
        return evaluate(state)
    best = -math.inf
    for move in game.moves(state):
        child = game.play(state, move)
        best = max(best, -alphabeta(game, evaluate, child, depth - 1, -beta, -max(alpha, best)))
        if best >= beta:
            break
    return best

def minimax(game, evaluate, state, depth):
    if depth <= 0 or game.is_over(state):
        return evaluate(state)
    return max(-minimax(game, evaluate, game.play(state, m), depth - 1) for m in game.moves(state))

def beam(game, evaluate, state, depth, *, width=2, bonus=0.0):
    if depth <= 0 or game.is_over(state):
        return evaluate(state) + bonus
    best = -math.inf
    for move in game.ordered_moves(state)[:width]:
        best = max(best, -beam(game, evaluate, game.play(state, move), depth - 1, bonus=bonus))
    return best

def frontier(game, evaluate, state, depth, again=True):
    if depth <= 0 or game.is_over(state):
        return evaluate(state)
    if again:
        return frontier(game, evaluate, state, depth, False)
    best = -math.inf
    for move in game.moves(state):
        child = game.play(state, move)
        value = evaluate(child) if depth == 1 else frontier(game, evaluate, child, depth - 1)
        best = max(best, -value)
    return best

def remembers(game, evaluate, state, depth, table={}):
    return table.setdefault(game.key(state), evaluate(state))

def disordered(game, evaluate, state, alpha, beta, depth):
    return 0

def forgets(game, evaluate, state, depth):
    evaluate(state)

def cheats(game, evaluate, state, depth):
    return -cheats(game, evaluate, game.play(state, 0), depth - 1) if depth > 0 else 0

def endless(game, evaluate, state, depth):
    return endless(game, evaluate, state, depth)

def tested(game, evaluate, state, depth, bound):
    if depth <= 0 or game.is_over(state):
        return evaluate(state)
    best = -math.inf
    for move in game.moves(state):
        best = max(best, -tested(game, evaluate, game.play(state, move), depth - 1, 1 - bound))
        if best >= bound:
            break
    return best

def by_tests(game, evaluate, state, depth):
    bound = 100
    while (value := tested(game, evaluate, state, depth, bound)) < bound:
        bound = value
    return value

def starts_a_window(game, evaluate, state, depth):
    return alphabeta(game, evaluate, state, depth, -math.inf, math.inf)

def capped(game, evaluate, state, depth, scale=1.0, cap=math.inf):
    if depth <= 0 or game.is_over(state):
        return min(max(evaluate(state) * scale, -cap), cap)
    return max(-capped(game, evaluate, game.play(state, m), depth - 1) for m in game.moves(state))

def swapped(game, evaluate, state, depth, alpha, beta):
    if depth <= 0 or game.is_over(state):
        return evaluate(state)
    child = game.play(state, game.moves(state)[0])
    return -swapped(game, evaluate, child, depth - 1, -alpha, -beta)

def move_alone(game, evaluate, state, depth):
    return min(game.moves(state), key=lambda move: evaluate(game.play(state, move)))

def sees_ends(game, evaluate, state, depth):
    if depth <= 0 or game.is_over(state):
        return evaluate(state)
    best = -math.inf
    for move in game.moves(state):
        child = game.play(state, move)
        if game.is_over(child):
            best = max(best, -game.result(child) * 1e15)
        else:
            best = max(best, -sees_ends(game, evaluate, child, depth - 1))
    return best

def hurries(game, evaluate, state, depth):
    if depth <= 0 or game.is_over(state):
        return evaluate(state) - depth * game.is_over(state)
    return max(-hurries(game, evaluate, game.play(state, m), depth - 1) for m in game.moves(state))

def flagged(game, evaluate, state, depth, is_max=True):
    if depth <= 0 or game.is_over(state):
        return evaluate(state) * (1 if is_max else -1)
    children = [game.play(state, move) for move in game.moves(state)]
    values = [flagged(game, evaluate, child, depth - 1, not is_max) for child in children]
    return max(values) if is_max else min(values)

def with_corners(game, evaluate, state, depth):
    return evaluate(state) + bool(state.mover & game.corners)

def by_an_alias(game, evaluate, state, depth):
    if depth <= 0 or game.is_over(state):
        return evaluate(state)
    return max(-alias(game, evaluate, game.play(state, m), depth - 1) for m in game.moves(state))

alias = by_an_alias

def skips(game, evaluate, state, depth):
    if depth <= 0 or game.is_over(state):
        return evaluate(state)
    children = [game.play(state, move) for move in game.moves(state)]
    return 0.0 * -skips(game, evaluate, children[0], depth - 1)

def imprecise(game, evaluate, state, depth):
    large = 2**53 + 1 if depth >= 0 else 0.5
    return float(large % 2)

def never_called(game, state):
    return game.moved_again(state)

def move_first(game, evaluate, state, depth):
    return game.moves(state)[0], evaluate(state)

def swallows(game, evaluate, state, depth):
    try:
        children = [game.play(state, move) for move in game.moves(state)] if depth > 0 else []
        return max(-swallows(game, evaluate, child, depth - 1) for child in children)
    except Exception:
        return evaluate(state)
"""
COMPARED = ("move", "value", "depth", "nodes", "leaves", "nodes_by_ply", "cutoffs", "stop")
ISOLATION = make_game("isolation", rows=5, cols=5)


@pytest.fixture(scope="module")
def mine(tmp_path_factory):
    (file := tmp_path_factory.mktemp("own") / "mine.py").write_text(SOURCE)
    return file


def searched(game, position, compiled=False, **settings):
    searcher = Searcher(Agent(**settings), game, compiled=compiled)
    return search_once(searcher, game.position(position), seed=3)


def counts(result):
    return {name: getattr(result, name) for name in (*COMPARED, "first_move_cutoffs")}


@pytest.mark.parametrize("name", ["alphabeta", "minimax"])
@pytest.mark.parametrize(
    "limits",
    [
        {"depth": 4},
        {"nodes": 700},
        {"depth": 4, "ordering": "static"},
        {"depth": 3, "ties": "random"},
    ],
    ids=str,
)
@pytest.mark.parametrize(
    ("game", "position"),
    [(ISOLATION, "c3a1"), (make_game("tictactoe"), "a1b1b2c3"), (make_game("othello"), "f5")],
    ids=["isolation", "tictactoe", "othello"],
)
def test_the_textbooks_function_gives_the_built_in_counts(mine, name, limits, game, position):
    users = searched(game, position, algorithm=f"{mine}:{name}", **limits)
    assert counts(users) == counts(searched(game, position, algorithm=name, **limits))


@pytest.mark.parametrize("depth", [2, 3, 4])
def test_it_may_score_children_itself_and_search_its_own_state_again(mine, depth):
    game, settings = make_game("openspiel", spec="mancala"), {"depth": depth, "evaluator": "random"}
    assert (
        searched(game, "", algorithm=f"{mine}:frontier", **settings).value
        == searched(game, "", **settings).value
    )


@pytest.mark.parametrize("compiled", [False, pytest.param(True, marks=pytest.mark.slow)])
def test_only_a_move_makes_a_win_further(mine, compiled):
    game, algorithm = make_game("tictactoe"), f"{mine}:frontier"
    for position, depth, plies in [("a1a2c3a3", 2, 1), ("b2a2a1c3b1", 2, 2), ("b2a2", 6, 5)]:
        result = searched(game, position, compiled, algorithm=algorithm, depth=depth)
        assert (result.plies_to_end, result.compiled) == (plies, compiled)


def test_a_table_in_a_default_argument_is_no_other_agents(mine):
    for evaluator in ("open", "center"):
        settings = {"depth": 1, "evaluator": evaluator}
        users = searched(ISOLATION, "c3a1", algorithm=f"{mine}:remembers", **settings)
        assert users.value == searched(ISOLATION, "c3a1", **settings).value


def test_arguments_in_another_order_are_refused(mine):
    with pytest.raises(InputError, match="must be a function of"):
        Agent(algorithm=f"{mine}:disordered")


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("alphabeta", {"nodes": 5000, "aspiration": 1}),
        pytest.param("alphabeta", {"depth": 7, "ordering": "static"}, marks=pytest.mark.slow),
        pytest.param("beam", {"depth": 9, "options": {"width": 3}}, marks=pytest.mark.slow),
    ],
)
def test_compiled_is_interpreted(mine, name, settings):
    compiled, plain = (
        searched(ISOLATION, "c3a1", is_compiled, algorithm=f"{mine}:{name}", **settings)
        for is_compiled in (True, False)
    )
    assert (compiled.why_interpreted, counts(compiled)) == (None, counts(plain))


@pytest.mark.slow
def test_a_built_in_games_helpers_compile(mine):
    assert searched(
        make_game("othello"), "", True, algorithm=f"{mine}:with_corners", depth=1
    ).compiled


@pytest.mark.slow
def test_recursion_under_another_name_is_interpreted(mine):
    result = searched(ISOLATION, "c3a1", True, algorithm=f"{mine}:by_an_alias", depth=2)
    assert "call a recursive function by its own name" in result.why_interpreted


def test_compiled_code_that_would_differ_is_given_up(mine):
    result = searched(ISOLATION, "c3a1", True, algorithm=f"{mine}:imprecise", depth=1)
    assert (result.value, result.compiled) == (-1, False)
    assert "compiled code would differ" in result.why_interpreted


def test_a_child_that_is_never_searched_spoils_the_proof_of_a_draw(mine):
    result = searched(make_game("tictactoe"), "b2a1c3", algorithm=f"{mine}:skips", depth=6)
    assert (result.value, result.outcome) == (0, None)


def test_an_option_reaches_the_calls_that_leave_it_out(mine):
    game = make_game("uniform", branching=5)
    result = searched(game, "", algorithm=f"{mine}:beam", depth=3, options={"width": 3})
    assert result.nodes_by_ply == [1, 5, 15, 45]


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("forgets", "returned None, not a number"),
        ("cheats", r"game.play was given 0.*mine.py:\d+"),
        ("move_first", r"not \(value, move\)"),
        ("endless", "RecursionError"),
    ],
)
def test_a_fault_is_named(mine, name, message):
    with pytest.raises(InputError, match=f"algorithm .*{name}.*{message}.*at position 'c3a1'"):
        searched(ISOLATION, "c3a1", algorithm=f"{mine}:{name}", depth=3)


def test_catching_every_exception_does_not_defeat_a_limit(mine):
    users = searched(ISOLATION, "c3a1", algorithm=f"{mine}:swallows", nodes=30)
    built_in = searched(ISOLATION, "c3a1", algorithm="minimax", nodes=30)
    assert (users.depth, users.value, users.nodes) == (built_in.depth, built_in.value, 30)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"options": {"widht": 1}}, "did you mean width"),
        ({"aspiration": 1, "nodes": 9}, "aspiration"),
    ],
)
def test_what_it_cannot_use_is_refused(mine, settings, message):
    with pytest.raises(InputError, match=message):
        Agent(algorithm=f"{mine}:beam", **settings)


def test_its_tree_is_the_built_in_ones(mine):
    def nodes(algorithm):
        _, (only,) = trace(Agent(algorithm=algorithm, depth=3), ISOLATION, root, 0, 1000)
        return [(node.position.moves, node.value, node.window) for node in only.root.walk()]

    root = ISOLATION.position("c3a1")
    assert nodes(f"{mine}:alphabeta") == nodes("alphabeta")


def test_annotations_do_not_keep_it_from_compiling(tmp_path):
    state = "Undefined" if sys.version_info >= (3, 14) else "tuple"
    annotated = f"state: {state}, depth: int, alpha: float, beta: float) -> float:"
    (tmp_path / "typed.py").write_text(SOURCE.replace("state, depth, alpha, beta):", annotated, 1))
    result = Agent(algorithm=f"{tmp_path}/typed.py:alphabeta", depth=4).search(ISOLATION, "c3a1")
    assert result.compiled
    assert result.nodes == Agent(depth=4).search(ISOLATION, "c3a1").nodes


@pytest.mark.parametrize(
    ("name", "sign"), [("by_tests", "plays a move twice"), ("starts_a_window", "has a window")]
)
def test_a_function_that_needs_the_root_is_refused_with_its_line(mine, name, sign):
    line = SOURCE.splitlines().index(f"def {name}(game, evaluate, state, depth):") + 1
    with pytest.raises(InputError, match=rf"{sign}.*mine.py:{line}\).*return \(value, move\)"):
        searched(ISOLATION, "c3a1", algorithm=f"{mine}:{name}", depth=3)


@pytest.mark.parametrize(
    ("options", "value"),
    [({"cap": 5e4}, -5e4), ({"scale": 1.5}, 1.5 * (4 - 1e15)), ({"scale": 1e300}, -2e15)],
)
def test_only_our_own_values_are_proofs(mine, options, value):
    game, algorithm = make_game("tictactoe"), f"{mine}:capped"
    result = searched(game, "a1b1b2", algorithm=algorithm, depth=6, options=options)
    assert (result.value, result.outcome, result.plies_to_end) == (value, None, None)
    assert searched(game, "a1b1b2", algorithm=algorithm, depth=6).outcome == "loss"
    assert searched(game, "b2a1c3", algorithm=algorithm, depth=6).outcome == "draw"


def test_quiescence_needs_calls_at_depth_0(mine):
    with pytest.raises(InputError, match="must call itself at depth 0"):
        searched(ISOLATION, "c3a1", algorithm=f"{mine}:frontier", depth=3, quiescence=2)


def test_a_window_is_drawn_as_it_was_received(mine):
    game = make_game("uniform", branching=2)
    _, (only,) = trace(Agent(algorithm=f"{mine}:swapped", depth=2), game, game.position(), 0, 99)
    assert only.root.children[0].children[0].window == (math.inf, -math.inf)


def test_a_move_alone_is_not_taken_for_a_value(mine):
    with pytest.raises(InputError, match="returns a move alone"):
        searched(ISOLATION, "c3a1", algorithm=f"{mine}:move_alone", depth=2)


@pytest.mark.parametrize("name", ["sees_ends", "hurries"])
def test_a_win_of_its_own_making_has_no_distance(mine, name):
    result = searched(make_game("tictactoe"), "b2a2a1c3b1", algorithm=f"{mine}:{name}", depth=3)
    assert (result.outcome, result.plies_to_end) == ("loss", None)


def test_extra_turns_reach_a_result_too_and_only_its_own_code_can_take_them_over(mine):
    game = make_game("openspiel", spec="dots_and_boxes")
    for position in (line[-4] for line in (random_line(game, seed) for seed in range(8))):
        text, settings = game.text_of(position), {"depth": 3, "utility": "flat"}
        users = searched(game, text, algorithm=f"{mine}:sees_ends", **settings)
        assert users.value == searched(game, text, **settings).value
    with pytest.raises(InputError, match="a side may move again"):
        searched(game, "", algorithm=f"{mine}:flagged", depth=2)
