"""The words and figures of the claim `time_wins`."""

import functools

from analysis.claims.built_in.time_wins import AS_HYPOTHESIS
from analysis.report.claims import rising_scores
from analysis.report.claims.texts import ClaimText

TEXT = ClaimText(
    title="What time buys",
    label="More time wins more",
    statement="More time wins more.",
    prediction="the score rises with the time limit",
    rule=rising_scores.RULE,
    as_hypothesis=AS_HYPOTHESIS,
    clauses={
        "depths_reached": (
            "{series}: the mean depth goes from {first:.1f} at {shortest:g} ms to {last:.1f} at "
            "{longest:g} ms"
        ),
    },
)


charts = functools.partial(rising_scores.charts, "time_wins", "agent_time_ms")
