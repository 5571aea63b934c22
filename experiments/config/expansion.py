"""This module multiplies each study's keys out into cells, and freezes the study."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from itertools import islice

from analysis.runs.format import PLOTTED, TRIAL_KINDS, Layout
from analysis.runs.layouts import read_layout
from analysis.stats.playoff import TUNING
from analysis.wording import plural
from experiments.config import sprt
from experiments.config.cells import CellMaker
from experiments.config.points import Point, all_points, count_points, drawn_points
from experiments.config.study_builder import StudyBuilder
from experiments.config.study_grids import MAX_CELLS, axes_by_grid, check_cell_count, grids_of
from experiments.config.tuning import tuning_of
from experiments.planning.study import Cell, Study
from search import InputError
from search.catalog import MAX_SEED
from search.result import COUNTERS
from search.validation import Key, whole_number

MAX_TRIALS = 10**8
_DRAWS_A_CELL = 10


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
    balanced = [
        builder
        for builder in builders
        if any(level is not None for level in builder.axes.get("opening_balance", ()))
    ]
    if balanced and all(builder.start != "opening_plies" for builder in balanced):
        with balanced[0].reading.blaming_keys():
            raise InputError(Key("opening_balance"), " is for random openings; set opening_plies")


def _study(name: str, builder: StudyBuilder, scale: float) -> Study:
    maker, sample_key = CellMaker(name, builder), builder.trial_rules.sample_key
    cells: dict[str, Cell] = {}
    samples: dict[str, int] = {}
    tuning, examples = tuning_of(builder, maker, scale) if builder.kind == "tune" else (None, [])
    if tuning:
        cells = {cell.identity: cell for cell in examples}
        samples = dict.fromkeys(cells, len(tuning.starts[TUNING]))
    for point, cell in () if tuning else _points_and_cells(builder, maker):
        cells[cell.identity] = cell  # 2,2,3 is 2,3: no trial runs twice
        size = max(round(whole_number(sample_key, point[sample_key], 1, MAX_TRIALS) * scale), 1)
        samples[cell.identity] = max(size, samples.get(cell.identity, 0))
    most = max(samples.values())
    fewer = {identity: size for identity, size in samples.items() if size < most}
    if fewer and builder.sprt:
        raise InputError(Key(sample_key), " takes one value under sprt, which stops each match")
    agents, baseline = builder.lineup.names()
    study = Study(
        name,
        builder.kind,
        builder.description,
        most,
        tuple(cells.values()),
        maker.position_lists,
        best_moves=maker.best_moves,
        fewer_samples=fewer,
        sprt=sprt.checked(builder.sprt),
        claims=None if builder.claims is None else tuple(builder.claims),
        agents=agents,
        baseline=baseline,
        notes=tuple(maker.notes),
        is_sampled=builder.cells_drawn is not None,
        layout=_layout(builder, cells.values()),
        tuning=tuning,
    )
    if study.trial_count > MAX_TRIALS:
        raise InputError(f"{study.trial_count:,} trials are over the limit of {MAX_TRIALS:,}")
    return study


def _layout(builder: StudyBuilder, cells: Iterable[Cell]) -> Layout:
    if not builder.plot:
        return Layout()
    factors = list(dict.fromkeys(factor for cell in cells for factor in cell.factors))
    measures = [*PLOTTED[TRIAL_KINDS[builder.kind]]]
    measures += () if builder.trial_rules.plays_games else COUNTERS
    if not any(builder.axes["judge"]):
        measures.remove("mistake_rate")
    try:
        return read_layout(builder.plot, factors, measures)
    except ValueError as error:
        raise InputError(Key("plot"), f": {error}") from None


def _points_and_cells(builder: StudyBuilder, maker: CellMaker) -> Iterator[tuple[Point, Cell]]:
    grids = grids_of(builder)
    if builder.cells_drawn is None:
        by_grid = axes_by_grid(builder, grids)
        check_cell_count(sum(map(count_points, by_grid)) * builder.lineup.count())
        for axes in by_grid:
            for point in all_points(axes):
                yield from maker.cells_at(point)
        return
    wanted = whole_number("sample", builder.cells_drawn, 1, MAX_CELLS)
    if any("seed" in group for group in builder.lineup.zips):
        raise InputError(Key("sample"), " draws by the seed, so zip cannot have seed")
    check_cell_count(wanted * len(builder.axes["seed"]))
    for seed in builder.axes["seed"]:
        seed = whole_number("seed", seed, 0, MAX_SEED)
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
