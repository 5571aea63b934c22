"""`plylab export` writes a run's games as PGN or SGF, or one of its frames as CSV."""

import functools
from collections import defaultdict
from pathlib import Path

from analysis.replays.stored_games import Row, game_name, record_of
from analysis.report.sections import as_csv
from analysis.runs.factors import plain_rows
from analysis.runs.format import COLUMNS, RunFolderError, write_atomically
from analysis.runs.loading import Run, incompleteness, read_run
from analysis.wording import plural
from experiments.cli.row_filters import filtered
from experiments.config.composing.overrides import parse_overrides
from experiments.formats.pgn import as_pgn
from experiments.formats.records import Played
from experiments.formats.sgf import as_sgf
from experiments.illustration import built_in_game, illustrate
from experiments.progress import note
from search import InputError

#: Each ending of a file has its writer, and the games that it can hold.
_FORMATS = {".pgn": (as_pgn, ("chess",)), ".sgf": (as_sgf, ("go", "othello"))}
_TURN_COLUMNS = [
    *("trial", "moved_first", "move", "side", "value", "depth", "nodes", "stop"),
    *("mistake", "true_value", "move_value"),
]


def export(folder: Path, file: Path, words: list[str], frame: str | None) -> None:
    if (suffix := file.suffix.lower()) not in (*_FORMATS, ".csv"):
        raise InputError(f"{file} must end in .pgn, .sgf or .csv")
    if frame and suffix != ".csv":
        raise InputError(f"--frame is for CSV; a {suffix} file holds games")
    if file.is_dir() or not file.parent.is_dir():
        raise InputError(f"{file} must be a file, in a folder that exists")
    run, wanted = read_run(folder), parse_overrides(words)
    for gap in incompleteness(run):
        note(gap)
    if suffix == ".csv":
        frame = frame or _default_frame(run, file)
        rows = filtered(run[frame], wanted, frame)
        for name in (name for name, kind in COLUMNS[frame].items() if kind in ("ints", "texts")):
            rows = rows.assign(
                **{name: rows[name].map(lambda items: " ".join(map(str, items)), "ignore")}
            )
        content, count = as_csv(rows), f"{plural(len(rows), 'row')} of {frame}"
    else:
        games = _games_as_text(run, suffix, wanted)
        content, count = "".join(games), plural(len(games), "game")
    write_atomically(file, content.encode())
    note(f"Wrote {count} to {file.absolute()}")


def _default_frame(run: Run, file: Path) -> str:
    if file.stem in COLUMNS:
        return file.stem
    if len(run.searches) and len(run.games):
        raise InputError("the run has searches and games; choose with --frame searches, or games")
    return "games" if len(run.games) else "searches"


def _games_as_text(run: Run, suffix: str, wanted: dict[str, str]) -> list[str]:
    write, names = _FORMATS[suffix]
    chosen = filtered(run.games, wanted, "games") if len(run.games) else run.games
    if chosen.empty or not (fits := chosen["game"].isin(names)).any():
        raise InputError(
            f"{suffix} is for games of {' or '.join(names)}, and the run has none such"
        )
    fits &= chosen["ending"] != "error"
    if not fits.all():
        note(f"note: {plural(int((~fits).sum()), 'game')} failed or had other rules; left out")
    turns: dict[tuple[str, bool], list[Row]] = defaultdict(list)
    moves = run.moves[run.moves["trial"].isin(chosen["trial"]) & (run.moves["stop"] != "guard")]
    for move in plain_rows(moves[_TURN_COLUMNS]):
        turns[move["trial"], move["moved_first"]].append(move)
    texts = []
    for row in plain_rows(chosen[fits]):
        game, own = built_in_game(row), turns[row["trial"], row["moved_first"]]
        assert game
        try:
            record = record_of(row, own, run.manifest, functools.partial(illustrate, game))
            name = game_name(row["trial"], row["moved_first"])
            texts.append(write(Played(game, name, row, record)))
        except (ValueError, TypeError) as error:
            raise RunFolderError(
                f"the rows of trial {row['trial']} are not a game: {error}"
            ) from None
    return texts
