"""Draw many small studies from a large one, whose own numbers are then the truth."""

import dataclasses

import numpy as np
import pytest

from analysis import check_claims
from analysis.tables.measures import measured

pytestmark = pytest.mark.slow


def test_node_ratios_from_twenty_positions_are_covered(rows_of):
    grid = "opening_plies=6 repeats=1500 agent.depth=6 agent.ordering=none,static"
    run, chance = rows_of("searches", f"game=connect4 {grid}"), np.random.default_rng(0)
    logs = (
        np.log(run.searches["nodes"].astype(float)).groupby(run.searches["agent_ordering"]).mean()
    )
    truth, covered = np.exp(logs["static"] - logs["none"]), []
    for _ in range(1000):
        rows = run.searches[run.searches["repeat"].isin(chance.choice(1500, 20, replace=False))]
        ratio = measured(run, rows, "nodes").change(np.array([-1.0, 1.0]))
        covered.append(ratio.low <= truth <= ratio.high)
    assert 0.935 <= np.mean(covered) <= 0.975


@pytest.fixture(scope="module")
def matches(rows_of):
    grid = "agent.depth=2,3 agent.params.noise=1 opponent.depth=2 pairs=3000"
    return rows_of("matches", f"game=incremental game.height=8 {grid}")


@pytest.mark.parametrize("pairs", [8, 60])
def test_effects_on_the_score_are_covered(matches, pairs):
    games, chance, covered = matches.pairs, np.random.default_rng(pairs), []
    truth = games.groupby("agent_depth")["score"].mean().diff().iat[1]
    for _ in range(300):
        rows = games[games["pair"].isin(chance.choice(3000, pairs, replace=False))]
        effect = measured(matches, rows, "score").change(np.array([-1.0, 1.0]))
        covered.append(effect.low <= truth <= effect.high)
    assert np.mean(covered) >= 0.93


@pytest.mark.parametrize("chance_of_void", [0, 0.3, 0.9])
def test_no_effect_gives_no_verdict_even_if_lost_pairs_go_missing(matches, chance_of_void):
    """Both cells have the same agent's games. In one of them, pairs that it lost may be void."""
    chance, wrong = np.random.default_rng(0), 0
    same = matches.games[matches.games["agent_depth"] == 2]
    rising = {"mine": {"study": "matches", "measure": "score", "rises_with": "agent.depth"}}
    for _ in range(60):
        order = chance.permutation(3000)
        rows = same[same["pair"].isin(order[:120])]
        is_second = rows["pair"].isin(order[:60])
        is_void = is_second & (rows["score"] == 0) & (chance.random(len(rows)) < chance_of_void)
        rows = rows.assign(agent_depth=2 + is_second, ending=rows["ending"].mask(is_void, "error"))
        claims = check_claims(dataclasses.replace(matches, games=rows), rising)
        wrong += "holds" in (claims["mine"].verdict, claims["depth_wins"].verdict)
    assert wrong <= 4  # 1.5 are expected with no void
