"""A true claim does not fail for want of data, and gives no number for rows that did not run."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from analysis.claims import check, check_claims


def axis(key, *values):
    chosen = st.lists(st.sampled_from(values), min_size=1, max_size=3, unique=True)
    return chosen.map(lambda levels: f"{key}={','.join(map(str, levels))}")


def grid(experiment, *axes):
    return st.tuples(st.just(experiment), st.tuples(*axes).map(" ".join))


SEED, FEW = st.integers(0, 999).map("seed={}".format), st.sampled_from([1, 2, 3, 10, 25])
#: On these trees every claim that the rows can feed is true.
GRIDS = st.one_of(
    grid(
        "searches",
        st.just("game=uniform"),
        axis("game.branching", 2, 3, 5),
        axis("game.order", "random", "best", "worst"),
        axis("agent.algorithm", "minimax", "alphabeta"),
        axis("agent.depth", 1, 2, 3, 5, 7),
        axis("agent.deepening", "false", "true"),
        FEW.map("repeats={}".format),
        SEED,
    ),
    grid(
        "matches",
        st.just("game=incremental game.height=10"),
        axis("agent.depth", 1, 2, 3, 5, 10, 30),
        axis("opponent.depth", 1, 3),
        FEW.map("pairs={}".format),
        SEED,
    ),
)


@pytest.mark.slow
@settings(max_examples=40)
@given(GRIDS)
def test_on_any_small_grid(rows_of, experiment):
    run = rows_of(*experiment)
    for claim in check_claims(run):
        assert claim.verdict != "fails", claim
        for part in claim.checks:
            for branching in np.ravel(part.numbers.get("b", [])):
                assert branching in set(run.searches["game_branching"]), claim


def test_too_few_pairs_are_inconclusive(rows_of):
    run = rows_of("matches", "game=isolation_5x5 agent.depth=6,100 opponent.depth=2 pairs=10")
    assert check("depth_wins", run).verdict == "inconclusive"


def test_a_rung_that_cannot_act_is_named_and_left_out(rows_of):
    words = "opening_plies=4 repeats=20 agent.depth=6 agent.ordering=none,previous,static,full"
    claim = check("move_ordering", rows_of("searches", f"game=connect4 {words}"))
    assert claim.verdict == "holds"
    assert claim.checks[0].numbers["idle"] == ["previous"]


def test_a_verdict_comes_only_from_the_part_that_the_claim_is_about(rows_of, tmp_path):
    study = "kind: search, game: uniform, repeats: 3, agent: {algorithm: minimax"
    (tmp_path / "short.yaml").write_text(
        f"studies: {{rate: {{{study}, depth: 11}}}}, timed: {{{study}, time_ms: [0.01, 0.03]}}}}}}"
    )
    assert check("depth_from_time", rows_of(tmp_path / "short.yaml")).verdict == "inconclusive"
