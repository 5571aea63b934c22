"""The traps of compiled code: stale caches, bounds, signals and copied pointers."""

import os
import pickle
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import search
from search import Agent, make_game
from search.agents.searcher import Searcher
from search.games.random_games import random_line
from search.jit.kernels import compile_kernel
from search.jit.system import WALL_CLOCK
from search.players.player import search_once
from search.runtime import meter, stopwatch

SEARCH = "from search import *; print(Agent(depth=1).search(make_game('isolation'), 'd4a1').value)"


def python(code, cwd=None, **environment):
    done = subprocess.run(
        [sys.executable, "-c", code],
        env={**os.environ, **environment},
        cwd=cwd,
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


@pytest.mark.slow
def test_the_cache_never_outlives_an_edit(tmp_path):
    shutil.copytree(Path(search.__file__).parent, tmp_path / "search")
    cache = {"PLYLAB_CACHE": str(tmp_path / "cache")}
    assert python(SEARCH, tmp_path, **cache) == "3.0"

    rules = tmp_path / "search/games/boards/isolation.py"
    rules.write_text(rules.read_text().replace("return count(", "return 10 * count("))
    assert python(SEARCH, tmp_path, **cache) == "30.0"


@pytest.mark.slow
def test_search_works_with_nowhere_to_cache(tmp_path):
    (tmp_path / "file").touch()
    assert python(SEARCH, PLYLAB_CACHE=str(tmp_path / "file")) == "3.0"


@pytest.mark.slow
def test_the_extremes_stay_in_bounds():
    code = """
from search import *
import pytest
for game, depth in [
    (make_game("uniform", branching=1), 256),
    (make_game("uniform", branching=1000), 2),
    (make_game("isolation", rows=16, cols=16), 3),
    (make_game("mnk", rows=8, cols=8, k=8), 2),
]:
    print(Agent(depth=depth, ties="random").search(game).depth)

from search.players.player import search_once
from search.agents.searcher import Searcher
game = make_game("isolation", rows=16, cols=16)
off_the_board = game.position()._replace(state=game.start._replace(other=257))
with pytest.raises(IndexError):
    search_once(Searcher(Agent(depth=2), game), off_the_board)
"""
    assert python(code, NUMBA_BOUNDSCHECK="1").split() == ["256", "2", "3", "2"]


def test_ctrl_c_reaches_a_compiled_search():
    code = """
import signal
from search import *
game = make_game("isolation")
Agent(depth=1).search(game)
signal.signal(signal.SIGALRM, signal.default_int_handler)
signal.setitimer(signal.ITIMER_REAL, 0.2)
try:
    Agent().search(game)
except KeyboardInterrupt:
    print("interrupted")
"""
    assert python(code) == "interrupted"


@pytest.mark.parametrize("name", ["chess", "connect4", "go", "mnk", "othello", "uniform"])
def test_a_game_can_be_pickled(name):
    assert pickle.loads(pickle.dumps(game := make_game(name))).start == game.start


@pytest.mark.slow
def test_a_game_that_has_been_searched_can_go_to_another_process(tmp_path):
    game = make_game("isolation", rows=9, cols=9)
    nodes = Agent(depth=4).search(game).nodes
    (tmp_path / "game").write_bytes(pickle.dumps(game))
    code = "import pickle, search; game = pickle.load(open('game', 'rb'))\n"
    assert python(code + "print(search.Agent(depth=4).search(game).nodes)", tmp_path) == str(nodes)


@pytest.mark.slow
def test_a_table_keeps_nothing_of_earlier_searches():
    code = f"""
from search import *
game = make_game("{Path(__file__).parents[2]}/data/plugins.py:Long", stones=10)
for _ in range(9):
    Agent(table_mb=1, depth=1).search(game)
print(Agent(table_mb=1).search(game).plies_to_end)
"""
    assert python(code) == "7"


@given(
    st.sampled_from(["minimax", "alphabeta", "pvs"]),
    st.sampled_from([("isolation", "improved"), ("isolation", "aggressive"), ("uniform", "zero")]),
    st.integers(5, 7),
    st.none() | st.integers(900, 3000),
    st.integers(0, 99),
)
@pytest.mark.slow
def test_the_unrolled_plies_change_nothing(algorithm, setup, depth, nodes, seed):
    game = make_game(
        setup[0], **({"rows": 5, "cols": 5} if setup[0] == "isolation" else {"height": 9})
    )
    agent = Agent(algorithm=algorithm, evaluator=setup[1], depth=depth, nodes=nodes, ties="random")
    root = random_line(game, seed)[3]
    fast, plain = (
        vars(search_once(Searcher(agent, game, compiled=mode), root, seed))
        for mode in (True, False)
    )
    for field in (
        "move",
        "value",
        "pv",
        "stop",
        "nodes_by_ply",
        "leaves",
        "cutoffs",
        "first_move_cutoffs",
    ):
        assert fast[field] == plain[field]


@pytest.mark.slow
def test_unrolled_plugins_keep_their_own_code_and_kind_of_number(tmp_path):
    game, values = make_game("uniform", branching=2), []
    for number, expression in enumerate(
        ["state.value % 1000", "state.value % 999", "state.value / 7"]
    ):
        (file := tmp_path / f"{number}.py").write_text(
            f"def score(game, state):\n    return {expression}\n"
        )
        agent = Agent(algorithm="minimax", depth=6, evaluator=f"{file}:score")
        fast, plain = (
            search_once(Searcher(agent, game, compiled=mode), game.position())
            for mode in (True, False)
        )
        assert (fast.compiled, fast.value, fast.pv) == (True, plain.value, plain.pv)
        values.append(fast.value)
    assert len(set(values)) == 3


@pytest.mark.parametrize(("ns_a_node", "nodes_between_polls"), [(10, 601), (50_000, 1)])
def test_the_clock_is_read_by_the_pace_of_the_search(monkeypatch, ns_a_node, nodes_between_polls):
    counts = meter.Meter(WALL_CLOCK, node_limit=10**9, deadline=10**15, poll_interval=256)
    monkeypatch.setattr(stopwatch, "now_ns", lambda clock: counts.nodes * ns_a_node)
    for _ in range(9):
        counts.nodes += counts.poll_interval
        meter.poll(counts)
    assert counts.next_poll - counts.nodes == nodes_between_polls


def test_more_cells_compile_nothing_more(rows_of):
    rows_of("searches", "game=uniform agent.depth=1")
    compiled = compile_kernel.cache_info().misses
    rows_of(
        "searches",
        "game=uniform game.branching=range(1,9) game.height=3,null "
        "agent.depth=1,2 agent.nodes=5,null",
    )
    assert compile_kernel.cache_info().misses == compiled


@pytest.mark.slow
def test_unrolled_plies_on_a_board_of_several_words():
    game, agent = make_game("isolation", rows=12, cols=13), Agent(algorithm="minimax", depth=5)
    fast, plain = (
        search_once(Searcher(agent, game, compiled=mode), game.position("l11b2"))
        for mode in (True, False)
    )
    assert (fast.value, fast.pv, fast.nodes_by_ply) == (plain.value, plain.pv, plain.nodes_by_ply)
