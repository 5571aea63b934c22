"""Classes and engines share this much: a process, a clock, and the result of a choice."""

import abc
import contextlib
import math
import time
from collections.abc import Hashable, Iterator

from search.game_types import Move
from search.games.contract import Game, Position
from search.players import processes
from search.players.game_clock import GameClock
from search.players.player import Choice, Fault
from search.players.results import choice_without_search
from search.result import SearchResult
from search.settings import Settings

#: Past its limit and margin, a move is awaited for this long, so as to say how late it was.
_GRACE_SECONDS = 0.5
#: On a busy machine, a second on the CPU clock may take this many on the wall.
CPU_PATIENCE = 10
#: A player that hangs at so many starts in a row is not waited for again.
_STALLS_ALLOWED = 2


class OutsidePlayer(abc.ABC):
    """A wait that no limit ends is a fault after `hang_seconds`. `echo` shows what it prints."""

    why_interpreted = None

    def __init__(self, agent: Settings, game: Game, hang_seconds: float, echo: bool) -> None:
        self.agent, self.game = agent, game
        self._hang_seconds, self._echo = hang_seconds, echo
        self._process: processes.Process | None = None
        self.clock = GameClock(agent)

    @abc.abstractmethod
    def _launch(self) -> tuple[list[str], Hashable]:
        """Return the command, and what must be equal for a process to be used again."""

    @abc.abstractmethod
    def _new_game(self, seed: int) -> None: ...

    @abc.abstractmethod
    def _choose(self, position: Position) -> Choice: ...

    @property
    def process(self) -> processes.Process:
        assert self._process, "no game has been started"
        return self._process

    def start_game(self, seed: int) -> None:
        self.clock = GameClock(self.agent)
        if self._process and not self._forgets():
            self._end_process()
        command, key = self._launch()
        stalled = processes.stalled_starts.setdefault(key, [])
        while len(stalled) < _STALLS_ALLOWED:
            self._process = self._process or processes.take(command, key)
            self._process.echo, was_used = self._echo, self._process.facts is not None
            try:
                with self._its_turn():
                    self._new_game(seed)
            except Fault as fault:
                if was_used:  # its last game may be to blame
                    continue
                stalled += [fault] if fault.kind == "timeout" else []
                raise Fault("load", str(fault), fault.trace) from None
            stalled.clear()
            return
        raise Fault("load", str(stalled[-1]))

    def choose(self, position: Position) -> Choice:
        """In a finished game there is no move, and the result is the game's."""
        if not self.game.legal_moves(position):
            return choice_without_search(self.game, self.agent, position, None, None)
        with self._its_turn():
            return self._choose(position)

    def close(self) -> None:
        if self._process and self._forgets():
            processes.give_back(self._process)
            self._process = None
        elif self._process:
            self._end_process()

    def _forgets(self) -> bool:
        """Say whether a new game leaves its process as good as a fresh one."""
        return True

    @contextlib.contextmanager
    def _its_turn(self) -> Iterator[None]:
        """It gets no CPU afterwards. After a fault, a late answer could be taken for the next."""
        try:
            yield
        except BaseException:
            self._end_process()
            raise
        self.process.pause()

    def _end_process(self) -> None:
        self.process.end()
        self._process = None

    def _lines(self, awaited: str, *, on_the_clock: bool = False) -> Iterator[str]:
        """Yield what it writes, until it is too late for the answer that is `awaited`."""
        is_timed = on_the_clock and self.clock.limit < math.inf
        seconds = self._hang_seconds
        if is_timed:
            seconds = self.clock.limit + self.clock.margin + _GRACE_SECONDS
            seconds *= CPU_PATIENCE if self.agent.clock == "cpu" else 1
        elif awaited == "move" and self.clock.limit < math.inf:
            seconds += CPU_PATIENCE * self.clock.limit
        deadline = time.monotonic() + seconds
        try:
            while True:
                yield self.process.read_line(deadline)
        except TimeoutError:
            if is_timed:
                raise self.clock.overrun(f"gave no move in {seconds * 1e3:,.0f} ms") from None
            raise Fault("timeout", f"it gave no {awaited} in {seconds:g} s") from None

    def _illegal(self, shown: str, position: Position) -> Fault:
        where = f"at position {self.game.text_of(position)!r}"
        return Fault("illegal", f"it chose {shown}, which is not a legal move {where}")

    def _choice(self, position: Position, move: Move, seconds: float, **told: object) -> Choice:
        """Charge the move's time. What the player has not `told` of its search stays unknown."""
        allowed = self.clock.limit
        self.clock.charge(seconds)
        fields = {"nodes_by_ply": [], "pv": [], "iterations": [], "stop": "player", **told}
        (name,) = self.game.notation.names(position.state, [move])
        limit = allowed if allowed < math.inf else None
        result = SearchResult.of((), move=name, seconds=seconds, seconds_allowed=limit, **fields)
        return Choice(move, result)
