"""Iterative deepening: search to depth 1, 2, ..., and keep the last answer that was completed."""

import dataclasses
from collections.abc import Iterator
from typing import Any

from search.algorithms import root_windows
from search.algorithms.bound_kernel import Engine
from search.result import Iteration
from search.runtime.budget import Budget
from search.runtime.meter import LimitReached
from search.settings import Settings
from search.values import MAX_DEPTH, MAX_SCORE


@dataclasses.dataclass
class Finding:
    """What a search knows so far."""

    line: list[int] = dataclasses.field(default_factory=list)
    value: float | None = None
    depth: int = 0
    exact: bool = False  # did no value rest on the evaluator?
    stop: str = "depth"
    move_changes: int = 0
    iterations: list[Iteration] = dataclasses.field(default_factory=list)


def deepen(
    engine: Engine, agent: Settings, state: Any, budget: Budget, found: Finding
) -> Iterator[Iteration]:
    """Yields each depth that it completes, once `found` is up to date with it.

    Without `agent.deepening`, that is the last depth alone.
    """
    meter, limit = engine.meter, agent.depth or MAX_DEPTH
    last = min(limit + agent.extra_depth, MAX_DEPTH) if agent.deepening else limit
    steady, seconds = 0, 0.0  # depths for which the best move has stood; time so far
    for depth in range(1 if agent.deepening else limit, last + 1):
        nodes, guesses, began = meter.nodes, meter.guesses, seconds
        try:
            value, line = _search_to(depth, engine, agent, state, found.value)
        except (LimitReached, KeyboardInterrupt):
            if meter.nodes > nodes:
                spent = budget.seconds_used - began
                found.iterations.append(
                    Iteration(depth, meter.nodes - nodes, None, None, spent, False)
                )
            raise
        seconds = budget.seconds_used
        (move,) = engine.game.notation.names(state, line[:1])
        found.iterations.append(
            Iteration(depth, meter.nodes - nodes, move, value, seconds - began, True)
        )

        changed = bool(found.line) and line[0] != found.line[0]
        steady = 1 if changed else steady + 1
        found.move_changes += changed
        found.line, found.value, found.depth = line, value, depth
        found.exact = meter.guesses == guesses
        yield found.iterations[-1]
        if found.exact or abs(value) > MAX_SCORE or (depth >= limit and not changed):
            break
        if steady == agent.settle:
            found.stop = "settled"
            break
        engine.follow(line)
        if agent.overtime > 1:
            budget.stretch(agent.overtime if changed else 1.0)


def _search_to(
    depth: int, engine: Engine, agent: Settings, state: Any, guess: float | None
) -> root_windows.Answer:
    if agent.algorithm == "mtdf":
        return root_windows.mtdf(engine, state, depth, guess or 0.0)
    if agent.aspiration and guess is not None and agent.algorithm != "minimax":
        return root_windows.aspiration(engine, state, depth, guess, agent.aspiration)
    return root_windows.full_window(engine, state, depth)
