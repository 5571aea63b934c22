"""What to tell the user before a sweep starts, while it is still cheap to change."""

from collections.abc import Iterator
from functools import cache

from experiments.config.experiment import Experiment
from experiments.estimates import estimate
from experiments.study import GameSpec, Study
from search import Agent
from search.catalog import make_evaluator
from search.plugins.compiling import why_not_compilable
from search.settings import is_timed


def cautions(experiment: Experiment) -> list[str]:
    """One line each."""
    return list(dict.fromkeys(line for study in experiment.studies for line in _about(study)))


def _about(study: Study) -> Iterator[str]:
    if doomed := sum(estimate(study, cell).hits_guard for cell in study.cells):
        yield (
            f"note: guard.nodes will probably cut short {doomed:,} of the {len(study.cells):,} "
            f"cells of {study.name}; a depth, node or time limit avoids it"
        )
    for cell in study.cells:
        if not (cell.plugins or cell.game.name == "openspiel"):
            continue
        agents = [agent for agent in cell.sides.values() if agent.algorithm != "random"]
        reasons = [_why_interpreted(cell.game, agent) for agent in agents]
        yield from (f"note: running interpreted: {reason}" for reason in reasons if reason)
        if all(map(is_timed, agents)) and any(reasons) and not all(reasons):
            yield (
                f"warning: {study.name} is unfair: in equal time an interpreted agent searches "
                "about a hundredth of the nodes of a compiled one; limit agent.nodes instead"
            )


@cache
def _why_interpreted(spec: GameSpec, agent: Agent) -> str | None:
    game = spec.build()
    return why_not_compilable(game, make_evaluator(game, agent.evaluator, agent.params))
