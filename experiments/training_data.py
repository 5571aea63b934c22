"""The positions of a run's games, each with its search's value and the game's result."""

from collections import defaultdict
from collections.abc import Iterator

import pandas as pd

from analysis.row_types import Row
from analysis.runs.factors import factors_of, plain_rows
from analysis.runs.format import RunFolderError
from experiments.illustration import built_in_game
from search import InputError
from search.games.notation import BoardNotation

_GAME = ["trial", "moved_first"]
_COLUMNS = ["ply", "side", "board", "move", "value", "depth", "result", "ending"]
_OF_MCTS = ["visits", "mean_values"]


def positions_of(games: pd.DataFrame, moves: pd.DataFrame) -> pd.DataFrame:
    """Return a row for each move of each game that has a result, with the factors that vary."""
    games = games[games["score"].notna()]
    of_mcts = _OF_MCTS if moves["visits"].notna().any() else []
    of_a_turn = [*_GAME, "ply", "side", "move", "value", "depth", *of_mcts]
    turns = moves.loc[moves["move"].notna(), of_a_turn]
    varying = [name for name in factors_of(games) if games[name].nunique(dropna=False) > 1]
    seeds = ["tree_seed"] if games["tree_seed"].notna().any() else []
    about = list(dict.fromkeys(["study", "game", *varying, *seeds, *_GAME]))
    rows = games[[*about, "score", "ending"]].merge(turns, on=_GAME)
    rows = rows.sort_values([*_GAME, "ply"], ignore_index=True)

    by_game: dict[object, Row] = {
        (row["trial"], row["moved_first"]): row for row in plain_rows(games)
    }
    played = defaultdict(list)
    for trial, moved_first, ply, move in rows[[*_GAME, "ply", "move"]].itertuples(index=False):
        played[trial, moved_first].append((ply, move))
    boards = [board for game, turns in played.items() for board in _boards(by_game[game], turns)]
    result = rows["score"].where(rows["side"] == "agent", 1 - rows["score"])
    rows = rows.assign(board=pd.array(boards, dtype="string"), result=result)
    return rows[about + _COLUMNS + of_mcts]


def _boards(row: Row, turns: list[tuple[int, str]]) -> Iterator[str]:
    """Yield the text of the position before each move. No plug-in's code is run."""
    line, opening = str(row["moves"]), str(row["opening"])
    if row["has_dice"]:  # its rolls lie between the moves
        yield from ("/".join(line.split("/")[:ply]) for ply, _ in turns)
        return
    game, names = built_in_game(row), [move for _, move in turns]
    if game and isinstance(game.notation, BoardNotation):
        try:
            position = game.position(opening)
            for name in names[:-1]:  # the last may have been a forfeit
                yield game.notation.write_board(position.state)
                position = game.after_named(position, name)
        except InputError as error:
            raise RunFolderError(f"trial {row['trial']} is not a game: {error}") from None
        yield game.notation.write_board(position.state)
        return
    end = len(opening)
    for name in names:
        yield line[:end]
        end = line.find(name, end) + len(name)
