"""The words and figures of the claim `depth_wins`."""

import functools

from analysis.claims.built_in.depth_wins import AS_HYPOTHESIS
from analysis.report.claims import rising_scores
from analysis.report.claims.texts import ClaimText

TEXT = ClaimText(
    title="What depth buys",
    label="Deeper search wins more",
    statement="Deeper search wins more.",
    prediction="the score rises with the depth",
    rule=rising_scores.RULE,
    as_hypothesis=AS_HYPOTHESIS,
    clauses={
        "returns_grow": "{series}: each ply gains {elo:.0f} Elo more than the one before",
        "returns_diminish": "{series}: each ply gains {elo:.0f} Elo less than the one before",
        "odd_depths_better": "{series}: odd depths do better, by {elo:.0f} Elo",
        "even_depths_better": "{series}: even depths do better, by {elo:.0f} Elo",
    },
)


charts = functools.partial(rising_scores.charts, "depth_wins", "agent_depth")
