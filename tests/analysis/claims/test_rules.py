"""A verdict allows for void trials, for the number of tests, and for few samples."""

from analysis.claims.rules import between, rises
from analysis.stats.intervals import Interval


def test_void_trials_that_could_overturn_a_verdict_leave_it_open():
    gain = Interval(0.2, 0.1, 0.3, samples=100)
    assert (rises(gain, 0), rises(gain.negated(), 0)) == ("holds", "fails")
    assert (between(gain, 0, 0.4), between(gain, -1, 0)) == ("holds", "fails")
    gain = gain._replace(void_low=-0.1, void_high=0.5)
    assert {rises(gain, 0), rises(gain.negated(), 0)} == {"inconclusive"}
    assert {between(gain, 0, 0.4), between(gain, -1, 0)} == {"inconclusive"}


def test_it_takes_more_to_fail_among_many_tests_or_with_few_samples():
    loss = Interval(-0.12, -0.22, -0.02, samples=100)
    assert rises(loss, 0) == "fails"
    assert rises(loss, 0, among=20) == "inconclusive"
    assert rises(loss._replace(samples=19), 0) == "inconclusive"
