"""A player gets its own turn and its own limits, and nothing more."""

import contextlib
import time
from pathlib import Path

import psutil
import pytest

from search import Agent, InputError, make_game
from search.agents.agent import make_player
from search.games.random_games import random_line

GAME = make_game("isolation")
TICKER = """
import os, subprocess, sys, threading, time
LOOP = "import os, time\\nwhile not time.sleep(0.002):"
LOOP += " open({log!r}, 'a').write(f'{{os.getpid()}} ')"
class P:
    def choose(self, game, state, limits):
        {start}
        while not os.path.exists({log!r}): time.sleep(0.01)
        return game.moves(state)[0]
"""


def player_of(tmp_path, source, game=GAME, **settings):
    (file := tmp_path / "agent.py").write_text(source)
    return contextlib.closing(
        make_player(Agent(player=f"{file}:P", **settings), game, hang_seconds=60)
    )


@pytest.mark.parametrize(
    "start",
    [
        "threading.Thread(target=exec, args=[LOOP, {}]).start()",
        "subprocess.Popen([sys.executable, '-c', LOOP])",
        "subprocess.run(['sh', '-c', '\"$0\" -c \"$1\" &', sys.executable, LOOP],"
        " start_new_session=True)",
    ],
    ids=["thread", "child", "daemon"],
)
def test_it_gets_no_cpu_outside_its_turn_or_after_its_game(tmp_path, start):
    log = tmp_path / "log"
    with player_of(
        tmp_path, TICKER.format(log=str(log), start=start + "; time.sleep(0.5)")
    ) as player:
        player.start_game(0)
        player.choose(GAME.position())
        time.sleep(0.1)
        ticks = log.read_text()
        time.sleep(0.2)
        assert log.read_text() == ticks
    assert not psutil.pid_exists(int(ticks.split()[0]))


@pytest.mark.parametrize("ends", [True, False])
def test_the_cpu_clock_charges_its_children(tmp_path, ends):
    source = f"""
import subprocess, sys
BURN = "import time\\nwhile time.process_time() < 0.3: pass\\n"
BURN += "print(flush=True)\\n{ends} or time.sleep(99)"
class P:
    def choose(self, game, state, limits):
        child = subprocess.Popen([sys.executable, "-c", BURN], stdout=subprocess.PIPE)
        child.stdout.readline()
        {ends} and child.wait()
        return game.moves(state)[0]
"""
    with player_of(tmp_path, source, clock="cpu") as player:
        player.start_game(0)
        assert player.choose(GAME.position()).result.seconds > 0.25


SPENDER = """
class P:
    def __init__(self, extra): self.extra = extra
    def choose(self, game, state, limits):
        move = game.moves(state)[0]
        try:
            while limits.nodes_left() > -self.extra: game.play(state, move)
        except Exception:
            pass
        return move
"""


@pytest.mark.parametrize("nodes", [1, 2, 500])
def test_a_class_may_use_its_node_limit_and_not_one_more(tmp_path, nodes):
    (file := tmp_path / "agent.py").write_text(SPENDER)
    exact, over = (Agent(player=f"{file}:P", nodes=nodes, options={"extra": n}) for n in (0, 1))
    assert exact.search(GAME).nodes == nodes
    with pytest.raises(InputError, match=f"timeout.*passed its limit of {nodes} nodes"):
        over.search(GAME)


@pytest.mark.parametrize("clock", ["wall", "cpu"])
@pytest.mark.parametrize("then", ["sum(range(10**12))", "while True: state.result(action)"])
def test_a_queued_move_is_played_whatever_the_agent_does_next(tmp_path, then, clock):
    source = f"""
from sample_players import DataPlayer
class P(DataPlayer):
    def get_action(self, state):
        self.context = (self.context or 0) + 1
        self.queue.put(action := state.actions()[self.context])
        {then}
"""
    game = make_game("isolation", rows=9, cols=11)
    with player_of(
        tmp_path, source, game, margin_ms=0, time_ms=300, clock=clock, nodes=50
    ) as player:
        player.start_game(0)
        choices = [player.choose(game.position()) for _ in range(2)]
    assert [choice.move for choice in choices] == [1, 2]
    assert {choice.result.nodes for choice in choices} == {50 if "result" in then else 1}


def test_a_number_from_a_connect_four_player_is_that_column(tmp_path):
    source = """
class P:
    def choose(self, game, state, limits):
        moves = game.moves(state)
        assert [game.name(state, move) for move in moves] == list(map(str, moves))
        assert sorted(game.ordered_moves(state)) == moves
        cells = [(game.play(state, n).other ^ state.mover).bit_length() - 1 for n in moves]
        assert [cell // 7 + 1 for cell in cells] == moves
        return moves[game.key(state) % len(moves)] + 0
"""
    game = make_game("connect4")
    with player_of(tmp_path, source, game) as player:
        for position in (
            position for seed in range(5) for position in random_line(game, seed)[:-1]
        ):
            player.start_game(0)
            columns = list(game.named_moves(position))
            assert (
                player.choose(position).result.move
                == columns[game.rules.key(position.state) % len(columns)]
            )
    Path(file := tmp_path / "middle.py").write_text("class P:\n    def choose(self, *_): return 4")
    assert Agent(player=f"{file}:P").search(game, "1111").move == "4"
