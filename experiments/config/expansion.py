"""This module multiplies each study's keys out into cells, and checks each cell."""

import functools
import itertools
from collections.abc import Mapping
from typing import Any

from experiments.config import sprt, values
from experiments.config.agent_grids import agent_at
from experiments.config.files import located
from experiments.config.keys import game_defaults
from experiments.config.study_builder import StudyBuilder
from experiments.planning.openings import random_openings
from experiments.planning.study import Cell, GameSpec, Study
from search import InputError
from search.catalog import MAX_SEED
from search.games.contract import Game
from search.settings import MAX_NODES
from search.validation import Key, whole_number
from search.values import MAX_DEPTH

MAX_CELLS = 100_000
MAX_TRIALS = 10**8


def expand(builders: Mapping[str, StudyBuilder], scale: float = 1) -> tuple[Study, ...]:
    """Freeze the studies. `scale` multiplies the size of each one's sample."""
    studies = []
    for name, builder in builders.items():
        with builder.reading.blaming_keys():
            studies.append(_study(name, builder, scale))
    # An override reaches every study, so a parameter needs a taker in only one of them.
    used = {key for study in studies for cell in study.cells for key in cell.parameter_keys}
    for study, builder in zip(studies, builders.values(), strict=True):
        with builder.reading.blaming_keys():
            builder.lineup.check_params(study.cells, used)
    return tuple(studies)


def _study(name: str, builder: StudyBuilder, scale: float) -> Study:
    rules = builder.trial_rules
    size = values.count_points(builder.games) * values.count_points([builder.axes])
    if (size := size * builder.lineup.count() * len(builder.starts)) > MAX_CELLS:
        raise InputError(f"a grid of {size:,} cells is over the limit of {MAX_CELLS:,}")
    samples = whole_number(rules.sample_key, builder.samples, 1, MAX_TRIALS)
    seeds = [whole_number("seed", seed, 0, MAX_SEED) for seed in builder.axes["seed"]]
    guards = [
        None if guard is None else whole_number("guard.nodes", guard, 1, MAX_NODES)
        for guard in builder.axes.get("guard.nodes", [None])
    ]
    cells: dict[str, Cell] = {}
    position_lists: dict[tuple[GameSpec, str], tuple[str, ...]] = {}
    for spec in game_specs(builder):
        game = spec.build()
        if rules.plays_games and not game.has_winner:
            raise InputError(
                Key("game"),
                f"={spec.name} has scores but no winner, so it cannot be played in a match; "
                "did you mean incremental?",
            )
        judges = [_checked_judge(judge, game) for judge in builder.axes["judge"]]
        seatings = builder.lineup.seatings(functools.partial(agent_at, game=game, ties=rules.ties))
        starts = [_checked_start(builder, game, start) for start in builder.starts]
        if builder.start == "positions":
            position_lists |= {(spec, file): _positions(builder, game, file) for file in starts}
        points = itertools.product(seatings, starts, seeds, guards, judges)
        for (agent, opponent, names), start, seed, guard, judge in points:
            where = {builder.start: start}
            cell = Cell(name, spec, agent, opponent, seed, guard, judge, names=names, **where)
            cells[cell.identity] = cell  # 2,2,3 is 2,3: no trial runs twice
    agents, baseline = builder.lineup.names()
    study = Study(
        name,
        builder.kind,
        builder.description,
        max(round(samples * scale), 1),
        tuple(cells.values()),
        position_lists,
        sprt=sprt.checked(builder.sprt),
        claims=None if builder.claims is None else tuple(builder.claims),
        agents=agents,
        baseline=baseline,
    )
    if study.trial_count > MAX_TRIALS:
        raise InputError(f"{study.trial_count:,} trials are over the limit of {MAX_TRIALS:,}")
    return study


def game_specs(builder: StudyBuilder) -> list[GameSpec]:
    specs = []
    for point in itertools.chain.from_iterable(map(values.points, builder.games)):
        name = point.pop("name")
        specs.append(
            GameSpec(name, tuple(values.over_defaults(point, game_defaults(name)).items()))
        )
        specs[-1].build()  # now, while True is still distinct from 1
    return specs


def _checked_judge(judge: Any, game: Game) -> bool:
    if not isinstance(judge, bool | None):
        raise InputError(Key("judge"), f"={judge!r} must be true or false")
    if judge and not game.ends:
        raise InputError(
            Key("judge"), f"=true needs a game that can be solved; give {game.name} a game.height"
        )
    return bool(judge)


def _checked_start(builder: StudyBuilder, game: Game, start: Any) -> Any:
    if builder.start == "position":
        return _canonical(builder, game, start or "")
    if builder.start == "opening_plies":
        start = whole_number("opening_plies", start, 0, MAX_DEPTH)
        if next(random_openings(game, start, seed=0), None) is None:
            raise InputError(
                Key("opening_plies"),
                f"={start} is too many: random play finds no unfinished game of "
                f"{game.name} that long; try {start // 2}",
            )
    elif start not in builder.position_lists:
        raise InputError(Key("positions"), " has an empty name among its files")
    return start


def _positions(builder: StudyBuilder, game: Game, name: str) -> tuple[str, ...]:
    """Return the distinct positions of a list, as plylab writes them."""
    positions = []
    for line, origin in builder.position_lists[name]:
        with located(origin):
            positions.append(_canonical(builder, game, game.notation.first_column(line)))
    if not positions:
        raise InputError(Key("positions"), f": {name} has no positions; write one a line")
    return tuple(dict.fromkeys(positions))


def _canonical(builder: StudyBuilder, game: Game, text: str) -> str:
    position = game.position(text)
    if builder.trial_rules.plays_games and not game.legal_moves(position):
        raise InputError(
            Key("position"),
            f" {text!r} is a finished game, so no match can start there; "
            f"did you mean {game.text(position.moves[:-1])!r}?",
        )
    return game.text(position.moves)
