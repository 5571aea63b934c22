"""The games, the evaluators and the compiled game-tree search."""

from search.agents.agent import Agent
from search.catalog import make_game
from search.conformance import check_game
from search.games.boards.cell_sets import cells, count
from search.result import SearchResult
from search.validation import InputError
from search.values import WIN

__all__ = [
    "WIN",
    "Agent",
    "InputError",
    "SearchResult",
    "cells",
    "check_game",
    "count",
    "make_game",
]
