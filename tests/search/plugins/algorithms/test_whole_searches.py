"""A whole search is counted and limited, compiled or not, and can be run again exactly."""

import math
import re
from pathlib import Path

import psutil
import pytest

from analysis import check_claims, load_run
from search import WIN, Agent, InputError, make_game
from search.agents.searcher import Searcher
from search.games.random_games import random_line
from search.players.player import search_once
from search.plugins.algorithms.checked_game import CheckedGame
from search.plugins.algorithms.views import GameView
from search.plugins.classes.counted_game import CountedGame
from search.plugins.users_game import METHODS
from search.runtime.budget import ClockStop

ROOT = Path(__file__).parents[4]
MINE = ROOT / "tests/data/whole_searches.py"
ISOLATION = make_game("isolation", rows=5, cols=5)
GAMES = [make_game("isolation", rows=4, cols=5), make_game("connect4", rows=4, cols=4)]
IS_COMPILED = [False, pytest.param(True, marks=pytest.mark.slow)]


@pytest.fixture(scope="module")
def examples(tmp_path_factory):
    folder, page = tmp_path_factory.mktemp("manual"), ROOT / "docs/writing-a-whole-search.md"
    for source, name in re.findall(r"```python\n(# (\S+).*?)```", page.read_text(), re.DOTALL):
        assert len(source.splitlines()) < 60
        (folder / name).write_text(source)
    return folder


def searcher_of(algorithm, game, compiled=False, stops=None, **settings):
    agent = Agent(algorithm=algorithm, **settings)
    searcher = Searcher(agent, game, compiled=compiled, clock_stops=stops)
    assert not (compiled and searcher.why_interpreted)
    return searcher


class Node:
    """The independent versions keep a tree of objects, and work out its numbers afresh."""

    def __init__(self, game, state, move=None):
        self.game, self.state, self.move, self.children = game, state, move, []

    def expand(self):
        game = self.game
        self.children = [Node(game, game.play(self.state, m), m) for m in game.moves(self.state)]
        return len(self.children)

    def numbers(self, is_ours):
        if self.game.is_over(self.state):
            is_won = self.game.result(self.state) == (1 if is_ours else -1)
            return (0, math.inf) if is_won else (math.inf, 0)
        if not self.children:
            return 1, 1
        proofs, disproofs = zip(
            *(child.numbers(not is_ours) for child in self.children), strict=True
        )
        return (min(proofs), sum(disproofs)) if is_ours else (sum(proofs), min(disproofs))

    def value(self):
        if self.children:
            return max(-child.value() for child in self.children)
        if self.game.is_over(self.state):
            return WIN * self.game.result(self.state)
        return self.game.default_evaluator().score(self.game.rules, self.state)


def plain_proof_numbers(game, state):
    root, nodes, expansions = Node(game, state), 1, 0
    while all(root.numbers(True)):
        node, is_ours = root, True
        while node.children:
            costs = [child.numbers(not is_ours)[not is_ours] for child in node.children]
            node, is_ours = node.children[costs.index(min(costs))], not is_ours
        nodes, expansions = nodes + node.expand(), expansions + 1
    return nodes, expansions, root.numbers(True)[0] == 0


def plain_best_first(game, state, limit):
    root, nodes, answer = Node(game, state), 1, None
    while True:
        node = root
        while node.children:
            node = min(node.children, key=Node.value)
        if game.is_over(node.state):
            return nodes, answer
        if (nodes := nodes + node.expand()) > limit:
            return limit, answer
        answer = min(root.children, key=Node.value).state, root.value()


def late_positions(game):
    return [
        line[-back] for seed in range(4) if (line := random_line(game, seed)) for back in (3, 5)
    ]


@pytest.mark.parametrize("compiled", IS_COMPILED)
@pytest.mark.parametrize("game", GAMES, ids=lambda game: game.name)
def test_proof_numbers_as_an_independent_version_counts_them(examples, game, compiled):
    searcher = searcher_of(f"{examples}/proof_numbers.py:proof_numbers", game, compiled)
    solver = Searcher(Agent(), game, compiled=False)
    for position in [late for late in late_positions(game) if len(late.moves) > 5]:
        found = search_once(searcher, position)
        counts = found.nodes, found.tally_expansions, found.outcome == "win"
        assert counts == plain_proof_numbers(game, position.state)
        assert counts[2] == (search_once(solver, position).outcome == "win")


@pytest.mark.parametrize("compiled", IS_COMPILED)
@pytest.mark.parametrize("game", GAMES, ids=lambda game: game.name)
def test_best_first_minimax_as_an_independent_version_counts_it(examples, game, compiled):
    searcher = searcher_of(f"{examples}/best_first.py:best_first", game, compiled, nodes=120)
    for position in random_line(game, 1)[2:-1]:
        found = search_once(searcher, position)
        answer = game.play(position.state, found.move), found.value
        assert (found.nodes, answer) == plain_best_first(game, position.state, 120)
        assert (found.leaves, found.depth, found.nodes_by_ply) == (found.nodes - 1, None, [])


@pytest.mark.slow
@pytest.mark.parametrize(
    ("name", "limit"), [("uct", "nodes"), ("flat", "nodes"), ("flat", "playouts")]
)
def test_compiled_is_interpreted_and_the_seed_decides(name, limit):
    limits = {"nodes": 2000} if limit == "nodes" else {"playouts": 60}
    both = [
        searcher_of(f"{MINE}:{name}", ISOLATION, compiled, **limits) for compiled in (True, False)
    ]
    found = [
        [(one.move, one.value, one.nodes, one.tally_playouts) for one in results]
        for searcher in both
        for results in [[search_once(searcher, ISOLATION.position("c3a1"), s) for s in range(6)]]
    ]
    assert (found[0] == found[1], len(set(found[0])) > 1) == (True, True)


@pytest.mark.parametrize("compiled", IS_COMPILED)
@pytest.mark.parametrize("name", ["uct", "flat", "by_the_clock", "idle"])
def test_a_timed_search_replays_whatever_it_does_with_the_clock(name, compiled):
    root, algorithm = ISOLATION.position("c3a1"), f"{MINE}:{name}"
    first = search_once(searcher_of(algorithm, ISOLATION, compiled, time_ms=3), root, 7)
    stops = [ClockStop(first.nodes, first.seconds_allowed, first.clock_marks or ())]
    again = search_once(searcher_of(algorithm, ISOLATION, compiled, stops, time_ms=3), root, 7)
    assert vars(again) | {"seconds": 0} == vars(first) | {"seconds": 0}


def test_a_tree_with_nothing_to_add_ends_and_a_silent_search_plays_the_first_move():
    root = ISOLATION.position("c3a1")
    names = list(ISOLATION.named_moves(root))
    idle = search_once(searcher_of(f"{MINE}:idle", ISOLATION, nodes=99), root)
    assert (idle.move, idle.value, idle.stop, idle.nodes) == (names[-1], 0.5, "exhausted", 1)
    silent = search_once(searcher_of(f"{MINE}:silent", ISOLATION, nodes=99), root)
    assert (silent.move, silent.depth, silent.stop, silent.nodes) == (names[0], 0, "nodes", 99)


@pytest.mark.parametrize(
    ("name", "settings", "message"),
    [
        ("illegal", {}, "returned 99, which is not a legal move"),
        ("uct", {"nodes": 9, "table_mb": 1}, "it is a whole search"),
        ("uct", {"nodes": 9, "settle": 2}, "settle=2 cannot be added"),
        ("uct", {"nodes": 9, "options": {"d": 1}}, "did you mean c"),
    ],
)
def test_bad_input_is_named(name, settings, message):
    with pytest.raises(InputError, match=message):
        search_once(searcher_of(f"{MINE}:{name}", ISOLATION, **settings), ISOLATION.position())


@pytest.mark.slow
def test_a_limit_frees_the_tree():
    game, memory = make_game("isolation"), psutil.Process().memory_info
    searcher = searcher_of(f"{MINE}:solver", game, True, nodes=200)
    before = memory().rss
    assert {search_once(searcher, game.position("c3a1")).stop for _ in range(300)} == {"nodes"}
    assert memory().rss - before < 50 * 2**20  # its arrays come to 480 MB


@pytest.mark.parametrize("key", ["algorithm", "player"])
@pytest.mark.filterwarnings("ignore:running interpreted")
def test_a_reported_value_stands_only_for_its_own_move(tmp_path, key):
    (file := tmp_path / "fickle.py").write_text("""
def search(game, state, limits, played=0):
    moves = dict(enumerate(game.moves(state)))
    game.report(moves[0], 7)
    return moves[played]
""")
    agents = [Agent(**{key: f"{file}:search"}, options={"played": played}) for played in (0, 1)]
    assert [agent.search(ISOLATION, "c3a1").value for agent in agents] == [7, None]


def test_every_kind_of_game_has_every_method():
    assert not CheckedGame.__abstractmethods__ | CountedGame.__abstractmethods__
    assert set(METHODS) - set(dir(GameView)) == {"name"}  # which has text, and so is not compiled


@pytest.mark.slow
def test_a_class_may_report_and_tally_too():
    result = Agent(player=f"{MINE}:Reporter", nodes=30).search(ISOLATION, "c3a1")
    assert (result.nodes, result.leaves, result.tally_tries) == (30, 29, 29)
    child = ISOLATION.play(ISOLATION.position("c3a1").state, result.move)
    assert result.value == -ISOLATION.default_evaluator().score(ISOLATION.rules, child)


@pytest.mark.slow
def test_a_run_has_its_tallies_as_measures_and_reproduces_on_a_clock(plylab):
    Path("study.yaml").write_text(f"""
studies:
  alone:
    kind: search
    game: isolation_5x5
    agent: {{algorithm: "{MINE}:uct", nodes: [200, 800, 3200]}}
    opening_plies: 2
    repeats: 12
    plot: {{y: tally_playouts}}
  timed:
    kind: match
    game: isolation_5x5
    agent: {{algorithm: ["{MINE}:by_the_clock", "{MINE}:silent"], game_time_ms: 10}}
    opponent: {{algorithm: "{MINE}:uct", time_ms: 0.5}}
    pairs: 3
hypotheses:
  more: {{study: alone, measure: tally_playouts, rises_with: agent.nodes}}
""")
    code, out, err = plylab("run study.yaml ray.workers=0 out=run")
    assert (code, "No move: a limit stopped" in out + err) == (0, True)
    run = load_run("run")
    assert check_claims(run)["more"].verdict == "holds"
    assert run.moves["compiled"].all()
    assert (run.moves.loc[run.moves["side"] == "opponent", "tally_playouts"] > 0).any()
    assert "Identical" in plylab("reproduce run --trust ray.workers=0").out


@pytest.mark.slow
@pytest.mark.parametrize("command", ["search", "run searches ray.workers=0 out=run"])
def test_a_hang_in_compiled_code_ends(plylab, command):
    code, out, err = plylab(f"{command} agent.algorithm={MINE}:hangs_late guard.hang_seconds=1")
    assert (code > 0, "no progress for 1 s" in out + err) == (True, True)


@pytest.mark.parametrize("command", ["search", "tree", "run searches ray.workers=0"])
@pytest.mark.parametrize("is_loading", [False, True])
@pytest.mark.slow
def test_a_hang_before_any_trial_ends_with_its_line(plylab, command, is_loading):
    loop = "def search(game, evaluate, state, depth):\n    while True: pass\n"
    Path("loops.py").write_text(loop + "search(0, 0, 0, 0)" * is_loading)
    keys = "agent.algorithm=loops.py:search agent.depth=2 guard.hang_seconds=1"
    if command == "tree" and not is_loading:
        Path("loops.py").write_text(
            loop + "    return -search(game, evaluate, game.play(state, 0), 1)"
        )
    code, _, err = plylab(f"{command} {keys}")
    assert (code, "loops.py:2 `while True: pass`" in err) == (2, True)
