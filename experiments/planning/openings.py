"""The positions at which a cell's trials start: given, from a file, or drawn from a seed."""

import copy
import dataclasses
import functools
import itertools
import pickle
import random
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from experiments.planning.cell import Cell, GameSpec
from search.agents.searcher import Searcher
from search.games.contract import Game
from search.games.dice import after_rolls
from search.games.random_games import random_move
from search.hashing import derive_seed
from search.players.player import search_once
from search.settings import Settings

#: After this many dead ends and transpositions in a row, the openings count as run out.
_PATIENCE = 2000
#: Trial ids rest on the openings that this accepts, so it must never change.
_BALANCE_SEARCH = Settings(depth=4, quiescence=8, ordering="static")
#: Each worker draws so many for itself. Any more are drawn once, by one worker for all.
FEW_OPENINGS = 1000


@dataclasses.dataclass
class _Draw:
    """Each opening depends on all before it. This is how far the drawing has got."""

    chance: random.Random
    seen: set[int] = dataclasses.field(default_factory=set)
    #: After each sequence of moves, the next ones below which nothing new lies.
    spent: dict[tuple[int, ...], tuple[int, ...]] = dataclasses.field(default_factory=dict)

    @classmethod
    def from_seed(cls, seed: int) -> "_Draw":
        return cls(random.Random(derive_seed("openings", seed)))

    def openings(self, game: Game, plies: int, balance: float | None) -> Iterator[str]:
        searcher = None if balance is None else Searcher(_BALANCE_SEARCH, game)
        failures = 0
        while failures < _PATIENCE:
            position = game.position()
            while len(position.moves) < plies or (plies and game.rules.is_chance(position.state)):
                moves = game.legal_moves(position)
                if spent := self.spent.get(position.moves):
                    moves = [move for move in moves if move not in spent]
                if not moves:
                    break
                position = game.after(position, random_move(game, position, moves, self.chance))
            if position.moves:
                before = position.moves[:-1]
                self.spent[before] = (*self.spent.get(before, ()), position.moves[-1])
            failures += 1
            is_whole = len(position.moves) >= plies
            is_whole &= not (plies and game.rules.is_chance(position.state))
            is_new = is_whole and (key := game.rules.key(position.state)) not in self.seen
            if is_new and game.legal_moves(position):
                self.seen.add(key)
                root = after_rolls(game, position, 0)
                lead = abs(search_once(searcher, root).value or 0) if searcher else 0
                if lead <= (balance or 0):
                    failures = 0
                    yield game.text_of(position)
            if not position.moves:
                return


def random_openings(
    game: Game, plies: int, seed: int, balance: float | None = None
) -> Iterator[str]:
    """Yield distinct unfinished positions after `plies` random moves, until there are no more.

    Rolls count as moves, and an opening that would end at one goes on to a player's turn.
    With a `balance`, a short search must find each worth no more than that to either side.
    """
    return _Draw.from_seed(seed).openings(game, plies, balance)


def game_seed_of(cell: Cell) -> int:
    """Leave out the agents and the study, so that all agents meet the same trees and openings."""
    return derive_seed(cell.seed, str(cell.game.name), cell.game.settings)


class Recipe(NamedTuple):
    """Cells that have one recipe have the same random openings."""

    game: GameSpec
    plies: int
    seed: int
    balance: float | None

    def draw(self, draw: _Draw) -> Iterator[str]:
        """Go on with this drawing."""
        game, is_first = self.game.build(), not draw.spent
        openings = draw.openings(game, self.plies, self.balance)
        if is_first:  # Long openings are found by luck. Seed 0 found one in the config's check.
            yield next(openings, None) or next(random_openings(game, self.plies, 0, self.balance))
        yield from openings


def recipe_of(cell: Cell) -> Recipe | None:
    """Return None if the cell's openings are listed, or each trial has a tree of its own."""
    if cell.positions is not None or cell.position is not None or not cell.opening_plies:
        return None
    if cell.game.is_seeded:
        return None
    return Recipe(cell.game, cell.opening_plies, game_seed_of(cell), cell.opening_balance)


class Excerpt(NamedTuple):
    """The openings that a run takes from a long book, in each order that its cells use."""

    size: int  # of the book
    orders: Mapping[str, tuple[str, ...]]  # by `order_name`


PositionList = tuple[str, ...] | Excerpt


def shuffle_seed(cell: Cell) -> int | None:
    """Return the seed of the order of a cell's file of openings, or None for the file's own."""
    return game_seed_of(cell) if cell.is_shuffled else None


def order_name(seed: int | None) -> str:
    """Return the name under which a config keeps the openings in this `shuffle_seed`'s order."""
    return "in_order" if seed is None else f"shuffled_{seed}"


def listed_openings(
    position_lists: Mapping[tuple[GameSpec, str], PositionList], cell: Cell
) -> tuple[str | None, ...]:
    """Return the openings of a cell that has no recipe. None is one of the trial's own tree."""
    if cell.positions is not None:
        positions, seed = position_lists[cell.game, cell.positions], shuffle_seed(cell)
        if isinstance(positions, Excerpt):
            return positions.orders[order_name(seed)]
        return positions if seed is None else shuffled(positions, seed)
    if cell.position is not None or not cell.opening_plies:
        return (cell.position or "",)
    return (None,)


@functools.lru_cache(maxsize=64)
def shuffled(positions: tuple[str, ...], seed: int) -> tuple[str, ...]:
    """Shuffle a list that a run's config holds whole. Stored trials' ids rest on this order."""
    return tuple(sorted(positions, key=lambda position: derive_seed(seed, position)))


def drawn_here(recipe: Recipe) -> Iterator[str]:
    """Yield the recipe's openings from the first. This process draws each only once."""
    return copy.copy(_first_opening(recipe))


@functools.lru_cache(maxsize=64)
def _first_opening(recipe: Recipe) -> Iterator[str]:
    return itertools.tee(recipe.draw(_Draw.from_seed(recipe.seed)))[0]


class Drawn(NamedTuple):
    """The next openings of a recipe, and how far its drawing has then got."""

    texts: list[str]
    draw: bytes | None  # pickled, since only a worker looks inside; None if there are no more


class SharedOpenings:
    """A recipe's openings, as far as workers have drawn them."""

    def __init__(self, recipe: Recipe) -> None:
        self.texts: list[str] = []
        self.recipe = recipe
        self._draw: bytes | None = pickle.dumps(_Draw.from_seed(recipe.seed))

    def at_hand(self, places: range) -> range:
        """Return those of these trials whose openings are known."""
        if self._draw is None:  # they go round again
            return places
        return range(places.start, min(places.stop, max(len(self.texts), FEW_OPENINGS)))

    def next_draw(self, wanted: int) -> Callable[[], Drawn]:
        """Return a call that draws more, up to so many in all.

        The whole drawing travels with each call, so the steps grow with it.
        """
        assert self._draw
        total = min(wanted, max(len(self.texts), FEW_OPENINGS) * 3 // 2)
        return functools.partial(_draw_more, self.recipe, self._draw, total - len(self.texts))

    def add(self, drawn: Drawn) -> None:
        self.texts += drawn.texts
        self._draw = drawn.draw


def _draw_more(recipe: Recipe, pickled: bytes, count: int) -> Drawn:
    draw = pickle.loads(pickled)
    texts = list(itertools.islice(recipe.draw(draw), count))
    return Drawn(texts, pickle.dumps(draw) if len(texts) == count else None)
