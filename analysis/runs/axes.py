"""The axes of a grid are the factors that tell its cells apart. Others may move with them."""

from collections.abc import Iterable

import pandas as pd

from analysis.runs.factors import BOARD_FACTORS, axes_of, factors_of, is_scale

LIMITS = ["agent_depth", "agent_time_ms", "agent_nodes", "agent_game_time_ms"]
#: The factors from which others tend to follow, such as a game's default evaluator.
_LEADING = [
    "run",
    "game",
    "agent_name",
    "opponent_name",
    "agent_player",
    "opponent_player",
    "agent_algorithm",
    "agent_evaluator",
    "opponent_algorithm",
    *LIMITS,
]


def preferring(favourites: Iterable[str], names: list[str]) -> list[str]:
    return list(dict.fromkeys([*(name for name in favourites if name in names), *names]))


def study_axes(table: pd.DataFrame, first: Iterable[str] = ()) -> list[str]:
    """Return the axes of cells with game labels. A key that follows one of the `first` is none."""
    return axes_of(table, preferring([*first, *_LEADING], factors_of(table)))


def linked_to(table: pd.DataFrame, axis: str, axes: list[str]) -> list[str]:
    """Return the numbers that are no axes of their own, since they move with this one."""
    levels = table[axis].nunique(dropna=False)
    return [
        name
        for name in factors_of(table)
        if name not in (axis, *axes)
        and not (axis == "game" and name in BOARD_FACTORS)  # the game's label has them
        and is_scale(table[name])
        and table[name].nunique() > 1
        and len(table[[axis, name]].drop_duplicates()) == levels
    ]
