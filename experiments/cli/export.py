"""`plylab export` writes a run's games as PGN or SGF, or one of its frames as a table."""

import functools
from collections import defaultdict
from pathlib import Path

import pandas as pd

from analysis.replays.stored_games import Row, game_name, record_of
from analysis.report.sections import as_csv
from analysis.runs.factors import plain_rows
from analysis.runs.format import COLUMNS, RunFolderError, check_output_path, write_atomically
from analysis.runs.loading import Run, incompleteness, read_run
from analysis.wording import plural
from experiments.cli.row_filters import filtered
from experiments.config.composing.overrides import parse_overrides
from experiments.config.composing.yaml_trees import ConfigTree
from experiments.formats.pgn import as_pgn
from experiments.formats.records import ExportedGame
from experiments.formats.sgf import as_sgf
from experiments.illustration import built_in_game, illustrate
from experiments.progress import note
from experiments.training_data import positions_of
from search import InputError
from search.catalog import is_built_in

#: Each ending of a file has its writer, and the games that it can hold.
_FORMATS = {".pgn": (as_pgn, ("chess",)), ".sgf": (as_sgf, ("go", "othello"))}
_TABLES, POSITIONS = (".csv", ".parquet"), "positions"
_TURN_COLUMNS = [
    *("trial", "moved_first", "move", "side", "value", "depth", "nodes", "stop"),
    *("mistake", "true_value", "move_value"),
]


def export(folder: Path, file: Path, words: list[str], frame: str | None) -> None:
    if (suffix := file.suffix.lower()) not in (*_FORMATS, *_TABLES):
        raise InputError(f"{file} must end in .pgn, .sgf, .csv or .parquet")
    if frame and suffix not in _TABLES:
        raise InputError(f"--frame is for CSV and Parquet; a {suffix} file holds games")
    if file.is_dir() or not file.parent.is_dir():
        raise InputError(f"{file} must be a file, in a folder that exists")
    check_output_path(file)
    run, wanted = read_run(folder), parse_overrides(words)
    for gap in incompleteness(run):
        note(gap)
    if suffix in _TABLES:
        frame = frame or _default_frame(run, file)
        rows = (
            _positions(run, wanted) if frame == POSITIONS else filtered(run[frame], wanted, frame)
        )
        content = _as_csv(rows, frame) if suffix == ".csv" else rows.to_parquet(index=False)
        count = f"{plural(len(rows), 'row')} of {frame}"
    else:
        games = _games_as_text(run, suffix, wanted)
        content, count = "".join(games).encode(), plural(len(games), "game")
    write_atomically(file, content)
    note(f"Wrote {count} to {file.absolute()}")


def _positions(run: Run, wanted: ConfigTree) -> pd.DataFrame:
    """A word picks whole games if they have its column, and else moves."""
    if run.games.empty:
        raise InputError("positions come from games, and the run has none; play matches")
    of_games = {key: typed for key, typed in wanted.items() if key.replace(".", "_") in run.games}
    games = filtered(run.games, of_games, "games")
    if void := int(games["score"].isna().sum()):
        note(f"note: {plural(void, 'game')} had no result; left out")
    of_moves = {key: typed for key, typed in wanted.items() if key not in of_games}
    return filtered(positions_of(games, run.moves), of_moves, POSITIONS)


def _as_csv(rows: pd.DataFrame, frame: str) -> bytes:
    for name, kind in COLUMNS.get(frame, {}).items():
        if kind in ("ints", "texts"):
            joined = rows[name].map(lambda items: " ".join(map(str, items)), "ignore")
            rows = rows.assign(**{name: joined})
    # A board of Othello starts with a dash, and must be read back as it is.
    boards = set(rows["board"][[*map(is_built_in, rows["game"])]]) if frame == POSITIONS else ()
    return as_csv(rows, verbatim=boards).encode()


def _default_frame(run: Run, file: Path) -> str:
    if file.stem in (*COLUMNS, POSITIONS):
        return file.stem
    if len(run.searches) and len(run.games):
        raise InputError("the run has searches and games; choose with --frame searches, or games")
    return "games" if len(run.games) else "searches"


def _games_as_text(run: Run, suffix: str, wanted: ConfigTree) -> list[str]:
    write, names = _FORMATS[suffix]
    chosen = filtered(run.games, wanted, "games") if len(run.games) else run.games
    if chosen.empty or not (fits := chosen["game"].isin(names)).any():
        raise InputError(
            f"{suffix} is for games of {' or '.join(names)}, and the run has none such"
        )
    fits &= chosen["ending"] != "error"
    if not fits.all():
        note(f"note: {plural(int((~fits).sum()), 'game')} failed or had other rules; left out")
    turns: dict[tuple[object, object], list[Row]] = defaultdict(list)
    moves = run.moves[run.moves["trial"].isin(chosen["trial"]) & (run.moves["stop"] != "guard")]
    for move in plain_rows(moves[_TURN_COLUMNS]):
        turns[move["trial"], move["moved_first"]].append(move)
    texts = []
    for row in plain_rows(chosen[fits]):
        game, of_game = built_in_game(row), turns[row["trial"], row["moved_first"]]
        assert game
        try:
            record = record_of(row, of_game, run.manifest, functools.partial(illustrate, game))
            name = game_name(str(row["trial"]), bool(row["moved_first"]))
            texts.append(write(ExportedGame(game, name, row, record)))
        except (ValueError, TypeError) as error:
            raise RunFolderError(
                f"the rows of trial {row['trial']} are not a game: {error}"
            ) from None
    return texts
