"""A tuning's finalists meet in a playoff. This is the rule by which one of them wins it."""

import math
from collections.abc import Mapping

#: These are the stages of a tuning, in order.
TUNING, PLAYOFF, VALIDATION = STAGES = ("tuning", "playoff", "validation")
#: This is the number of the finalist that averages the best candidates, which count from 1.
BLEND = 0
#: Two agents' scores in one pair of games differ by about this much, as a standard deviation.
_SPREAD_OF_A_DIFFERENCE = 0.4


def playoff_winner(scores: Mapping[int, float], pairs: int) -> int:
    """The blend rests on the most games, so another must lead it by about a standard error."""
    margin = _SPREAD_OF_A_DIFFERENCE / math.sqrt(pairs)
    return max(sorted(scores), key=lambda number: scores[number] + margin * (number == BLEND))
