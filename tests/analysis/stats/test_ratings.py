"""Bradley-Terry ratings and the SPRT, against published figures and in seeded simulations."""

import itertools

import numpy as np
import pandas as pd
import pytest
from scipy import special

from analysis.stats.bradley_terry import ratings
from analysis.stats.elo import ELO_A_LOGIT
from analysis.stats.matches import sequential_test
from analysis.stats.pairs import PAIR_SCORES
from analysis.stats.playoff import BLEND, playoff_winner
from analysis.stats.sprt import (
    NOT_STRONGER,
    STRONGER,
    SequentialTest,
    Sprt,
    bounds,
    log_likelihood_ratio,
)


def pairs_of(matches):
    """From each match's scores, in the order of their openings."""
    return pd.DataFrame(
        (agent, opponent, score, opening, opening)
        for (agent, opponent), scores in matches.items()
        for opening, score in enumerate(scores)
    ).set_axis(["agent_name", "opponent_name", "score", "trial_seed", "sample"], axis=1)


def simulated(chance, elos, pairs, luck):
    """A round robin. With the chance `luck`, an opening suits an agent alike in all its matches."""
    moods = chance.random((len(elos), pairs))
    matches = {}
    for one, other in itertools.combinations(range(len(elos)), 2):
        draws = chance.random((2, pairs))
        draws = np.where(chance.random(pairs) < luck, moods[one], draws)
        expected = special.expit((elos[one] - elos[other]) / ELO_A_LOGIT)
        matches[str(one), str(other)] = (draws < expected).mean(axis=0)
    return pairs_of(matches)


def test_two_agents_are_rated_as_their_match_is():
    counts = [34, 54, 63, 64, 75]
    rated = ratings(pairs_of({("a", "b"): np.repeat(PAIR_SCORES, counts)}), baseline="b")
    assert rated["a"][:3] == pytest.approx((55.58, 27.51, 82.87), abs=1)
    assert rated["b"][:3] == (0, 0, 0)


def test_ratings_recover_the_differences_behind_exact_scores():
    elos = {"a": 0, "b": 100, "c": 300}
    matches = {
        (one, other): [special.expit((elos[one] - elos[other]) / ELO_A_LOGIT)] * 3000
        for one, other in [("a", "b"), ("c", "b")]
    }
    over_a, over_mean = ratings(pairs_of(matches), "a"), ratings(pairs_of(matches))
    assert {name: rating.estimate for name, rating in over_a.items()} == pytest.approx(
        elos, abs=0.2
    )
    assert over_mean["c"].estimate == pytest.approx(300 - 400 / 3, abs=0.2)


def test_an_agent_that_wins_everything_has_a_finite_rating_and_an_open_end():
    sweep = {("a", "b"): [1] * 10, ("a", "c"): [1] * 10, ("b", "c"): [1] * 10}
    rated = ratings(pairs_of(sweep), baseline="b")
    assert np.isfinite([rated["a"].estimate, rated["a"].low, rated["c"].high]).all()
    assert (rated["a"].high, rated["c"].low) == (np.inf, -np.inf)
    assert rated["c"].high < 0 < rated["a"].low


def test_an_agent_with_no_link_to_the_baseline_has_no_rating():
    apart = pairs_of({("a", "b"): [1, 0.5], ("c", "d"): [0, 0.5]})
    assert (list(ratings(apart, "d")), ratings(apart, "absent")) == (["c", "d"], {})


def test_replays_do_not_narrow_a_rating():
    once = pairs_of({("a", "b"): [1, 0.5, 0.75, 0, 1], ("a", "c"): [0, 0.5, 0.25, 0, 1]})
    often = pd.concat(once.assign(trial_seed=once["trial_seed"] + 5 * copy) for copy in range(9))
    assert ratings(often)["a"][:3] == pytest.approx(ratings(once)["a"][:3])


def test_matches_that_go_alike_on_the_same_openings_are_one_sample_of_each():
    shared = pairs_of({("a", other): [1, 0] * 50 for other in "bcd"})
    apart = shared.assign(trial_seed=shared.index)
    wide, narrow = (ratings(pairs)["a"].high for pairs in (shared, apart))
    assert wide / narrow == pytest.approx(3**0.5, rel=0.02)


@pytest.mark.slow
def test_rating_intervals_cover():
    chance, coverages = np.random.default_rng(0), []
    fields = [(0, 0), (0, 350), (0, 60, -100, 900)]
    for elos, pairs, luck in itertools.product(fields, [10, 60], [0, 1]):
        covered = []
        for _ in range(60):
            rated = ratings(simulated(chance, elos, pairs, luck), baseline="0")
            covered += [
                rated[str(i)].low <= elo <= rated[str(i)].high for i, elo in enumerate(elos) if i
            ]
        coverages.append(np.mean(covered))
    assert np.mean(coverages) >= 0.95
    assert min(coverages) >= 0.90


@pytest.mark.parametrize(
    ("counts", "elo0", "elo1", "ratio"),
    [
        ([223, 9863, 21279, 10037, 246], 0.5, 2.5, -3.07),
        ([871, 26175, 55983, 26678, 821], 0, 2, -4.98),
        ([0, 0, 0, 0, 1], 0, 10, 0.028),
    ],
)
def test_likelihood_ratios_match_published_figures(counts, elo0, elo1, ratio):
    assert log_likelihood_ratio(counts, elo0, elo1) == pytest.approx(ratio, rel=0.002, abs=5e-4)


@pytest.mark.parametrize(
    ("elo", "wrong", "allowed"), [(0, STRONGER, 0.05), (60, NOT_STRONGER, 0.1)]
)
@pytest.mark.parametrize("decided_by_opening", [0, 0.6])
def test_the_sprt_keeps_its_error_rates(elo, wrong, allowed, decided_by_opening):
    chance, decisions, tests = np.random.default_rng(elo), [], 400
    wins = 0.5 + (special.expit(elo / ELO_A_LOGIT) - 0.5) / (1 - decided_by_opening)
    for _ in range(tests):
        test = SequentialTest(Sprt(elo0=0, elo1=60, alpha=0.05, beta=0.1))
        while test.decision not in (STRONGER, NOT_STRONGER):
            scores = np.where(
                chance.random(150) < decided_by_opening, 0.5, chance.binomial(2, wins, 150) / 2
            )
            test.take([(score, object()) for score in scores])
        decisions.append(test.decision)
    assert 0 < decisions.count(wrong) / tests <= allowed + 2 * np.sqrt(allowed / tests)


def test_void_and_replayed_pairs_never_decide_a_test():
    test = SequentialTest(Sprt(elo1=100))
    test.take([(1.0, "the same games"), (None, None)] * 500)
    assert (test.decision, len(test.ratios), len(set(test.ratios))) == ("undecided", 1000, 1)


def test_walds_bounds_tell_the_two_error_rates_apart():
    assert bounds(Sprt(alpha=0.05, beta=0.1)) == pytest.approx((-2.251, 2.890), abs=0.001)


def test_stored_pairs_are_tested_in_their_order_and_only_as_far_as_the_first_missing_one():
    numbers = [2, 0, 1, *range(4, 400)]
    pairs = pd.DataFrame({"trial": numbers, "pair": numbers, "sample": numbers, "score": 1.0})
    test = sequential_test(pairs.assign(score=1.0 * (pairs["pair"] > 0)), Sprt())
    assert (test.decision, len(test.ratios), test.ratios[0] < 0) == ("undecided", 3, True)


@pytest.mark.parametrize(("lead", "winner"), [(0.03, BLEND), (0.05, 7)])
def test_a_finalist_must_lead_the_blend_by_a_standard_error(lead, winner):
    assert playoff_winner({BLEND: 0.5, 3: 0.4, 7: 0.5 + lead}, pairs=100) == winner


def test_a_decision_says_whether_void_pairs_could_overturn_it():
    won, void = [(1.0, number) for number in range(400)], [(None, None)]
    clean, doubtful = SequentialTest(Sprt()), SequentialTest(Sprt())
    clean.take(won + void)  # that one comes after the decision
    doubtful.take(void * 40 + won)
    assert (clean.decision, clean.voids_could_overturn) == (STRONGER, False)
    assert (doubtful.decision, doubtful.voids_could_overturn) == (STRONGER, True)


@pytest.mark.parametrize("baseline", [None, "a"])
@pytest.mark.parametrize("seed", range(3))
def test_a_rating_allows_for_whatever_the_void_pairs_gave(seed, baseline):
    chance = np.random.default_rng(seed)
    pairs = pd.DataFrame(
        {"agent_name": first, "opponent_name": second, "sample": pair, "trial_seed": pair}
        for first, second in itertools.combinations("abcd", 2)
        for pair in range(12)
    ).assign(score=chance.integers(0, 5, 72) / 4)
    void = chance.choice(72, 4, replace=False)
    found = ratings(pairs.assign(score=pairs["score"].mask(pairs.index.isin(void))), baseline)
    for results in itertools.product([0.0, 1.0], repeat=4):
        pairs.loc[void, "score"] = results
        for name, rating in ratings(pairs, baseline).items():
            _, low, high, *_ = found[name].at_worst
            assert low - 5 <= rating.low <= rating.high <= high + 5
