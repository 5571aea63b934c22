"""A player's clock keeps its time for the game, and tells when a move has come too late."""

import math

from search.games.contract import Game, Position
from search.games.random_games import random_line, turns_in
from search.players.player import Fault
from search.runtime.time_allocation import share_of_time_left, typical_length
from search.settings import Settings

#: A class or an engine may overrun by this much, unless `margin_ms` is set.
DEFAULT_MARGIN_MS = 50.0
_SAMPLE_GAMES = 8


class GameClock:
    """All times are in seconds, and infinite where there is no limit."""

    def __init__(self, agent: Settings) -> None:
        self.a_move = (agent.time_ms or math.inf) / 1e3
        self.left = (agent.game_time_ms or math.inf) / 1e3
        self.increment = (agent.increment_ms or 0) / 1e3
        default = DEFAULT_MARGIN_MS if agent.player else math.inf
        self.margin = (default if agent.margin_ms is None else agent.margin_ms) / 1e3
        self._overtime = agent.overtime

    @property
    def limit(self) -> float:
        """Return the most that the next move may take."""
        return max(self._limit_or_debt, 0)

    @property
    def _limit_or_debt(self) -> float:
        """A game's clock goes below zero, so that its margin can be spent only once."""
        return min(self.a_move * self._overtime, self.left)

    def charge(self, seconds: float) -> None:
        """Take a move's time off the clock, or raise a `Fault` if it took too long."""
        if seconds > self._limit_or_debt + self.margin:
            raise self.overrun(f"took {seconds * 1e3:,.1f} ms")
        self.left += self.increment - seconds

    def overrun(self, what: str) -> Fault:
        allowed = f"{self.limit * 1e3:,.6g} ms"
        if self.left < 0:
            allowed = f"its clock already {-self.left * 1e3:,.1f} ms over"
        return Fault(
            "timeout", f"it {what}, with {allowed}, and a margin_ms of {self.margin * 1e3:g}"
        )


class Schedule:
    """It shares a clock for the game among a side's moves. A roll of dice is nobody's move."""

    def __init__(self, name: str, game: Game) -> None:
        self._name, self._plies, self._moves_a_ply = name, typical_length(game), 1.0
        if game.has_chance and self._plies:
            lines = [random_line(game, seed)[:-1] for seed in range(_SAMPLE_GAMES)]
            moves = sum(len(turns_in(game, line)) for line in lines)
            self._moves_a_ply = moves / sum(map(len, lines))

    def share_at(self, position: Position) -> float:
        """Return the share of the time left that the move from this position may take."""
        moves_made = round(len(position.moves) * self._moves_a_ply)
        return share_of_time_left(self._name, moves_made, self._plies * self._moves_a_ply)
