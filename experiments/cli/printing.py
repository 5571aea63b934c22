"""Print a sweep's plan, and the outcome of a reproduction."""

from collections.abc import Mapping
from typing import TYPE_CHECKING

from analysis.wording import plural, printable
from experiments.cli.screen import print_table
from experiments.execution.compiling import Compiling
from experiments.planning.cost_estimates import estimate
from experiments.planning.experiment import Experiment
from experiments.progress import duration

if TYPE_CHECKING:  # it imports pandas
    from experiments.reproduction import Reproduction

_CELLS_NAMED = 10


def as_overrides(keys: Mapping[str, object]) -> str:
    texts = (f"{key}={'null' if value is None else value}" for key, value in keys.items())
    return " ".join(text.replace(" ", "").replace("(", "[").replace(")", "]") for text in texts)


def print_plan(experiment: Experiment) -> None:
    workers = max(experiment.resources.local_workers, 1)
    rows, doomed, total_seconds = [], [], 0.0
    for study in experiment.studies:
        guesses = [(cell, trials, estimate(study, cell)) for cell, trials in study.workload]
        seconds = sum(guess.seconds * trials for _, trials, guess in guesses) / workers
        total_seconds += seconds
        counts = f"{study.cell_count:,}", f"{study.trial_count:,}"
        rows.append((study.name, study.kind, *counts, duration(seconds)))
        factors = [cell.factors for cell in study.cells]
        axes = [name for name in factors[0] if len({levels.get(name) for levels in factors}) > 1]
        doomed += [
            f"{study.name} {as_overrides({name: cell.factors.get(name) for name in axes})}"
            for cell, _, guess in guesses
            if guess.hits_guard
        ]
    print_table([["study", "kind", "cells", "trials", "time"], *rows])
    trials = sum(study.trial_count for study in experiment.studies)
    print("\n" + printable(f"{plural(trials, 'trial')} into {experiment.out}"))
    cores = plural(workers, "core")
    compiling = Compiling(cell for study in experiment.studies for cell in study.cells)
    seconds = compiling.seconds_left / max(min(workers, len(compiling.pending)), 1)
    share = f", {duration(seconds)} of it compiling" if compiling.pending else ""
    print(
        f"Roughly {duration(total_seconds + seconds)} on {cores}{share}, "
        f"plus start-up and the report."
    )
    if doomed:
        print(f"\nguard.nodes will probably cut short {len(doomed):,} of the cells:")
        print("\n".join(f"  {printable(cell)}" for cell in doomed[:_CELLS_NAMED]))
        if len(doomed) > _CELLS_NAMED:
            print("  ...")


def print_reproduction(outcome: "Reproduction") -> None:
    for name in outcome.damaged:
        print(f"Damaged, and not checked: {printable(name)}")
    if outcome.stored < outcome.planned:
        print(f"Unfinished: the run holds {outcome.stored:,} of its {outcome.planned:,} trials.")
    sample = f", a sample of {outcome.stored:,}" if outcome.checked < outcome.stored else ""
    by_rules = sum(outcome.by_rules.values())
    if by_rules:
        studies = ", ".join(f"{count:,} in {study}" for study, count in outcome.by_rules.items())
        print(
            f"Not repeatable, since a player is timed, plays by chance or was not started: "
            f"{printable(studies)}. "
            "Those are checked against the rules."
        )
    for reason, trials in outcome.redefined.items():
        print(f"Redefined, as the changelog says: {plural(trials, 'trial')}, since {reason}.")
    if outcome.differing:
        print_table([["table", "row", "column", "stored", "again"], *outcome.first_differences])
        print(f"\nDifferent: {outcome.differing:,} of {outcome.checked:,} trials{sample}.")
        return
    if exact := outcome.checked - by_rules - sum(outcome.redefined.values()):
        print(f"Identical, timings and hosts aside: {exact:,} trials{sample}.")
    if by_rules:
        print(f"Legal, and scored by the rules: {by_rules:,} trials{sample}.")
