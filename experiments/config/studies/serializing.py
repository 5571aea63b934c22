"""Serialize a study to plain data for YAML, with its defaults and files filled in."""

from analysis.row_types import Json
from experiments.config.composing.values import as_written, over_defaults
from experiments.config.grid.games import game_name
from experiments.config.grid.points import Grid
from experiments.config.keys import game_defaults
from experiments.config.studies.builder import StudyBuilder
from experiments.config.studies.grids import grids_of, variables_for
from experiments.formats.epd import as_epd
from experiments.planning.openings import Excerpt
from experiments.planning.study import Study


def resolved_study(builder: StudyBuilder, study: Study) -> dict[str, Json]:
    """Return the keys that give this study again, but for its `plot`."""
    axes = {
        name: items
        for name, items in builder.axes.items()
        if builder.keys[name].needs_start in (None, builder.start)
    }
    axes |= {builder.sample_key: builder.samples} | variables_for(builder, grids_of(builder))
    test = builder.sprt()
    unless_unset: dict[str, Json] = {
        "description": study.description or None,
        "claims": builder.claims,
        "sprt": test._asdict() if test else None,
        "zip": builder.lineup.zips or None,
    }
    for name, key in builder.keys.items():
        # `sprt` holds its keys, and a list of positions no longer has columns.
        is_covered = name.startswith("sprt.") or name in (builder.sample_key, "positions_column")
        if key.domain and not (key.is_axis or is_covered):
            unless_unset[name] = builder.value(name)
    return {
        "kind": study.kind,
        "game": as_written([_game(grid) for grid in builder.games]),
        **builder.lineup.as_written(builder.default_ties),
        builder.start: _lists(study) if study.position_lists else as_written(builder.starts),
        **{str(name): as_written(items) for name, items in axes.items()},
        **{name: value for name, value in unless_unset.items() if value is not None},
    }


def _lists(study: Study) -> dict[str, Json]:
    """Return the positions that the study takes from each of its files."""
    whole: dict[str, Json] = {}
    sizes: dict[str, int] = {}
    orders: dict[str, dict[str, list[str]]] = {}
    for (game, name), kept in study.position_lists.items():
        if isinstance(kept, Excerpt):
            sizes.setdefault(name, kept.size)
            longest = orders.setdefault(name, {})
            for order, texts in kept.orders.items():  # several games may share one book
                longest[order] = max(list(texts), longest.get(order, []), key=len)
        else:
            best_moves = study.best_moves.get((game, name), {})
            whole[name] = [as_epd(text, best_moves.get(text, ())) for text in kept]
    return {
        name: whole[name] if name in whole else {"size": sizes[name], **orders[name]}
        for _, name in study.position_lists
    }


def _game(grid: Grid) -> Json:
    defaults = over_defaults({}, game_defaults(game_name(grid["name"][0])))
    axes = {"name": grid["name"], **{key: [value] for key, value in defaults.items()}, **grid}
    return {key: as_written(items) for key, items in axes.items()}
