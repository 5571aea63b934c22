"""Matches of games with dice."""

import functools
from pathlib import Path

import pandas as pd
import pytest

from analysis import check_claims, load_run, summarize
from search import Agent, make_game
from search.agents.searcher import Searcher
from search.games.contract import Position
from search.games.dice import dice_seed
from search.games.random_games import random_line, turns_in
from search.players.player import Choice
from search.players.python_games import Seat, play_game

DATA = Path(__file__).parents[1] / "data"
MAZE = f"{DATA}/dice_games.py:Maze"


def test_both_games_of_a_pair_get_the_same_dice_and_each_pair_is_a_sample(rows_of):
    run = rows_of(
        "matches",
        "game=einstein agent.depth=2 opponent.depth=1 agent.ties=first opponent.ties=first "
        "opening_plies=0 pairs=40",
    )
    names = run.games["moves"].str.split("/")
    rolls = [[*game[:2], *game[2::2]] for game in names]
    for first, second in zip(rolls[::2], rolls[1::2], strict=True):
        assert first[: len(second)] == second[: len(first)]
    assert len({tuple(game[:8]) for game in rolls}) == 40
    assert len(run.moves) == sum(len(game) // 2 - 1 for game in names)
    (cell,) = summarize(run.games).to_dict("records")
    assert cell["score_high"] - cell["score_low"] < 0.3
    assert set(run.moves["stop"]) <= {"depth", "exhausted"}


def test_a_compiled_game_with_dice_is_the_one_that_python_referees(rows_of):
    keys = "game=einstein agent.depth=2 opponent.algorithm=mcts opponent.playouts=30 pairs=6"
    whole, stepwise = (rows_of("matches", f"{keys} {more}") for more in ("", "agent.margin_ms=1e6"))
    assert whole.games["moves"].tolist() == stepwise.games["moves"].tolist()
    columns = ["ply", "side", "move", "value", "depth", "nodes", "stop"]
    assert whole.moves[columns].astype(str).equals(stepwise.moves[columns].astype(str))


def test_two_players_who_hold_at_20_give_the_published_odds():
    class HoldAt20:
        def start_game(self, seed): ...

        def choose(self, position):
            mine, _, total, *_ = position.state
            return Choice(int(total >= 20 or mine + total >= 100))

    game, seats = make_game(f"{DATA}/pig.py:Pig"), [Seat(HoldAt20(), 0)] * 2
    played = [
        play_game(game, game.position(), seats, lambda *_: None, dice=dice_seed(seed))
        for seed in range(250)
    ]
    assert sum(one.score for one in played) / 250 == pytest.approx(0.5347, abs=0.1)
    faces = [name for one in played for name in game.names_in(one.position) if name.isdigit()]
    for face in "123456":
        assert faces.count(face) / len(faces) == pytest.approx(1 / 6, abs=0.01)


@pytest.mark.slow
def test_intervals_cover_a_score_that_is_worked_out_exactly(rows_of):
    game = make_game(MAZE, maze=5, length=12)
    players = [Searcher(Agent(depth=depth), game, compiled=False) for depth in (3, 1)]

    @functools.cache
    def agents_score(state, mover):
        if game.is_over(state):
            return (1 + game.result(state) * (-1) ** mover) / 2
        ways = game.chances(state) or [(players[mover].choose(Position((), state)).move, 1)]
        children = [(game.play(state, way), share) for way, share in ways]
        return sum(
            share * agents_score(child, mover ^ (not game.rules.moved_again(child)))
            for child, share in children
        )

    exact = (agents_score(game.start, 0) + agents_score(game.start, 1)) / 2
    keys = f"game={MAZE} game.maze=5 game.length=12 agent.depth=3 opponent.depth=1 opening_plies=0"
    run = rows_of(
        "matches", f"{keys} agent.ties=first opponent.ties=first seed=range(60) pairs=150"
    )
    table = summarize(run.games)
    assert table["score"].std() > 0.005
    assert ((table["score_low"] <= exact) & (exact <= table["score_high"])).sum() >= 54
    assert table["score"].mean() == pytest.approx(exact, abs=3 * table["score"].sem())


def test_a_stored_game_replays_with_its_rolls_and_reproduces(plylab):
    code, _, err = plylab(
        "run matches game=einstein agent.depth=2 opponent=random pairs=30 ray.workers=0 out=run"
    )
    assert code == 0, err
    assert "as wide as" in Path("run/report.html").read_text()
    game = load_run("run").games.iloc[0]
    shown = plylab(f"replay run {game['trial']}:1 --why").out
    assert f"after {game['plies']} plies" in shown
    assert shown.count("the dice give") == (game["plies"] - 3) // 2
    assert plylab("export run boards.csv --frame positions").code == 0
    boards = pd.read_csv("boards.csv", dtype=str)
    assert (boards["board"].str.count("/") + 1).tolist() == boards["ply"].astype(int).tolist()
    assert plylab("reproduce run ray.workers=0").code == 0
    assert (
        "the dice give"
        in plylab("play game=einstein agent.depth=1 opponent=random judge=false").out
    )


def test_the_formulas_for_trees_without_dice_are_not_applied_to_those_with(rows_of):
    keys = "game=uniform game.outcomes=2 agent.algorithm=minimax agent.depth=1,2,3,4 repeats=2"
    assert not check_claims(rows_of("searches", keys))


def test_rescaling_changes_moves_only_with_dice_and_fails_on_rows_that_say_otherwise(rows_of):
    run = rows_of("rescaling", "repeats=10")
    assert check_claims(run)["rescaling"].verdict == "holds"
    moves = run.searches["move"].mask(run.searches["agent_evaluator"] == "cubed", "1")
    wrong = run.with_searches(run.searches.assign(move=moves))
    assert check_claims(wrong)["rescaling"].verdict == "fails"


def test_a_tree_is_drawn_with_its_probabilities(plylab):
    tree = "tree game=tree game.leaves=[[[2,2],[3,3]],[[1,1],[4,4]]] game.levels=[max,chance,min]"
    out = plylab(f"{tree} game.probabilities=[0.9,0.1] --pdf tree.pdf --html tree.html").out
    assert all(text in out for text in ("CHANCE  2.1", "CHANCE  1.3", "1 (0.9)"))
    assert "must add up to 1" in plylab(f"{tree} game.probabilities=[0.9,0.2]").err
    assert "average the outcomes" in " ".join(plylab(f"{tree} --exercise").out.split())


def test_a_clock_for_the_game_is_shared_among_moves_and_not_rolls():
    game = make_game("einstein")
    lines = [random_line(game, seed) for seed in range(50)]
    moves_a_side = sum(len(turns_in(game, line)) for line in lines) / len(lines) / 2
    first_turn = turns_in(game, lines[0])[0]
    player = Searcher(Agent(game_time_ms=1000, depth=1), game, compiled=False)
    allowed = player.choose(first_turn).result.seconds_allowed
    assert allowed == pytest.approx(1 / moves_a_side, rel=0.2)
