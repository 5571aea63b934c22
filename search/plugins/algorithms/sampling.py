"""Try a user's algorithm on a few positions, interpreted, for what its source does not say.

An error only ends a try: a real search will report it.
"""

import contextlib
import dataclasses
import io
from collections import Counter
from collections.abc import Iterator, Mapping

from search.algorithms.bound_kernel import show_progress_of
from search.algorithms.extra_turns import KernelFunction
from search.game_types import State, UsersMove
from search.games.contract import Evaluator, Game
from search.plugins.algorithms.definition import Definition
from search.plugins.algorithms.design import Design
from search.plugins.algorithms.interpreting import Interpreted
from search.plugins.algorithms.ledger import Ledger
from search.plugins.algorithms.shapes import helper_with_window
from search.plugins.algorithms.showing import NodeSearch, Observer
from search.plugins.compiling import sample_positions
from search.runtime.budget import set_limits, start_clock
from search.runtime.meter import Meter, start_counting
from search.techniques.node_hooks import NoAids
from search.validation import InputError, Key
from search.values import INFINITY, Value

_NODES, _NODES_FOR_A_RESULT = 400, 50_000
_DEPTH_FOR_LEAVES = 3


class _RootObserver(Observer):
    """It keeps each pass's result, and counts how often the latest played each root move."""

    def __init__(self, game: Game) -> None:
        self._game = game
        self.results: list[object] = []
        self.are_all_moves = True
        self.plays: Counter[str] = Counter()

    def around_root(self, search: NodeSearch) -> Value:
        self._root = search.state
        self.plays.clear()
        return search.run()

    def note_play(self, state: State, move: UsersMove, child: State) -> None:
        self.plays[repr(move)] += state is self._root

    def note_result(self, root: State, result: object) -> None:
        self.results.append(result)
        # A value that came from `evaluate` is a float.
        self.are_all_moves &= not isinstance(result, float) and result in self._game.moves(root)


class _LeafObserver(Observer):
    """It holds what each call at depth 0 returns against the evaluator's score."""

    def __init__(self) -> None:
        self.has_leaves = self.has_reached_its_depth = False
        self.fault: str | None = None

    def around_child(self, search: NodeSearch) -> Value:
        game, state, depth, window, run = search
        value, rules = run(), game.rules
        self.has_reached_its_depth |= game.meter.nodes_by_ply[_DEPTH_FOR_LEAVES] > 0
        if depth is not None and depth <= 0 and not rules.is_over(state):
            self.has_leaves = True
            score = game.evaluator.score(rules, state) * (-1 if rules.moved_again(state) else 1)
            failing_hard = min(max(score, window[0]), window[1]) if window else score
            if not self.fault and value not in (score, failing_hard):
                self.fault = (
                    f"at depth 0 it returns {value:g} where evaluate gives {score:g}, and "
                    "plylab's search would take the place of that; return evaluate(state) there"
                )
        return value


@dataclasses.dataclass
class SampleSearches:
    definition: Definition
    game: Game
    evaluator: Evaluator
    options: Mapping[str, object]

    def returns_move(self) -> bool:
        """Say whether it returns a pair. If not, refuse a function that needs the root."""
        seen, design = _RootObserver(self.game), Design(self.definition, returns_move=True)
        for _ in self._tries(design, seen, [1], _NODES_FOR_A_RESULT):
            if not seen.are_all_moves:
                break
        if seen.are_all_moves and len(set(map(repr, seen.results))) > 1:
            raise InputError(
                f"the {self.definition.label} returns a move alone. Change "
                f"{self.definition.first_line}: return (value, move)"
            )
        if seen.results and isinstance(seen.results[0], tuple):
            return True
        if seen.results and not self.definition.takes_window:
            self._check_needs_no_root(design)
        return False

    def _check_needs_no_root(self, design: Design) -> None:
        if helper := helper_with_window(self.definition):
            way_out = "take alpha and beta after the depth, and pass them on; or "
            raise self._run_for_each_child(f"its helper {helper} has a window", way_out)
        seen = _RootObserver(self.game)
        for _ in self._tries(design, seen, [1, 2], _NODES):
            if max(seen.plays.values(), default=0) > 1:
                raise self._run_for_each_child("it plays a move twice from its own state", "")

    def _run_for_each_child(self, sign: str, way_out: str) -> InputError:
        return InputError(
            f"the {self.definition.label} returns a value alone, so it would be run afresh for "
            f"each child of the root. But {sign}, and so its cost would be wrong. Change "
            f"{self.definition.first_line}: {way_out}return (value, move), to be given the root"
        )

    def check_leaves(self, design: Design, quiescence: int) -> None:
        """Quiescence answers the calls at depth 0. There must be some, and they must be plain."""
        seen, plain = _LeafObserver(), Design(self.definition, design.shapes, design.returns_move)
        list(self._tries(plain, seen, [_DEPTH_FOR_LEAVES], _NODES))
        fault = seen.fault
        if seen.has_reached_its_depth and not seen.has_leaves:
            fault = "it scores its last ply itself, and must call itself at depth 0 instead"
        if fault:
            fault = f"={quiescence} cannot act on the {self.definition.label}: {fault}"
            raise InputError(Key("agent.quiescence"), fault)

    def _tries(
        self, design: Design, observer: Observer, depths: list[int], nodes: int
    ) -> Iterator[None]:
        """Search each sample position to each depth, and yield after each search."""
        kernel: KernelFunction = Interpreted(design, self.game, self.options, observer)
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
                yield
