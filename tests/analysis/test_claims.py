"""Each verdict comes from the rows: right rows make it hold, and wrong ones make it fail."""

import dataclasses

import numpy as np
import pytest

from analysis.claims import check_claims

TREES = "game=uniform game.branching=3,6 agent.depth=range(1,9)"


@pytest.fixture(scope="module")
def minimax(rows_of):
    return rows_of(
        "searches",
        f"{TREES} agent.algorithm=minimax,alphabeta agent.deepening=false,true repeats=2",
    )


@pytest.fixture(scope="module")
def pruning(rows_of):
    return rows_of(
        "searches", "game=uniform game.order=best,random,worst agent.depth=1,3,6 repeats=60"
    )


@pytest.fixture(scope="module")
def depths(rows_of):
    return rows_of(
        "matches", "game=incremental game.height=12 agent.depth=1,2,4 opponent.depth=2 pairs=80"
    )


def parts(run, claim_id):
    (claim,) = (claim for claim in check_claims(run) if claim.id == claim_id)
    return [part.verdict for part in claim.parts]


def altered(run, table="searches", **columns):
    return dataclasses.replace(run, **{table: run[table].assign(**columns)})


def one_off(run, column, query):
    """The run with one added to `column` in the last row that matches."""
    return altered(
        run,
        **{
            column: run.searches[column]
            + (run.searches.index == run.searches.query(query).index[-1])
        },
    )


def test_tree_size(minimax):
    assert parts(minimax, "tree_size") == ["holds"]
    wrong = one_off(minimax, "nodes", "agent_algorithm == 'minimax' and not agent_deepening")
    assert parts(wrong, "tree_size") == ["fails"]


def test_tree_size_on_a_tree_that_ends_before_the_depth_limit(rows_of):
    run = rows_of(
        "searches",
        "game=uniform game.height=4 opening_plies=0,1 agent.algorithm=minimax agent.depth=2,9,null",
    )
    assert parts(run, "tree_size") == ["holds"]


def test_exponential_growth(minimax):
    assert parts(minimax, "exponential_growth") == ["holds"]
    faster = altered(minimax, nodes=lambda rows: rows["nodes"] * 1.02 ** rows["depth"])
    assert parts(faster, "exponential_growth") == ["fails"]
    shallow = dataclasses.replace(minimax, searches=minimax.searches.query("depth < 3"))
    assert parts(shallow, "exponential_growth") == ["inconclusive"]


def test_exponential_growth_on_a_board(rows_of):
    run = rows_of(
        "searches",
        "game=mnk game.k=4 agent.algorithm=minimax agent.depth=3,4,5 opening_plies=1 repeats=3",
    )
    (claim,) = check_claims(run)
    assert claim.table["base"].iat[0] == pytest.approx(np.sqrt(396_076 / 2956), rel=1e-3)
    assert claim.verdict == "holds"
    all_expanded = altered(run, leaves=lambda rows: rows["leaves"] // 2)
    assert parts(all_expanded, "exponential_growth") == ["fails"]


def test_deepening_cost(minimax):
    assert parts(minimax, "deepening_cost")[0] == "holds"
    wrong = one_off(minimax, "nodes", "agent_algorithm == 'minimax' and agent_deepening")
    assert parts(wrong, "deepening_cost")[0] == "fails"
    upside_down = altered(
        minimax, nodes_by_ply=lambda rows: [it[::-1] for it in rows["nodes_by_ply"]]
    )
    assert parts(upside_down, "deepening_cost")[0] == "fails"
    cheap_last_pass = altered(minimax, "iterations", nodes=lambda rows: rows["nodes"] // 2)
    assert parts(cheap_last_pass, "deepening_cost")[0] == "fails"


@pytest.mark.parametrize(("overhead", "verdict"), [(1.0, "holds"), (1.5, "fails")])
def test_deepening_cost_in_time(minimax, overhead, verdict):
    steady = altered(minimax, "iterations", seconds=lambda rows: rows["nodes"] / 1e8)
    steady = altered(steady, seconds=lambda rows: overhead * rows["nodes"] / 1e8)
    assert parts(steady, "deepening_cost")[1] == verdict


def test_pruning_exact(minimax):
    assert parts(minimax, "pruning_exact") == ["holds"]
    for algorithm in ("alphabeta", "minimax"):
        wrong = one_off(minimax, "value", f"agent_algorithm == '{algorithm}'")
        assert parts(wrong, "pruning_exact") == ["fails"]


@pytest.mark.parametrize("order", ["best", "worst"])
def test_pruning_bounds(pruning, order):
    assert parts(pruning, "pruning_bounds") == ["holds", "holds"]
    assert (
        parts(one_off(pruning, "leaves", f"game_order == '{order}'"), "pruning_bounds")[0]
        == "fails"
    )


def test_pruning_in_random_order(pruning):
    deep = (pruning.searches["game_order"] == "random") & (pruning.searches["depth"] == 6)
    costlier = altered(pruning, leaves=pruning.searches["leaves"] + 50 * deep)
    assert parts(costlier, "pruning_bounds") == ["holds", "fails"]
    impossible = altered(pruning, leaves=pruning.searches["leaves"].mask(deep, 52))
    assert parts(impossible, "pruning_bounds")[0] == "fails"


def test_searches_cut_short_are_counted_and_kept_out(rows_of):
    run = rows_of(
        "searches",
        "game=uniform agent.algorithm=minimax,alphabeta agent.depth=6 guard.nodes=550 repeats=80",
    )
    claims = {claim.id: claim for claim in check_claims(run)}
    assert (claims["tree_size"].verdict, claims["tree_size"].cut_short) == ("inconclusive", 80)
    assert 0 < claims["pruning_bounds"].cut_short < 50
    assert parts(run, "pruning_bounds") == ["holds", "inconclusive"]


@pytest.mark.parametrize("claim_id", ["depth_wins", "time_wins"])
def test_more_wins_more(depths, claim_id):
    run = depths
    if (
        claim_id == "time_wins"
    ):  # the same games under other labels, since no test may rely on a clock
        run = altered(run, "games", agent_time_ms=run.games["agent_depth"] / 4, agent_depth=np.nan)
    assert parts(run, claim_id) == ["holds"]
    assert parts(altered(run, "games", score=1 - run.games["score"]), claim_id) == ["fails"]
    assert parts(altered(run, "games", score=0.5), claim_id) == ["inconclusive"]
    few = dataclasses.replace(run, games=run.games.query("pair < 2"))
    assert parts(few, claim_id) == ["inconclusive"]


def test_no_effect_at_all_fails(rows_of):
    run = rows_of("matches", "agent.depth=9,20 opponent.depth=9 opening_plies=4 pairs=100")
    assert parts(run, "depth_wins") == ["fails"]


def test_a_trial_in_two_studies_counts_once(rows_of, tmp_path):
    study = "{kind: search, game: uniform, agent: {algorithm: minimax, depth: 3}, repeats: 4}"
    (tmp_path / "twice.yaml").write_text(f"studies: {{a: {study}, b: {study}}}")
    (claim,) = check_claims(rows_of(tmp_path / "twice.yaml"))
    assert claim.parts[0].samples == 4
