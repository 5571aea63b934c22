"""Tell from a study's cells which claims it could feed."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import pandas as pd

from analysis.claims.requirements import ACCELERATORS, LIMITS, TECHNIQUES, fixed_factors
from analysis.runs.loading import Run
from analysis.runs.manifest import StudyPlan
from analysis.traits import Traits

#: Given a study's cells, it returns those that meet it.
_Need = Callable[[pd.DataFrame], pd.DataFrame]


def _value(factor: str, *values: object) -> _Need:
    return lambda cells: cells[cells[factor].isin(values)]


def _set(factor: str) -> _Need:
    return lambda cells: cells[cells[factor].notna()]


def _axis(factor: str) -> _Need:
    return lambda cells: cells if factor in cells and cells[factor].nunique() > 1 else cells.head(0)


def _both(factor: str, first: Sequence[object], second: Sequence[object]) -> _Need:
    def met_by(cells: pd.DataFrame) -> pd.DataFrame:
        has_both = all(cells[factor].isin(values).any() for values in (first, second))
        return cells if has_both else cells.head(0)

    return met_by


def _orderings(cells: pd.DataFrame) -> pd.DataFrame:
    return cells if 0 < (cells["agent_ordering"] == "none").sum() < len(cells) else cells.head(0)


class _Needs(NamedTuple):
    trial_kind: str
    needs: list[_Need]
    #: The agent's other settings must be at their defaults.
    free: Sequence[str]


_DEPTH, _JUDGED = _set("agent_depth"), _value("judge", True)
_ONE_PASS, _DEPTHS = _value("agent_deepening", False), _axis("agent_depth")
_COUNTING = ("depth", "deepening", "ordering")
_PLAYING = (*LIMITS, *TECHNIQUES, "exploration")


def _needs(traits: Traits) -> dict[str, _Needs]:
    """The other claims need a design of their own, which no sweep comes near by chance."""
    minimax, prunes, searches = (
        _value("agent_algorithm", *family)
        for family in (traits.full_width, traits.pruning, traits.depth_first)
    )
    trees = _value("game", *traits.regular_trees)
    return {
        "tree_size": _Needs("search", [minimax, trees, _ONE_PASS], _COUNTING),
        "exponential_growth": _Needs("search", [_DEPTH, minimax, _ONE_PASS, _DEPTHS], _COUNTING),
        "last_level": _Needs("search", [_DEPTH, minimax, _ONE_PASS], _COUNTING),
        "deepening_cost": _Needs(
            "search", [_DEPTH, minimax, trees, _value("agent_deepening", True)], _COUNTING
        ),
        "pruning_exact": _Needs(
            "search",
            [searches, _both("agent_algorithm", traits.full_width, traits.pruning)],
            (*LIMITS, *TECHNIQUES),
        ),
        "pruning_bounds": _Needs(
            "search",
            [
                _DEPTH,
                _value("game", "uniform"),
                _value("agent_algorithm", *traits.plain_pruning),
                _ONE_PASS,
            ],
            ("depth", "deepening"),
        ),
        "move_ordering": _Needs(
            "search",
            [_DEPTH, prunes, _orderings],
            ("depth", *TECHNIQUES),
        ),
        "limits_cause_mistakes": _Needs(
            "search", [_JUDGED, searches, _DEPTHS], (*LIMITS, *ACCELERATORS)
        ),
        "pathology": _Needs(
            "search",
            [_value("game", "pgame"), searches, _JUDGED, _DEPTHS],
            ("depth", *TECHNIQUES),
        ),
        "depth_wins": _Needs("match", [_DEPTH, _DEPTHS], _PLAYING),
        "time_wins": _Needs("match", [_set("agent_time_ms"), _axis("agent_time_ms")], _PLAYING),
    }


def claims_fed(run: Run, study: StudyPlan, cells: pd.DataFrame) -> list[str]:
    """Return the claims all of whose needs this study meets. `cells` has a row for each of its."""
    fed = []
    for claim, (trial_kind, needs, free) in _needs(run.traits).items():
        if cells.empty or claim not in study.claims or trial_kind != study.trial_kind:
            continue
        meeting = cells
        for name, value in fixed_factors(run, free).items():
            if name in cells:
                meeting = meeting[meeting[name].isna() | meeting[name].isin([value])]
        for need in needs:
            meeting = need(meeting)
        if len(meeting):
            fed.append(claim)
    return fed
