"""A trace is the tree that a search explored, recorded around the calls of the real algorithm.

Only a traced search is wrapped, and it runs interpreted, so no other search pays for this. Unlike
the algorithms, a trace has every value from the root's view: the root is MAX, as in a textbook.
"""

import dataclasses
import math
import sys
from collections.abc import Iterator, Sequence
from types import FrameType
from typing import NamedTuple

from search.agents.searcher import Searcher
from search.algorithms.extra_turns import KernelFunction
from search.algorithms.registry import ALGORITHMS
from search.catalog import algorithm_of, make_evaluator
from search.game_types import State
from search.games.contract import Evaluator, Game, Position, Rules
from search.players.player import search_once
from search.plugins.algorithms.definition import definition_of
from search.plugins.algorithms.ledger import PASS
from search.plugins.algorithms.shapes import shapes_or_reason
from search.plugins.algorithms.showing import TooLarge
from search.plugins.errors import TraceFunction, quoted_line
from search.plugins.modules import package_prefix
from search.plugins.sources import Plugin, as_plugin, looks_like_plugin
from search.result import SearchResult
from search.runtime.budget import ClockStop
from search.runtime.meter import Meter, best_line
from search.runtime.utility import utility
from search.settings import Settings, is_timed
from search.validation import InputError, PluginError
from search.values import INFINITY, Value

VISITED, PRUNED, NOT_REACHED = "visited", "pruned", "not reached"
#: The note on one of Star2's first looks at a node, which try one move alone.
PROBE = "probe"

_DIGITS = 8
_MOST_LINES = 100  # at each end of a stretch between two calls


class Line(NamedTuple):
    """A line of a user's code."""

    file: str  # by which `linecache` knows it
    number: int

    def __str__(self) -> str:
        return quoted_line(*self)


@dataclasses.dataclass(eq=False)
class Node:
    """A node of a traced tree, visited or not."""

    position: Position
    move: str  # that led here; empty at the root
    is_max: bool  # or, where dice are rolled, is MAX the side that rolls?
    is_chance: bool = False  # is its value an average?
    probability: float | None = None  # of the outcome that led here
    fate: str = VISITED
    window: tuple[float, float] | None = None  # alpha and beta on entry
    value: float | None = None  # None if a limit ended the search first
    relation: str = "="  # of the true value to `value`: =, ≤ or ≥
    note: str = ""
    name: str = ""  # that a lecturer has given it
    on_best_line: bool = False
    children: list["Node"] = dataclasses.field(default_factory=list)  # in the order tried
    #: For a user's algorithm: the lines that ran here before each child's call, and after the last.
    lines: dict[int, list[Line]] = dataclasses.field(default_factory=dict)

    @property
    def is_cut_off(self) -> bool:
        """Say whether it left moves untried because its value had reached the window's far end."""
        if self.value is None or not self.window or self.fate != VISITED:
            return False
        is_high, is_low = self.value >= self.window[1], self.value <= self.window[0]
        is_outside = is_high or is_low if self.is_chance else is_high if self.is_max else is_low
        return is_outside and any(child.fate == PRUNED for child in self.children)

    def walk(self, order: str = "pre") -> Iterator["Node"]:
        """Yield the visited nodes. In in-order, a node comes after its first child."""
        visited = [child for child in self.children if child.fate == VISITED]
        place = {"pre": 0, "in": 1, "post": len(visited)}[order]
        for child in visited[:place]:
            yield from child.walk(order)
        yield self
        for child in visited[place:]:
            yield from child.walk(order)


@dataclasses.dataclass(frozen=True)
class Pass:
    """One search of the root. Deepening, aspiration and MTD(f) make several."""

    depth: int
    root: Node
    meter: Meter | None = None  # which says what a finished game is worth


def trace(
    agent: Settings, game: Game, root: Position, seed: int, most_nodes: int
) -> tuple[SearchResult, list[Pass]]:
    """Search and record. Raise `TooLarge` past `most_nodes`, pruned ones included."""
    drawable = [name for name, algorithm in ALGORITHMS.items() if algorithm.deepens]
    if not algorithm_of(agent).deepens:
        who = f"player={agent.player}" if agent.player else f"algorithm={agent.algorithm}"
        raise InputError(
            f"agent.{who} explores no depth-first tree of values to draw; "
            f"choose from {', '.join(drawable)}"
        )
    if not game.legal_moves(root):
        raise InputError(f"position {game.text_of(root)!r} is a finished game, with no tree")
    plugin = None
    if looks_like_plugin(agent.algorithm):
        definition = definition_of(plugin := as_plugin("agent.algorithm", agent.algorithm))
        if isinstance(reason := shapes_or_reason(definition, game.extra_turns), str):
            raise InputError(f"the {definition.label} cannot be drawn: {reason}")
    # The interpreter is slow, so a clock is first run at full speed, and its count replayed.
    stops = None
    if is_timed(agent):
        stops = [ClockStop(search_once(Searcher(agent, game), root, seed).nodes)]
    tracer = _Tracer(agent, game, root, most_nodes)
    searcher = Searcher(agent, game, clock_stops=stops, compiled=False, wrap=tracer.wrap)
    usual_trace = sys.gettrace()
    if plugin:
        sys.settrace(tracer.follower_of(plugin))
    try:
        result = search_once(searcher, root, seed)
    finally:
        sys.settrace(usual_trace)
    return result, tracer.passes


def fill_in(one: Pass, agent: Settings, game: Game, most_nodes: int) -> None:
    """Add all that the search never visited, down to its depth, with the value of each leaf."""
    meter = one.meter or Meter()
    filler = _Tracer(agent, game, one.root.position, most_nodes)
    evaluator = make_evaluator(game, agent.evaluator, agent.params)

    def fill(node: Node, ply: int, depth: int) -> None:
        filler.take_room()
        sign, state = 1 if node.is_max else -1, node.position.state
        if node.fate != VISITED and not node.children:
            if game.rules.is_over(state):
                node.value = sign * utility(game.rules, meter, state, ply) + 0.0
            elif depth == 0:
                node.value = sign * evaluator.score(game.rules, state) + 0.0
            else:
                node.children = list(filler.children_of(node))
        for child in node.children:
            child.fate = child.fate if node.fate == VISITED else node.fate
            fill(child, ply + 1, depth - (not game.rules.is_chance(state)))

    fill(one.root, 0, one.depth)


class _Tracer:
    def __init__(self, agent: Settings, game: Game, root: Position, most_nodes: int) -> None:
        kernel = algorithm_of(agent).kernel
        self._is_opponent_random = bool(kernel and kernel.averages)
        self._game, self._root, self._room = game, root, most_nodes
        self._path: list[Node] = []
        self.passes: list[Pass] = []

    def wrap(self, kernel: KernelFunction) -> KernelFunction:
        def traced(
            rules: Rules,
            evaluator: Evaluator,
            aids: object,
            meter: Meter,
            state: State,
            ply: int,
            depth: int,
            *window: Value,
        ) -> Value:
            # A call takes the view of its caller's opponent.
            sign = -1 if self._path and self._path[-1].is_max else 1
            node = self._node_for(state)
            node.note = PROBE if meter.is_probe else node.note
            if window:
                alpha, beta = (_unbounded(sign * bound) for bound in window[::sign])
                if meter.chance_pruning:  # less the slack that it leaves for rounding
                    alpha, beta = round(alpha, _DIGITS) + 0.0, round(beta, _DIGITS) + 0.0
                node.window = alpha, beta
            nodes, hits, parents = meter.nodes, meter.table_hits, self._path[-1:]
            self._path.append(node)
            try:
                value = kernel(rules, evaluator, aids, meter, state, ply, depth, *window)
                node.value = sign * value + 0.0
                if meter.chance_pruning:
                    node.value = round(node.value, _DIGITS) + 0.0
            finally:
                self._path.pop()
                if meter.nodes > nodes:  # or else a limit forbade the visit
                    self._close(node, meter, meter.table_hits > hits)
                    if parents:
                        parents[0].children.append(node)
                    else:
                        self._end_pass(node, depth, meter)
            return value

        return traced

    def follower_of(self, algorithm: Plugin) -> TraceFunction:
        """Return a function for `sys.settrace`, which gives each node the lines that run in it."""
        package = package_prefix(algorithm.code.source)

        def on_line(frame: FrameType, event: str, _: object) -> TraceFunction:
            if event == "line" and self._path:
                lines = self._path[-1].lines.setdefault(len(self._path[-1].children), [])
                lines.append(Line(frame.f_code.co_filename, frame.f_lineno))
                del lines[_MOST_LINES:-_MOST_LINES]
            return on_line

        def on_call(frame: FrameType, *_: object) -> TraceFunction | None:
            return on_line if frame.f_globals.get("__name__", "").startswith(package) else None

        return on_call

    def _node_for(self, state: State) -> Node:
        if not self._path:
            return Node(self._root, "", is_max=True)
        parent, key = self._path[-1], self._game.rules.key
        same = [
            child for child in self.children_of(parent) if key(child.position.state) == key(state)
        ]
        if not same and (passed := self._after_null_move(parent)):
            same = [passed] if key(passed.position.state) == key(state) else []
        if not same:
            raise PluginError(
                "the algorithm", " cannot be drawn: it searches a state that is no child"
            )
        tried = [child.move for child in parent.children]
        node = next((child for child in same if child.move not in tried), same[-1])
        node.note = "searched again" if node.move in tried else ""
        return node

    def _after_null_move(self, parent: Node) -> Node | None:
        rules, position = self._game.rules, parent.position
        if not rules.can_pass(position.state):
            return None
        passed = Position((*position.moves, PASS), rules.pass_turn(position.state), position.board)
        return Node(passed, "null", not parent.is_max)

    def children_of(self, parent: Node) -> Iterator[Node]:
        rules, state = self._game.rules, parent.position.state
        named = self._game.named_moves(parent.position)
        shares: Sequence[float | None] = [
            1 / len(named) if parent.is_chance else None for _ in named
        ]
        shares = rules.probabilities(state) if rules.is_chance(state) else shares
        for (name, move), share in zip(named.items(), shares, strict=False):
            position = self._game.after(parent.position, move)
            is_max = parent.is_max == rules.moved_again(position.state)
            is_chance = rules.is_chance(position.state) or (self._is_opponent_random and not is_max)
            yield Node(position, name, is_max, is_chance, share)

    def _close(self, node: Node, meter: Meter, hit_table: bool) -> None:
        self.take_room()
        if node.children or node.value is None:
            tried = {child.move for child in node.children}
            fate = NOT_REACHED if node.value is None else PRUNED
            skipped = [child for child in self.children_of(node) if child.move not in tried]
            node.children += [self._skipped(child, fate, meter) for child in skipped]
        elif hit_table:
            node.note = "from the table"
        if node.value is not None and node.window and (node.children or hit_table):
            mark_bound(node)

    def _skipped(self, node: Node, fate: str, meter: Meter) -> Node:
        """It shows what it hides only where that is given: a result, or a tree written by hand."""
        self.take_room()
        node.fate, rules, state = fate, self._game.rules, node.position.state
        if rules.is_over(state):
            ply = len(node.position.moves) - len(self._root.moves)
            node.value = utility(rules, meter, state, ply) * (1 if node.is_max else -1) + 0.0
        elif self._game.is_written_out:
            node.children = [self._skipped(child, fate, meter) for child in self.children_of(node)]
        return node

    def take_room(self) -> None:
        self._room -= 1
        if self._room < 0:
            raise TooLarge

    def _end_pass(self, root: Node, depth: int, meter: Meter) -> None:
        self.passes.append(Pass(depth, root, meter))
        if root.value is None or not (
            root.window is None or root.window[0] < root.value < root.window[1]
        ):
            return
        node, root.on_best_line = root, True
        for move in best_line(meter):
            node = [child for child in node.children if child.position.moves[-1] == move][-1]
            node.on_best_line = True


def mark_bound(node: Node) -> None:
    """Work out whether a node's value is exact, from its window and its children."""
    assert node.window
    assert node.value is not None
    alpha, beta = node.window
    # A faulty window may be inside out, and then a cut-off decides.
    bounds = ["≤"] * (node.value <= alpha) + ["≥"] * (node.value >= beta)
    node.relation = bounds[-1 if node.is_max else 0] if bounds else "="
    if _is_proven(node):
        node.relation = "="
    elif node.note == PROBE:
        node.relation = "≥" if node.is_max else "≤"


def _unbounded(value: float) -> float:
    return math.copysign(math.inf, value) if abs(value) >= INFINITY else value + 0.0


def _is_proven(node: Node) -> bool:
    """Say whether the moves below settle a value, which outside its window is otherwise a bound."""
    if node.is_chance:
        last_looks = {child.move: child for child in node.children}.values()
        return all(child.fate == VISITED and child.relation == "=" for child in last_looks)
    harmless = ("=", "≤" if node.is_max else "≥")
    return any(
        child.relation == "=" and child.value == node.value for child in node.children
    ) and all(child.fate == VISITED and child.relation in harmless for child in node.children)
