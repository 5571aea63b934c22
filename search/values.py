"""The scale of values. A value is always from the view of the side to move.

-INFINITY < -WIN <= losses < -MAX_SCORE <= scores <= MAX_SCORE < wins <= WIN < INFINITY

All of these are exact both as 64-bit integers and as floats.
"""

WIN = 10**15
LOSS = -WIN
DRAW = 0
INFINITY = 2 * WIN
MAX_SCORE = 10**12

MAX_DEPTH = 256
MAX_BRANCHING = 1000
