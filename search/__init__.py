"""Games, evaluators and compiled game-tree search."""

from search.agent import Agent
from search.bits import cells, count
from search.catalog import make_game
from search.checks import InputError
from search.conformance import check_game
from search.result import SearchResult

__all__ = ["Agent", "InputError", "SearchResult", "cells", "check_game", "count", "make_game"]
