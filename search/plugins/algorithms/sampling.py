"""Try a user's algorithm on a few positions, interpreted, for what its source does not say.

An error only ends a try: a real search will report it.
"""

import contextlib
import dataclasses
import io
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import Any

from search.algorithms.bound_kernel import show_progress_of
from search.games.contract import Evaluator, Game, Position
from search.plugins.algorithms.checked_game import CheckedGame
from search.plugins.algorithms.definition import Definition
from search.plugins.algorithms.design import Design
from search.plugins.algorithms.interpreting import Interpreted
from search.plugins.algorithms.ledger import Ledger
from search.plugins.algorithms.shapes import Shape, helper_with_window
from search.plugins.compiling import sample_positions
from search.runtime.budget import set_limits, start_clock
from search.runtime.meter import Meter, start_counting
from search.techniques.node_hooks import NoAids
from search.validation import InputError, Key
from search.values import INFINITY

_NODES, _NODES_FOR_A_RESULT = 400, 50_000


@dataclasses.dataclass
class Sampler:
    definition: Definition
    game: Game
    evaluator: Evaluator
    options: Mapping[str, Any]

    def returns_move(self) -> bool:
        """Say whether it returns a pair. If not, refuse a function that needs the root."""
        results: list[Any] = []
        are_moves: list[bool] = []

        class Noting(Interpreted):
            def result_for(kernel, state: Any, *others: Any) -> Any:
                results.append(result := super().result_for(state, *others))
                # A value that came from `evaluate` is a float.
                are_moves.append(not isinstance(result, float) and result in self.game.moves(state))
                return result

        kernel = Noting(Design(self.definition, returns_move=True), self.game, self.options)
        for _ in self._tries(kernel, [1], _NODES_FOR_A_RESULT):
            if not all(are_moves):
                break
        if len(are_moves) > 1 and all(are_moves) and len(set(map(repr, results))) > 1:
            raise InputError(
                f"the {self.definition.label} returns a move alone. Change "
                f"{self.definition.first_line}: return (value, move)"
            )
        if results and isinstance(results[0], tuple):
            return True
        if results and not self.definition.takes_window:
            self._check_needs_no_root()
        return False

    def _check_needs_no_root(self) -> None:
        if helper := helper_with_window(self.definition):
            way_out = "take alpha and beta after the depth, and pass them on; or "
            raise self._run_for_each_child(f"its helper {helper} has a window", way_out)
        played: Counter[str] = Counter()

        class Noting(Interpreted):
            def users_game(self, view: Any, root: Any) -> CheckedGame:
                game = super().users_game(view, root)
                play = game.play

                def noting(state: Any, move: Any) -> Any:
                    played[repr(move)] += state is root
                    return play(state, move)

                played.clear()
                vars(game)["play"] = noting
                return game

        kernel = Noting(Design(self.definition, returns_move=True), self.game, self.options)
        for _ in self._tries(kernel, [1, 2], _NODES):
            if max(played.values(), default=0) > 1:
                raise self._run_for_each_child("it plays a move twice from its own state", "")

    def _run_for_each_child(self, sign: str, way_out: str) -> InputError:
        return InputError(
            f"the {self.definition.label} returns a value alone, so it would be run afresh for "
            f"each child of the root. But {sign}, and so its cost would be wrong. Change "
            f"{self.definition.first_line}: {way_out}return (value, move), to be given the root"
        )

    def check_leaves(self, design: Design, quiescence: int) -> None:
        """Quiescence answers the calls at depth 0. There must be some, and they must be plain."""
        leaves: list[tuple[float, float, float, float]] = []  # value, score, alpha and beta
        rules, deepest = self.game.rules, [0]

        class Noting(Interpreted):
            def around(self, in_node: Any, shape: Shape) -> Any:
                def noting(game: Any, state: Any, ply: int, depth: Any, *rest: Any) -> float:
                    value = in_node(game, state, ply, depth, *rest)
                    deepest[0] += game.meter.nodes_by_ply[3]
                    if shape.depth and depth <= 0 and not rules.is_over(state):
                        score = game.evaluator.score(rules, state)
                        score = score if not rules.moved_again(state) else -score
                        leaves.append((value, score, *rest[:2]))
                    return float(value)

                return noting

        plain = Design(self.definition, design.shapes, design.returns_move)
        list(self._tries(Noting(plain, self.game, self.options), [3], _NODES))
        faults = [
            f"at depth 0 it returns {value:g} where evaluate gives {score:g}, and plylab's search "
            "would take the place of that; return evaluate(state) there"
            for value, score, alpha, beta in leaves
            if value not in (score, min(max(score, alpha), beta))
        ]
        if deepest[0] and not leaves:
            faults = ["it scores its last ply itself, and must call itself at depth 0 instead"]
        for fault in faults:
            fault = f"={quiescence} cannot act on the {self.definition.label}: {fault}"
            raise InputError(Key("agent.quiescence"), fault)

    def _tries(self, kernel: Interpreted, depths: list[int], nodes: int) -> Iterator[Position]:
        meter, ledger, game = Meter(), Ledger(), self.game
        show_progress_of(meter)
        for position in sample_positions(game):
            for depth in depths:
                moves = game.legal_moves(position)
                meter.root_moves[: len(moves)] = moves
                start_counting(meter)
                set_limits(meter, nodes)
                start_clock(meter)
                first = (game.rules, self.evaluator, NoAids(), meter, position.state, 0, depth)
                with contextlib.suppress(Exception), contextlib.redirect_stdout(io.StringIO()):
                    kernel(*first, -INFINITY, INFINITY, (ledger, (), ()))
                yield position
