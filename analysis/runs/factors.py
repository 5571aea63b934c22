"""Group rows by their factors, and name the groups."""

from collections.abc import Iterable, Iterator, Mapping, Sequence

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from analysis.row_types import Record, Row, Scalar
from analysis.runs.compact import has_one_value, taken
from analysis.runs.format import STUDY_FACTORS
from analysis.stats.arrays import Floats, Ints
from analysis.vocabulary import MOVE_COSTS
from analysis.wording import SIDES, key_of, printable

_SECTIONS = ("game", "agent", "opponent")
_OTHERS = ("run", *STUDY_FACTORS)

_MOOT_IF_UNSET = (
    "game_",
    *(f"{side}_{key}" for side in SIDES for key in ("params", "options", "name")),
)
#: A game's label has these in it.
BOARD_FACTORS = ["game_rows", "game_cols", "game_k", "game_spec"]

OTHER_SIDE = {"agent": "opponent", "opponent": "agent"}

#: A cell with these has no limit on nodes or time.
NO_BUDGETS = dict.fromkeys(("agent_nodes", "agent_time_ms", "agent_game_time_ms"))


_TITLES = {
    "agent_depth": "depth (plies)",
    "agent_time_ms": "time limit (ms)",
    "agent_nodes": "node limit",
    "agent_game_time_ms": "time for the game (ms)",
    "agent_table_mb": "table size (MB)",
    "opponent_depth": "opponent's depth (plies)",
    "opponent_time_ms": "opponent's time limit (ms)",
    "opponent_nodes": "opponent's node limit",
    "game_branching": "branching factor",
}


def factors_of(rows: pd.DataFrame, *sections: str) -> list[str]:
    """Return the factor columns of these sections; by default, all."""
    return [
        name
        for name in rows.columns.tolist()
        if name.partition("_")[0] in (sections or _SECTIONS) or (not sections and name in _OTHERS)
        if not name.startswith(MOVE_COSTS)
    ]


def with_sides_swapped(rows: pd.DataFrame) -> pd.DataFrame:
    """Give the agent's factors to the opponent, and the opponent's to the agent."""
    names = {
        name: other + name.removeprefix(side)
        for side, other in OTHER_SIDE.items()
        for name in factors_of(rows, side)
    }
    return rows.rename(columns=names)


def group_numbers(rows: pd.DataFrame, columns: Iterable[str]) -> pd.Series:
    """Number each row's combination of these columns, in order. A gap is a value too."""
    ranks = (ranks_of(rows[name]) for name in columns if not has_one_value(rows[name]))
    return pd.Series(combined(ranks, len(rows)), rows.index, copy=False)


def ranks_of(column: pd.Series) -> Ints:
    """Number a column's values in their order, with its gaps last."""
    ranks, levels = pd.factorize(column, sort=True)
    ranks[ranks < 0] = len(levels)
    return ranks


def combined(ranks: Iterable[Ints], length: int) -> Ints:
    """Number the combinations of these numberings in order, the first counting for most."""
    numbers = np.zeros(length, np.int32)
    for rank in ranks:
        codes = numbers * np.int64(rank.max(initial=0) + 1) + rank
        if codes.max(initial=0) > 4 * length:
            numbers = pd.factorize(codes, sort=True)[0].astype(np.int32)
        else:  # then a count of each is quicker
            numbers = (np.cumsum(np.bincount(codes) > 0, dtype=np.int32) - 1)[codes]
    return numbers


def first_of_each(rows: pd.DataFrame, numbers: ArrayLike) -> pd.DataFrame:
    """Return the first row of each of the groups that `group_numbers` gave, in their order."""
    numbers = np.asarray(numbers)
    places = np.empty(numbers.max(initial=-1) + 1, np.int64)
    places[numbers[::-1]] = np.arange(len(rows))[::-1]
    return rows.take(places)


def groups(rows: pd.DataFrame, columns: Iterable[str]) -> Iterator[tuple[Record, pd.DataFrame]]:
    """Yield each combination's values and rows, copied one at a time."""
    numbers = group_numbers(rows, columns := list(columns)).to_numpy()
    ends = np.cumsum(np.bincount(numbers))
    for places in np.split(np.argsort(numbers, kind="stable"), ends)[:-1]:
        part = rows if len(places) == len(rows) else taken(rows, places)
        yield {name: part[name].iat[0] for name in columns}, part


def axes_of(rows: pd.DataFrame, candidates: Iterable[str]) -> list[str]:
    """Return the candidates that vary, less those that follow from earlier ones."""
    ranks = {name: ranks_of(rows[name]) for name in candidates if not has_one_value(rows[name])}
    return independent(ranks, len(rows))


def independent(ranks: Mapping[str, Ints], length: int) -> list[str]:
    """Name those of these numberings that do not follow from earlier ones."""
    names = []
    so_far: Ints = np.zeros(length, np.int32)
    for name, rank in ranks.items():
        if (with_it := combined([so_far, rank], length)).max() > so_far.max():
            names.append(name)
            so_far = with_it
    return names


def game_labels(rows: pd.DataFrame) -> pd.Series:
    """Return each row's game with its board, as in `isolation 7×7`."""
    games = rows.filter(["game", *BOARD_FACTORS])
    numbers = group_numbers(games, games.columns).to_numpy()
    firsts = first_of_each(games, numbers)
    labels = pd.Series(map(_game_label, plain_rows(firsts)), dtype="str")
    if isinstance(rows["game"].dtype, pd.CategoricalDtype):  # a compact frame stays so
        labels = labels.astype("category")
    return pd.Series(labels.array.take(numbers), rows.index)


def _game_label(game: Row) -> str:
    sides = [game.get(name) for name in ("game_rows", "game_cols", "game_spec")]
    board = "×".join(value_label(side) for side in sides if pd.notna(side))
    label = f"{value_label(game['game'])} {board}".strip()
    return label + (f", k={value_label(game['game_k'])}" if pd.notna(game.get("game_k")) else "")


def with_game_labels(rows: pd.DataFrame) -> pd.DataFrame:
    """Fold the board's factors into `game`, since they vary together."""
    return rows.assign(game=game_labels(rows)).drop(columns=BOARD_FACTORS, errors="ignore")


def title(factor: str) -> str:
    """Name a factor for an axis of a figure, as in `depth (plies)`."""
    words = factor.removeprefix("agent_").removeprefix("game_")
    words = words.replace("params_", "").replace("options_", "")
    words = words.replace("opponent_", "opponent's ").replace("_", " ")
    return _TITLES.get(factor, printable(words))


def value_label(value: Scalar) -> str:
    """Write a factor's value for a table or a figure."""
    if pd.isna(value):
        return "none"
    if pd.api.types.is_bool(value):
        return str(value).lower()
    return f"{value:.12g}" if isinstance(value, float) else printable(str(value)) or "start"


def labels(rows: pd.DataFrame, factors: Sequence[str]) -> list[str]:
    """Return a name for each row, as in `isolation 5×5, depth 3`."""

    def phrase(factor: str, value: Scalar) -> str:
        if factor in ("game", "agent_name", "agent_algorithm", "agent_evaluator"):
            return value_label(value)
        if factor == "agent_player":
            return value_label(value) if pd.notna(value) else "plylab"
        if factor == "opponent_name":
            return f"against {value_label(value)}"
        name, _, unit = title(factor).removesuffix(")").partition(" (")
        text = f"{name} {value_label(value)}"
        return f"{text} ms" if unit == "ms" and pd.notna(value) else text

    return [
        ", ".join(phrase(name, row[name]) for name in factors if not _is_moot(name, row[name]))
        for row in plain_rows(rows[list(dict.fromkeys(factors))])
    ]


def overrides_of(cell: Row | pd.Series, factors: Iterable[str]) -> str:
    """Name a cell as a user would type it, as in `game.branching=4 agent.depth=2`."""
    return " ".join(
        short_label(cell[name]) if name == "game" else f"{key_of(name)}={short_label(cell[name])}"
        for name in factors
        if not _is_moot(name, cell[name])
    )


def short_label(value: Scalar) -> str:
    """Write a value for a sentence, which has no room for all the digits of a drawn number."""
    if pd.isna(value):
        return "null"
    if isinstance(value, float) and not value.is_integer():
        value = float(f"{value:.4g}")
    return value_label(value)


def is_moot_if_unset(factor: str) -> bool:
    """Say whether a gap means only that the key is another game's or evaluator's."""
    return factor.startswith(_MOOT_IF_UNSET)


def _is_moot(factor: str, value: Scalar) -> bool:
    return pd.isna(value) and is_moot_if_unset(factor)


def plain_rows(rows: pd.DataFrame) -> list[Record]:
    """Return the rows as dicts, with None in every gap."""
    values = rows.to_numpy(object, copy=True)
    values[pd.isna(values)] = None
    names = list(rows.columns)
    return [dict(zip(names, row, strict=True)) for row in values.tolist()]


def is_scale(column: pd.Series) -> bool:
    """Say whether a factor is a quantity, which every row has, and none as infinite."""
    is_number = pd.api.types.is_numeric_dtype(column) and not pd.api.types.is_bool_dtype(column)
    return is_number and column.name != "seed" and bool(np.isfinite(column.astype(float)).all())


def steps_of(factor: str, levels: ArrayLike, by_spread: bool = True) -> tuple[Floats, str]:
    """Place a factor's levels on the scale that a trend is fitted on, and name one step of it.

    A limit is doubled at each step; and so, `by_spread`, is any factor that spans 16-fold.
    """
    levels = np.asarray(levels, dtype=float)
    if factor.endswith("_depth"):
        return levels, "ply"
    is_budget = factor.endswith(("_time_ms", "_nodes", "_playouts"))
    if levels.min() > 0 and (is_budget or (by_spread and levels.max() >= 16 * levels.min())):
        return np.log2(levels), "doubling"
    return levels, "unit"


def has_budget(rows: pd.DataFrame) -> pd.Series:
    """Say in which rows the agent has a node or time limit."""
    return rows["agent_nodes"].notna() | is_timed(rows)


def is_timed(rows: pd.DataFrame, side: str = "agent") -> pd.Series:
    """Say which rows have a limit on a move's time or the game's."""
    return rows[f"{side}_time_ms"].notna() | rows[f"{side}_game_time_ms"].notna()


def ran_out(searches: pd.DataFrame) -> pd.Series:
    """Say which searches a node or time limit ended."""
    return searches["stop"].isin(["nodes", "time"])


def reached_depth_limit(cells: pd.DataFrame) -> pd.Series:
    """Say in which cells of a study's table the mean depth is the limit on depth."""
    return (cells["depth"] == cells["agent_depth"]).fillna(False).astype(bool)
