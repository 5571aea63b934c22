"""Start each engine once before a run, so that a missing one or a bad option costs nothing."""

import dataclasses
import shlex
from collections.abc import Collection, Iterable

from experiments.planning.cell import Cell
from experiments.planning.experiment import Experiment
from experiments.planning.study import Study
from experiments.progress import note
from search import InputError
from search.players.agent import make_player
from search.players.outside.engine import Engine
from search.players.outside.gtp import check_start
from search.players.outside.kinds import is_engine, kind_of


def with_engines(experiment: Experiment, trust: bool) -> Experiment:
    """Return the experiment with the name of each of its engines."""
    untrusted = () if trust else experiment.untyped_commands
    seconds = experiment.resources.hang_seconds
    return dataclasses.replace(
        experiment, engines=introduce(experiment.studies, untrusted, seconds)
    )


def introduce(
    studies: Iterable[Study], untrusted: Collection[str], hang_seconds: float
) -> dict[str, str]:
    seats = [
        (study, cell, side, str(agent.player))
        for study in studies
        for cell in study.cells
        for side, agent in cell.sides.items()
        if is_engine(agent.player)
    ]
    if commands := sorted({player[4:] for *_, player in seats if player in untrusted}):
        raise InputError(
            "a file, and not your command line, asks to run: "
            + "; ".join(map(shlex.quote, commands))
            + ". If you trust that, add --trust"
        )
    names: dict[str, str] = {}
    checked = set()
    for study, cell, side, player in seats:
        options = repr(cell.sides[side].options)
        if (setup := (player, options, cell.game, cell.position, cell.positions)) not in checked:
            checked.add(setup)
            name = _introduced(study, cell, side, hang_seconds)
            if (
                player not in names
                and name.startswith("GNU Go")
                and "--chinese-rules" not in player
            ):
                note(f"warning: plylab scores by area, so give {name} the flag --chinese-rules")
            names[player] = name
    return names


def _introduced(study: Study, cell: Cell, side: str, hang_seconds: float) -> str:
    game, agent = cell.game.build(), cell.sides[side]
    if kind_of(agent.player) == "gtp":
        for text in study.position_lists.get((cell.game, cell.positions or ""), [cell.position]):
            check_start(game, game.position(text or ""))
    engine = make_player(agent, game, hang_seconds=hang_seconds)
    assert isinstance(engine, Engine)
    try:
        return engine.introduce()
    except InputError as error:
        entry = cell.names[side == "opponent"].split()[0] if cell.names else None
        raise error.in_section("agent", f"agents.{entry}" if entry else side) from None
