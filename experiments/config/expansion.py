"""This module multiplies each study's keys out into cells, and checks each cell."""

import functools
import itertools
from collections.abc import Collection, Mapping
from typing import Any

from analysis.wording import plural
from experiments.config import sprt, values
from experiments.config.agent_grids import agent_at
from experiments.config.files import located, origin_of
from experiments.config.keys import game_defaults
from experiments.config.position_files import positions_in
from experiments.config.position_tables import PositionFile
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
    _check_keys_of_files(builders.values())
    return tuple(studies)


def _check_keys_of_files(builders: Collection[StudyBuilder]) -> None:
    setters = {
        "positions_column": [builder for builder in builders if builder.positions_column],
        "shuffle_positions": [
            builder for builder in builders if any(builder.axes["shuffle_positions"])
        ],
    }
    for key, found in setters.items():
        if found and all(builder.start != "positions" for builder in found):
            with found[0].reading.blaming_keys():
                raise InputError(Key(key), " needs a file of positions; add positions=FILE")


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
    shuffles = [_flag("shuffle_positions", flag) for flag in builder.axes["shuffle_positions"]]
    notes: list[str] = []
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
            for file in starts:
                position_lists[spec, file], remarks = _positions(builder, game, file)
                notes += remarks
        points = itertools.product(seatings, starts, shuffles, seeds, guards, judges)
        for (agent, opponent, names), start, shuffle, seed, guard, judge in points:
            where = {builder.start: start}
            where["shuffle_positions"] = shuffle and builder.start == "positions"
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
        notes=tuple(notes),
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


def _flag(key: str, value: Any) -> bool:
    if not isinstance(value, bool | None):
        raise InputError(Key(key), f"={value!r} must be true or false")
    return bool(value)


def _checked_judge(judge: Any, game: Game) -> bool:
    if _flag("judge", judge) and not game.ends:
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


def _positions(builder: StudyBuilder, game: Game, name: str) -> tuple[tuple[str, ...], list[str]]:
    """Return a list's distinct positions, as plylab writes them, and a note if it is a file."""
    source, layout = builder.position_lists[name], None
    if isinstance(source, PositionFile):
        texts, layout = positions_in(source, game, builder.positions_column)
    else:
        texts = source
    positions = []
    for text in texts:
        with located(origin_of(text)):
            positions.append(_canonical(builder, game, str(text)))
    if not positions:
        raise InputError(Key("positions"), f": {name} has no positions; write one a line")
    distinct = tuple(dict.fromkeys(positions))
    if layout is None:
        return distinct, []
    count = plural(len(positions), "position")
    if len(distinct) < len(positions):
        count += f", {len(distinct):,} of them distinct,"
    return distinct, [f"note: read {count} from {name}{layout}; the first is {distinct[0]!r}"]


def _canonical(builder: StudyBuilder, game: Game, text: str) -> str:
    position = game.position(text)
    if builder.trial_rules.plays_games and not game.legal_moves(position):
        raise InputError(
            Key("position"),
            f" {text!r} is a finished game, so no match can start there; "
            f"did you mean {game.text(position.moves[:-1])!r}?",
        )
    return game.text(position.moves)
