"""What the rows of a sweep say."""

import json
from pathlib import Path

import pandas as pd
import pytest

from analysis import load_run
from analysis.runs.format import UNREPEATABLE
from analysis.tables.summaries import study_table
from experiments.execution import move_rows, setups, trials
from search import Agent, make_game
from search.values import WIN

PLUGINS = Path(__file__).parents[2] / "data/plugins.py"


def test_a_row_can_be_searched_again_from_the_command_line(rows_of, plylab):
    setup = "game=incremental agent.depth=4 agent.ties=random"
    for row in rows_of("searches", f"{setup} opening_plies=2 repeats=3").searches.itertuples():
        again = json.loads(
            plylab(f"search --json {setup} position={row.position} seed={row.trial_seed}").out
        )
        assert (again["nodes"], again["value"], again["pv"]) == (row.nodes, row.value, list(row.pv))


def test_a_trial_is_the_same_alone_and_in_a_batch(rows_of):
    setup = "game=isolation_5x5 opening_plies=2 agent.ties=random"
    alone = rows_of("searches", f"{setup} agent.nodes=300").searches.drop(columns="seconds")
    batch = rows_of("searches", f"{setup} agent.nodes=7,300,900 repeats=9").searches
    assert batch[batch["trial"].isin(alone["trial"])].drop(columns="seconds").to_csv(
        index=False
    ) == alone.to_csv(index=False)


def test_factors_have_typed_columns(rows_of):
    run = rows_of("searches", "game=uniform,tictactoe agent.time_ms=1000 agent.depth=2")
    types = run["searches"].dtypes.astype(str)
    assert types[
        ["game_branching", "agent_depth", "agent_time_ms", "agent_deepening"]
    ].tolist() == [
        "Int64",
        "int64",
        "float64",
        "bool",
    ]
    assert run.searches["trial_seed"].max() < 2**53
    assert run.iterations["depth"].tolist() == [1, 2, 1, 2]
    assert run.iterations.groupby("trial")["nodes"].sum().to_dict() == dict(
        zip(run.searches["trial"], run.searches["nodes"], strict=True)
    )


@pytest.mark.parametrize("opening_plies", [1, 2])
def test_games_are_paired_legal_and_scored_for_the_agent(rows_of, opening_plies):
    run = rows_of(
        "matches", f"agent.depth=2 opponent=random pairs=20 opening_plies={opening_plies}"
    )
    game = make_game("tictactoe")
    assert run.games["moved_first"].tolist() == [True, False] * 20
    assert (run.games.groupby("trial")["opening"].nunique() == 1).all()
    for row in run.games.itertuples():
        moves = run.moves[
            (run.moves["trial"] == row.trial) & (run.moves["moved_first"] == row.moved_first)
        ]
        assert row.opening + "".join(moves["move"]) == row.moves
        assert moves["ply"].tolist() == list(range(opening_plies, row.plies))
        assert (moves["side"].iat[0] == "agent") == row.moved_first
        drawn = Agent().search(game, row.moves).outcome == "draw"
        assert row.score == (0.5 if drawn else moves["side"].iat[-1] == "agent")
    assert set(run.moves.loc[run.moves["side"] == "opponent", "nodes"]) == {1}


def test_perfect_players_draw(rows_of):
    games = rows_of("matches", "opening_plies=0 pairs=10").games
    assert set(games["score"]) == {0.5}
    assert games["moves"].nunique() > 10


def test_a_game_in_which_the_guard_fired_is_void(rows_of):
    games = rows_of("matches", "game=isolation agent.depth=1 guard.nodes=1000 pairs=2").games
    assert set(games["ending"]) == {"guard"}
    assert games["score"].isna().all()
    assert set(games["fault_side"]) == {"opponent"}
    assert games["fault_detail"].isna().all()


def test_a_trial_that_raises_is_recorded_and_the_rest_finish(plylab, monkeypatch):
    play = trials._pair
    monkeypatch.setattr(
        trials, "_pair", lambda trial, *rest: 1 / 0 if trial.number == 1 else play(trial, *rest)
    )
    code, out, _ = plylab("run matches pairs=3 ray.workers=0 out=a")
    assert code == 1
    assert "Failed: 1 of 3 trials" in out


def test_searches_are_judged_against_the_solved_game(rows_of):
    run = rows_of("searches", "position=a1b1b2c1,a1b2c3 agent.nodes=1 judge=true")
    columns = ["position", "move", "true_outcome", "true_plies_to_end", "move_value", "mistake"]
    slower_win, still_drawn = run.searches[columns].to_numpy().tolist()
    assert slower_win == ["a1b1b2c1", "a2", "win", 1, WIN - 3, False]
    assert (still_drawn[:3], still_drawn[4:]) == (["a1b2c3", "b1", "draw"], [0, False])
    corner = rows_of("searches", "position=b2a1c3b1 agent=random repeats=30 judge=true")
    assert (corner.searches["mistake"] == (corner.searches["move"] != "c1")).all()
    cell = study_table(corner, "searches").iloc[0]
    assert cell["mistake_rate"] == pytest.approx(corner.searches["mistake"].mean())


def test_a_perfect_player_makes_no_mistakes_and_a_random_one_does(rows_of):
    moves = rows_of("matches", "agent.algorithm=solve opponent=random judge=true pairs=10").moves
    assert moves.groupby("side")["mistake"].any().to_dict() == {"agent": False, "opponent": True}


def test_a_match_follows_a_side_that_moves_twice(rows_of):
    run = rows_of(
        "matches", "game=openspiel game.spec=dots_and_boxes agent.depth=2 opponent=random pairs=5"
    )
    game = make_game("openspiel", spec="dots_and_boxes")
    for row in run.games.itertuples():
        agent = game.position(row.opening).state.inner.current_player() ^ (not row.moved_first)
        assert row.score == (game.position(row.moves).state.inner.returns()[agent] + 1) / 2


@pytest.mark.slow
def test_a_game_that_goes_round_in_circles_is_void(rows_of):
    games = rows_of(
        "matches", f"game={PLUGINS}:Circling agent=random opponent=random pairs=1"
    ).games
    assert set(games["ending"]) == {"guard"}
    assert set(games["fault_detail"]) == {"it had not ended after 10,000 plies"}
    assert games["fault_side"].isna().all()


def test_an_unfair_match_is_warned_of_before_and_after(plylab):
    sides = f"agent.evaluator={PLUGINS}:with_text agent.time_ms=0.1 opponent.time_ms=0.1"
    code, out, err = plylab(f"run matches game=isolation_5x5 {sides} pairs=2 ray.workers=0 out=a")
    assert (code, err.count("running interpreted"), err.count("unfair")) == (0, 1, 1)
    assert "Unfair: matches" in out
    compiled = load_run("a").moves.groupby("side")["compiled"].agg(set).to_dict()
    assert compiled == {"agent": {False}, "opponent": {True}}


def test_a_run_keeps_its_plugins_and_an_edit_makes_a_new_run(plylab, assert_same_rows):
    command = "run searches agent.depth=2 'agent.evaluator=é a.py:score' ray.workers=0"
    for worth in (1, 2):
        Path("é a.py").write_text(
            f"def score(game, state, **any):\n    return {worth} * any['x']\n"
        )
        assert plylab(f"{command} agent.params.x=1.5").code == 0
    runs = {load_run(folder).searches["value"].iat[0]: folder for folder in Path("runs").iterdir()}
    assert set(runs) == {1.5, 3}
    Path("é a.py").unlink()
    assert plylab(f"run {runs[1.5]}/config.yaml out=again --trust ray.workers=0").code == 0
    assert_same_rows(load_run("again"), load_run(runs[1.5]))


def test_every_field_of_a_result_has_its_column(rows_of):
    fields = set(vars(Agent(depth=1).search(make_game("tictactoe")))) - {"iterations"}
    assert fields <= set(rows_of("searches").searches)


MATCH = "game=isolation_5x5 agent.depth=3 opponent.nodes=40 opponent.time_ms=1e6 pairs=3"


OWN = PLUGINS.with_name("own_code.py")
OWN_MATCHES = [
    f"game=isolation_5x5 agent.algorithm={OWN}:textbook agent.depth=3 opponent.depth=2",
    f"game=isolation_5x5 agent.algorithm={OWN}:reducing agent.nodes=30,300 opponent=random",
    f"game=isolation_5x5 agent.algorithm={OWN}:textbook agent.depth=9 guard.nodes=200",
    f"game=incremental agent.depth=2 opponent.algorithm={OWN}:no_window opponent.nodes=1,50",
    f"game=othello agent.algorithm={OWN}:reducing agent.depth=3 agent.ordering=static "
    f"opponent.algorithm={OWN}:textbook opponent.depth=2 opponent.ties=first",
    "game=isolation_5x5 agent.algorithm=mcts agent.nodes=1,2,9,300 agent.proofs=false,true "
    "agent.ties=first,random opponent.algorithm=mcts opponent.playouts=1,40 opponent.depth=null,2",
    "game=othello game.rows=4 game.cols=4 agent.algorithm=mcts agent.playouts=500 "
    "agent.proofs=true opponent=random",
    f"game={PLUGINS}:Nim game.heaps=[3,5,7] opening_plies=1 agent.depth=1,3 agent.ties=random "
    "opponent.algorithm=mcts,random opponent.nodes=50 adjudicate.lead=null,6.1",
    f"game={PLUGINS}:HookedNim opening_plies=0 agent.ordering=full opponent.depth=1",
]


@pytest.mark.parametrize(
    "match",
    [
        MATCH,
        OWN_MATCHES[0] + " pairs=5",
        *(pytest.param(f"{match} pairs=20", marks=pytest.mark.slow) for match in OWN_MATCHES[1:]),
    ],
    ids=range(10),
)
def test_compiled_and_python_games_fill_the_same_columns(rows_of, monkeypatch, match):
    with monkeypatch.context() as patch:
        patch.setattr(trials, "play_game", lambda *_: pytest.fail("a game was played in Python"))
        compiled = rows_of("matches", match)
    monkeypatch.setattr(setups, "can_play_compiled", lambda *_: False)
    in_python = rows_of("matches", match)
    assert compiled.games["error"].isna().all()
    for ours, theirs in ((compiled[name], in_python[name]) for name in ("games", "moves")):
        pd.testing.assert_frame_equal(ours.isna(), theirs.isna())
        same = ours.columns.difference(UNREPEATABLE)
        pd.testing.assert_frame_equal(ours[same], theirs[same], check_exact=True)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("moves", "names", "error"),
    [
        ("[1, 2, 1] if state == 5 else [1, 2]", "str(move)", "two moves that are the same"),
        ("[1, 2, 3] if state == 5 else [1, 2]", "'abb'[move - 1]", "have the same name"),
        ("[1, 3] if state == 5 else [1, 2]", "'abb'[move - 1]", ""),
    ],
)
def test_a_compiled_plugin_game_is_held_to_distinct_names(rows_of, tmp_path, moves, names, error):
    (tmp_path / "race.py").write_text(
        "class Race:\n"
        "    def start(self): return 7\n"
        f"    def moves(self, state): return {moves}\n"
        "    def play(self, state, move): return state - move\n"
        "    def is_over(self, state): return state <= 0\n"
        "    def result(self, state): return -1\n"
        f"    def move_name(self, move): return {names}\n"
    )
    words = "opening_plies=0 pairs=1 agent.depth=1 opponent.depth=1"
    words += " agent.ties=first opponent.ties=first"
    run = rows_of("matches", f"game={tmp_path}/race.py:Race {words}")
    assert error in run.games["error"].fillna("").iat[0]
    assert run.moves["compiled"].all()
    assert run.games["error"].isna().all() == (not error)


def test_a_column_that_nothing_fills_is_an_error(rows_of, monkeypatch):
    monkeypatch.setattr(move_rows, "MOVE_COLUMNS", (*move_rows.MOVE_COLUMNS, "reductions"))
    with pytest.raises(KeyError, match="reductions"):
        rows_of("matches", MATCH)


def test_the_first_move_of_a_users_algorithm_in_each_game_is_held_to_minimax(rows_of):
    moves = rows_of("matches", OWN_MATCHES[0] + " pairs=3").moves
    checked = moves[moves["minimax_value"].notna()]
    first_moves = moves[moves["side"] == "agent"].groupby(["trial", "moved_first"]).head(1)
    assert checked.index.tolist() == first_moves.index.tolist()
    assert checked["minimax_value"].tolist() == checked["value"].tolist()


def test_a_forfeit_is_laid_to_the_side_at_fault_in_either_seat(rows_of):
    agent = f"agent.depth=1 agent.evaluator={PLUGINS}:unruly agent.params.act=raise"
    games = rows_of("matches", f"{agent} opponent=random on_fault=forfeit pairs=1").games
    outcomes = games[["ending", "fault_side", "score"]].to_numpy().tolist()
    assert outcomes == [["forfeit", "agent", 0]] * 2
