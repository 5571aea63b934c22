"""A person is the player whose moves are typed at the terminal."""

import contextlib
import io
import sys

from analysis.wording import printable
from experiments.progress import note
from search.games.contract import Game, Position
from search.games.notation import BoardNotation
from search.players.player import Choice
from search.validation import nearest


class Person:
    def __init__(self, side: str, game: Game) -> None:
        self._side, self._game = side, game

    def start_game(self, seed: int) -> None:
        if isinstance(sys.stdin, io.TextIOWrapper):
            with contextlib.suppress(io.UnsupportedOperation):  # once it has been read
                sys.stdin.reconfigure(errors="replace")

    def choose(self, position: Position) -> Choice:
        """Ask until the answer is a legal move. There is no move if they quit."""
        legal = self._game.named_moves(position)
        while True:
            print(f"Your move ({self._side}): ", end="", file=sys.stderr, flush=True)
            line = sys.stdin.readline() if sys.stdin else ""
            if not (line and sys.stdin.isatty()):
                print(printable(line.strip()), file=sys.stderr)
            typed = line.strip().lstrip("\ufeff")
            alike = [name for name in legal if name.lower() == typed.lower()]
            if typed in legal or len(alike) == 1:
                return Choice(legal[typed if typed in legal else alike[0]])
            if isinstance(notation := self._game.notation, BoardNotation):  # such as SAN
                meant = notation.meant_by(position.state, typed, list(legal.values()))
                if len(meant) == 1:
                    return Choice(meant[0])
            if not line or typed.lower() in ("q", "quit", "exit"):
                return Choice(None)
            advice = f"Type quit, or one of: {' '.join(legal)}"
            if typed not in ("", "?"):
                advice = (
                    f"{typed!r} is not a legal move; did you mean {nearest(typed, legal)}? {advice}"
                )
            note(advice)

    def close(self) -> None:
        """Standard input stays open."""
