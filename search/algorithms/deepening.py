"""Iterative deepening searches to depth 1, 2, ..., and keeps the last answer that it completed."""

from search.algorithms.bound_kernel import BoundKernel
from search.algorithms.driver import Finding, Root
from search.algorithms.root_windows import RootWindow
from search.result import Iteration
from search.runtime.meter import LimitReached
from search.settings import Settings
from search.values import MAX_DEPTH, MAX_SCORE


def deepen(
    search_to: RootWindow, kernel: BoundKernel, agent: Settings, root: Root, found: Finding
) -> None:
    """Search each depth with `search_to`. Without `agent.deepening`, search the last one alone."""
    meter, budget, limit = kernel.meter, root.budget, agent.depth or MAX_DEPTH
    last = min(limit + agent.extra_depth, MAX_DEPTH) if agent.deepening else limit
    steady, seconds = 0, 0.0  # depths for which the best move has stood; time so far
    for depth in range(1 if agent.deepening else limit, last + 1):
        nodes, guesses, began = meter.nodes, meter.guesses, seconds
        try:
            value, line = search_to(kernel, agent, root.state, depth, found.value)
        except (LimitReached, KeyboardInterrupt):
            if meter.nodes > nodes:
                spent = budget.seconds_used - began
                found.iterations.append(
                    Iteration(depth, meter.nodes - nodes, None, None, spent, False)
                )
            raise
        seconds = budget.seconds_used
        (move,) = kernel.game.notation.names(root.state, line[:1])
        found.iterations.append(
            Iteration(depth, meter.nodes - nodes, move, value, seconds - began, True)
        )

        changed = bool(found.line) and line[0] != found.line[0]
        steady = 1 if changed else steady + 1
        meter.move_changes += changed
        found.line, found.value, found.depth = line, value, depth
        found.exact = meter.guesses == guesses
        if root.on_depth:
            root.on_depth()
        if found.exact or abs(value) > MAX_SCORE or (depth >= limit and not changed):
            break
        if steady == agent.settle:
            found.stop = "settled"
            break
        kernel.follow(line)
        if agent.overtime > 1:
            budget.stretch(agent.overtime if changed else 1.0)
