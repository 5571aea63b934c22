"""The words and figures of each built-in claim, in a module named by its id.

A module has `TEXT`, a `ClaimText`, and `charts(table)`, which yields the figures. `charts` is also
given the outcome's `more_tables` and `plotted`, by their names.
"""
