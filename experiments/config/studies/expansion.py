"""Multiply each study's keys out into cells, and freeze the study."""

import functools
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from itertools import islice

from analysis.runs.format import TRIAL_KINDS, Layout
from analysis.runs.layouts import read_layout
from analysis.vocabulary import PLOTTED
from analysis.wording import plural
from experiments.config.grid.points import Point, all_points, count_points, drawn_points
from experiments.config.keys import MAX_TRIALS, STUDY_KEYS, checked_count
from experiments.config.studies.builder import StudyBuilder
from experiments.config.studies.cells import CellMaker
from experiments.config.studies.grids import axes_by_grid, check_cell_count, grids_of
from experiments.config.studies.tuning import tuning_of
from experiments.planning.cell import Cell, counters_of
from experiments.planning.study import SequentialStudy, Study
from search import InputError
from search.validation import Key

_DRAWS_A_CELL = 10
_NEEDS_OF_STARTS = {
    "positions": " needs a file of positions; add positions=FILE",
    "opening_plies": " is for random openings; set opening_plies",
}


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
    _check_starts(builders.values())
    return tuple(studies)


def _check_starts(builders: Collection[StudyBuilder]) -> None:
    """Refuse a key that needs a kind of start which no study that sets it has."""
    for name, key in STUDY_KEYS.items():
        setters = [builder for builder in builders if key.needs_start and builder.is_set(name)]
        if setters and all(builder.start != key.needs_start for builder in setters):
            with setters[0].reading.blaming_keys():
                raise InputError(Key(name), _NEEDS_OF_STARTS[str(key.needs_start)])


def _study(name: str, builder: StudyBuilder, scale: float) -> Study:
    maker = CellMaker(name, builder)
    make_study: Callable[..., Study] = Study
    if builder.kind == "tune":
        cells, pairs, make_study = tuning_of(builder, maker, scale)
        samples = {cell.identity: pairs for cell in cells}
    else:
        cells, samples = _cells_and_samples(builder, maker, scale)
    most = max(samples.values())
    fewer = {identity: size for identity, size in samples.items() if size < most}
    if test := builder.sprt():
        make_study = functools.partial(SequentialStudy, sprt=test)
        if fewer:
            fault = " takes one value under sprt, which stops each match"
            raise InputError(Key(builder.sample_key), fault)
    agents, baseline = builder.lineup.names()
    study = make_study(
        name=name,
        kind=builder.kind,
        description=builder.description,
        samples=most,
        cells=tuple({cell.identity: cell for cell in cells}.values()),  # 2,2,3 is 2,3
        position_lists={key: reader.as_used() for key, reader in maker.readers.items()},
        best_moves={key: reader.suite for key, reader in maker.readers.items() if reader.suite},
        fewer_samples=fewer,
        claims=None if builder.claims is None else tuple(builder.claims),
        agents=agents,
        baseline=baseline,
        notes=(
            *(note for reader in maker.readers.values() for note in reader.notes()),
            *maker.notes,
        ),
        is_sampled=builder.is_set("sample"),
        layout=_layout(builder, cells),
    )
    if study.trial_count > MAX_TRIALS:
        raise InputError(f"{study.trial_count:,} trials are over the limit of {MAX_TRIALS:,}")
    return study


def _cells_and_samples(
    builder: StudyBuilder, maker: CellMaker, scale: float
) -> tuple[list[Cell], dict[str, int]]:
    """Return the cells of a grid, and the size of each one's sample by its identity."""
    cells, name = [], builder.sample_key
    samples: dict[str, int] = {}
    for point, cell in _points_and_cells(builder, maker):
        size = max(round(checked_count(name, point[name]) * scale), 1)
        cells.append(cell)
        samples[cell.identity] = max(size, samples.get(cell.identity, 0))
    for cell in cells:
        if cell.positions is not None and maker.readers[cell.game, cell.positions].is_book:
            list(islice(maker.openings_of(cell), samples[cell.identity]))
    return cells, samples


def _layout(builder: StudyBuilder, cells: Sequence[Cell]) -> Layout:
    if not builder.plot:
        return Layout()
    factors = list(dict.fromkeys(factor for cell in cells for factor in cell.factors))
    measures = [*PLOTTED[TRIAL_KINDS[builder.kind]]]
    measures += () if builder.plays_games else counters_of(cells)
    if not any(builder.axes["judge"]):
        measures.remove("mistake_rate")
    try:
        return read_layout(builder.plot, factors, measures)
    except ValueError as error:
        raise InputError(Key("plot"), f": {error}") from None


def _points_and_cells(builder: StudyBuilder, maker: CellMaker) -> Iterator[tuple[Point, Cell]]:
    grids = grids_of(builder)
    if not builder.is_set("sample"):
        by_grid = axes_by_grid(builder, grids)
        check_cell_count(sum(map(count_points, by_grid)) * builder.lineup.count())
        for axes in by_grid:
            for point in all_points(axes):
                yield from maker.cells_at(point)
        return
    wanted = checked_count("sample", builder.value("sample"))
    if any("seed" in group for group in builder.lineup.zips):
        raise InputError(Key("sample"), " draws by the seed, so zip cannot have seed")
    check_cell_count(wanted * len(builder.axes["seed"]))
    for seed in builder.axes["seed"]:
        seed = checked_count("seed", seed)
        by_grid = axes_by_grid(builder, (grid | {"seed": [seed]} for grid in grids))
        found: set[str] = set()
        # An interval may hold fewer distinct cells than are wanted.
        for point in islice(drawn_points(by_grid, seed), _DRAWS_A_CELL * wanted + 1000):
            ((point, cell),) = maker.cells_at(point)
            found.add(cell.identity)
            yield point, cell
            if len(found) == wanted:
                break
        else:
            maker.notes.append(f"note: sample={wanted} found only {plural(len(found), 'cell')}")
