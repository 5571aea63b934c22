import dataclasses

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from analysis import check_claims
from analysis.findings.own_algorithms import differences_from_minimax
from analysis.findings.predictions import with_predictions
from analysis.tables.summaries import study_table


@pytest.fixture(scope="module")
def mixed(rows_of):
    grid = "agent.depth=1,3,6 agent.nodes=8,5000 agent.params.noise=0,3 opponent.depth=2"
    return rows_of("matches", f"game=incremental game.branching=3 {grid} pairs=30")


def test_an_effect_is_the_difference_of_means_with_an_interval_over_openings(mixed, findings_of):
    by_opening = mixed.games.pivot_table("score", "pair", "agent_depth")
    effect = findings_of(mixed)["effects"].table.query("axis == 'agent.depth'").iloc[-1]
    paired = stats.ttest_rel(by_opening[6], by_opening[1]).confidence_interval()
    assert effect["score_change"] == pytest.approx((by_opening[6] - by_opening[1]).mean())
    assert paired.low - 0.04 < effect["score_change_low"] < paired.low  # it is padded


def test_a_strong_interaction_and_the_best_cell_are_named(mixed, findings_of):
    found = findings_of(mixed)
    (effect,) = (
        each for each in found["effects"].effects if (each.axis, each.level) == ("agent_depth", 6)
    )
    assert effect.changes[0].depends_on == ["agent_nodes"]
    means = mixed.games.groupby(["agent_depth", "agent_nodes", "agent_params_noise"])[
        "score"
    ].mean()
    depth, nodes, noise = means.idxmax()
    (best,) = found["best"].sentences
    assert f"agent.depth={depth} agent.nodes={nodes} agent.params.noise={noise:g} has" in best
    assert f"{means.max():.3f}" in best
    assert "flatters" in best


def test_the_limit_that_really_stopped_an_agent_is_told(mixed, findings_of):
    moves = mixed.moves.query("side == 'agent' and agent_depth == 6 and agent_nodes == 8")
    depth, share = (
        moves.query("stop != 'proven'")["depth"].mean(),
        (moves["stop"] == "nodes").mean(),
    )
    assert findings_of(mixed)["limits"].sentences[0] == (
        f"With agent.depth=6 agent.nodes=8, the node limit ended {share:.0%} of the searches "
        f"early. Those that found no proof reached a mean depth of {depth:.1f}, not 6."
    )


def test_a_claim_applies_in_the_slices_where_its_limit_can_act(mixed, rows_of):
    (part,) = check_claims(mixed)["depth_wins"].parts
    assert part.verdict == "holds"
    assert [part.numbers[name] for name in ("clear", "acting", "idle")] == [2, 2, 2]
    assert part.numbers["opponent"].startswith("alphabeta (depth=2")
    grid = "agent.algorithm=minimax agent.depth=2,5 agent.nodes=100,1e6 agent.deepening=true"
    claim = check_claims(rows_of("searches", f"game=uniform game.branching=3 {grid}"))[
        "deepening_cost"
    ]
    assert (claim.verdict, claim.table["d"].tolist()) == ("holds", [2, 3, 5])


def test_a_plain_match_gives_its_score(rows_of, findings_of):
    run = rows_of("matches", "agent.depth=3 opponent=random pairs=20")
    (sentence,) = findings_of(run)["result"].sentences
    assert sentence.startswith(f"The agent scores {run.games['score'].mean():.3f} (95%: ")
    assert "The agent is stronger. A move costs the agent " in sentence


def test_growth_tells_odd_depths_from_even_and_ratios_are_paired(rows_of, findings_of):
    grid = "agent.depth=range(1,9) agent.ordering=none,static opening_plies=4 repeats=8"
    run = rows_of("searches", f"game=connect4 {grid}")
    found, rows = findings_of(run), run.searches.astype({"nodes": float})
    nodes = rows.query("agent_ordering == 'none'").groupby("agent_depth")["nodes"].mean()
    growth = found["growth"].table.iloc[0]
    assert growth["growth"] == pytest.approx((nodes[7] * nodes[8] / nodes[5] / nodes[6]) ** 0.25)
    assert growth["to_even"] == pytest.approx((nodes[6] * nodes[8] / nodes[5] / nodes[7]) ** 0.5)
    logs = np.log(
        rows.pivot(index=["position", "agent_depth"], columns="agent_ordering", values="nodes")
    )
    by_position = (logs["static"] - logs["none"]).groupby("position").mean()
    low, high = np.exp(stats.ttest_1samp(by_position, 0).confidence_interval())
    effect = found["effects"].table.query("axis == 'agent.ordering'").iloc[0]
    assert effect["nodes_ratio"] == pytest.approx(np.exp(by_position.mean()))
    assert pytest.approx(0) in (effect["nodes_ratio_low"] - low, effect["nodes_ratio_high"] - high)


@pytest.mark.slow
def test_the_theory_matches_the_counts_wherever_it_is_drawn(rows_of):
    grid = (
        "game.order=best,worst,random agent.algorithm=minimax,alphabeta agent.deepening=false,true"
    )
    run = rows_of("searches", f"game=uniform game.branching=3 agent.depth=4,5 {grid} repeats=200")
    table = with_predictions(study_table(run, "searches"), run.traits).dropna(
        subset="predicted_nodes"
    )
    is_chance = (table["game_order"] == "random") & (table["agent_algorithm"] == "alphabeta")
    assert (len(table), is_chance.sum()) == (18, 2)
    for count in ("nodes", "leaves"):
        errors = (table[count] / table[f"predicted_{count}"] - 1).abs()
        assert (errors <= np.where(is_chance, 0.06, 0)).all()
    other = rows_of("searches", "game=uniform agent.depth=3 agent.table_mb=1")
    assert (
        with_predictions(study_table(other, "searches"), other.traits)["predicted_nodes"]
        .isna()
        .all()
    )


def test_a_cell_that_the_guard_cut_short_is_compared_with_none(rows_of, findings_of):
    grid = "game.branching=2,3,9 agent.depth=4 guard.nodes=2000 repeats=20"
    run = rows_of("searches", f"game=uniform {grid}")
    assert 0 < (run.searches["stop"] == "guard").sum() < 20
    assert findings_of(run)["effects"].table["value"].tolist() == ["3"]


def test_drawn_cells_get_the_slopes_of_one_fit(rows_of, findings_of):
    drawn = "agent.params.noise=interval(0,2) opponent.params.noise=interval(0,2) sample=12"
    run = rows_of("matches", f"game=incremental agent.depth=1 opponent.depth=1 {drawn} pairs=10")
    cells = run.games.groupby(["agent_params_noise", "opponent_params_noise"])["score"].mean()
    table = findings_of(run)["effects"].table
    terms = cells.index.to_frame().to_numpy(float)
    terms = np.where([step == "each doubling" for step in table["change"]], np.log2(terms), terms)
    slopes = np.linalg.lstsq(np.column_stack([np.ones(12), terms]), cells.to_numpy(float))[0][1:]
    assert list(table["score_change"]) == pytest.approx(list(slopes))


def test_replays_of_one_opening_do_not_narrow_an_effect(rows_of, findings_of):
    grid = "agent.depth=1,3 opponent.depth=2 agent.ties=first opponent.ties=first opening_plies=1"
    few, many = (
        findings_of(rows_of("matches", f"{grid} pairs={pairs}"))["effects"].table
        for pairs in (9, 45)
    )
    pd.testing.assert_frame_equal(
        few.filter(regex="score|elo|nodes"), many.filter(regex="score|elo|nodes")
    )


def test_growth_stops_at_the_end_of_the_game_and_has_no_odd_step_that_was_not_run(
    rows_of, findings_of
):
    run = rows_of(
        "searches", "agent.depth=1,2,4,9 agent.algorithm=minimax opening_plies=3 repeats=5"
    )
    table = findings_of(run)["growth"].table
    assert table["depths"].item() == "1 to 4"
    assert "to_odd" not in table


def test_an_effect_allows_for_the_pairs_that_the_guard_cut_short(rows_of, findings_of):
    run = rows_of(
        "matches", "game=isolation_5x5 agent.depth=3,5,9 opponent.depth=2 guard.nodes=1500 pairs=20"
    )
    assert 0 < (run.games.query("agent_depth == 9")["ending"] == "guard").mean() < 1
    found = findings_of(run)
    assert found["effects"].table["score_change_void_low"].notna().tolist() == [False, True]
    assert "limits" not in found


def test_the_slope_of_drawn_cells_is_as_unsure_as_their_scatter(rows_of, findings_of):
    drawn = "game.branching=int(interval(2,8)) agent.depth=int(interval(1,6)) sample=12"
    effects = findings_of(rows_of("searches", f"game=uniform agent.algorithm=minimax {drawn}"))[
        "effects"
    ]
    assert (effects.table["nodes_ratio_high"] > 1.05 * effects.table["nodes_ratio"]).all()


@pytest.mark.parametrize(("has_dice", "differing"), [(None, 2), (True, 1)])
def test_only_a_game_with_dice_excuses_the_last_digit_of_a_value(rows_of, has_dice, differing):
    run = rows_of("searches", "game=uniform agent.depth=2 repeats=3")
    searches = run.searches.assign(
        agent_algorithm="mine.py:search",
        has_dice=has_dice,
        minimax_value=0.3,
        value=[0.3, 0.1 + 0.2, 0.3 + 1e-9],
    )
    run = dataclasses.replace(run, searches=searches)
    table = differences_from_minimax(run, run.studies["searches"]).table
    assert (table["checked"].item(), table["differing"].item()) == (3, differing)


def test_an_algorithm_whose_values_were_all_too_costly_to_check_is_said_to_be(rows_of, findings_of):
    run = rows_of("searches", "game=uniform agent.depth=2 repeats=3")
    run = dataclasses.replace(run, searches=run.searches.assign(agent_algorithm="mine.py:search"))
    (sentence,) = findings_of(run)["against_minimax"].sentences
    assert sentence.startswith("The values of mine.py:search were not checked")
