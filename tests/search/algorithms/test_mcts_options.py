"""MCTS's limits, proofs and policies, and the starts of MTD(f), beside independent versions."""

import math
from pathlib import Path

import pytest

from search import WIN, Agent, InputError, make_game
from search.agents.searcher import Searcher
from search.games.random_games import random_line
from search.players.player import search_once
from search.runtime.budget import ClockStop
from search.tracing import trace

MINE = Path(__file__).parents[2] / "data/whole_searches.py"
GAMES = [make_game("isolation", rows=4, cols=4), make_game("connect4", rows=4, cols=4)]
IS_COMPILED = [False, pytest.param(True, marks=pytest.mark.slow)]


def positions_of(game, seeds=3):
    return [position for seed in range(seeds) for position in random_line(game, seed)[2:-1:2]]


def plain_puct(game, root, playouts, score):
    """Return the root's visits and mean values, and the nodes. The tree is keyed by its lines."""
    visits, totals, nodes = {(): 0}, {}, 0

    def visit(line, state):
        nonlocal nodes
        nodes += 1
        if game.is_over(state):
            return game.result(state)
        if line and not visits[line]:
            return score(state)
        weights = {move: 1 + move % 3 for move in game.moves(state)}

        def bound(move):
            count, prior = visits.get((*line, move), 0), weights[move] / sum(weights.values())
            mean = totals[*line, move] / count if count else 0
            return round(mean + 1.5 * prior * math.sqrt(max(visits[line], 1)) / (1 + count), 9)

        child = (*line, move := max(weights, key=bound))
        visits.setdefault(child, 0)
        value = -visit(child, game.play(state, move))
        visits[child], totals[child] = visits[child] + 1, totals.get(child, 0) + value
        return value

    for _ in range(playouts):
        visit((), root)
        visits[()] += 1
    lines = [(move,) for move in game.moves(root)]
    means = [totals[line] / visits[line] for line in lines if line in totals]
    return [visits.get(line, 0) for line in lines], means, nodes


@pytest.mark.parametrize("compiled", IS_COMPILED)
@pytest.mark.parametrize("game", GAMES, ids=lambda game: game.name)
def test_a_policy_searches_as_an_independent_puct_does(game, compiled):
    settings = {"playouts": 60, "exploration": 1.5, "evaluator": "random"}
    agent = Agent(algorithm="mcts", policy=f"{MINE}:by_move", **settings)
    searcher, evaluator = Searcher(agent, game, compiled=compiled), game.evaluators["random"]()
    for position in positions_of(game):
        found = search_once(searcher, position)
        visits, means, nodes = plain_puct(
            game, position.state, 60, lambda state: evaluator.score(game.rules, state)
        )
        assert (list(found.visits.values()), found.nodes, found.compiled) == (
            visits,
            nodes,
            compiled,
        )
        assert list(found.mean_values.values()) == pytest.approx(means)


def test_priors_stay_with_their_moves_when_the_root_is_shuffled():
    game, policy = make_game("isolation"), f"{MINE}:first_moves_first"
    settings = {"policy": policy, "options": {"power": 3}, "evaluator": "zero", "ties": "random"}
    searcher = Searcher(Agent(algorithm="mcts", playouts=30, **settings), game, compiled=False)
    root = game.position("d4c3")
    moves = {search_once(searcher, root, seed).move for seed in range(5)}
    assert moves == {next(iter(game.named_moves(root)))}


def test_wrong_priors_are_refused_with_their_line():
    agent = Agent(algorithm="mcts", playouts=9, policy=f"{MINE}:too_few")
    with pytest.raises(InputError, match=r"not a list of 16 weights.*`return \[1.0\]`"):
        search_once(Searcher(agent, GAMES[0], compiled=False), GAMES[0].position())


@pytest.mark.parametrize("game", GAMES, ids=lambda game: game.name)
def test_a_limit_on_playouts_is_a_limit_on_nodes_said_another_way(game):
    for seed, position in enumerate(positions_of(game)):
        found = Agent(algorithm="mcts", playouts=200).search(game, state=position.state, seed=seed)
        same = Agent(algorithm="mcts", nodes=found.nodes).search(
            game, state=position.state, seed=seed
        )
        assert (found.stop, found.playouts, sum(found.visits.values())) == ("playouts", 200, 200)
        assert (found.visits, found.value) == (same.visits, found.mean_values[same.move])


@pytest.mark.parametrize(
    "game",
    [*GAMES, make_game("openspiel", spec="dots_and_boxes")],
    ids=lambda game: game.name,
)
def test_a_proof_is_the_true_outcome_and_its_move_keeps_it(game):
    is_slow, proven = bool(game.why_interpreted), set()
    agent = Agent(algorithm="mcts", playouts=150 if is_slow else 3000, proofs=True)
    for position in positions_of(game):
        if is_slow and len(position.moves) < 7:
            continue
        found = agent.search(game, state=position.state)
        if found.outcome:
            child = game.play(position.state, found.move)
            truth = Agent(utility="flat").search(game, state=child).value
            assert found.value == game.value_of_move(child, truth)
            assert (abs(found.value), found.plies_to_end) == (WIN, None)
            proven.add(found.outcome)
    assert "win" in proven


def leaves_of_sss(game, state, depth):
    """Return the leaves that Stockman's SSS* scores, with its own list of open nodes."""
    leaves, waiting = 0, [(math.inf, (), False)]

    def at(line):
        return state if not line else game.play(at(line[:-1]), line[-1])

    while True:
        waiting.sort(key=lambda entry: (-entry[0], entry[1]))
        merit, line, is_solved = waiting.pop(0)
        is_max, moves = len(line) % 2 == 0, game.moves(at(line))
        if is_solved and not line:
            return leaves, merit
        if not is_solved and len(line) == depth:
            leaves += 1
            score = game.default_evaluator().score(game.rules, at(line))
            waiting.append((min(merit, score if is_max else -score), line, True))
        elif not is_solved:
            waiting += [(merit, (*line, move), False) for move in moves[: None if is_max else 1]]
        elif not is_max:
            waiting = [node for node in waiting if node[1][: len(line) - 1] != line[:-1]]
            waiting.append((merit, line[:-1], True))
        elif line[-1] + 1 in game.moves(at(line[:-1])):
            waiting.append((merit, (*line[:-1], line[-1] + 1), False))
        else:
            waiting.append((merit, line[:-1], True))


@pytest.mark.parametrize("seed", range(8))
def test_mtdf_from_infinity_scores_the_leaves_that_sss_does(seed):
    game = make_game("uniform", branching=3, seed=seed)
    _, passes = trace(
        Agent(algorithm="mtdf", depth=4, first_guess=math.inf), game, game.position(), 0, 10**5
    )
    lines = {node.position.moves for one_pass in passes for node in one_pass.root.walk()}
    scored = sum(len(line) == 4 for line in lines)
    assert (scored, passes[-1].root.value) == leaves_of_sss(game, game.start, 4)


@pytest.mark.parametrize("guess", [-math.inf, -3, 0.5, 7, "inf"])
def test_any_first_guess_finds_the_value(guess):
    for game in GAMES:
        for position in positions_of(game):
            guessed, plain = (
                Agent(depth=4, **settings).search(game, state=position.state)
                for settings in ({"algorithm": "mtdf", "first_guess": guess}, {})
            )
            assert guessed.value == plain.value


@pytest.mark.parametrize("algorithm", ["alphabeta", "minimax"])
def test_a_node_limit_stops_at_the_first_node_at_which_the_work_reaches_it(algorithm):
    game, settings = make_game("isolation"), {"algorithm": algorithm, "ordering": "evaluator"}
    work = []
    for nodes in range(1, 120):  # a replay goes by nodes alone
        searcher = Searcher(Agent(time_ms=1e6, **settings), game, clock_stops=[ClockStop(nodes)])
        found = search_once(searcher, game.position("d4c3"))
        work.append(found.nodes + found.ordering_scores)
    for limit in range(1, work[-1]):
        found = Agent(nodes=limit, **settings).search(game, "d4c3")
        assert (found.nodes, found.stop) == (sum(spent < limit for spent in work) + 1, "nodes")
