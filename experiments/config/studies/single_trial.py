"""Read the keys of one search or one game, for the commands that run no sweep."""

from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

from analysis.wording import SIDES, key_of
from experiments.config.composing.folders import ConfigFolders
from experiments.config.composing.overrides import parse_overrides
from experiments.config.composing.yaml_trees import ConfigTree
from experiments.config.grid.plugins import PluginReader
from experiments.config.grid.reading import Reading, Surroundings
from experiments.config.grid.scope import ReferenceScope
from experiments.config.keys import HANG_SECONDS, HUMAN, RUN_KEYS, entry_name
from experiments.config.studies.builder import StudyBuilder, apply_overrides, check_variables
from experiments.config.studies.cells import game_spec
from experiments.config.studies.engine_commands import untyped_commands
from experiments.config.studies.expansion import expand
from experiments.planning.cell import Cell
from experiments.planning.engines import introduce
from experiments.planning.openings import random_openings
from experiments.progress import note
from search import Agent, InputError
from search.games.contract import Game
from search.games.dice import after_rolls
from search.validation import Key

_KEYS_OF_A_TRIAL = ("game", *SIDES, "position", "opening_plies", "opening_balance", "seed")


class SingleSearch(NamedTuple):
    """What `plylab search` and `tree` are to search."""

    game: Game
    position: str
    agent: Agent
    seed: int


class SingleGame(NamedTuple):
    """What `plylab play` is to play."""

    game: Game
    position: str
    agents: dict[str, Agent | None]  # None: a person
    seed: int
    judge: bool


def load_single_search(
    overrides: Iterable[str], config_dirs: Iterable[Path] = (), trust: bool = False
) -> SingleSearch:
    """Read it as a study of one search. Any dice are rolled first."""
    changes = parse_overrides(overrides)
    builder = _builder("search", changes, config_dirs, trust)
    cell, game, position = _one_cell(builder, changes)
    if game.has_chance:
        rolled = game.text_of(after_rolls(game, game.position(position), cell.seed))
        if rolled != position:
            note(f"note: the dice were rolled from seed={cell.seed}, which gives position={rolled}")
        position = rolled
    return SingleSearch(game, position, cell.agent, cell.seed)


def load_single_game(
    overrides: Iterable[str], config_dirs: Iterable[Path] = (), trust: bool = False
) -> SingleGame:
    """Read it as a match, but by default from the start of the game, and judged."""
    changes, people = parse_overrides(overrides), set()
    builder = _builder("match", changes, config_dirs, trust)
    for side in SIDES:
        for key in [key for key in (side, f"{side}.algorithm") if changes.get(key) == HUMAN]:
            del changes[key]
            people.add(side)
    builder.starts = [0]
    builder.assign("judge", changes.pop("judge", "true"))
    cell, game, position = _one_cell(builder, changes, people)
    agents = {side: None if side in people else agent for side, agent in cell.sides.items()}
    return SingleGame(game, position, agents, cell.seed, cell.judge)


def _builder(
    kind: str, changes: ConfigTree, config_dirs: Iterable[Path], trust: bool
) -> StudyBuilder:
    surroundings = Surroundings(
        ConfigFolders(config_dirs), ReferenceScope(changes), plugins=PluginReader(trust)
    )
    return StudyBuilder(kind, Reading(surroundings))


def _apply(builder: StudyBuilder, changes: ConfigTree) -> None:
    surroundings = builder.reading.surroundings
    for refusal in apply_overrides({"": builder}, changes, surroundings.scope).values():
        raise refusal
    check_variables([builder], surroundings.scope.is_referenced)
    for line in dict.fromkeys(surroundings.folders.notes):
        note(line)


def _is_for_sweeps(key: str) -> bool:
    if name := entry_name(key):
        return name not in _KEYS_OF_A_TRIAL
    return key in (*RUN_KEYS, "experiment") or key.partition(".")[0] == "studies"


def _one_cell(
    builder: StudyBuilder, changes: ConfigTree, people: Iterable[str] = ()
) -> tuple[Cell, Game, str]:
    what, sweep = ("game", "matches") if builder.plays_games else ("search", "searches")
    for key in changes:
        if _is_for_sweeps(key):
            raise InputError(Key(key), f" is for sweeps; did you mean `plylab run {sweep}`?")
    _apply(builder, changes)
    for side in people:  # a person has no use for a search's keys
        builder.assign(side, None)
    (study,) = expand({what: builder})
    cell, *more = study.cells
    if more:
        factors, others = cell.factors, more[0].factors
        axis = next(name for name in factors if factors[name] != others.get(name))
        raise InputError(
            Key(key_of(axis)),
            f" has several values, and this is one {what}; did you mean `plylab run {sweep}`?",
        )
    surroundings = builder.reading.surroundings
    untyped = untyped_commands([cell], changes, surroundings.presets_read)
    introduce([study], () if surroundings.plugins.trust else untyped, HANG_SECONDS)
    game = cell.game.build(cell.seed)
    position = cell.position
    if position is None:
        position = next(random_openings(game, cell.opening_plies, cell.seed, cell.opening_balance))
    return cell, game, position


def load_game(
    overrides: Iterable[str], config_dirs: Iterable[Path] = (), trust: bool = False
) -> Game:
    """Read a game alone, for `plylab check`."""
    changes = parse_overrides(overrides)
    builder = _builder("search", changes, config_dirs, trust)
    if "game" not in changes or any(key.partition(".")[0] != "game" for key in changes):
        raise InputError("give a game and its keys alone, as in game=my_game.py:Nim")
    _apply(builder, changes)
    grid, *more = builder.games
    if more or any(len(items) > 1 for items in grid.values()):
        raise InputError("give one game, with one value for each key")
    return game_spec({key: value for key, (value,) in grid.items()}).build()
