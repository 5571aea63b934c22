"""Start each engine once before a run, so that a missing one or a bad option costs nothing."""

import contextlib
import dataclasses
import os
import shlex
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from experiments.planning.cell import Cell, engine_setup
from experiments.planning.experiment import Experiment
from experiments.planning.openings import listed_openings
from experiments.planning.study import Study
from experiments.progress import note
from search import Agent, InputError
from search.agents.agent import make_player
from search.agents.player_kinds import is_engine, kind_of
from search.engines.engine import Engine, Introduction
from search.engines.gtp import check_start
from search.engines.uci_options import plain

_LIMITS = ("nodes", "depth")


def with_engines(experiment: Experiment, trust: bool) -> Experiment:
    """Return the experiment with what its engines have said of themselves."""
    untrusted = () if trust else experiment.untyped_commands
    files_before = _files_named(experiment)
    met = introduce(experiment.studies, untrusted, experiment.resources.hang_seconds)
    unchanged = sorted(files_before & _files_named(experiment))  # as against a log
    return dataclasses.replace(
        experiment,
        engines={command: engine.name for (command, _), engine in met.items()},
        engine_files={
            command: tuple(file for engine, file, _ in unchanged if engine == command)
            for command, _ in met
        },
        steady_engines=frozenset(setup for setup, engine in met.items() if not engine.chance),
    )


def _files_named(experiment: Experiment) -> set[tuple[str, str, int]]:
    """Return each engine's command with a file that it or an option names, and that file's time."""
    words: set[tuple[str, str]] = set()
    for agent in (agent for agent in experiment.agents if is_engine(agent.player)):
        with contextlib.suppress(ValueError):  # starting it will say what is wrong
            for word in (*shlex.split(str(agent.player))[1:], *map(str, agent.options.values())):
                words |= {(str(agent.player), part) for part in (word, word.partition("=")[2])}
    files = ((command, file) for command, file in words if os.path.isfile(file))  # noqa: PTH113
    return {(command, file, Path(file).stat().st_mtime_ns) for command, file in files}


def introduce(
    studies: Iterable[Study], untrusted: Collection[str], hang_seconds: float
) -> dict[tuple[str, str], Introduction]:
    """Start each engine with each of its sets of options."""
    seats = [
        (study, cell, side, agent)
        for study in studies
        for cell in study.cells
        for side, agent in cell.sides.items()
        if is_engine(agent.player)
    ]
    if commands := sorted(
        {str(agent.player)[4:] for *_, agent in seats if agent.player in untrusted}
    ):
        raise InputError(
            "a file, and not your command line, asks to run: "
            + "; ".join(map(shlex.quote, commands))
            + ". If you trust that, add --trust"
        )
    met: dict[tuple[str, str], Introduction] = {}
    checked, remarks = set(), dict[str, None]()
    # A limit is tried at its highest value, at which an engine's own rounding matters least.
    seats.sort(key=lambda seat: [-(getattr(seat[-1], limit) or 0) for limit in _LIMITS])
    for study, cell, side, agent in seats:
        setup, limits = engine_setup(agent), [bool(getattr(agent, limit)) for limit in _LIMITS]
        if (case := (setup, *limits, cell.game, cell.position, cell.positions)) not in checked:
            checked.add(case)
            met[setup] = _introduced(study, cell, side, hang_seconds)
            remarks |= dict.fromkeys(_remarks(agent, met[setup]))
    for remark in remarks:
        note(remark)
    return met


def _remarks(agent: Agent, engine: Introduction) -> Iterator[str]:
    if engine.name.startswith("GNU Go") and "--chinese-rules" not in str(agent.player):
        yield f"warning: plylab scores by area, so give {engine.name} the flag --chinese-rules"
    typed = set(map(plain, agent.options))
    if defaults := [pair for pair in engine.chance if plain(pair.partition("=")[0]) not in typed]:
        yield (
            f"note: {engine.name} defaults to {' and '.join(defaults)}, so its games may not "
            "repeat; its options can change that"
        )


def _introduced(study: Study, cell: Cell, side: str, hang_seconds: float) -> Introduction:
    game, agent = cell.game.build(), cell.sides[side]
    if kind_of(agent.player) == "gtp" and (cell.position or cell.positions):
        for text in listed_openings(study.position_lists, cell):
            check_start(game, game.position(text or ""))
    engine = make_player(agent, game, hang_seconds=hang_seconds)
    assert isinstance(engine, Engine)
    try:
        return engine.introduce()
    except InputError as error:
        entry = cell.names[side == "opponent"].split()[0] if cell.names else None
        raise error.in_section("agent", f"agents.{entry}" if entry else side) from None
