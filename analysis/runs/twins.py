"""Twins are cells that differ only in a setting which their algorithm ignores."""

from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any

from analysis.wording import key_of

if TYPE_CHECKING:
    import pandas as pd

_BETWEEN_DEPTHS = ("aspiration", "settle", "extra_depth", "overtime")
#: What each algorithm has no use for. One that is not here is taken to use everything.
IGNORED = {
    "alphabeta": ("exploration",),
    "pvs": ("exploration",),
    "minimax": ("exploration", "aspiration"),
    "mtdf": ("exploration", "aspiration"),
    "solve": ("exploration", *_BETWEEN_DEPTHS),
    "mcts": _BETWEEN_DEPTHS,
    "random": (
        *("depth", "nodes", "time_ms", "game_time_ms", "schedule", "evaluator", "ordering"),
        *("table_mb", "quiescence", "exploration", *_BETWEEN_DEPTHS),
    ),
}
_SIDES = ("agent", "opponent")


def twin_remarks(cells: Iterable[Mapping[str, Any]]) -> Iterator[str]:
    """Say which of these cells are the same. Each is given as its factors."""
    levels: dict[tuple[Any, ...], dict[str, set[Any]]] = {}
    for cell in cells:
        idle = {
            f"{side}_{name}": cell[f"{side}_algorithm"]
            for side in _SIDES
            for name in IGNORED.get(cell.get(f"{side}_algorithm", ""), ())
        }
        seen = levels.setdefault(tuple(item for item in cell.items() if item[0] not in idle), {})
        for factor, algorithm in idle.items():
            seen.setdefault(f"{algorithm} ignores {key_of(factor)}", set()).add(cell.get(factor))
    facts = (fact for seen in levels.values() for fact, own in seen.items() if len(own) > 1)
    for fact in dict.fromkeys(facts):
        yield f"{fact}, so its cells that differ only in that are the same, and count as one"


def without_twins(rows: "pd.DataFrame") -> "pd.DataFrame":
    """Keep the rows of the first of each set of twins."""
    from analysis.runs.factors import factors_of, group_numbers, only  # pandas is slow to import

    blanked = {}
    for side in (side for side in _SIDES if f"{side}_algorithm" in rows):
        for factor in (name for name in factors_of(rows, side) if rows[name].nunique(False) > 1):
            name = factor.removeprefix(f"{side}_")
            idle = [algorithm for algorithm, names in IGNORED.items() if name in names]
            is_idle = rows[f"{side}_algorithm"].isin(idle)
            if rows.loc[is_idle, factor].nunique(dropna=False) > 1:
                blanked[factor] = rows[factor].mask(is_idle)
    if not blanked:
        return rows
    factors = factors_of(rows)
    level = group_numbers(rows, blanked)
    twins = group_numbers(rows[factors].assign(**blanked), factors)
    return only(rows, level == level.groupby(twins).transform("min"))
