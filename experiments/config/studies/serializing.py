"""Serialize a study to plain data for YAML, with its defaults and files filled in."""

from typing import Any

from experiments.config.composing.references import Reference
from experiments.config.composing.values import as_written, is_plain
from experiments.config.grid.points import Grid
from experiments.config.keys import STARTS, game_defaults
from experiments.config.studies.builder import StudyBuilder
from experiments.config.studies.grids import grids_of, variables_for
from experiments.formats.epd import as_epd
from experiments.planning.openings import Excerpt
from experiments.planning.study import Study
from search.catalog import optional_settings


def needs_scale(builder: StudyBuilder) -> bool:
    """Say whether the study's size is more than one number, which `scale` could be folded into."""
    axes = [
        items
        for grid in (*grids_of(builder), *builder.lineup.inner_grids())
        for items in grid.values()
    ]
    return len(builder.samples) > 1 or any(
        isinstance(item, Reference) for items in axes for item in items
    )


def resolved_study(builder: StudyBuilder, study: Study, is_scaled: bool) -> dict[str, Any]:
    """Return the study's keys. If it `is_scaled`, its sizes have `scale` folded in."""
    plain: dict[str, Any] = {"description": study.description} if study.description else {}
    plain["kind"] = study.kind
    special = _special_keys(builder, study, is_scaled)
    for name, key in builder.keys.items():
        if name in special:
            plain |= special[name]
        elif name in builder.axes:
            if key.is_always_stored or key.default is None or builder.is_set(name):
                plain[name] = as_written(builder.axes[name])
        elif key.domain and (key.is_always_stored or builder.is_set(name)):
            plain[name] = builder.value(name)
    variables = variables_for(builder, grids_of(builder))
    return plain | {str(name): as_written(items) for name, items in variables.items()}


def _special_keys(
    builder: StudyBuilder, study: Study, is_scaled: bool
) -> dict[str, dict[str, Any]]:
    """Return what to write in the place of each key that is not written as it was read."""
    test, zips = builder.sprt(), [list(group) for group in builder.lineup.zips]
    sizes: dict[str, Any] = study.sample_sizes
    if not is_scaled:
        sizes = {name: builder.singles.get(name, builder.keys[name].default) for name in sizes}
        sizes[builder.sample_key] = as_written(builder.samples)
    return {
        "claims": {} if study.claims is None else {"claims": list(study.claims)},
        "game": {"game": as_written([_game(grid) for grid in builder.games])},
        "agent": builder.lineup.as_written(builder.default_ties),
        **{name: {} for name in builder.keys if name.startswith("sprt.")},
        "sprt": {"sprt": test._asdict()} if test else {},
        **{name: {} for name in (*STARTS, "positions_column", "shuffle_positions")},
        builder.start: _start(builder, study),
        **{name: {name: size} for name, size in sizes.items()},
        "guard.nodes": {"guard": {"nodes": as_written(builder.axes["guard.nodes"])}},
        "zip": {"zip": zips if len(zips) > 1 else zips[0]} if zips else {},
    }


def _start(builder: StudyBuilder, study: Study) -> dict[str, Any]:
    if builder.start != "positions":
        return {builder.start: as_written(builder.starts)}
    lists: dict[str, Any] = {}
    for (game, name), kept in study.position_lists.items():
        if not isinstance(kept, Excerpt):
            best_moves = study.best_moves.get((game, name), {})
            lists[name] = [as_epd(text, best_moves.get(text, ())) for text in kept]
        elif isinstance(excerpt := lists.setdefault(name, {"size": kept.size}), dict):
            for order, texts in kept.orders.items():  # several games may share one book
                excerpt[order] = max(list(texts), excerpt.get(order, []), key=len)
    if not any(cell.is_shuffled for cell in study.cells):
        return {"positions": lists}
    return {"positions": lists, "shuffle_positions": as_written(builder.axes["shuffle_positions"])}


def _game(grid: Grid) -> dict[str, Any]:
    defaults, optional = game_defaults(name := grid["name"][0]), optional_settings(name)
    plain = {key: [own] for key, own in defaults.items() if is_plain(own) and key not in optional}
    return {key: as_written(axis) for key, axis in {"name": grid["name"], **plain, **grid}.items()}
