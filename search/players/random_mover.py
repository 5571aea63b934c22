"""The random mover is the weakest player, against which others are measured."""

from search.games.contract import Game, Position
from search.hashing import shuffled
from search.players.player import Choice, seed_at
from search.players.results import choice_without_search
from search.settings import Settings


class RandomMover:
    """It plays any legal move, chosen by its seed and the position."""

    why_interpreted = None

    def __init__(self, agent: Settings, game: Game) -> None:
        self._agent, self._game, self._seed = agent, game, 0

    def move_to(self, game: Game) -> None:
        self._game = game

    def start_game(self, seed: int) -> None:
        self._seed = seed

    def choose(self, position: Position) -> Choice:
        """In a finished game there is no move, and the result is the game's."""
        moves = shuffled(self._game.legal_moves(position), seed_at(position, self._seed))
        move = moves[0] if moves else None
        return choice_without_search(self._game, self._agent, position, move, None)

    def close(self) -> None:
        """It holds nothing."""
