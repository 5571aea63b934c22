"""The textbook's searches, in each of the styles that are right, and with the classic mistakes.

As in a textbook, every value is for the root's side, MAX.
"""

# The advice has Greek letters.
# ruff: noqa: RUF001
import itertools
import math
from collections.abc import Collection
from typing import NamedTuple

from search.homework.problems import Problem, ProblemNode
from search.values import MAX_DEPTH, WIN

MINIMAX, ALPHABETA, EXPECTIMAX = REFERENCES = ("minimax", "alphabeta", "expectimax")
STRICT, NON_STRICT, FAIL_SOFT, FAIL_HARD, MOVE = CONVENTIONS = (
    "strict",
    "non-strict",
    "fail-soft",
    "fail-hard",
    "move",
)
#: Code that asks for `game.result` may value a win in these ways: as plylab does; at infinity,
#: with or without a cut-off at the root; or more highly if it is sooner.
FLAT, INFINITE, INFINITE_BELOW_ROOT, SOONER = WINS = range(4)

_ANY, _PRUNING, _AVERAGING = REFERENCES, (ALPHABETA,), (EXPECTIMAX,)
#: Each mistake, the searches in which it can be made, and what to say of it.
MISTAKES: dict[str, tuple[Collection[str], str]] = {
    "too_deep": (_ANY, "It searches one move too deep. Stop when the depth is 0."),
    "too_shallow": (_ANY, "It stops one move too early. Stop when the depth is 0, and not before."),
    "wrong_sign": (
        _ANY,
        "It takes the score of a leaf at which MIN is to move as if it were MAX's. "
        "`evaluate` scores for the side to move.",
    ),
    "all_signs_wrong": (_ANY, "It negates every leaf's score. `evaluate` is for the side to move."),
    "no_negation": (_ANY, "It does not negate a child's value, which is for the other side."),
    "min_maximises": (_ANY, "MIN takes the highest value, as MAX does."),
    "best_starts_at_zero": (_ANY, "Its best value so far starts at 0, and not at an infinity."),
    "no_pruning": (_PRUNING, "It never prunes. The window must narrow, be passed on, and cut off."),
    "no_cut_at_max": (_PRUNING, "MAX never cuts off: β never falls, or is never compared with."),
    "no_cut_at_min": (_PRUNING, "MIN never cuts off: α never rises, or is never compared with."),
    "root_keeps_alpha": (_PRUNING, "The root does not raise α after each of its moves."),
    "no_deep_cuts": (_PRUNING, "A node is given its parent's best value, but no bound from above."),
    "swapped_window": (
        _PRUNING,
        "α and β change places, in a call or in a comparison. Or else it returns inside its loop.",
    ),
    "wrong_comparison": (
        _PRUNING,
        "It compares with the wrong bound: MAX cuts off at β, and MIN at α. "
        "Or else it returns inside its loop.",
    ),
    "bound_taken_for_tie": (
        _PRUNING,
        "The root takes a later move whose value equals the best so far. After a cut-off that "
        "value is only a bound, so take a move only if it is strictly better.",
    ),
    "opponent_minimises": (_AVERAGING, "It gives the opponent its best move, and must average."),
    "sum_not_divided": (_AVERAGING, "It adds the opponent's moves up, and does not divide."),
    "roll_uses_depth": (_ANY, "A roll uses up depth. Only a player's move does."),
    "equal_outcomes": (_ANY, "It ignores the outcomes' probabilities."),
    "roll_changes_sides": (
        _ANY,
        "It negates the value after a roll, though the same side goes on. Ask game.moved_again.",
    ),
}


class Variant(NamedTuple):
    """Each pair is for MIN and then for MAX."""

    is_strict: tuple[bool, ...] = (False, False)  # it cuts off by > and not by >=
    cuts_hard: tuple[bool, ...] = (False, False)  # a cut-off returns the bound, and not the value
    ends_hard: tuple[bool, ...] = (False, False)  # so does a node where no move reaches the window
    wins: int = FLAT
    mistake: str = ""
    #: A mistake in a call may be made by one side alone.
    mistaken_sides: tuple[bool, ...] = (True, True)
    stops_at_win: int = -1  # it looks no further for a side that wins, up to so many moves down
    widest: float = math.inf  # of the window in which it searches an outcome


def styles_for(like: str, required: Collection[str], has_own_wins: bool) -> list[Variant]:
    """List the styles that are right, the usual one first. With >= the hard ones act the same."""
    pairs = list(itertools.product((False, True), repeat=2))
    styles = [Variant()] * (STRICT not in required or like != ALPHABETA)
    if like == ALPHABETA and NON_STRICT not in required:
        strict = pairs[:0:-1][: 1 if STRICT in required else None]
        hard = [pairs[0]] if FAIL_SOFT in required else pairs
        styles += itertools.starmap(Variant, itertools.product(strict, hard, hard))
    styles = [
        style._replace(wins=wins) for wins in WINS[: 1 + 3 * has_own_wins] for style in styles
    ]
    # These short cuts are rare, and so are tried only in the plainest styles.
    plain = [
        style
        for style in styles
        if not any(style.cuts_hard + style.ends_hard) and len(set(style.is_strict)) == 1
    ]
    for moves in (0, MAX_DEPTH):
        styles += [style._replace(stops_at_win=moves) for style in plain]
    return styles + [style._replace(widest=1.0) for style in plain]


class Visit(NamedTuple):
    node: ProblemNode
    window: tuple[float, float]
    value: float
    children: list["Visit"]


class Search:
    """It searches as it is made. `leaves` has those that it scored, in order."""

    def __init__(
        self, problem: Problem, like: str, style: Variant, depth: int | None = None
    ) -> None:
        self._like, self._style, self._mistake = like, style, style.mistake
        self.leaves: list[ProblemNode] = []
        depth = problem.depth if depth is None else depth
        depth += {"too_deep": 1, "too_shallow": -1}.get(style.mistake, 0)
        self.root = self._visit(problem.root, depth, *problem.window)

    @property
    def value(self) -> float:
        return self.root.value

    @property
    def move(self) -> ProblemNode | None:
        best = [child.node for child in self.root.children if child.value == self.value]
        return best[-1 if self._mistake == "bound_taken_for_tie" else 0] if best else None

    def _visit(self, node: ProblemNode, depth: int, alpha: float, beta: float) -> Visit:
        children: list[Visit] = []
        if depth <= 0 or node.is_over:
            self.leaves.append(node)
            value = self._score(node, depth)
        elif node.shares:
            value = self._average_of_roll(node, depth, children)
        elif self._like == EXPECTIMAX and not node.is_max and self._mistake != "opponent_minimises":
            children += (
                self._visit(child, depth - 1, alpha, beta) for child in node.children.values()
            )
            value = sum(child.value for child in children)
            value /= 1 if self._mistake == "sum_not_divided" else len(children)
        else:
            value = self._best(node, depth, alpha, beta, children)
        return Visit(node, (alpha, beta), value, children)

    def _score(self, node: ProblemNode, depth: int) -> float:
        score, wins = node.score, self._style.wins
        if wins and abs(score) == WIN:
            score = math.copysign(WIN + depth if wins == SOONER else math.inf, score)
        is_turned = self._mistake == "wrong_sign" and not node.is_max
        return -score if is_turned or self._mistake == "all_signs_wrong" else score

    def _average_of_roll(self, node: ProblemNode, depth: int, children: list[Visit]) -> float:
        depth, widest = depth - (self._mistake == "roll_uses_depth"), self._style.widest
        children += (self._visit(child, depth, -widest, widest) for child in node.children.values())
        shares = node.shares
        if self._mistake == "equal_outcomes":
            shares = (1 / len(children),) * len(children)
        total = sum(share * child.value for share, child in zip(shares, children, strict=True))
        return -total if self._mistake == "roll_changes_sides" else total

    def _best(
        self, node: ProblemNode, depth: int, alpha: float, beta: float, seen: list[Visit]
    ) -> float:
        """To serve both sides, this works in the view of the side to move."""
        style, mistake, is_max = self._style, self._mistake, node.is_max
        sign = 1 if is_max or mistake == "min_maximises" else -1
        near, far = (alpha, beta) if sign > 0 else (-beta, -alpha)
        given, best = near, 0.0 if mistake == "best_starts_at_zero" else -math.inf
        may_cut = self._like == ALPHABETA and mistake != "no_pruning"
        may_cut &= mistake != ("no_cut_at_max" if is_max else "no_cut_at_min")
        may_cut &= bool(node.parent) or style.wins != INFINITE_BELOW_ROOT
        for child in node.children.values():
            window = (near, far) if sign > 0 else (-far, -near)
            if mistake:
                window = self._mistaken(node, window, sign * best)
            seen.append(visit := self._visit(child, depth - 1, *window))
            best = max(best, sign * (-visit.value if mistake == "no_negation" else visit.value))
            bound = near if mistake == "wrong_comparison" and style.mistaken_sides[is_max] else far
            if may_cut and (best > bound if style.is_strict[is_max] else best >= bound):
                return sign * (bound if style.cuts_hard[is_max] else best)
            if best >= WIN and node.moves_made <= style.stops_at_win:
                break
            if node.parent or mistake != "root_keeps_alpha":
                near = max(near, best)
        return sign * (max(best, given) if style.ends_hard[is_max] else best)

    def _mistaken(
        self, node: ProblemNode, window: tuple[float, float], best: float
    ) -> tuple[float, float]:
        (alpha, beta), sides = window, self._style.mistaken_sides
        if self._mistake == "no_deep_cuts":
            return (best, math.inf) if node.is_max else (-math.inf, best)
        if self._mistake == "swapped_window" and sides[node.is_max]:
            return beta, alpha
        return window


def mistaken_styles(like: str) -> list[Variant]:
    return [
        Variant((is_strict,) * 2, (cuts_hard,) * 2, (ends_hard,) * 2, FLAT, mistake, sides)
        for mistake, (searches, _) in MISTAKES.items()
        if like in searches
        for is_strict, cuts_hard, ends_hard in itertools.product(
            (False, like == ALPHABETA), repeat=3
        )
        for sides in ((True, True), (False, True), (True, False))
    ]
