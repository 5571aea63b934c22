"""A claim nearly applies to a study if the study lacks just one of the things that it needs."""

from collections.abc import Callable, Collection, Iterator, Sequence
from typing import NamedTuple

import pandas as pd

from analysis.claims.requirements import (
    ACCELERATORS,
    LIMITS,
    TECHNIQUES,
    fixed_factors,
)
from analysis.runs.loading import Run
from analysis.runs.manifest import StudyPlan
from analysis.traits import Traits
from analysis.wording import key_of, listed, setting_text


class _Need(NamedTuple):
    remedy: str
    #: Given a study's cells, it returns those that meet the need.
    met_by: Callable[[pd.DataFrame], pd.DataFrame]


def _value(factor: str, *values: object) -> _Need:
    remedy = f"{key_of(factor)}={setting_text(values[0])}"
    return _Need(remedy, lambda cells: cells[cells[factor].isin(values)])


def _set(factor: str) -> _Need:
    return _Need(f"{key_of(factor)} set", lambda cells: cells[cells[factor].notna()])


def _axis(factor: str, example: str) -> _Need:
    def met_by(cells: pd.DataFrame) -> pd.DataFrame:
        return cells if factor in cells and cells[factor].nunique() > 1 else cells.head(0)

    return _Need(f"an axis such as {key_of(factor)}={example}", met_by)


def _both(factor: str, first: Sequence[object], second: Sequence[object]) -> _Need:
    def met_by(cells: pd.DataFrame) -> pd.DataFrame:
        has_both = all(cells[factor].isin(values).any() for values in (first, second))
        return cells if has_both else cells.head(0)

    return _Need(f"{key_of(factor)}={setting_text(first[0])},{setting_text(second[0])}", met_by)


def _orderings(cells: pd.DataFrame) -> pd.DataFrame:
    return cells if 0 < (cells["agent_ordering"] == "none").sum() < len(cells) else cells.head(0)


class _Needs(NamedTuple):
    trial_kind: str
    #: A study without these is about something else, and is told nothing.
    topic: list[_Need]
    others: list[_Need]
    #: The agent's other settings must be at their defaults.
    free: Sequence[str]


_DEPTH, _JUDGED = _set("agent_depth"), _value("judge", True)
_ONE_PASS, _DEPTHS = _value("agent_deepening", False), _axis("agent_depth", "2,4,6")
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
        "tree_size": _Needs("search", [], [minimax, trees, _ONE_PASS], _COUNTING),
        "exponential_growth": _Needs("search", [_DEPTH], [minimax, _ONE_PASS, _DEPTHS], _COUNTING),
        "last_level": _Needs("search", [_DEPTH], [minimax, _ONE_PASS], _COUNTING),
        "deepening_cost": _Needs(
            "search", [_DEPTH], [minimax, trees, _value("agent_deepening", True)], _COUNTING
        ),
        "pruning_exact": _Needs(
            "search",
            [searches],
            [_both("agent_algorithm", traits.full_width, traits.pruning)],
            (*LIMITS, *TECHNIQUES),
        ),
        "pruning_bounds": _Needs(
            "search",
            [_DEPTH, _value("game", "uniform")],
            [_value("agent_algorithm", *traits.plain_pruning), _ONE_PASS],
            ("depth", "deepening"),
        ),
        "move_ordering": _Needs(
            "search",
            [_DEPTH, prunes],
            [_Need("agent.ordering=none beside another ordering", _orderings)],
            ("depth", *TECHNIQUES),
        ),
        "limits_cause_mistakes": _Needs(
            "search", [_JUDGED, searches], [_DEPTHS], (*LIMITS, *ACCELERATORS)
        ),
        "pathology": _Needs(
            "search",
            [_value("game", "pgame"), searches],
            [_JUDGED, _DEPTHS],
            ("depth", *TECHNIQUES),
        ),
        "depth_wins": _Needs("match", [_DEPTH], [_DEPTHS], _PLAYING),
        "time_wins": _Needs(
            "match", [_set("agent_time_ms")], [_axis("agent_time_ms", "1,2,4")], _PLAYING
        ),
    }


def claims_fed(run: Run, study: StudyPlan, cells: pd.DataFrame) -> list[str]:
    """Return the claims all of whose needs this study meets."""
    return [claim for claim, missing in _missing(run, study, cells) if not missing]


def near_misses(
    run: Run, study: StudyPlan, cells: pd.DataFrame, applied: Collection[str]
) -> list[str]:
    """Say what each claim lacks that did not apply. `cells` has a row for each of the study's."""
    by_remedy: dict[str, list[str]] = {}
    for claim, missing in _missing(run, study, cells):
        if missing and claim not in applied:
            by_remedy.setdefault(missing, []).append(claim)
    return [f"{listed(claims)} would apply with {remedy}." for remedy, claims in by_remedy.items()]


def _missing(run: Run, study: StudyPlan, cells: pd.DataFrame) -> Iterator[tuple[str, str]]:
    """Yield each claim that lacks one thing at most, with that thing."""
    for claim, needs in _needs(run.traits).items():
        if cells.empty or claim not in study.claims or needs.trial_kind != study.trial_kind:
            continue
        candidates = _meeting(cells, needs.topic)
        others = [_defaults(run, candidates, needs.free), *needs.others]
        if len(_meeting(candidates, others)):
            yield claim, ""
            continue
        for lacking in others:
            if len(_meeting(candidates, [need for need in others if need is not lacking])):
                yield claim, lacking.remedy
                break


def _meeting(cells: pd.DataFrame, needs: list[_Need]) -> pd.DataFrame:
    for need in needs:
        cells = need.met_by(cells)
    return cells


def _defaults(run: Run, cells: pd.DataFrame, free: Sequence[str]) -> _Need:
    fixed = {name: value for name, value in fixed_factors(run, free).items() if name in cells}
    is_default = pd.DataFrame(
        {name: cells[name].isna() | cells[name].isin([value]) for name, value in fixed.items()},
        cells.index,
    )
    changed = [name for name in fixed if not is_default[name].all()]
    remedy = " ".join(f"{key_of(name)}={setting_text(fixed[name])}" for name in changed)
    return _Need(remedy, lambda own: own[is_default.all(axis=1)[own.index].astype(bool)])
