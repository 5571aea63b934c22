"""An agent: an algorithm, its limits and its evaluator."""

import warnings
from dataclasses import dataclass

from search.catalog import MAX_SEED
from search.games.contract import Game
from search.players.searcher import Searcher
from search.result import SearchResult
from search.settings import Settings
from search.validation import InputError, whole_number


class InterpretedWarning(UserWarning):
    """A plug-in could not be compiled, and runs about a hundred times slower."""


@dataclass(frozen=True, kw_only=True)
class Agent(Settings):
    """Settings for a search. The first limit reached ends it; with none, the game's end does."""

    def search(self, game: Game, position: str = "", *, seed: int = 0) -> SearchResult:
        """Choose a move. `seed` drives every random choice."""
        if not isinstance(game, Game):
            raise InputError(f"game={game!r} must come from make_game")
        seed = whole_number("seed", seed, 0, MAX_SEED)
        root = game.position(position)
        result = Searcher(self, game).search(root, seed)
        if result.why_interpreted and not hasattr(game.rules, "why_interpreted"):
            message = f"running interpreted: {result.why_interpreted}"
            warnings.warn(message, InterpretedWarning, stacklevel=2)
        return result
