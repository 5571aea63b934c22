"""Each side's results and costs must be what plain pandas gives for its own games and moves."""

import pandas as pd
import pytest

from analysis import Tournament
from analysis.tables.search_counts import search_counts
from analysis.tables.summaries import study_table


@pytest.fixture(scope="module")
def match(rows_of):
    return rows_of("matches", "game=tictactoe agent.depth=1 opponent.depth=4 judge=true pairs=12")


@pytest.fixture(scope="module")
def league(rows_of):
    agents = {"chance": "random", "shallow": {"depth": 1}, "deep": {"depth": 3}}
    return rows_of({"studies": {"t": {"kind": "tournament", "agents": agents, "pairs": 6}}})


def test_a_moves_cost_is_its_sides_mean_and_its_depth_leaves_out_proofs(match):
    cell = study_table(match, "matches").iloc[0]
    for side, prefix in {"agent": "", "opponent": "opponent_"}.items():
        moves = match.moves[match.moves["side"] == side]
        depth = moves.loc[moves["stop"] != "proven", "depth"].mean()
        assert cell[f"{prefix}nodes_per_move"] == pytest.approx(moves["nodes"].mean())
        assert cell[f"{prefix}depth_per_move"] == pytest.approx(depth)


def test_only_the_agents_mistakes_are_counted(match):
    cell, moves = study_table(match, "matches").iloc[0], match.moves.query("side == 'agent'")
    assert (cell["judged"], cell["mistakes"]) == (moves["mistake"].count(), moves["mistake"].sum())
    assert cell["mistake_rate"] == pytest.approx(moves.groupby("trial")["mistake"].mean().mean())


def test_each_search_is_counted_under_the_limits_of_the_side_that_made_it(match):
    counts = search_counts(match).groupby("agent_depth")["count"].sum()
    moves = match.moves["side"].value_counts()
    assert counts.to_dict() == {1: moves["agent"], 4: moves["opponent"]}


def test_a_pair_has_the_share_of_its_games_that_were_drawn(match):
    drawn = (match.games["score"] == 0.5).groupby(match.games["trial"]).mean()
    assert 0.5 in set(drawn)
    assert match.pairs.set_index("trial")["draws"].to_dict() == drawn.to_dict()


def test_an_entry_has_the_results_of_its_games_on_either_side(league):
    games, tournament = league.games, Tournament(league.games, league.moves)
    ours = games["score"].set_axis(games["agent_name"])
    scores = pd.concat([ours, (1 - ours).set_axis(games["opponent_name"])])
    standings = tournament.standings.set_index("name")
    assert standings["score"].to_dict() == pytest.approx(scores.groupby(level=0).mean().to_dict())
    assert standings["wins"].to_dict() == (scores == 1).groupby(level=0).sum().to_dict()
    results = tournament.results.set_index(["name", "against"])["score"]
    assert (results + results.swaplevel().rename_axis(results.index.names)).tolist() == [1] * 6


def test_a_tournament_in_which_every_game_failed_has_standings_and_no_ratings(league):
    tournament = Tournament(league.games.assign(ending="error"), league.moves)
    assert tournament.standings["failed"].tolist() == [12] * 3
    assert tournament.standings["elo"].isna().all()
    assert (tournament.results.empty, tournament.figures()) == (True, [])
