"""`plylab list` prints the names that a config can use, the user's own among them."""

import inspect
from collections.abc import Iterable, Iterator
from pathlib import Path

from analysis.wording import setting_text
from experiments.cli.printing import as_overrides
from experiments.cli.screen import print_table
from experiments.config.composing.folders import ConfigFile, ConfigFolders, read_config
from experiments.config.composing.yaml_trees import dotted
from experiments.config.keys import (
    AGENT_KEYS,
    KINDS,
    RUN_KEYS,
    STUDY_KEYS,
    ConfigKey,
    game_defaults,
)
from experiments.formats.text_files import read_text
from experiments.progress import note
from search import InputError, make_game
from search.algorithms.registry import ALGORITHMS
from search.catalog import GAMES, defaults_of
from search.techniques.move_ordering import ORDERINGS


def print_catalog(config_dirs: Iterable[Path]) -> None:
    folders = ConfigFolders(config_dirs)
    experiments = [
        (name, file.content.get("description") or "", _users_path(file))
        for name, file in _files(folders, "experiment")
    ]
    games = [
        (name, as_overrides(game_defaults(name)), _evaluators(name), inspect.getdoc(builder))
        for name, builder in GAMES.items()
    ]
    presets = [
        (
            f"{group}={name}",
            as_overrides(dict(dotted(file.content))),
            _comment(file),
            _users_path(file),
        )
        for group in dict.fromkeys(["game", "agent", *folders.groups()])
        if group not in ("experiment", "opponent")
        for name, file in _files(folders, group)
    ]
    choices = [
        ("agent.algorithm", ", ".join([*ALGORITHMS, "FILE.py:function"])),
        ("agent.player", "FILE.py:Class, uci:COMMAND, gtp:COMMAND"),
        ("agent.ordering", ", ".join(["none", "full", *ORDERINGS]) + "; join them with +"),
        ("plug-ins", "game=FILE.py:Class, agent.evaluator=FILE.py:function"),
        ("agent.*, opponent.*", ", ".join([*AGENT_KEYS, "params.*", "options.*"])),
    ]
    keys = [(name, *_described(key)) for name, key in (STUDY_KEYS | RUN_KEYS).items()]
    print_table([("experiment", "", ""), *experiments])
    for table in (
        [("game", "game.*", "agent.evaluator, default first (agent.params.*)", ""), *games],
        [("preset", "stands for", "", ""), *presets],
        choices,
        [("key", "default", "kinds of study", ""), *keys],
    ):
        print()
        print_table(table)
    for line in dict.fromkeys(folders.notes):
        note(line)


def _described(key: ConfigKey) -> tuple[str, str, str]:
    defaults = dict.fromkeys(key.default_in(kind) for kind in key.kinds)
    default = ", ".join(setting_text(value) for value in defaults if value is not None)
    return default, "" if key.kinds == KINDS else ", ".join(key.kinds), key.help


def _files(folders: ConfigFolders, group: str) -> Iterator[tuple[str, ConfigFile]]:
    for name in folders.options(group):
        try:
            if path := folders.find(group, name):
                yield name, read_config(path, group)
        except InputError as error:  # one broken file hides no other
            folders.notes.append(f"warning: {error}")


def _users_path(file: ConfigFile) -> str:
    return "" if file.is_packaged else str(file.path)


def _comment(file: ConfigFile) -> str:
    first = read_text(file.path).partition("\n")[0] if file.path else ""
    return first.lstrip("# ") if first.startswith("#") and "@package" not in first else ""


def _evaluators(game: str) -> str:
    if game == "openspiel":  # which may not be installed
        return "zero, random (seed=0), material (chess)"
    return ", ".join(
        f"{name} ({as_overrides(defaults_of(builder))})" if defaults_of(builder) else name
        for name, builder in make_game(game).evaluators.items()
    )
