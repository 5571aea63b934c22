"""Any study gets findings, whether or not a claim applies to it."""

import functools
from collections.abc import Callable

import pandas as pd

from analysis.findings.best_cell import best_cell
from analysis.findings.cells import cell_results
from analysis.findings.duplicate_dice import gain_of_duplicate_dice
from analysis.findings.effects import axis_effects, sampled_effects
from analysis.findings.finding import Finding
from analysis.findings.growth import growth_with_depth
from analysis.findings.limits import binding_limits
from analysis.findings.own_algorithms import differences_from_minimax
from analysis.runs.factors import has_budget, is_timed, reached_depth_limit
from analysis.runs.loading import Run
from analysis.runs.manifest import StudyPlan
from analysis.tables.measures import Measured, each_gathered, trials_of, with_move_measures
from analysis.vocabulary import MOVE_COSTS


def grid_finders(
    run: Run, study: StudyPlan, table: pd.DataFrame
) -> dict[str, Callable[[], Finding | None]]:
    """Return what makes each finding of a grid. `table` has a row for each cell."""

    @functools.cache
    def measures() -> list[Measured]:
        if len(table) < 2:
            return []
        names = measures_to_compare(table)
        trials = trials_of(run.rows_of(study), run.traits, names)
        return each_gathered(with_move_measures(run, trials, names), names, run.traits)

    def growth() -> Finding | None:
        nodes = [each for each in measures() if each.measure == "nodes" and not study.is_sampled]
        return growth_with_depth(nodes[0]) if nodes else None

    effects = sampled_effects if study.is_sampled else axis_effects
    return {
        "result": lambda: cell_results(table),
        "growth": growth,
        "effects": lambda: effects(measures()) if measures() else None,
        "best cell": lambda: best_cell(measures()[0]) if measures() else None,
        **search_finders(run, study),
    }


def search_finders(run: Run, study: StudyPlan) -> dict[str, Callable[[], Finding | None]]:
    """Return what makes the findings on the searches of any study, a tournament too."""
    return {
        "check of values": lambda: differences_from_minimax(run, study),
        "dice": lambda: gain_of_duplicate_dice(run, study),
        "limits": lambda: binding_limits(run, study),
    }


def measures_to_compare(table: pd.DataFrame) -> list[str]:
    """Choose what to compare, the main measure first. What a limit fixes is no result."""
    if "score" in table:
        return ["score", *MOVE_COSTS]
    is_cut = has_budget(table) & ~reached_depth_limit(table)
    has_depths = table["agent_depth"].notna().all()  # then the cost is the main result
    chosen = {
        "solved": "solved" in table,
        "mistake": "mistake_rate" in table and table["mistake_rate"].notna().all(),
        "depth": is_cut.any() and not has_depths,
        "nodes": not table["agent_nodes"].notna().all() or table["agent_depth"].notna().any(),
        "seconds": not is_timed(table).all() or table["agent_depth"].notna().any(),
    }
    names = [name for name, is_chosen in chosen.items() if is_chosen]
    if is_cut.any() and has_depths:
        names.insert(-1, "depth")
    return names
