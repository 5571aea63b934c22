"""Chess, Othello and Go: their long checks, and their speed beside Stockfish and OpenSpiel."""

import json
import os
import re
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import against_openspiel
import pyspiel
from measuring import PLYLAB, Row, compared, in_turns, require

from experiments.formats.position_files import PositionFile
from search import Agent, make_game

ENGINE = {"ordering": "full", "table_mb": 64, "quiescence": 16}
RANDOM_GAMES = 2000


def rules():
    game, wrong, counts = make_game("chess", draws=False), 0, 0
    for case in json.loads((Path(__file__).parents[1] / "data/chess_perft.json").read_text())[
        "positions"
    ]:
        agent = Agent(algorithm="minimax", depth=max(map(int, case["counts"])), evaluator="zero")
        by_ply = agent.search(game, case["fen"]).nodes_by_ply
        counts += len(case["counts"])
        wrong += sum(by_ply[int(depth)] != count for depth, count in case["counts"].items())
    yield Row("Chess perft", f"{counts} counts", f"{wrong} wrong", "0", not wrong)
    for name in against_openspiel.GAMES:
        other_rules = against_openspiel.compare(name, RANDOM_GAMES)
        measured = f"{RANDOM_GAMES:,} random games, {other_rules} ended by another rule"
        yield Row(f"The moves and results of {name}; OpenSpiel", measured, "equal", "equal", True)


def speed(suites):
    yield _first_search()
    yield _go_playouts()
    stockfish = shutil.which("stockfish", path=f"{os.environ['PATH']}:/usr/games")
    if suites is None or stockfish is None:
        print(
            "The suites are left out: give --suites FOLDER, and install stockfish.", file=sys.stderr
        )
        return
    yield _fforum(suites / "fforum-1-19.obf")
    chess = make_game("chess")
    starts = list(PositionFile(suites / "wacnew.epd").reader(chess).read())
    yield _beside_stockfish(stockfish, chess, [start.position.board for start in starts[::10]])
    agent = Agent(time_ms=1000, **ENGINE)
    solved = sum(agent.search(chess, s.position.board).move in s.best_moves for s in starts)
    yield Row(
        "Win at Chess, a second each", f"{len(starts)} positions", str(solved), "270", solved >= 270
    )


def _first_search():
    words = [
        "game=chess",
        "agent.depth=1",
        *(f"agent.{key}={value}" for key, value in ENGINE.items()),
    ]
    with tempfile.TemporaryDirectory() as cache:
        began = time.perf_counter()
        environment = os.environ | {"PLYLAB_CACHE": cache}
        subprocess.run([PLYLAB, "search", *words], env=environment, check=True, capture_output=True)
        seconds = time.perf_counter() - began
    return Row(
        "A first chess search", "with an empty cache", f"{seconds:.0f} s", "30 s", seconds < 30
    )


def _go_playouts():
    game, agent, theirs = (
        make_game("go"),
        Agent(algorithm="mcts", nodes=2 * 10**6),
        pyspiel.load_game("go(board_size=9)"),
    )
    agent.search(game)  # compiles
    playouts = 5000

    def their_search():
        rollouts = pyspiel.RandomRolloutEvaluator(1, 0)
        pyspiel.MCTSBot(theirs, rollouts, 2**0.5, playouts, 1000, False, 0, False).step(
            theirs.new_initial_state()
        )
        return playouts

    medians = in_turns(lambda: agent.search(game).playouts, their_search, 7)
    return compared("MCTS, Go 9×9; OpenSpiel's C++ MCTSBot", "playouts/s", medians, 3)


def _fforum(file):
    game, right = make_game("othello", margin=True), 0
    lines = [line for line in file.read_text().splitlines() if line.strip()]
    for line, start in zip(lines, PositionFile(file).reader(game).read(), strict=True):
        result = Agent(algorithm="solve").search(game, start.position.board)
        margin = max(map(int, re.findall(r":([-+][0-9]+)", line)))
        right += result.value == margin and result.move in start.best_moves
    count = str(len(lines))
    return Row(
        "FForum's Othello endgames", "margin and move", str(right), count, right == len(lines)
    )


def _beside_stockfish(command, chess, boards):
    """Each side's rate is of its own count of nodes, over its own time in the search."""
    agent, ratios = Agent(time_ms=200, **ENGINE), []
    with subprocess.Popen(
        [command], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True, bufsize=1
    ) as engine:
        for _ in range(3):
            totals = [0, 0, 0, 0]
            for board in boards:
                ours = agent.search(chess, board)
                figures = ours.nodes, ours.seconds, *_stockfish_search(engine, board)
                totals = [total + figure for total, figure in zip(totals, figures, strict=True)]
            rates = totals[0] / totals[1], totals[2] / totals[3]
            ratios.append((*rates, rates[0] / rates[1]))
    medians = sorted(ratios, key=lambda ratio: ratio[2])[1]
    return compared("Chess, full ordering, table and quiescence; Stockfish", "nodes/s", medians, 5)


def _stockfish_search(engine, board):
    engine.stdin.write(f"ucinewgame\nposition fen {board}\ngo movetime 200\n")
    last = None
    while not (line := engine.stdout.readline()).startswith("bestmove"):
        require(line, "Stockfish ended")
        last = re.search(r"nodes ([0-9]+).* time ([0-9]+)", line) or last
    return int(last[1]), int(last[2]) / 1e3
