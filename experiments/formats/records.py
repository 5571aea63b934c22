"""What the readers of all formats return, and what their writers take."""

from collections.abc import Iterator
from typing import NamedTuple

from analysis.replays.game_records import GameRecord, Turn
from analysis.row_types import Row
from analysis.wording import printable
from search import InputError, make_game
from search.games.contract import Game, Position
from search.games.notation import BoardNotation


class ListedPosition(NamedTuple):
    """A position read from a file. In a test suite, it comes with the moves that solve it."""

    origin: str
    position: Position
    best_moves: tuple[str, ...] = ()
    remarks: tuple[str, ...] = ()  # on what its record says, and the run does not follow


def after_recorded(game: Game, position: Position, name: str | None) -> Position:
    """Play a move of a recorded game, or with None give the turn to the other side.

    Players go on past a draw that nobody has claimed, and in Go past two passes. No moves of ours
    lead there, so the result is then a board of its own.
    """
    if name and game.legal_moves(position):
        return game.after_named(position, name)
    notation = game.notation
    assert isinstance(notation, BoardNotation)
    lenient = make_game(game.name, draws=False) if game.draws_by_path else game
    position = lenient.set_up(notation.write_board(position.state))
    if name:
        return game.set_up(notation.write_board(lenient.after_named(position, name).state))
    if not lenient.rules.can_pass(position.state):
        raise InputError("a null move cannot be made in check, or once the game is over")
    return game.set_up(notation.write_board(lenient.rules.pass_turn(position.state)))


class ExportedGame(NamedTuple):
    """A stored game, with its rules."""

    game: Game
    name: str  # by which `plylab replay` finds it
    row: Row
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
