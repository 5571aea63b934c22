"""Each of the theory's claims is a module here, named by its id. `rescaling.py` is a small one.

Its `check(run)` returns an `Outcome`, or None if the run has no rows for it. It is not shown the
searches with dice, unless the module sets `ABOUT_DICE = True`. Node and time limits that never
acted are unset for it, unless the module sets `ABOUT_BUDGETS = True`.

A claim's id is also in `CLAIM_IDS` of `analysis/vocabulary.py`, and its words and figures are in
`analysis/report/claims/built_in/`.
"""
