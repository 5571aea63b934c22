"""What a player found becomes a `SearchResult` here, with its moves named."""

from search.algorithms.bound_kernel import BoundKernel
from search.algorithms.driver import Finding
from search.games.contract import Game, Position
from search.players.player import Choice
from search.result import COUNTERS, SearchResult
from search.settings import Settings
from search.values import MAX_SCORE, WIN


def choice_after_search(
    kernel: BoundKernel,
    agent: Settings,
    root: Position,
    first_move: int,
    found: Finding,
    seconds: float,
    seconds_allowed: float | None,
    seconds_waited: float | None,
) -> Choice:
    """A search that found no line plays `first_move`. One that the guard stopped plays nothing."""
    meter = kernel.meter
    by_ply = meter.nodes_by_ply[:]
    by_ply = by_ply[: [*by_ply, 0].index(0)]
    outcome, plies_to_end = _proof(found, agent, kernel.game)
    if found.exact and not agent.deepening:  # the game ended before the depth limit did
        found.depth = min(found.depth, max(len(by_ply) - 1, plies_to_end or 0))
        found.iterations = [step._replace(depth=found.depth) for step in found.iterations]
    if found.leaves is None:
        found.leaves = meter.nodes - meter.expanded - meter.table_hits
    line = found.line or [first_move]
    names = kernel.game.notation.names(root.state, line)
    result = SearchResult(
        move=names[0],
        value=found.value,
        outcome=outcome,
        plies_to_end=plies_to_end,
        depth=found.depth,
        nodes=meter.nodes,
        leaves=found.leaves,
        nodes_by_ply=by_ply,
        pv=names if found.line else [],
        seconds=seconds,
        stop=_stop(found, outcome),
        iterations=found.iterations,
        compiled=not kernel.why_interpreted,
        why_interpreted=kernel.why_interpreted,
        seconds_allowed=seconds_allowed,
        seconds_waited=seconds_waited,
        **{name: getattr(meter, name) for name in COUNTERS},
    )
    return Choice(None if result.stop == "guard" else line[0], result)


def choice_without_search(
    game: Game, agent: Settings, root: Position, move: int | None, why_interpreted: str | None
) -> Choice:
    """Report a move made without a search; or, with no `move`, the result of a finished game."""
    found = Finding(exact=move is None)
    if move is None:
        with game.blaming(root):
            found.value = 0.0 + game.rules.final_value(root.state)
    outcome, plies_to_end = _proof(found, agent, game)
    result = SearchResult(
        move=None if move is None else game.notation.names(root.state, [move])[0],
        value=found.value,
        outcome=outcome,
        plies_to_end=plies_to_end,
        depth=0,
        nodes=1,
        leaves=int(move is None),
        nodes_by_ply=[1],
        pv=[],
        seconds=0.0,
        stop=_stop(found, outcome),
        iterations=[],
        compiled=not why_interpreted,
        why_interpreted=why_interpreted,
    )
    return Choice(move, result)


def _proof(found: Finding, agent: Settings, game: Game) -> tuple[str | None, int | None]:
    """Return the outcome that the value proves, and in how many plies."""
    if found.value is None or abs(found.value) <= MAX_SCORE:
        return "draw" if found.exact and game.has_winner else None, None
    distance = round(WIN - abs(found.value))
    # Found by an extension, a win is real, but a faster one may lie just out of sight.
    known = agent.utility == "distance" and (found.exact or distance <= found.depth)
    return "win" if found.value > 0 else "loss", distance if known else None


def _stop(found: Finding, outcome: str | None) -> str:
    if outcome:
        return "proven"
    return "exhausted" if found.exact else found.stop
