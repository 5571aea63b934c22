"""Both games of a pair get the same dice. This says how much that narrows a score's interval."""

import math

from analysis.facts import fact
from analysis.findings.finding import Finding
from analysis.runs.factors import factors_of, group_numbers
from analysis.runs.loading import Run
from analysis.runs.manifest import StudyPlan

_FEWEST_PAIRS = 30


def gain_of_duplicate_dice(run: Run, study: StudyPlan) -> Finding | None:
    rows = run.rows_of(study)
    if "pair" not in rows or "has_dice" not in rows or rows["has_dice"].isna().all():
        return None
    pairs = rows[rows["has_dice"].notna() & rows["score"].notna()]
    if len(pairs) < _FEWEST_PAIRS:
        return None
    scores = pairs[["score", "score_1", "score_2"]].astype(float)
    cell = group_numbers(pairs, factors_of(pairs))
    spread = ((scores - scores.groupby(cell).transform("mean")) ** 2).sum()
    # Two games that shared nothing would give their mean a quarter of their summed variances.
    if not (unpaired := (spread["score_1"] + spread["score_2"]) / 4):
        return None
    return Finding("dice", [fact("duplicate_dice", width=math.sqrt(spread["score"] / unpaired))])
