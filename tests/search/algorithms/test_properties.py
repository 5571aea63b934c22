"""What must be true of every search, on random positions of every game."""

import dataclasses
import itertools
import random
from pathlib import Path

import hypothesis
import pytest
from hypothesis import given
from hypothesis import strategies as st

from search import Agent, make_game
from search.agents.judge import Judge
from search.agents.searcher import Searcher
from search.algorithms.registry import ALGORITHMS
from search.catalog import GAMES, make_evaluator
from search.games.random_games import random_line
from search.players.player import search_once
from search.techniques.move_ordering import ORDERINGS
from search.values import MAX_SCORE, WIN

# A game, its settings, an evaluator, its parameters, and the greatest affordable depth.
SETUPS = [
    ("uniform", {"branching": 3}, "node_value", {}, 5),
    ("uniform", {"branching": 4, "height": 5, "order": "best"}, "node_value", {}, 4),
    ("uniform", {"branching": 2, "height": 8, "order": "worst"}, "node_value", {}, 7),
    ("incremental", {"branching": 3, "height": 7}, "sum", {"noise": 0.7}, 5),
    ("tree", {"leaves": [[1, [2.5, -3, [0, 0]]], 0.5, [[[4], 1], [7, -1, 2]]]}, "zero", {}, 5),
    ("pgame", {"branching": 3, "height": 6}, "share", {}, 5),
    ("connect4", {"rows": 4, "cols": 5}, "threats", {}, 4),
    ("connect4", {"rows": 7, "cols": 8}, "threats", {}, 3),
    ("connect4", {"rows": 9, "cols": 10}, "threats", {}, 2),
    ("mnk", {"rows": 9, "cols": 9, "k": 3}, "open_lines", {}, 1),
    ("tictactoe", {}, "open_lines", {}, 4),
    ("mnk", {"rows": 8, "cols": 8, "k": 4}, "open_lines", {}, 2),
    ("isolation", {"rows": 8, "cols": 8}, "improved", {}, 3),
    ("isolation", {"rows": 4, "cols": 5}, "aggressive", {"weight": 1.5}, 5),
    ("isolation", {"rows": 9, "cols": 11}, "improved", {}, 2),
    ("isolation", {"rows": 16, "cols": 16}, "improved", {}, 2),
]
NIM = f"{Path(__file__).parents[2]}/data/plugins.py:Nim"
SETUPS += [
    (NIM, {"heaps": (2, 3, 4)}, "score", {}, 6),  # one position lies at several plies
    ("openspiel", {"spec": "mancala"}, "zero", {}, 3),  # a side may move twice running
    ("openspiel", {"spec": "dots_and_boxes"}, "zero", {}, 3),
]
# Every other game joins by itself. Dice have test_chance.py, and chess, which is too wide for the
# interpreter, has test_chess.py.
SMALL = {"othello": {"rows": 6, "cols": 6}, "go": {"size": 4}}
SETUPS += [
    (name, SMALL.get(name, {}), None, {}, 2)
    for name in GAMES
    if name not in {"chess", *(setup[0] for setup in SETUPS)} and not make_game(name).has_chance
]
# Each game and evaluator compiles several kernels, so the quick tests take only these.
QUICK = ("tictactoe", "incremental", "openspiel")
EXACT = [name for name, entry in ALGORITHMS.items() if entry.is_exact and entry.deepens]
UNROLLED = [name for name in EXACT if ALGORITHMS[name].kernel.unrolled_plies]


def marked(name, *values):
    marks = () if name in QUICK else pytest.mark.slow
    return pytest.param(*values, marks=marks, id=name.rpartition(":")[2])


every_setup = pytest.mark.parametrize("setup", [marked(setup[0], setup) for setup in SETUPS])
seeds = st.integers(0, 2**32)


def random_case(setup, seed):
    """A game, an unfinished position and an agent."""
    name, settings, evaluator, params, max_depth = setup
    chance = random.Random(seed)
    game = make_game(name, **settings, **({"seed": seed} if "branching" in settings else {}))
    position = game.position()
    for _ in range(chance.randrange(2 if "rows" in settings else 0, 40)):
        following = game.after(position, chance.choice(game.legal_moves(position)))
        if not game.legal_moves(following) or chance.random() < 0.1 < len(position.moves) - 1:
            break
        position = following
    agent = Agent(
        depth=chance.randint(1, max_depth),
        evaluator=evaluator,
        params=params,
        deepening=chance.random() < 0.5,
        utility=chance.choice(["distance", "flat"]),
        ties=chance.choice(["first", "random"]),
    )
    return game, position, agent


def without_times(result):
    iterations = [step._replace(seconds=0) for step in result.iterations]
    return dataclasses.replace(
        result,
        seconds=0,
        seconds_allowed=None,
        iterations=iterations,
        compiled=True,
        why_interpreted=None,
    )


def plain_value(game, agent, state, depth, ply=0):
    """Minimax from its definition, sharing nothing with the kernels."""
    rules = game.rules
    if rules.is_over(state):
        value = rules.final_value(state)
        distance = ply if agent.utility == "distance" else 0
        return {WIN: WIN - distance, -WIN: distance - WIN}.get(value, value)
    if depth <= -agent.quiescence or (depth <= 0 and rules.is_quiet(state)):
        return make_evaluator(game, agent.evaluator, agent.params).score(rules, state)
    return max(
        (1 if rules.moved_again(child) else -1)
        * plain_value(game, agent, child, depth - 1, ply + 1)
        for child in (rules.play(state, move) for move in rules.moves(state))
    )


@every_setup
@given(seed=seeds)
def test_alphabeta_equals_minimax_equals_the_definition(setup, seed):
    game, position, agent = random_case(setup, seed)
    agent = dataclasses.replace(agent, deepening=False)
    pruned = search_once(Searcher(agent, game), position, seed)
    full = search_once(
        Searcher(dataclasses.replace(agent, algorithm="minimax"), game), position, seed
    )
    assert pruned.value == full.value == plain_value(game, agent, position.state, agent.depth)
    assert (pruned.move, pruned.pv) == (full.move, full.pv)
    assert pruned.nodes <= full.nodes


@every_setup
@given(seed=seeds, algorithm=st.sampled_from(["minimax", "alphabeta"]), nodes=st.integers(1, 3000))
def test_compiled_and_interpreted_agree(setup, seed, algorithm, nodes):
    game, position, agent = random_case(setup, seed)
    agent = dataclasses.replace(agent, algorithm=algorithm, nodes=nodes if seed % 2 else None)
    compiled, interpreted = (
        without_times(search_once(Searcher(agent, game, compiled=mode), position, seed))
        for mode in (True, False)
    )
    assert compiled == interpreted
    assert compiled.nodes == sum(compiled.nodes_by_ply)
    assert compiled.nodes == sum(step.nodes for step in compiled.iterations)


@every_setup
@hypothesis.settings(max_examples=12)
@given(seed=seeds, algorithm=st.sampled_from(UNROLLED), further=st.integers(1, 2))
def test_the_unrolled_plies_agree_with_the_interpreter(setup, seed, algorithm, further):
    """Only a search deeper than its unrolled plies enters them. The limit keeps that affordable."""
    game, position, agent = random_case(setup, seed)
    depth = ALGORITHMS[algorithm].kernel.unrolled_plies + further
    agent = dataclasses.replace(agent, algorithm=algorithm, depth=depth, nodes=3000)
    compiled, interpreted = (
        without_times(search_once(Searcher(agent, game, compiled=mode), position, seed))
        for mode in (True, False)
    )
    assert compiled == interpreted


@every_setup
@given(seed=seeds)
def test_the_best_line_is_legal_and_ends_in_the_value(setup, seed):
    game, position, agent = random_case(setup, seed)
    result = search_once(Searcher(agent, game), position, seed)
    names = [*game.notation.names(game.start, position.moves), *result.pv]
    end, plies = game.position(game.notation.separator.join(names)), len(result.pv)
    assert plies == result.depth or game.rules.is_over(end.state)
    sides = (
        game.position(game.text(end.moves[:length]))
        for length in range(len(position.moves) + 1, len(end.moves) + 1)
    )
    turns = sum(not game.rules.moved_again(side.state) for side in sides)
    assert result.value == (-1) ** turns * plain_value(game, agent, end.state, 0, plies)
    assert (result.outcome in ("win", "loss")) == (abs(result.value) > MAX_SCORE)


techniques = st.fixed_dictionaries(
    {
        "algorithm": st.sampled_from(EXACT),
        "ordering": st.sampled_from([*ORDERINGS, "full", "none", "+".join(ORDERINGS)]),
        "table_mb": st.sampled_from([1e-5, 1e-3, 1, 0]),
        "aspiration": st.sampled_from([0, 0.3, 2]),
        "quiescence": st.sampled_from([0, 1, 2]),
    }
)


@every_setup
@given(seed=seeds, technique=techniques)
def test_no_technique_changes_the_value_compiled_or_not(setup, seed, technique):
    game, position, agent = random_case(setup, seed)
    if max(setup[1].get("rows", 0), setup[1].get("cols", 0)) > 7:
        technique["quiescence"] = 0  # too wide to extend in the interpreter
    agent = dataclasses.replace(agent, **technique)
    result, interpreted = (
        search_once(Searcher(agent, game, compiled=mode), position, seed) for mode in (True, False)
    )
    assert without_times(result) == without_times(interpreted)
    depth = result.depth if agent.deepening else agent.depth
    assert result.value == plain_value(game, agent, position.state, depth)
    child = game.after(position, game.named_moves(position)[result.move]).state
    sign = 1 if game.rules.moved_again(child) else -1
    assert result.value == sign * plain_value(game, agent, child, depth - 1, 1)
    assert result.nodes == sum(result.nodes_by_ply) >= result.leaves + result.table_hits


ENDGAMES = [
    ("tictactoe", {}, 2),
    ("mnk", {"rows": 4, "cols": 4, "k": 3}, 8),
    ("mnk", {"rows": 2, "cols": 4, "k": 2}, 0),
    ("connect4", {"rows": 4, "cols": 5}, 10),
    ("isolation", {"rows": 4, "cols": 5}, 2),
    ("incremental", {"height": 6}, 0),
    ("pgame", {"height": 7}, 0),
    ("tree", SETUPS[4][1], 0),
    (NIM, {"heaps": (2, 3, 4)}, 0),
    (NIM.replace(":Nim", ":Long"), {"stones": 14}, 0),
    ("openspiel", {"spec": "dots_and_boxes"}, 7),
]


@pytest.mark.parametrize(
    ("name", "settings", "plies"), [marked(case[0], *case) for case in ENDGAMES]
)
@given(seed=seeds, technique=techniques, utility=st.sampled_from(["distance", "flat"]))
def test_solve_and_tiny_tables_give_minimaxs_value_and_distance(
    name, settings, plies, seed, technique, utility
):
    game = make_game(name, **settings, **({"seed": seed} if "height" in settings else {}))
    lines = (random_line(game, attempt)[:-1] for attempt in itertools.count(seed))
    line = next(
        line for line in lines if len(line) > plies
    )  # a short one leaves too much to search
    position = line[min(plies + seed % 3, len(line) - 1)]
    truth = search_once(Searcher(Agent(algorithm="minimax", utility=utility), game), position)
    shared = {"ordering": technique["ordering"], "table_mb": technique["table_mb"]}
    for algorithm in ("solve", technique["algorithm"]):
        agent = Agent(
            algorithm=algorithm, deepening=seed % 2 == 0, utility=utility, ties="random", **shared
        )
        result = search_once(Searcher(agent, game), position, seed)
        found = (result.value, result.outcome, result.plies_to_end)
        assert found == (truth.value, truth.outcome, truth.plies_to_end)
        judged = Judge(game, None).judge(position, game.named_moves(position)[result.move])
        assert not judged.mistake
        assert utility == "flat" or judged.move_value == truth.value
        if algorithm == "solve":
            again = search_once(Searcher(agent, game, compiled=False), position, seed)
            assert without_times(again) == without_times(result)


@every_setup
@hypothesis.settings(max_examples=5)
@given(seed=seeds)
def test_mcts_is_the_same_compiled_or_not(setup, seed):
    game, position, agent = random_case(setup, seed)
    depth = agent.depth if seed % 2 or not game.ends else None
    agent = dataclasses.replace(agent, algorithm="mcts", nodes=700, depth=depth)
    result, interpreted = (
        search_once(Searcher(agent, game, compiled=mode), position, seed) for mode in (True, False)
    )
    assert without_times(result) == without_times(interpreted)
    assert (result.nodes, result.stop, result.outcome) == (700, "nodes", None)
    assert result.move in game.named_moves(position)


@given(nodes=st.integers(1, 200_000), algorithm=st.sampled_from(["minimax", "alphabeta"]))
def test_a_node_limit_is_exact_and_keeps_the_last_completed_depth(nodes, algorithm):
    game = make_game("isolation")
    limited = Agent(algorithm=algorithm, nodes=nodes).search(game, "d4c3")
    assert (limited.nodes, limited.stop) == (nodes, "nodes")
    assert all(step.completed for step in limited.iterations[:-1])
    if limited.depth:
        fixed = Agent(algorithm=algorithm, depth=limited.depth).search(game, "d4c3")
        assert (limited.move, limited.value, limited.pv) == (fixed.move, fixed.value, fixed.pv)
    one_more = Agent(algorithm=algorithm, depth=limited.depth + 1, deepening=True)
    assert one_more.search(game, "d4c3").nodes > nodes


@pytest.mark.parametrize("clock", ["cpu", "wall"])
@pytest.mark.parametrize("time_ms", [0.001, 0.05, 1, 5])
def test_a_timed_search_is_a_node_limited_one_at_the_same_count(clock, time_ms):
    game = make_game("isolation")
    timed = Agent(time_ms=time_ms, clock=clock).search(game, "d4c3")
    counted = Agent(nodes=timed.nodes).search(game, "d4c3")
    assert timed.stop == "time"
    assert timed.seconds >= time_ms / 1000
    assert without_times(dataclasses.replace(timed, stop="nodes")) == without_times(counted)


@given(branching=st.integers(1, 9), depth=st.integers(1, 6), seed=seeds)
def test_best_and_worst_order_meet_the_bounds(branching, depth, seed):
    best, worst = (
        Agent(depth=depth).search(make_game("uniform", branching=branching, order=order, seed=seed))
        for order in ("best", "worst")
    )
    assert best.leaves == branching ** -(-depth // 2) + branching ** (depth // 2) - 1
    assert worst.leaves == branching**depth


@pytest.mark.parametrize(("branching", "depth"), [(2, 22), (1000, 2)])
def test_worst_order_prunes_nothing_in_deep_or_wide_trees(branching, depth):
    game = make_game("uniform", branching=branching, order="worst")
    assert Agent(depth=depth).search(game).leaves == branching**depth


def test_worst_order_values_stay_scores_to_the_last_ply():
    game = make_game("uniform", branching=2, order="worst")
    for path in ("1/2/" * 19, "1/1/" * 19, "2/1/" * 19):
        result = Agent(depth=5).search(game, path[:-1])
        assert (result.stop, result.outcome) == ("exhausted", None)
