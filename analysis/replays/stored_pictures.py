"""A report runs none of a run's code, so the run keeps the pictures that only it can draw."""

import json
from pathlib import Path

from analysis.replays.boards import Illustration
from analysis.replays.stored_games import Row, game_name
from analysis.runs.format import PICTURES, write_atomically


class StoredPictures:
    """It has the text pictures of the sample games of plug-in and OpenSpiel games."""

    def __init__(self, folder: Path) -> None:
        self._path, self._drawn = folder / PICTURES, False
        self._used: dict[str, object] = {}
        try:
            self._stored = {} if self._path.is_symlink() else json.loads(self._path.read_bytes())
        except (OSError, ValueError, RecursionError):  # the games are then shown without boards
            self._stored = {}

    def get(self, game: Row, moves: list[str]) -> Illustration | None:
        name = game_name(game["trial"], game["moved_first"])
        match self._stored.get(name) if isinstance(self._stored, dict) else None:
            case {"opening": list(opening), "moves": played, "pictures": list(pictures)} as entry:
                is_text = all(isinstance(item, str) for item in (*opening, *pictures))
                if is_text and played == moves and len(pictures) == len(opening) + len(moves) + 1:
                    self._used[name] = entry
                    return Illustration(opening, pictures=pictures)
        return None

    def put(self, game: Row, moves: list[str], drawn: Illustration) -> None:
        entry = {"opening": drawn.opening, "moves": moves, "pictures": list(drawn.pictures)}
        self._used[game_name(game["trial"], game["moved_first"])] = entry
        self._drawn = True

    def save(self) -> None:
        if self._drawn:
            write_atomically(self._path, json.dumps(self._used).encode())
