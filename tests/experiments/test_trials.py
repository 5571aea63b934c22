"""What the rows of a sweep say."""

import json

import pytest

from experiments import trials
from search import Agent, make_game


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


def test_a_trial_that_raises_is_recorded_and_the_rest_finish(plylab, monkeypatch):
    play = trials._pair
    monkeypatch.setattr(
        trials, "_pair", lambda it, *rest: 1 / 0 if it.number == 1 else play(it, *rest)
    )
    code, out, _ = plylab("run matches pairs=3 ray.workers=0 out=a")
    assert code == 1
    assert "Failed: 1 of 3 trials" in out
