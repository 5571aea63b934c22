"""What a claim's words are made of, and the clauses that belong to no one claim."""

import dataclasses
from collections.abc import Mapping

from analysis.row_types import Row


@dataclasses.dataclass(frozen=True)
class ClaimText:
    """What a claim or a hypothesis says, and the rule by which it is judged."""

    title: str  # of its section
    label: str  # beside its verdict in the terminal
    statement: str
    prediction: str
    rule: str
    #: A template for each kind of fact that only this claim finds. `phrasing.py` has the forms.
    clauses: Mapping[str, str] = dataclasses.field(default_factory=dict)
    as_hypothesis: Row | None = None  # its keys, if a user could state it too
    study_needs: str = ""  # for those keys to mean the same in a user's study


_MINIMAX = "Its study must have only searches by minimax on such trees, with no limit but a depth"
PLAIN_MINIMAX = f"{_MINIMAX}, and without deepening."
DEEPENING_MINIMAX = f"{_MINIMAX}, and with deepening."

SHARED_CLAUSES = {
    "not_run": "not run; it needs {needs}",
    "no_trial": "no trial completed",
    "overall_holds": "true in {checks:,} of {checks:#{noun}}, such as {scope}: ",
    "overall_fails": "true in {holding:,} of {checks:#{noun}}, and false for {scope}: ",
    "overall_inconclusive": "clear in {holding:,} of {checks:#{noun}}, and not for {scope}: ",
    "base": "{base:×.2f} a step, from {span}",
    "steps": "no one base fits from {span}, where the steps are {steps:×.2f}",
    "factor_a_step": "{measure:measure} {factor:×short} a {step}, over {samples:#sample} a cell",
    "change_a_step": "{measure:measure} {slope:+z.3g} a {step}, over {samples:#sample} a cell",
    "elo_a_step": "score {slope:+z.3f}, Elo {elo:+z.0f} a {step}, over {samples:#pair} a cell",
    "levels_off": (
        "{series}: it levels off from {axis:key}={level:label}, with {before:+.0f} Elo a {step} up "
        "to there and {after:+z.0f} after"
    ),
    "too_shallow": "it takes greater depths to test the limit at b = {shallow:g}",
    # Hypotheses
    "no_value": "no trial completed, or the guard stopped a search in every cell",
    "too_few_cells": "too few of its cells have completed trials, and differ in nothing else",
    "does_not_fit": "{fault}",
    "lost_cells": (
        "but void trials left {cells:#cell} with no value, which could overturn it; leave such "
        "cells out by `where`"
    ),
    "linked": "{axis:key} changes together with {linked:key}",
    "equal_trials": "{equal:,} of {total:,} trials equal the formula",
    "first_unequal": "the first that does not has {value:,.10g} for {predicted:,.10g}, at {cell}",
    "undefined": (
        "the formula has no value in {trials:#trial}, as with an unset column, a division by zero "
        "or a huge number"
    ),
    "near": "{mean:,.5g} against {predicted:,.5g}",
    "stated_base": "the stated base is {predicted:.4g}",
    "no_stated_base": "the stated base is not one positive number along this series",
    "mean": "{measure:measure} {value:short}, over {samples:#sample}",
    "ratio": "a ratio of {value:short}, over {samples:#sample}",
    "no_ratio": "the ratio has no value",
    # The claims that a score rises with a limit
    "elo_gain": "{elo:+z.0f} Elo a {step}",
    "clear_in": "a clear gain in {clear} of {acting} series",
    "clear_by": "{elos:..+z.0f} Elo a {step}, clear in {clear} of {acting} series",
    "unclear_at": "in none at {cell}",
    "least_clear": "clear in {clear} of {acting} series, and least so with {weakest}: ",
    "opponent": "the opponent is {opponent}",
    "idle_series": "in {idle} more series the limit did not matter",
    "rises_on_average": (
        "on average the score does rise, by {average:+.3f} a {step}, but the claim needs a clear "
        "rise in each series"
    ),
    "proofs_first": "every search reached a proof before {axis:key} could end it",
    "another_limit": "another limit kept {axis:key} from deepening the search",
    "ladder": "the side with the higher {axis:key} scores {score:.3f}, over {steps:#step}",
    # What a sweep lacks
    "add_a_depth": "To test how nodes grow, give agent.depth several values.",
    "add_deepening": "To test what deepening costs, add agent.deepening=true or a time limit.",
    "add_minimax": "To test b^d, add {algorithm} to agent.algorithm.",
    "add_trees": "To test b^d, add game=uniform, in which b is the same everywhere.",
}
