"""This module lists the keys of a config, and words the error for one that is not among them."""

import difflib
from pathlib import Path
from typing import Any

from analysis.stats.sprt import Sprt
from experiments.config.files import dotted, parse_yaml, read_text
from search import InputError
from search.catalog import GAMES, defaults_of, game_builder, takes_any_setting
from search.settings import SETTINGS

CONF = Path(__file__).parents[2] / "conf"

SAMPLE_KEYS = ("repeats", "pairs")
TOURNAMENT_KEYS = ("agents", "gauntlet", "baseline")
TUNING_KEYS = {"candidates": 100, "validation_pairs": 1000}  # with their defaults
HUMAN = "human"  # an algorithm that only `plylab play` has
SIDES = ("agent", "opponent")
STARTS = ("position", "positions", "opening_plies")  # a study has one of them
#: These are in a study's config and rows only if it sets them.
OPTIONAL_AXES = ("opening_balance", "adjudicate.plies", "adjudicate.lead", "on_fault")
FILE_KEYS = ("positions", "positions_column", "shuffle_positions")

#: The values of each key. A game or a side is a list of grids, and stands for all their points.
Grid = dict[str, list[Any]]

AGENT_KEYS = tuple(SETTINGS)
#: A run's config has these only if they are set, so that older configs keep their folders' names.
LATER_AGENT_KEYS = ("increment_ms", "margin_ms", "player")
RESOURCE_KEYS = ("ray.workers", "ray.address", "guard.hang_seconds")
RUN_KEYS = ("name", "description", "out", "scale", *RESOURCE_KEYS)
STUDY_KEYS = (
    "game",
    *SIDES,
    *STARTS,
    "positions_column",
    "shuffle_positions",
    *SAMPLE_KEYS,
    *TOURNAMENT_KEYS,
    *TUNING_KEYS,
    "seed",
    "judge",
    "guard.nodes",
    *OPTIONAL_AXES,
    "sprt",
    "claims",
    "zip",
    "sample",
    "plot",
)
#: At the top of a file, these are defaults for its studies. Other keys there are overrides.
SHARED_KEYS = ("seed", "guard.nodes")
_SECTIONS = {key.partition(".")[0] for key in (*STUDY_KEYS, *RUN_KEYS)}
_SECTIONS |= {"kind", "studies", "plugins", "defaults", "hydra", "hypotheses"}
#: A suggestion that shares less than this with what was typed is far-fetched.
_LIKENESS = 0.6


class NotApplicable(InputError):
    """The key is a real one, but this study has no use for it."""


def is_own_key(key: str) -> bool:
    """Say whether a key is plylab's. Any other is the user's, for references to name."""
    return key.partition(".")[0] in _SECTIONS


def top_level_defaults() -> dict[str, Any]:
    config = parse_yaml(read_text(CONF / "config.yaml"), None)
    return {key: value for key, value in dotted(config) if key != "defaults"}


def study_defaults() -> dict[str, Any]:
    """Return the defaults of the factors that belong to neither a game nor an agent."""
    guard_nodes = int(top_level_defaults()["guard.nodes"])
    return {"judge": False, "shuffle_positions": False, "guard_nodes": guard_nodes}


def game_defaults(name: str) -> dict[str, Any]:
    """Return a game's settings. Its seed is not one: each trial has its own."""
    return {
        key: default for key, default in defaults_of(game_builder(name)).items() if key != "seed"
    }


def game_takes(name: str, key: str) -> bool:
    return key in game_defaults(name) or (takes_any_setting(game_builder(name)) and key != "seed")


def packaged(group: str) -> dict[str, Path]:
    """Return the presets or experiments that come with plylab."""
    return {path.stem: path for path in sorted((CONF / group).glob("*.yaml"))}


def unknown_key(
    key: str, also: tuple[str, ...] = (*RUN_KEYS, "experiment", "studies", "hypotheses", "defaults")
) -> InputError:
    known = [
        *STUDY_KEYS,
        *also,
        *(f"game.{setting}" for name in GAMES for setting in ["name", *game_defaults(name)]),
        *(f"{side}.{name}" for side in SIDES for name in AGENT_KEYS),
        *(f"{side}.params.{name}" for side in SIDES for name in ("noise", "cost", "weight")),
        *(f"sprt.{name}" for name in Sprt._fields),
    ]
    # `depth` is nearest to `agent.depth`, though they differ in most of their letters.
    same_end = [name for name in known if name.split(".")[-1] == key.split(".")[-1] != name]
    close = difflib.get_close_matches(
        key.lower(), same_end or known, 1, 0 if same_end else _LIKENESS
    )
    way_out = f"did you mean {close[0]}?" if close else "`plylab list` shows the keys"
    return InputError(f"unknown key {key}; {way_out}")
