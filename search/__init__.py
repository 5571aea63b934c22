"""Games, evaluators and compiled game-tree search."""

from search.agent import Agent
from search.catalog import make_game
from search.checks import InputError
from search.result import SearchResult

__all__ = ["Agent", "InputError", "SearchResult", "make_game"]
