"""What a run's algorithms, keys, evaluators and games are like, as its manifest says.

`search` declares these traits, and its modules define them. `analysis` asks for a trait, and never
for the name of an algorithm or a game. This module imports nothing slow, since planning uses it.
"""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple, TypedDict, TypeVar

from analysis.row_types import Json, Row, Scalar
from analysis.wording import SIDES

if TYPE_CHECKING:
    import pandas as pd

#: The entry that stands for every algorithm of a user's.
OWN = "FILE.py:function"

#: One value of each factor, with None where it is unset.
Cell = Row


class AlgorithmTraits(NamedTuple):
    """What an entry of `search/algorithms/registry.py` declares."""

    ignores: Sequence[str] = ()
    uses_chance: bool | None = None  # None: only its games can tell
    is_player: bool = False  # a class or an engine, which keeps its own limits
    is_engine: bool = False  # which is told its limits, and gives its own counts
    searches: bool = False
    deepens: bool = False
    prunes: bool = False
    is_exact: bool = False
    is_textbook: bool = False
    needs_aids: bool = False
    needs_end: bool = False
    needs_limit: bool = False


class EvaluatorTraits(NamedTuple):
    is_exact: bool = False
    is_blind: bool = False


class GameTraits(NamedTuple):
    """What a `Game` declares, under the same names."""

    ignores: Sequence[str] = ()
    is_regular: bool = False
    is_written_out: bool = False
    draws_by_path: bool = False
    has_random_scores: bool = False
    has_related_leaves: bool = False


class TraitTable(TypedDict):
    """The traits as a manifest holds them, by the name of whatever has them."""

    algorithms: dict[str, dict[str, Json]]
    evaluators: dict[str, dict[str, Json]]
    games: dict[str, dict[str, Json]]
    #: For each key that brings in chance, the words that do; or True for any value.
    chance: dict[str, list[str] | bool]


Entry = TypeVar("Entry", AlgorithmTraits, EvaluatorTraits, GameTraits)


def _entries(kind: type[Entry], table: Mapping[str, Mapping[str, Json]]) -> dict[str, Entry]:
    """Read a table. A trait that a later release has added is passed over."""
    defaults = kind._field_defaults.items()
    return {
        name: kind._make(traits.get(trait, default) for trait, default in defaults)
        for name, traits in table.items()
    }


def _having(entries: Mapping[str, Entry], **wanted: bool) -> list[str]:
    return [
        name
        for name, entry in entries.items()
        if all(getattr(entry, trait) == value for trait, value in wanted.items())
    ]


class Traits:
    """A name that the table lacks is a user's code, of which nothing is assumed."""

    def __init__(self, table: Mapping[str, object]) -> None:
        self.table: TraitTable = json.loads(json.dumps(table))
        self._algorithms = _entries(AlgorithmTraits, self.table["algorithms"])
        self._evaluators = _entries(EvaluatorTraits, self.table["evaluators"])
        self._games = _entries(GameTraits, self.table["games"])
        self._users_algorithm = self._algorithms.pop(OWN)
        self._chance = dict(self.table["chance"].items())

        # The families of built-in algorithms that the theory speaks of.
        self.depth_first = self.algorithms(is_exact=True, deepens=True)
        self.full_width = self.algorithms(is_textbook=True, prunes=False)
        self.pruning = self.algorithms(is_exact=True, deepens=True, prunes=True)
        self.plain_pruning = self.algorithms(is_textbook=True, prunes=True)
        self.solvers = self.algorithms(is_exact=True, needs_end=True)
        #: These take their strength from their limits.
        self.limited = [*self.depth_first, *self.algorithms(needs_limit=True)]
        self.random_movers = self.algorithms(searches=False, is_player=False)
        self_driven = self.algorithms(searches=True, deepens=False)
        self.whole_searches = [name for name in self_driven if ".py:" in name]
        self.players = self.algorithms(is_player=True)
        self.regular_trees = self.games(is_regular=True)

    def algorithms(self, **wanted: bool) -> list[str]:
        return _having(self._algorithms, **wanted)

    def evaluators(self, **wanted: bool) -> list[str]:
        return _having(self._evaluators, **wanted)

    def games(self, **wanted: bool) -> list[str]:
        return _having(self._games, **wanted)

    def trees(self, **wanted: bool) -> list[str]:
        return self.games(is_regular=True, **wanted)

    def is_regular(self, cell: Cell) -> bool:
        """Say whether the theory's formulas fit the cell's game. Dice add levels that they lack."""
        return cell["game"] in self.regular_trees and cell.get("game_outcomes") is None

    def on_regular_trees(self, rows: "pd.DataFrame") -> "pd.Series":
        """Say the same of each row of a frame."""
        is_regular = rows["game"].isin(self.regular_trees)
        return is_regular & rows["game_outcomes"].isna() if "game_outcomes" in rows else is_regular

    def ignored(self, cell: Cell, side: str) -> dict[str, str]:
        """Return the side's factors that change nothing in this cell, each with who ignores it."""
        algorithm, game = cell.get(f"{side}_algorithm"), cell.get("game")
        if algorithm is None:
            return {}
        by_game = dict.fromkeys(self._games.get(str(game), GameTraits()).ignores, str(game))
        names = by_game | dict.fromkeys(self._algorithm(algorithm).ignores, str(algorithm))
        ignored = {f"{side}_{name}": who for name, who in names.items()}
        if "evaluator" in names:
            params = (factor for factor in cell if factor.startswith(f"{side}_params_"))
            ignored |= dict.fromkeys(params, names["evaluator"])
        return ignored

    def chance_factors(self, sides: Iterable[str] = SIDES) -> list[str]:
        """List the factors that `uses_chance` reads."""
        names = ("algorithm", "evaluator", "policy", *self._chance)
        return [f"{side}_{name}" for side in sides for name in names]

    def uses_chance(self, cell: Cell, sides: Iterable[str] = SIDES) -> bool | None:
        """Say whether two trials from one board can differ; or None, if a user's code decides."""
        answers = {self._side_uses_chance(cell, side) for side in sides}
        return True if True in answers else None if None in answers else False

    def words_of_chance(self, key: str) -> list[str]:
        """List the values of an agent's key that bring in chance, such as `shuffled`."""
        return words if isinstance(words := self._chance.get(key), list) else []

    def _side_uses_chance(self, cell: Cell, side: str) -> bool | None:
        algorithm = self._algorithm(cell[f"{side}_algorithm"])
        if algorithm.is_player:
            return algorithm.uses_chance
        for name, words in self._chance.items():
            value = None if name in algorithm.ignores else cell.get(f"{side}_{name}")
            is_chosen = words is True or set(str(value).split("+")) & set(words or ())
            if value is not None and is_chosen:
                return True
        if cell.get(f"{side}_policy") and "policy" not in algorithm.ignores:
            return None  # it has no playouts
        is_built_in = cell[f"{side}_evaluator"] in self._evaluators
        if not (is_built_in or algorithm.uses_chance):
            return None
        return algorithm.uses_chance

    def _algorithm(self, name: Scalar) -> AlgorithmTraits:
        return self._algorithms.get(str(name), self._users_algorithm)
