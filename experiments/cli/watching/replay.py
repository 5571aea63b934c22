"""Listing the games of a run, and showing one."""

import dataclasses
import shlex
import sys
import time
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import pandas as pd

from analysis.replays.game_records import OPENING, GameRecord, setting_text
from analysis.replays.stored_games import (
    StoredGames,
    game_name,
    plain_rows,
    record_of,
    side_settings,
)
from analysis.report.viewer import viewer_page
from analysis.runs.factors import USUAL, axes_of, factors_of, labels, with_game_labels
from analysis.runs.format import CONFIG, RunFolderError
from experiments.cli.watching.screen import Screen, save
from experiments.config import values
from experiments.config.overrides import parse_overrides
from experiments.execution.worker import side_seeds
from experiments.progress import note
from search import InputError, make_game
from search.games.contract import Game
from search.plugins.sources import looks_like_plugin
from search.validation import nearest

#: A terminal lists this many games, and a page holds this many. A pipe gets them all.
GAMES_SHOWN = 40
_RESULTS = {1.0: "win", 0.5: "draw", 0.0: "loss"}


def replay(
    folder: Path, words: list[str], html: Path | None, delay: float, why: bool, trust: bool
) -> None:
    stored, screen = StoredGames(folder), Screen()
    for path in stored.damaged:
        note(f"Damaged, and left out: {path}")
    names = [word for word in words if "=" not in word]
    games = _filtered(stored.games, parse_overrides(word for word in words if "=" in word))
    if names:
        games = pd.concat([_named(games, name) for name in names])
    else:
        _print_list(games, screen)
    if not (names or html):
        return
    if len(games) > GAMES_SHOWN:
        note(f"note: the page has the first {GAMES_SHOWN} of {len(games):,} games")
    shown = plain_rows(games.head(GAMES_SHOWN))
    records = [_record(folder, game, stored.moves_of(game), trust) for game in shown]
    if html:
        save(html, viewer_page(records))
    for game, record in zip(shown, records, strict=True) if names else []:
        screen.introduce(record, "agent" if game["moved_first"] else "opponent")
        for ply in (ply for ply, it in enumerate(record.turns, 1) if it.side != OPENING):
            time.sleep(delay)
            screen.turn(record, ply, why)
        screen.say((record.result, "bold"))
        screen.say()


def _filtered(games: pd.DataFrame, wanted: Mapping[str, Any]) -> pd.DataFrame:
    for key, typed in wanted.items():
        if (column := key.replace(".", "_")) not in games:
            raise InputError(f"games have no {key}; did you mean {nearest(column, games.columns)}?")
        is_text = pd.api.types.is_string_dtype(games[column])
        levels = [
            (values.text if is_text else values.scalar)(key, it) for it in values.axis(key, typed)
        ]
        chosen = games[column].isin(levels) | (games[column].isna() & (None in levels))
        if not chosen.any():
            held = ", ".join(map(setting_text, games[column].dropna().unique().tolist()[:8]))
            raise InputError(f"no game has {key}={typed}; there is {held or 'none'}")
        games = games[chosen]
    return games


def _named(games: pd.DataFrame, name: str) -> pd.DataFrame:
    """A trial's id, or its first letters, is both its games; `:1` or `:2` after it is one."""
    start, colon, number = name.partition(":")
    found = games[games["trial"].str.startswith(start.lower())]
    if not start or found.empty or (colon and number not in ("1", "2")):
        raise InputError(f"there is no game {name!r}; without a name, replay lists them")
    if (trials := found["trial"].nunique()) > 1:
        raise InputError(f"{name!r} starts the ids of {trials:,} trials; give more of it")
    return found[found["moved_first"] == (number == "1")] if colon else found


def _print_list(games: pd.DataFrame, screen: Screen) -> None:
    total, games = len(games), with_game_labels(games)
    leading = games.filter(["game", "agent_name", "opponent_name"])
    axes = axes_of(games, [*leading, *factors_of(games)]) or ["game"]
    games = games.head(GAMES_SHOWN if sys.stdout.isatty() else total)
    table = {
        "game": list(map(game_name, games["trial"], games["moved_first"])),
        "study": list(games["study"]),
        "agent's": list(games["score"].map(_RESULTS).fillna(games["ending"])),
        "plies": list(games["plies"].astype("string").fillna("-")),
        "opening": list(games["opening"].fillna("").replace("", "-")),
        "cell": labels(games[axes], axes),
    }
    widths = [max(map(len, [head, *cells])) for head, cells in table.items()]
    for row in [list(table), *zip(*table.values(), strict=True)]:
        screen.say_plainly("  ".join(map(str.ljust, row, widths)))
    if len(games) < total:
        note(
            f"The first {len(games)} of {total:,} games. Choose others, "
            "as in study=NAME score=0, or pipe the list."
        )


def _record(
    folder: Path, game: dict[str, Any], moves: list[dict[str, Any]], trust: bool
) -> GameRecord:
    try:
        record = record_of(game, moves)
    except (ValueError, TypeError) as error:
        raise RunFolderError(f"the rows of trial {game['trial']} are not a game: {error}") from None
    separator = (
        "/" if not record.board or (game["game"] == "connect4" and record.board.cols > 9) else ""
    )
    names = [turn.move for turn in record.turns]
    for row in (row for row in moves if row["ply"] < len(names) and row["nodes"] > 1):
        why = _search_command(game, row, separator.join(names[: row["ply"]]))
        record.turns[row["ply"]] = dataclasses.replace(record.turns[row["ply"]], why=why)
    if rules := _own_game(folder, game, trust):
        record.pictures = rules.pictures(rules.position(separator.join(names)).moves)
    return record


def _own_game(folder: Path, game: dict[str, Any], trust: bool) -> Game | None:
    """A game that draws itself."""
    if game["game"] == "openspiel":
        return make_game("openspiel", spec=game["game_spec"])
    if not looks_like_plugin(game["game"]):
        return None
    if not trust:
        note(
            f"note: {game['game']} is code from the run's author; add --trust to see its positions"
        )
        return None
    from experiments.config.loading import load_experiment
    from experiments.planning.trial_plan import trials_of

    (study,) = load_experiment(folder / CONFIG, [f"studies={game['study']}"]).studies
    trials = (it for cell in study.cells for it in trials_of(study, cell) if it.id == game["trial"])
    return next((trial.cell.game.build(trial.seed) for trial in trials), None)


def _search_command(game: dict[str, Any], move: dict[str, Any], position: str) -> str:
    """One that searches this move again, node for node; or nothing, where none can."""
    seed = side_seeds(game["trial_seed"])[move["side"]]
    if game["tree_seed"] not in (None, seed):  # one seed makes both a search's tree and its ties
        return ""
    agent = side_settings(game, move["side"]) | {"name": None}
    if agent["time_ms"] or agent["game_time_ms"]:
        agent |= {"nodes": move["nodes"], "time_ms": None, "game_time_ms": None, "overtime": None}
    settings = {"game": game["game"]} | {
        f"game.{key}": it for key, it in side_settings(game, "game").items()
    }
    settings |= {
        f"agent.{key.replace('params_', 'params.')}": it
        for key, it in agent.items()
        if it != USUAL.get(key)
        or (key in ("deepening", "ordering", "table_mb") and _is_derived(agent, key))
    }
    settings |= {"position": position or None, "seed": seed}
    words = (f"{key}={setting_text(it)}" for key, it in settings.items() if it is not None)
    return shlex.join(["plylab", "search", *words])


def _is_derived(agent: dict[str, Any], key: str) -> bool:
    """Would this key's default follow from the others, and not be the usual one?"""
    return bool(agent["nodes"]) if key == "deepening" else agent["algorithm"] in ("mtdf", "solve")
