"""Move ordering, the transposition table and quiescence, which plug into the kernels."""
