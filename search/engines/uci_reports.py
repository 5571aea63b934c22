"""Read the `info` lines of one search, and believe them only as far as they can be checked."""

import math
import re
from typing import NamedTuple

from search.result import Iteration
from search.values import MAX_SCORE, WIN, Value

#: A line that comes after this share of a move's time may be the one that its end forced out.
_NEARLY_ALL = 0.9
#: Engines look at their limits only now and then. So far past one, they do not look at all.
_SLACK_NODES, _SLACK_FACTOR, _SLACK_PLIES = 100_000, 10, 4


class GoLimits(NamedTuple):
    """The limits that the command `go` has given a search."""

    depth: int | None = None
    nodes: int | None = None
    time_ms: float | None = None
    has_game_clock: bool = False


class _Score(NamedTuple):
    value: Value
    plies_to_end: int | None = None
    outcome: str | None = None


class _Info(NamedTuple):
    depth: int | None  # the last one named
    nodes: int | None
    milliseconds: int
    rank: int  # among several best lines
    score: _Score | None  # None for a bound, or a line with no score
    line: list[str]
    is_progress: bool  # it names a depth, and has no exact score for it


class Reports:
    def __init__(self, limits: GoLimits) -> None:
        self._limits, self._infos = limits, list[_Info]()
        self.nodes: int | None = None
        self.depth: int | None = None  # the last that it named, finished or not

    def read(self, text: str) -> None:
        text = text.partition("string")[0]
        numbers = re.findall(r"\b(depth|nodes|time|multipv|cp|mate) (-?[0-9]{1,15})\b", text)
        found = {name: int(number) for name, number in numbers}
        self.nodes, self.depth = found.get("nodes", self.nodes), found.get("depth", self.depth)
        pv = re.search(r"\bpv((?: [a-h][1-8][a-h][1-8][qrbn]?)+)", text)
        is_about_one_move = "currmove" in text and not pv
        score = None if "bound" in text or is_about_one_move else _score(found)
        where = self.depth, found.get("nodes"), found.get("time", 0), found.get("multipv", 1)
        is_progress = "depth" in found and not found.keys() & {"cp", "mate"}
        self._infos.append(_Info(*where, score, pv[1].split() if pv else [], is_progress))

    def limit_far_exceeded(self) -> str | None:
        depth, nodes, *_ = self._limits
        if nodes and (self.nodes or 0) > _SLACK_FACTOR * nodes + _SLACK_NODES:
            return "nodes"
        return "depth" if depth and (self.depth or 0) > depth + _SLACK_PLIES else None

    def fields(self, move: str, seconds: float) -> dict[str, object]:
        """Return what the row of the search may say, now that it has ended with this move."""
        limits, finished = self._limits, self._finished(seconds)
        depth = max(filter(None, finished), default=None if self.depth is None else 0)
        told: dict[str, object] = {"depth": depth, "nodes": self.nodes}
        has_lines = any(info.line for info in self._infos)
        for info in finished.get(depth, []):
            if info.score and (info.line[:1] == [move] or (not has_lines and info.rank == 1)):
                told |= {"pv": info.line, **info.score._asdict()}
        reached = {
            "proven": bool(told.get("outcome")),
            "depth": (depth or 0) >= (limits.depth or math.inf),
            "nodes": (self.nodes or 0) >= (limits.nodes or math.inf),
            "time": bool(limits.time_ms or limits.has_game_clock),
        }
        stop = next((limit for limit, is_reached in reached.items() if is_reached), "player")
        return told | {"stop": stop, "iterations": self._iterations(finished)}

    def _is_at_the_limit(self, info: _Info) -> bool:
        """Stopped in mid-depth, an engine prints a last line that looks like any other."""
        _, nodes, time_ms, has_game_clock = self._limits
        return (
            (info.nodes or 0) >= (nodes or math.inf)
            or info.milliseconds >= _NEARLY_ALL * (time_ms or math.inf)
            or (has_game_clock and info.nodes is not None and info.nodes == self.nodes)
        )

    def _finished(self, seconds: float) -> dict[int | None, list[_Info]]:
        """Return the scored lines of each depth that it is known to have finished."""
        _, _, time_ms, has_game_clock = self._limits
        was_cut = has_game_clock or any(map(self._is_at_the_limit, self._infos))
        was_cut |= seconds * 1e3 >= _NEARLY_ALL * (time_ms or math.inf)
        lines: dict[int | None, list[_Info]] = {}
        for info in self._infos:
            if info.score and not self._is_at_the_limit(info):
                lines.setdefault(info.depth, []).append(info)
        # One that announces a depth may print each new best move while it is still there.
        if was_cut and any(info.is_progress for info in self._infos if info.depth == self.depth):
            lines.pop(self.depth, None)
        return lines

    def _iterations(self, finished: dict[int | None, list[_Info]]) -> list[Iteration]:
        iterations, nodes, milliseconds = [], 0, 0
        counted = [info for info in self._infos if info.nodes is not None]
        ends = {info.depth: info for info in counted if not self._is_at_the_limit(info)}
        for depth, infos in finished.items():
            best = [info for info in infos if info.rank == 1]
            if depth is not None and best and best[-1].score and (end := ends.get(depth)):
                move, value = next(iter(best[-1].line), None), best[-1].score.value
                spent, seconds = (end.nodes or 0) - nodes, (end.milliseconds - milliseconds) / 1e3
                iterations.append(Iteration(depth, spent, move, value, seconds, True))
                nodes, milliseconds = end.nodes or 0, end.milliseconds
        if iterations and (rest := (self.nodes or 0) - nodes) > 0:
            seconds = max(counted[-1].milliseconds - milliseconds, 0) / 1e3
            iterations.append(Iteration(iterations[-1].depth + 1, rest, None, None, seconds, False))
        return iterations


def _score(found: dict[str, int]) -> _Score | None:
    if moves := found.get("mate"):
        plies = min(2 * abs(moves) - (moves > 0), MAX_SCORE)
        value, outcome = math.copysign(WIN - plies, moves), "win" if moves > 0 else "loss"
        return _Score(value, plies, outcome)
    if "cp" in found:
        return _Score(float(max(min(found["cp"], MAX_SCORE), -MAX_SCORE)))
    return None
