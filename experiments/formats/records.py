"""What the readers of all formats return, and what their writers take."""

from collections.abc import Iterator, Mapping
from typing import Any, NamedTuple

from analysis.replays.game_records import GameRecord, Turn
from analysis.wording import printable
from search.games.contract import Game, Position


class Start(NamedTuple):
    """A position read from a file. In a test suite, it comes with the moves that solve it."""

    origin: str
    position: Position
    best_moves: tuple[str, ...] = ()


class Played(NamedTuple):
    """A stored game, with its rules."""

    game: Game
    name: str  # by which `plylab replay` finds it
    row: Mapping[str, Any]
    record: GameRecord

    def steps(self) -> Iterator[tuple[Position, Turn, Position]]:
        """Yield each turn, between the positions before and after it."""
        position = self.game.position(self.record.illustration.start)
        for turn in self.record.turns:
            before, position = position, self.game.after_named(position, turn.move)
            yield before, turn, position

    def by_colour(self) -> tuple[str, str, float | None]:
        """Return the first colour's player, the second's, and the first's score."""
        agent, opponent = (printable(text) for text in self.record.players.values())
        if agent == opponent:  # rating programs tell players by their names
            agent, opponent = f"agent: {agent}", f"opponent: {opponent}"
        score = self.record.score
        if self.record.mark_of("agent") in "KX":
            return agent, opponent, score
        return opponent, agent, None if score is None else 1 - score
