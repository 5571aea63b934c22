"""Any study gets findings, whether or not a claim applies to it."""

import pandas as pd

from analysis.findings.best_cell import best_cell
from analysis.findings.cells import cell_results
from analysis.findings.effects import axis_effects, sampled_effects
from analysis.findings.finding import Finding
from analysis.findings.growth import DEPTH, growth_with_depth
from analysis.findings.limits import binding_limits
from analysis.findings.own_algorithms import differences_from_minimax
from analysis.runs.factors import has_budget, is_timed
from analysis.runs.loading import Run
from analysis.runs.manifest import StudyPlan
from analysis.tables.measures import measured


def grid_findings(run: Run, study: StudyPlan, table: pd.DataFrame) -> list[Finding]:
    """Return the findings of a grid of searches or matches. `table` has a row for each cell."""
    if table.empty:
        return []
    rows, found = run.rows_of(study), []
    names = measures_to_compare(table)
    gathered = (measured(run, rows, name) for name in names if len(table) > 1)
    if measures := [own for own in gathered if own]:
        main = measures[0]
        nodes = next((own for own in measures if own.measure == "nodes"), None)
        growth = growth_with_depth(nodes) if nodes and not study.is_sampled else None
        told = (DEPTH,) if growth and main is nodes else ()
        if study.is_sampled:
            found = [sampled_effects(measures)]
        else:
            found = [growth, axis_effects(measures, told)]
        found.append(best_cell(main))
    findings = [
        cell_results(table),
        *found,
        differences_from_minimax(run, study),
        binding_limits(run, study),
    ]
    return [finding for finding in findings if finding]


def measures_to_compare(table: pd.DataFrame) -> list[str]:
    """Choose what to compare, the main measure first. What a limit fixes is no result."""
    if "score" in table:
        return ["score"]
    is_budgeted = has_budget(table)
    chosen = {
        "solved": "solved" in table,
        "mistake": "mistake_rate" in table and table["mistake_rate"].notna().all(),
        "depth": is_budgeted.any(),
        "nodes": not table["agent_nodes"].notna().all() or table["agent_depth"].notna().any(),
        "seconds": not is_timed(table).all() or table["agent_depth"].notna().any(),
    }
    return [name for name, is_chosen in chosen.items() if is_chosen]
