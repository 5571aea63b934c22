"""Move ordering, the transposition table and quiescence plug into the kernels from here."""
