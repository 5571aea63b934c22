"""Searches of games of chance agree with a plain recursion, and with OpenSpiel's."""

import itertools
import random
from pathlib import Path

import pytest

from search import Agent, InputError, make_game
from search.agents.judge import Judge
from search.agents.searcher import Searcher
from search.games.dice import after_rolls
from search.games.random_games import random_line, random_move, turns_in
from search.players.player import search_once
from search.values import MAX_SCORE

DATA = Path(__file__).parents[2] / "data"
GAMES = f"{DATA}/dice_games.py"
AIDS = [
    {},
    {"table_mb": 0.002},
    {"table_mb": 1, "ordering": "full", "deepening": True},
    {"ordering": "evaluator", "deepening": True, "aspiration": 0.1, "ties": "random"},
]
WAYS = [
    {"algorithm": "minimax"},
    {"algorithm": "mtdf", "chance_pruning": "star1"},
    *({"chance_pruning": pruning} for pruning in ("none", "star1", "star2")),
]


def recursion(game, state, depth, random_opponent=False, is_ours=True):
    """Return the value for the side to move, and the nodes."""
    rules = game.rules
    if game.is_over(state):
        return max(min(rules.final_value(state), MAX_SCORE), -MAX_SCORE), 1
    if depth == 0:
        return game.default_evaluator().score(rules, state), 1
    chances = game.chances(state)
    values, nodes = [], 1
    for choice in game.choices(state):
        again = rules.moved_again(child := game.play(state, choice))
        value, more = recursion(
            game, child, depth - (not chances), random_opponent, is_ours == again
        )
        values.append(value if again else -value)
        nodes += more
    if chances:
        return sum(share * value for (_, share), value in zip(chances, values, strict=True)), nodes
    return (sum(values) / len(values) if random_opponent and not is_ours else max(values)), nodes


def search(game, position, compiled=False, **settings):
    return search_once(Searcher(Agent(**settings), game, compiled=compiled), position)


def counts(result):
    return result.move, result.value, result.nodes, result.leaves, result.nodes_by_ply, result.pv


def random_tree(seed):
    draw = random.Random(seed)
    levels = ["max", *draw.choices(["max", "min", "chance", "chance"], k=draw.randint(2, 4))]
    levels[draw.randrange(1, len(levels))] = "chance"
    shares = draw.choice([(), (0.9, 0.1), (0.5, 0.2, 0.3)])

    def grow(ply):
        if ply == len(levels) or (ply > 1 and draw.random() < 0.1):
            return draw.randint(-5, 9)
        is_fixed = shares and levels[ply] == "chance"
        return [grow(ply + 1) for _ in range(len(shares) if is_fixed else draw.randint(2, 3))]

    return make_game("tree", leaves=grow(0), levels=levels, probabilities=shares)


def check_every_way(game, position, depth):
    truth, nodes = recursion(game, position.state, depth)
    plain = search(game, position, algorithm="minimax", depth=depth)
    assert (plain.value, plain.nodes) == (pytest.approx(truth, abs=1e-12), nodes)
    assert plain.outcome is plain.plies_to_end is None
    assert plain.stop != "proven"
    for way, aids in itertools.product(WAYS, AIDS):
        found = search(game, position, depth=depth, **way, **aids)
        assert found.value == plain.value, (way, aids)
        assert aids or found.move == plain.move
    truth, nodes = recursion(game, position.state, depth, random_opponent=True)
    for aids in AIDS[:3]:
        found = search(game, position, algorithm="expectimax", depth=depth, **aids)
        assert found.value == pytest.approx(truth, abs=1e-12)
        assert aids or found.nodes == nodes


@pytest.mark.parametrize("maze", range(12))
def test_values_in_generated_games_are_a_plain_recursions(maze):
    game = make_game(f"{GAMES}:Maze", maze=maze)
    for depth in (2, 4):
        check_every_way(game, game.position(), depth)


def test_values_in_generated_trees_are_a_plain_recursions():
    for game in map(random_tree, range(40)):
        check_every_way(game, game.position(), 9)


@pytest.mark.parametrize(
    ("name", "way"),
    [
        ("einstein", {"algorithm": "minimax"}),
        ("einstein", {"chance_pruning": "star2"}),
        ("einstein", {"algorithm": "mcts", "playouts": 200}),
        *(
            pytest.param(name, way, marks=pytest.mark.slow)
            for name in ("einstein", f"{GAMES}:Maze", f"{DATA}/pig.py:Pig")
            for way in (
                {"chance_pruning": "star1"},
                {"chance_pruning": "star2", **AIDS[2]},
                {"algorithm": "expectimax", "table_mb": 1},
                {"algorithm": "mcts", "playouts": 200},
                {"algorithm": f"{GAMES}:averaging"},
                {"algorithm": f"{GAMES}:averaging", **AIDS[2]},
                {"algorithm": f"{GAMES}:one_roll_ahead"},
            )
        ),
    ],
)
def test_compiled_searches_count_as_interpreted_ones_do(name, way):
    game = make_game(name)
    for position in turns_in(game, random_line(game, 1))[:24:4]:
        compiled = search(game, position, True, depth=3, **way)
        assert compiled.compiled, compiled.why_interpreted
        assert counts(compiled) == counts(search(game, position, depth=3, **way))
        if "averaging" in way.get("algorithm", ""):
            assert compiled.value == pytest.approx(recursion(game, position.state, 3)[0])


def test_the_textbooks_tree_changes_its_move_when_its_leaves_are_stretched():
    dice = {"levels": ["max", "chance", "min"], "probabilities": [0.9, 0.1]}
    for (one, two, three, four), answer in {
        (1, 2, 3, 4): ("1", 2.1),
        (1, 20, 30, 400): ("2", 40.9),
    }.items():
        game = make_game("tree", leaves=[[[two] * 2, [three] * 2], [[one] * 2, [four] * 2]], **dice)
        found = search(game, game.position())
        assert (found.move, pytest.approx(found.value), found.depth) == (*answer, 2)


@pytest.mark.parametrize("name", ["uniform", "incremental"])
def test_a_ply_costs_branching_times_outcomes(name):
    for b, n, d in itertools.product((2, 3), (1, 4), (1, 3)):
        game = make_game(name, branching=b, outcomes=n)
        found = search(game, game.position(), algorithm="minimax", depth=d)
        assert found.leaves == b**d * n ** (d - 1)
        assert found.nodes == (1 + b) * sum((b * n) ** level for level in range(d))
        if name == "incremental":
            check_every_way(game, game.position(), d)


def test_expectimax_takes_a_win_for_a_score_and_proves_nothing():
    game = make_game("tictactoe")
    for position in random_line(game, 3)[3:6]:
        found = search(game, position, algorithm="expectimax", table_mb=1)
        assert found.value == pytest.approx(recursion(game, position.state, 9, True)[0])
        assert (found.outcome, found.stop) == (None, "exhausted")


def test_a_limit_stops_star2_at_any_node_and_spoils_no_later_search():
    game = make_game(f"{GAMES}:Maze", maze=5)
    settings = {"chance_pruning": "star2", "table_mb": 0.01, "ordering": "full"}
    truths = {depth: recursion(game, game.start, depth)[0] for depth in range(1, 8)}
    for nodes in range(1, 120, 3):
        searcher = Searcher(Agent(nodes=nodes, **settings), game, compiled=False)
        first, second = (search_once(searcher, game.position()) for _ in range(2))
        assert counts(first) == counts(second)
        assert first.nodes <= nodes
        assert not first.depth or first.value == pytest.approx(truths[first.depth])


def test_mcts_samples_outcomes_by_their_probabilities():
    dice = {"levels": ["max", "chance"], "probabilities": [0.8, 0.2]}
    game = make_game("tree", leaves=[[-1, 1], [1, -1]], **dice)
    found = search(game, game.position(), algorithm="mcts", playouts=3000)
    assert (found.move, found.pv, found.value) == ("2", ["2"], pytest.approx(0.6, abs=0.05))


def test_random_games_draw_among_some_outcomes_by_their_probabilities():
    levels = {"levels": ["max", "chance"], "probabilities": [0.1, 0.6, 0.3]}
    game, chance = make_game("tree", leaves=[[1, 2, 3]], **levels), random.Random(0)
    drawn = [random_move(game, game.position("1"), [0, 2], chance) for _ in range(2000)]
    assert drawn.count(0) / 2000 == pytest.approx(0.25, abs=0.03)


def test_the_judge_gives_the_expected_result_that_a_move_gave_up():
    game = make_game(f"{GAMES}:Maze", maze=2, length=5)
    judge, mistakes = Judge(game, None), 0
    judge.solver = Searcher(Agent(algorithm="solve", table_mb=0.1), game, compiled=False)
    for position in turns_in(game, [at for seed in range(5) for at in random_line(game, seed)]):
        for move in game.legal_moves(position):
            child, found = game.after(position, move).state, judge.judge(position, move)
            value = game.value_of_move(child, recursion(game, child, 9)[0])
            truth = recursion(game, position.state, 9)[0]
            assert (found.true_value, found.move_value) == pytest.approx((truth, value))
            assert found.mistake == (truth - value > 1e-9)
            assert found.true_outcome is None
            mistakes += found.mistake
    assert mistakes


@pytest.mark.parametrize(
    ("settings", "fault"),
    [
        ({"algorithm": "pvs", "depth": 2}, "cannot average"),
        ({"algorithm": "mcts", "playouts": 9, "proofs": True}, "nothing can be proven"),
        ({"evaluator": f"{GAMES}:too_sure", "depth": 1}, "returned 3, which outranks"),
        ({"algorithm": f"{DATA}/alphabeta_forms.py:negamax", "depth": 2}, "has dice"),
    ],
)
def test_what_makes_no_sense_with_dice_is_refused(settings, fault):
    game = make_game("einstein")
    with pytest.raises(InputError, match=fault):
        search(game, after_rolls(game, game.position(), 0), **settings)


def test_a_search_where_dice_are_rolled_is_refused_with_a_position_that_works():
    with pytest.raises(InputError, match=r"as in '[1-6]{6}/[1-6]{6}/[1-6]'"):
        Agent(depth=1).search(make_game("einstein"))


def test_a_line_too_long_to_hold_is_refused():
    game = make_game(f"{DATA}/pig.py:Pig")
    with pytest.raises(InputError, match="passed 256 plies"):
        search(game, game.position())


@pytest.mark.parametrize(
    ("chances", "fault"),
    [
        ("[(1, 0.5), (2, 0.4)]", "add up to 0.9"),
        ("[(1, 1.5), (2, -0.5)]", "the probability 1.5"),
        ("[(1, 0.5), (1, 0.5)]", "an outcome twice"),
        ("[1, 2]", r"not a list of \(outcome, probability\)"),
        ("[(1, float('nan'))]", "the probability nan"),
    ],
)
def test_wrong_probabilities_are_refused(chances, fault, tmp_path):
    wrong = f"class Wrong(Pig):\n def chances(self, state): return {chances} * state[3]\n"
    (tmp_path / "pig.py").write_text((DATA / "pig.py").read_text() + wrong)
    game = make_game(f"{tmp_path}/pig.py:Wrong")
    with pytest.raises(InputError, match=fault):
        search(game, game.position(), depth=2)


@pytest.mark.parametrize(("spec", "depth"), [("pig(winscore=12)", 4), ("backgammon", 2)])
def test_values_in_openspiels_games_are_its_own(spec, depth):
    theirs = pytest.importorskip("open_spiel.python.algorithms.minimax").expectiminimax
    game = make_game("openspiel", spec=spec)
    turns = turns_in(game, random_line(game, 2))
    for position in turns[-4:] if "pig" in spec else turns[:1]:
        inner = position.state.inner
        truth, _ = theirs(inner, depth, lambda _: 0, inner.current_player())
        assert search(game, position, depth=depth, chance_pruning="star2").value == pytest.approx(
            truth
        )


def test_einstein_is_openspiels_move_for_move_and_value_for_value():
    pyspiel = pytest.importorskip("pyspiel")
    theirs = pytest.importorskip("open_spiel.python.algorithms.minimax").expectiminimax
    game, spiel = make_game("einstein"), pyspiel.load_game("einstein_wurfelt_nicht")

    def board(inner):
        rows = str(inner).replace("__", ".").replace("|", " ").splitlines()
        return [row.split() for row in rows]

    def ours(state):
        return [row.split() for row in game.picture(state).splitlines()]

    set_ups = [game.play(game.start, outcome) for outcome in game.choices(game.start)]
    by_white = {str(ours(state)[2:]): state for state in set_ups}
    for seed in range(25):
        draw, inner = random.Random(seed), spiel.new_initial_state()
        for _ in range(2):
            inner.apply_action(draw.choice(inner.legal_actions()))
        rows = board(inner)
        whites = [[mark if mark[0] == "w" else "." for mark in row] for row in rows]
        black = "".join(mark[1] for row in rows for mark in row if mark[0] == "b")
        state = game.play(by_white[str(whites[2:])], black)
        while not inner.is_terminal():
            assert not game.is_over(state)
            assert ours(state) == board(inner)
            if inner.is_chance_node():
                face = draw.randrange(6)
                inner, state = inner.child(face), game.play(state, str(face + 1))
                continue
            children = {str(ours(game.play(state, move))): move for move in game.moves(state)}
            assert sorted(children) == sorted(
                str(board(inner.child(a))) for a in inner.legal_actions()
            )
            mover, before = inner.current_player(), (inner, state)
            inner = inner.child(draw.choice(inner.legal_actions()))
            state = game.play(state, children[str(board(inner))])
        assert game.is_over(state)
        assert inner.player_return(mover) == 1 == -game.result(state)
        found = search(game, game.position_at(before[1]), depth=2, evaluator="zero")
        assert found.value == pytest.approx(theirs(before[0], 2, lambda _: 0, mover)[0])
