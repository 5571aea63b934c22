"""Each of these plug-ins could give a plausible wrong number."""

import shutil
from pathlib import Path

import pytest

from search import Agent, InputError, make_game
from search.agents.agent import InterpretedWarning
from search.runtime import clock_faults

PLUGINS = Path(__file__).parents[2] / "data" / "plugins"

COUNTING = """
import random
class Game:
    def __init__(self): self.calls, self.target = 0, {target}
    def start(self): return {start}
    def moves(self, s): self.calls += 1; return {moves}
    def play(self, s, m): return s + m
    def is_over(self, s): return s >= self.target
    def result(self, s): return {result}
"""
PURE = {"target": 30, "start": 0, "moves": [1, 2], "result": -1}


def test_round_to_places_is_pythons():
    agent = Agent(depth=1, evaluator=f"{PLUGINS}/rounding.py:score")
    with pytest.warns(InterpretedWarning, match="`round` with 2 arguments.*rounding.py:5"):
        assert agent.search(make_game("isolation"), "c5b6").value == -0.037


@pytest.mark.filterwarnings("ignore::search.agents.agent.InterpretedWarning")
def test_a_list_with_attributes_is_solved_rightly():
    game = make_game(f"{PLUGINS}/list_subclass.py:Fib", stones=5)
    result = Agent(algorithm="solve").search(game)
    assert (result.outcome, result.plies_to_end) == ("loss", 4)


def test_a_game_of_dice_is_refused():
    with pytest.raises(InputError, match="`play` is not a function of its arguments"):
        Agent(depth=12).search(make_game(f"{PLUGINS}/dice.py:Race"))


@pytest.mark.parametrize(
    ("part", "text", "method"),
    [
        ("start", "-random.randrange(10**9)", "start"),
        ("moves", "[1, 2] if self.calls < 20 else [1]", "moves"),
        ("moves", "random.sample([1, 2, 3], 3)", "moves"),
        ("result", "random.choice([-1, 0, 1])", "result"),
    ],
)
def test_any_rule_with_chance_or_a_memory_is_refused(tmp_path, part, text, method):
    (tmp_path / "game.py").write_text(COUNTING.format(**PURE | {part: text}))
    with pytest.raises(InputError, match=f"`{method}` is not a function"):
        Agent(depth=2).search(make_game(f"{tmp_path}/game.py:Game"))


@pytest.mark.parametrize(
    "body",
    [
        "time.sleep(0.02)",
        "with ThreadPoolExecutor() as pool: pool.submit(time.sleep, 0.02).result()",
    ],
)
def test_a_search_that_waits_off_the_clock_is_ended_with_a_warning(plylab, body):
    Path("waits.py").write_text(
        "import time\nfrom concurrent.futures import ThreadPoolExecutor\n"
        f"def score(game, state):\n    {body}\n    return 0\n"
    )
    agent = Agent(time_ms=50, evaluator="waits.py:score")
    with pytest.warns(UserWarning, match="agent.clock=wall|running interpreted") as caught:
        result = agent.search(make_game("isolation"), "d4c3")
    assert "agent.clock=wall" in str(caught[-1].message)
    assert result.stop == "time"
    assert result.seconds_waited > 0.05
    assert result.leaves < 20


def test_the_command_and_the_report_say_that_a_plugin_waited(plylab):
    shutil.copy(PLUGINS / "sleeps.py", ".")
    words = "game=isolation position=d4c3 agent.time_ms=5 agent.evaluator=sleeps.py:score"
    assert "agent.clock=wall" in plylab(f"search {words}").err
    assert "clock=wall" not in plylab(f"search {words} agent.clock=wall").err
    assert "Off the clock" in "".join(plylab(f"run searches {words} ray.workers=0 out=run")[1:])
    assert plylab("reproduce run --trust ray.workers=0").code == 0


def test_a_coarse_cpu_clock_is_noticed(plylab, monkeypatch, request):
    fine = clock_faults.now_ns
    monkeypatch.setattr(clock_faults, "now_ns", lambda clock: fine(clock) // 10**7 * 10**7)
    clock_faults.cpu_tick_ms.cache_clear()
    request.addfinalizer(clock_faults.cpu_tick_ms.cache_clear)
    assert "ticks of 10 ms" in plylab("search game=tictactoe agent.time_ms=5").err
    assert "ticks" not in plylab("search game=tictactoe agent.time_ms=500").err
    said = "".join(plylab("run searches game=tictactoe agent.time_ms=5 ray.workers=0")[1:])
    assert "warning: this machine's CPU clock" in said
    assert "Coarse clock" in said


@pytest.mark.parametrize("spec", ["chess(chess960=true)", "go(board_size=0)"])
def test_an_openspiel_game_that_cannot_be_searched_is_refused(plylab, spec):
    outcome = plylab(f"search game=openspiel 'game.spec={spec}' agent.depth=1")
    assert outcome.code == 2
    assert "game.spec" in outcome.err
