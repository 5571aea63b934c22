"""The games of a run: finding them, and making their records."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from analysis.replays.boards import Board
from analysis.replays.game_records import GameRecord, Turn, player_text
from analysis.runs.factors import USUAL, game_labels
from analysis.runs.format import DamagedShard, RunFolderError, read_manifest
from analysis.runs.loading import Run
from analysis.runs.shards import read_shard, schema_of, shard_names

_ENDINGS = {"guard": "The guard cut the game short.", "error": "The game failed: {}"}


class StoredGames:
    """Reads the moves of a game only when they are asked for, since a run may hold millions."""

    def __init__(self, folder: Path) -> None:
        self._folder, self._manifest = folder, read_manifest(folder)
        schema, shards, self.damaged = schema_of("games", self._manifest), [], []
        for name in shard_names(folder, "match"):
            try:
                rows = read_shard(folder / "games" / name, schema)
                shards.append(rows.append_column("shard", pa.repeat(name, len(rows))))
            except DamagedShard as error:
                self.damaged.append(str(error.path))
        if not shards:
            raise RunFolderError(f"{folder} holds no games; they come from a match or a tournament")
        games = pa.concat_tables(shards).to_pandas(types_mapper={pa.int64(): pd.Int64Dtype()}.get)
        order = dict.fromkeys(["study", *self._manifest["factors"]["match"], "pair"], True)
        order["moved_first"] = False
        games = games.drop_duplicates(["trial", "moved_first"])
        self.games = games.sort_values(
            list(order), ascending=list(order.values()), ignore_index=True
        )

    def moves_of(self, game: Mapping[str, Any]) -> list[dict[str, Any]]:
        rows = read_shard(
            self._folder / "moves" / game["shard"], schema_of("moves", self._manifest)
        )
        rows = rows.filter(
            (pc.field("trial") == game["trial"]) & (pc.field("moved_first") == game["moved_first"])
        )
        return list(rows.sort_by("ply").to_pylist())


def game_name(trial: str, moved_first: bool) -> str:
    """A pair's first game is the one in which the agent moved first."""
    return f"{trial}:{2 - moved_first}"


def plain_rows(rows: pd.DataFrame) -> list[dict[str, Any]]:
    """With None in every gap."""
    return [
        {name: None if pd.isna(it) else it for name, it in row.items()}
        for row in rows.to_dict("records")
    ]


def side_settings(game: Mapping[str, Any], side: str) -> dict[str, Any]:
    prefix = f"{side}_"
    return {name.removeprefix(prefix): it for name, it in game.items() if name.startswith(prefix)}


def _player(settings: Mapping[str, Any]) -> str:
    text = player_text(settings, USUAL)
    return f"{settings['name']} ({text})" if settings.get("name") else text


def record_of(game: Mapping[str, Any], moves: list[dict[str, Any]]) -> GameRecord:
    """Raises ValueError if the moves are off the board."""
    label = game_labels(pd.DataFrame([game])).iat[0]
    record = GameRecord(
        title=f"{label}, game {game_name(game['trial'], game['moved_first'])}",
        players={side: _player(side_settings(game, side)) for side in ("agent", "opponent")},
        board=Board.of(game),
        score=game["score"],
        ending=_ENDINGS.get(game["ending"], "").format(game["error"]),
    )
    opening = game["opening"] or ""
    record.open_with(
        record.board.split(opening) if record.board else filter(None, opening.split("/"))
    )
    record.turns += [Turn.of(row) for row in moves if row["stop"] != "guard"]
    if record.board:
        record.board.after([turn.move for turn in record.turns])
    return record


def sample_games(run: Run, study: str) -> Iterator[GameRecord]:
    """A win, a draw and a loss of the agent's, each from the middle of the study's rows."""
    games = run.games[run.games["study"] == study]
    chosen = [
        it.iloc[[len(it) // 2]]
        for score in (1, 0.5, 0)
        if len(it := games[games["score"] == score])
    ]
    if not chosen:
        return
    samples = pd.concat(chosen)
    moves = run.moves[run.moves["study"] == study]
    moves = plain_rows(moves[moves["trial"].isin(samples["trial"])])
    for game in plain_rows(samples):
        own = [
            it
            for it in moves
            if (it["trial"], it["moved_first"]) == (game["trial"], game["moved_first"])
        ]
        try:
            yield record_of(game, own)
        except (ValueError, TypeError):  # rows that are no game must not cost the whole report
            continue
