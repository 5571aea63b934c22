"""`plylab replay` lists the games of a run, or shows one."""

import dataclasses
import shlex
import sys
import time
from collections.abc import Mapping
from pathlib import Path

import pandas as pd

from analysis.replays.game_records import DICE, GameRecord, ending_text
from analysis.replays.stored_games import Row, from_both_sides, game_name, moves_of, record_of
from analysis.report.viewer import viewer_page
from analysis.runs.factors import axes_of, factors_of, labels, plain_rows, with_game_labels
from analysis.runs.format import CONFIG, RunFolderError
from analysis.runs.manifest import Manifest, factor_defaults, read_manifest
from analysis.runs.trial_rows import TrialRows
from analysis.wording import ALWAYS_NAMED, key_of, setting_text
from experiments.cli.row_filters import filtered
from experiments.cli.screen import Screen, aligned, save
from experiments.config.composing.overrides import parse_overrides
from experiments.illustration import built_in_game, illustrate, planned_game
from experiments.planning.cell import agent_factors
from experiments.planning.trial_plan import side_seeds
from experiments.progress import note
from search import Agent, InputError, make_game
from search.agents.resolving import with_implied
from search.games.contract import Game
from search.plugins.sources import looks_like_plugin

#: A terminal lists this many games, and a page holds this many. A pipe gets them all.
GAMES_SHOWN = 40
_RESULTS = {1.0: "win", 0.5: "draw", 0.0: "loss"}


def replay(
    folder: Path, words: list[str], html: Path | None, delay: float, why: bool, trust: bool
) -> None:
    """Show the games that `words` name, or else list those that they pick out."""
    manifest, screen = read_manifest(folder), Screen()
    stored = TrialRows(folder, manifest, "match")
    every_game = stored.main()
    for path in stored.damaged:
        note(f"Damaged, and left out: {folder / path}")
    if every_game.empty:
        raise RunFolderError(f"{folder} holds no games; they come from a match or a tournament")
    names = [word for word in words if "=" not in word]
    wanted = parse_overrides(word for word in words if "=" in word)
    games = every_game.assign(is_swapped=False)
    if {"agent.name", "agent_name"} & set(wanted):  # whichever side an entry was given
        games = from_both_sides(every_game)
    games = filtered(games, wanted, "games").drop_duplicates(["trial", "moved_first"])
    if names:
        games = pd.concat([_named(games, name) for name in names])
    else:
        _print_list(games)
    if not (names or html):
        return
    if len(games) > GAMES_SHOWN:
        note(f"note: the page has the first {GAMES_SHOWN} of {len(games):,} games")
    records, by_name = [], every_game.set_index(["trial", "moved_first"], drop=False)
    for view in plain_rows(games.head(GAMES_SHOWN)):
        (game,) = plain_rows(by_name.loc[[(view["trial"], view["moved_first"])]])
        record = _record(folder, game, moves_of(stored, game), manifest, trust)
        records.append(
            record.with_sides_swapped(ending_text(view)) if view["is_swapped"] else record
        )
    if html:
        save(html, viewer_page(records))
    for record in records if names else []:
        screen.introduce(record)
        for ply, turn in enumerate(record.chosen, len(record.illustration.opening) + 1):
            time.sleep(delay)
            screen.turn(record, turn, ply, why)
        screen.say((record.result, "bold"))
        screen.say()


def _named(games: pd.DataFrame, name: str) -> pd.DataFrame:
    """Find a trial's games by its id or first letters. `:1` or `:2` after that picks one."""
    start, colon, number = name.partition(":")
    found = games[games["trial"].str.startswith(start.lower())]
    if not start or found.empty or (colon and number not in ("1", "2")):
        raise InputError(f"there is no game {name!r}; without a name, replay lists them")
    if (trials := found["trial"].nunique()) > 1:
        raise InputError(f"{name!r} starts the ids of {trials:,} trials; give more of it")
    return found[found["moved_first"] == (number == "1")] if colon else found


def _print_list(games: pd.DataFrame) -> None:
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
    print("\n".join(aligned([list(table), *zip(*table.values(), strict=True)])))
    if len(games) < total:
        note(
            f"The first {len(games)} of {total:,} games. Choose others, "
            "as in study=NAME score=0, or pipe the list."
        )


def _record(
    folder: Path, game: Row, moves: list[Row], manifest: Manifest, trust: bool
) -> GameRecord:
    rules = _rules_of(folder, game, trust)
    try:
        record = record_of(
            game,
            moves,
            manifest,
            lambda row, names: illustrate(rules, row, names) if rules else None,
        )
    except (ValueError, TypeError) as error:
        raise RunFolderError(f"the rows of trial {game['trial']} are not a game: {error}") from None
    separator = rules.notation.separator if rules else "/"
    names, start = list(record.illustration.opening), record.illustration.start
    rows = iter(moves)
    for index, turn in enumerate(record.chosen):
        move = None if turn.side == DICE else next(rows)
        if move and not game.get(f"{move['side']}_player") and move["nodes"] > 1:
            position = " moves ".join(filter(None, [start, separator.join(names)]))
            why = _search_command(game, move, position, factor_defaults(manifest))
            record.chosen[index] = dataclasses.replace(turn, why=why)
        names.append(turn.move)
    return record


def _rules_of(folder: Path, game: Row, trust: bool) -> Game | None:
    """Make the game of a row. A plug-in is someone's code, and so needs `trust`."""
    if game["game"] == "openspiel":
        return make_game("openspiel", spec=game["game_spec"])
    if not looks_like_plugin(game["game"]):
        return built_in_game(game)
    if not trust:
        note(
            f"note: {game['game']} is code from the run's author; add --trust to see its positions"
        )
        return None
    from experiments.config.loading import load_experiment

    return planned_game(
        load_experiment(folder / CONFIG, [f"studies={game['study']}"], trust=True).studies, game
    )


def _search_command(game: Row, move: Row, position: str, defaults: Mapping[str, object]) -> str:
    """Return one that searches this move again, node for node; or nothing, where none can."""
    seed = side_seeds(game["trial_seed"])[move["side"]]
    if game["tree_seed"] not in (None, seed):  # one seed makes both a search's tree and its ties
        return ""
    if move["clock_marks"]:  # it went by the clock, for which no node limit can stand
        return ""
    prefix = f"{move['side']}_"
    agent = {
        f"agent_{factor.removeprefix(prefix)}": value
        for factor, value in game.items()
        if factor.startswith(prefix) and factor != f"{prefix}name"
    }
    if agent["agent_time_ms"] or agent["agent_game_time_ms"]:
        agent |= dict.fromkeys(
            ["agent_time_ms", "agent_game_time_ms", "agent_overtime", "agent_increment_ms"]
        )
        agent["agent_nodes"] = move["nodes"] + move["ordering_scores"]  # as a node limit counts
    # A user's algorithm implies what the default one does, and its file must not be run here.
    algorithm = (
        Agent.algorithm if looks_like_plugin(agent["agent_algorithm"]) else agent["agent_algorithm"]
    )
    limits = {"nodes": agent["agent_nodes"], "playouts": agent.get("agent_playouts")}
    bare = with_implied(Agent(algorithm=algorithm, **limits))
    implied = agent_factors("agent", bare)
    factors = {
        factor: value for factor, value in game.items() if factor.partition("_")[0] == "game"
    }
    factors |= {
        factor: value
        for factor, value in agent.items()
        if factor.removeprefix("agent_") in ALWAYS_NAMED
        or not value == defaults.get(factor) == implied.get(factor)
    }
    factors |= {"position": position or None, "seed": seed}
    words = (
        f"{key_of(factor)}={setting_text(value)}"
        for factor, value in factors.items()
        if value is not None
    )
    return shlex.join(["plylab", "search", *words])
