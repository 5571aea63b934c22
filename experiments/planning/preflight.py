"""Checks that come before a sweep starts, while it is still cheap to change."""

from collections.abc import Iterable, Iterator, Mapping
from functools import cache

from analysis.runs.twins import twin_remarks
from analysis.wording import book_use, limit_nodes_instead
from experiments.machines import usable_cores, usable_memory
from experiments.planning.cell import Cell, GameSpec
from experiments.planning.compile_estimates import Need, kernel_need, needs_of
from experiments.planning.cost_estimates import estimate, example_game
from experiments.planning.entries import beside, roll_call
from experiments.planning.experiment import Experiment
from experiments.planning.study import Study
from experiments.planning.traits import traits_for
from experiments.planning.trying import Use
from experiments.watchdog import watching_users_code
from search import Agent, InputError
from search.agents.agent import clock_cautions, searches
from search.agents.searcher import Searcher
from search.catalog import algorithm_of, make_evaluator
from search.plugins.bundles import MAX_DATA_BYTES
from search.plugins.compiling import why_not_compilable
from search.settings import is_timed

_WORKER_MB = 150


def cautions(experiment: Experiment, reasons: Mapping[Use, str | None] | None = None) -> list[str]:
    """Return the notes and warnings that the user should see first, one line each.

    `reasons` has any that `why_interpreted` has given already, in other processes.
    """
    known = dict(reasons or {})
    uses = (use for cell in experiment.cells for use in _uses(cell))
    unknown = [use for use in dict.fromkeys(uses) if use not in known]
    known |= zip(unknown, why_interpreted(unknown, experiment.resources.hang_seconds), strict=True)
    lines = [
        *experiment.notes,
        *(line for study in experiment.studies for line in _about(study, known)),
    ]
    lines += [f"warning: {line}" for agent in experiment.agents for line in clock_cautions(agent)]
    for study in experiment.studies:
        lines += roll_call(study, experiment.resources.hang_seconds)
    lines += _about_data(experiment)
    workers, cores = experiment.resources.local_workers, usable_cores()
    on_the_wall = any(is_timed(agent) and agent.clock == "wall" for agent in experiment.agents)
    if on_the_wall and workers > cores and not experiment.resources.address:
        lines.append(
            f"warning: {workers} workers share {cores} cores, so a wall clock runs while a search "
            f"waits; set ray.workers={cores} or agent.clock=cpu"
        )
    return list(dict.fromkeys(lines))


def uses_to_compile(experiment: Experiment) -> list[list[Use]]:
    """List the uses of plug-ins for which `cautions` would wait, grouped by their kernel."""
    by_need: dict[Need, dict[Use, None]] = {}
    for cell in (cell for cell in experiment.cells if cell.plugins):
        for use in (use for use in _uses(cell) if needs_of(cell) and use.has_plugins):
            by_need.setdefault(kernel_need(*use), {})[use] = None
    return [list(uses) for need, uses in by_need.items() if not need.is_on_disk()]


def why_interpreted(uses: Iterable[Use], hang_seconds: float) -> list[str | None]:
    """Compile and check the plug-ins of each, and say why it must run interpreted, if it must."""
    with watching_users_code(hang_seconds):
        return [_why_interpreted(*use) for use in uses]


def _uses(cell: Cell) -> list[Use]:
    """List those that may have to run interpreted."""
    if not (cell.plugins or example_game(cell.game).why_interpreted):
        return []
    return [Use(cell.game, agent) for agent in cell.sides.values() if searches(agent)]


def check_memory(experiment: Experiment) -> None:
    """Refuse what this machine cannot hold, before it starts to swap."""
    if not experiment.resources.address:  # a cluster's nodes are asked as they join
        workers = max(experiment.resources.local_workers, 1)
        check_room(experiment, workers, usable_memory(), "this machine, container or job")


def check_room(experiment: Experiment, workers: int, memory: int, whose: str) -> None:
    """Refuse so many workers if `memory` bytes cannot hold them. `whose` names the machine."""
    table_mb = max(agent.table_mb or 0 for agent in experiment.agents)
    if workers * (table_mb + _WORKER_MB) > memory / 2**20:
        raise InputError(
            f"ray.workers={workers} with agent.table_mb={table_mb:g} needs more than the "
            f"{memory / 2**20:,.0f} MB that {whose} has; lower one of them"
        )


def _about_data(experiment: Experiment) -> Iterator[str]:
    for file, bundle in experiment.bundles.items():
        if not bundle.is_submission:  # which the roll call names
            yield f"Saved with the run: {file}{beside(bundle)}"
        for name in (name for name, saved in bundle.files.items() if saved.content is None):
            why = f"has over {MAX_DATA_BYTES >> 20} MB of data"
            why = "reads a file outside its folder" if name.startswith("/") else why
            yield (
                f"note: {file} {why}, so the run keeps only the hash of {name}; that file must "
                "travel separately"
            )


def _about(study: Study, known: Mapping[Use, str | None]) -> Iterator[str]:
    yield from study.notes
    twins = twin_remarks((cell.factors for cell in study.cells), traits_for(study.cells))
    yield from (f"note: in {study.name}, {remark}" for remark in twins)
    if study.book_size and study.samples < study.book_size:
        is_shuffled = all(cell.is_shuffled for cell in study.cells)
        use = book_use(study.samples, study.book_size, is_shuffled)
        yield f"note: openings in {study.name}: {use.replace('were used', 'will be used')}"
    if doomed := sum(estimate(study, cell).hits_guard for cell in study.cells):
        yield (
            f"note: guard.nodes will probably cut short {doomed:,} of the {len(study.cells):,} "
            f"cells of {study.name}; a depth, node or time limit avoids it"
        )
    for cell in study.cells:
        agents = [use.agent for use in _uses(cell)]
        reasons = [known[use] for use in _uses(cell)]
        yield from (f"note: running interpreted: {reason}" for reason in reasons if reason)
        if all(map(is_timed, agents)) and any(reasons) and not all(reasons):
            given = [factor for factor, level in cell.factors.items() if level is not None]
            yield (
                f"warning: {study.name} is unfair: in equal time an interpreted agent searches "
                "about a hundredth of the nodes of a compiled one; limit nodes instead, with "
                + limit_nodes_instead(given)
            )


@cache
def _why_interpreted(spec: GameSpec, agent: Agent) -> str | None:
    game = example_game(spec)
    if algorithm_of(agent).bind:
        return Searcher(agent, game).why_interpreted
    return why_not_compilable(game, make_evaluator(game, agent.evaluator, agent.params))
