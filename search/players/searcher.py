"""An agent at one game: from a position to a result."""

import dataclasses
import gc
from collections.abc import Callable

from search.algorithms.bound_kernel import Engine
from search.algorithms.deepening import Finding, deepen
from search.algorithms.extra_turns import Wrap
from search.algorithms.leaf_scoring import utility
from search.algorithms.mcts import mcts, most_visited_line, new_tree
from search.algorithms.negamax import alphabeta, minimax, pvs
from search.algorithms.solver import prove, solve
from search.catalog import make_evaluator
from search.games.contract import UNKNOWN_LENGTH, Game, Position
from search.hashing import derive_seed, scramble
from search.plugins.adapters import exercise
from search.plugins.compiling import is_plugged_in
from search.result import Iteration, SearchResult
from search.runtime.budget import Budget
from search.runtime.meter import COUNTERS, NO_LIMIT, LimitReached, Meter
from search.runtime.time_allocation import share_of_time_left, typical_length
from search.settings import MIN_TIME_MS, PLY_PENALTIES, Settings, has_budget, resolved
from search.validation import InputError, PluginError
from search.values import MAX_SCORE, WIN

KERNELS: dict[str, Callable[..., float]] = {
    "alphabeta": alphabeta,
    "minimax": minimax,
    "pvs": pvs,
    "mtdf": alphabeta,
    "solve": prove,
    "mcts": mcts,
}
#: Is told of each completed depth and its best line.
OnDepth = Callable[[Iteration, list[str]], None]


class Searcher:
    """Does the set-up once, off the clock, for any number of searches, one at a time.

    `guard` stops a search that has no node or time limit of its own. `wrap` is for tracing.
    """

    def __init__(
        self,
        agent: Settings,
        game: Game,
        *,
        guard: int | None = None,
        compiled: bool = True,
        wrap: Wrap | None = None,
    ) -> None:
        agent = resolved(agent, game)
        self._evaluator = make_evaluator(game, agent.evaluator, agent.params)
        if agent.algorithm == "solve":
            # A tree of scores has no wins to close in on, and plain alpha-beta is its solver.
            algorithm = "solve" if game.has_winner else "alphabeta"
            agent = dataclasses.replace(agent, algorithm=algorithm, depth=None, quiescence=0)
            if "evaluator" not in str(agent.ordering):
                self._evaluator = make_evaluator(game, "zero", {})
        self.agent, self.game, self._wrap = agent, game, wrap
        self._guard = None if has_budget(agent) else guard
        self._tree = new_tree(agent.exploration) if agent.algorithm == "mcts" else None
        self._game_length = typical_length(game) if agent.game_time_ms else 0.0
        self._aided = agent.algorithm in ("mtdf", "solve", "mcts") or bool(
            agent.table_mb or agent.quiescence or agent.ordering != "none"
        )
        self._engine = None
        if agent.algorithm != "random":
            self._engine = self._new_engine(self._aided, None if compiled else "it was asked for")
        self.new_game()

    @property
    def why_interpreted(self) -> str | None:
        return self._engine.why_interpreted if self._engine else None

    def new_game(self) -> None:
        """Wind up the game's clock."""
        self._seconds_left = (self.agent.game_time_ms or 0) / 1e3

    def search(
        self,
        root: Position,
        seed: int = 0,
        replay_to: int | None = None,
        on_depth: OnDepth | None = None,
    ) -> SearchResult:
        """`replay_to` stands in for the clock: the node count at which it stopped this search.

        With `on_depth`, someone is watching, and their Ctrl-C gives the best move so far.
        """
        moves, key = self.game.legal_moves(root), derive_seed(seed, root.moves)
        if self.agent.ties == "random" or not self._engine:
            moves.sort(key=lambda move: scramble(key + move))
        if not (moves and self._engine):
            return self._without_search(root, moves)
        try:
            result = self._run(self._engine, root, moves, key, replay_to, on_depth)
        except Exception as error:
            if not (is_plugged_in(self.game.rules) or is_plugged_in(self._evaluator)):
                raise
            self._engine = self._after_plugin_failure(error, root, moves, key)
            return self.search(root, seed, replay_to, on_depth)
        self._seconds_left -= result.seconds
        return result

    def _new_engine(self, aided: bool, why_interpreted: str | None) -> Engine:
        return Engine(
            KERNELS[self.agent.algorithm],
            self.game,
            self._evaluator,
            self.agent,
            aided=aided,
            extra=self._tree,
            why_interpreted=why_interpreted,
            wrap=self._wrap,
        )

    def _seconds_allowed(self, root: Position) -> float | None:
        limits = [] if self.agent.time_ms is None else [self.agent.time_ms / 1e3]
        if self.agent.game_time_ms:
            share = share_of_time_left(self.agent.schedule, len(root.moves), self._game_length)
            limits.append(max(share * self._seconds_left, MIN_TIME_MS / 1e3))
        return min(limits, default=None)

    def _run(
        self,
        engine: Engine,
        root: Position,
        moves: list[int],
        key: int,
        replay_to: int | None,
        on_depth: OnDepth | None = None,
    ) -> SearchResult:
        meter, allowed = engine.meter, self._seconds_allowed(root)
        engine.reset(root, moves, scramble(key))
        # A collection could eat a whole short limit. Only interpreted code can make cycles.
        if is_held := bool(allowed and meter.compiled and gc.isenabled()):
            gc.disable()
        try:
            budget = Budget(meter, self.agent.nodes, allowed, self._guard, replay_to)
            found = self._find(engine, root, moves, budget, on_depth)
            seconds = budget.seconds_used
        finally:
            if is_held:
                gc.enable()

        by_ply = meter.nodes_by_ply[:]
        by_ply = by_ply[: [*by_ply, 0].index(0)]
        outcome, plies_to_end = self._proof(found)
        if found.exact and not self.agent.deepening:  # the game ended before the depth limit did
            found.depth = min(found.depth, max(len(by_ply) - 1, plies_to_end or 0))
            found.iterations = [it._replace(depth=found.depth) for it in found.iterations]
        names = self.game.notation.names(root.state, found.line or moves[:1])
        return SearchResult(
            move=names[0],
            value=found.value,
            outcome=outcome,
            plies_to_end=plies_to_end,
            depth=found.depth,
            nodes=meter.nodes,
            leaves=meter.playouts
            if self._tree
            else meter.nodes - meter.expanded - meter.table_hits,
            nodes_by_ply=by_ply,
            pv=names if found.line else [],
            seconds=seconds,
            stop="proven" if outcome else "exhausted" if found.exact else found.stop,
            iterations=found.iterations,
            compiled=not engine.why_interpreted,
            why_interpreted=engine.why_interpreted,
            move_changes=found.move_changes,
            seconds_allowed=allowed,
            **{name: getattr(meter, name) for name in COUNTERS},
        )

    def _find(
        self,
        engine: Engine,
        root: Position,
        moves: list[int],
        budget: Budget,
        on_depth: OnDepth | None,
    ) -> Finding:
        found = Finding()
        try:
            if self._tree:
                engine.search(root.state, self.agent.depth or UNKNOWN_LENGTH, 0, 0)
            elif self.agent.algorithm == "solve":
                value, move = solve(engine, root.state, moves)
                found = Finding([move], value + 0.0, UNKNOWN_LENGTH, exact=True)
            else:
                for iteration in deepen(engine, self.agent, root.state, budget, found):
                    if on_depth:
                        with budget.paused():
                            on_depth(iteration, self.game.notation.names(root.state, found.line))
        except LimitReached:
            found.stop = budget.limit_reached
        except KeyboardInterrupt:
            if not on_depth:
                raise
            found.stop, found.line = "interrupted", found.line or engine.best_line[:1]
        if self._tree:
            found.value, found.line = most_visited_line(self._tree)
            found.depth = len(found.line)
        return found

    def _proof(self, found: Finding) -> tuple[str | None, int | None]:
        """The outcome that the value proves, and in how many plies."""
        if found.value is None or abs(found.value) <= MAX_SCORE:
            return "draw" if found.exact and self.game.has_winner else None, None
        distance = round(WIN - abs(found.value))
        # Found by an extension, a win is real, but a faster one may lie just out of sight.
        known = self.agent.utility == "distance" and (found.exact or distance <= found.depth)
        return "win" if found.value > 0 else "loss", distance if known else None

    def _without_search(self, root: Position, moves: list[int]) -> SearchResult:
        """A finished game's result, or the random player's move."""
        found = Finding(exact=not moves)
        if not moves:
            meter = Meter(ply_penalty=PLY_PENALTIES[self.agent.utility])
            with self.game.blaming(root):
                found.value = 0.0 + utility(self.game.rules, meter, root.state, 0)
        outcome, plies_to_end = self._proof(found)
        return SearchResult(
            move=self.game.notation.names(root.state, moves[:1])[0] if moves else None,
            value=found.value,
            outcome=outcome,
            plies_to_end=plies_to_end,
            depth=0,
            nodes=1,
            leaves=int(not moves),
            nodes_by_ply=[1],
            pv=[],
            seconds=0.0,
            stop="proven" if outcome else "exhausted" if found.exact else "depth",
            iterations=[],
            compiled=not self.why_interpreted,
            why_interpreted=self.why_interpreted,
        )

    def _after_plugin_failure(
        self, error: Exception, root: Position, moves: list[int], key: int
    ) -> Engine:
        """Raise the plug-in's error with its position, or else fall back to the interpreter.

        Compiled code says little when it fails. An aided search visits the same nodes and keeps
        its path, which leads to where the interpreter can be asked.
        """
        if isinstance(error, InputError) and not isinstance(error, PluginError):
            raise error
        assert self._engine
        tracker, position = self._new_engine(True, self.why_interpreted), root
        try:
            self._run(
                tracker, root, moves, key, replay_to=min(self._engine.meter.nodes + 2000, NO_LIMIT)
            )
        except Exception:
            for move in tracker.path if tracker.meter.nodes else []:
                position = self.game.after(position, move)
        exercise(self.game, self._evaluator, position, with_children=self._aided)
        if self.why_interpreted:
            raise (
                error.at(self.game.text(position.moves))
                if isinstance(error, PluginError)
                else error
            )
        where = f"at position {self.game.text(position.moves)!r}"
        return self._new_engine(self._aided, f"{where}, compiled code would differ: {error}")
