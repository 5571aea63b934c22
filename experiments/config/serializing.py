"""A study is written back here as plain YAML data, with its defaults and files filled in."""

from collections.abc import Mapping
from typing import Any

from experiments.config.keys import OPTIONAL_AXES, Grid, game_defaults
from experiments.config.references import Reference
from experiments.config.study_builder import StudyBuilder
from experiments.config.study_grids import grids_of, variables_for
from experiments.config.values import as_written, is_plain
from experiments.planning.study import Study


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
    """Return the study's keys. If it `is_scaled`, its size has `scale` folded in."""
    plain: dict[str, Any] = {"description": study.description} if study.description else {}
    plain["kind"] = study.kind
    if study.claims is not None:
        plain["claims"] = list(study.claims)
    plain["game"] = as_written([_game(grid) for grid in builder.games])
    plain |= builder.lineup.as_written(builder.trial_rules.ties)
    if study.sprt:
        plain["sprt"] = study.sprt._asdict()
    if builder.start == "positions":
        lists = {
            name: [_with_best_moves(text, study.best_moves.get((game, name), {})) for text in texts]
            for (game, name), texts in study.position_lists.items()
        }
        plain["positions"] = lists
        if any(cell.shuffle_positions for cell in study.cells):
            plain["shuffle_positions"] = as_written(builder.axes["shuffle_positions"])
    else:
        plain[builder.start] = as_written(builder.starts)
    plain[builder.trial_rules.sample_key] = (
        study.samples if is_scaled else as_written(builder.samples)
    )
    if study.tuning:
        size = study.tuning.validation_pairs if is_scaled else builder.tuning["validation_pairs"]
        plain |= {"candidates": study.tuning.candidates, "validation_pairs": size}
    plain["seed"] = as_written(builder.axes["seed"])
    plain["judge"] = as_written(builder.axes["judge"])
    plain["guard"] = {"nodes": as_written(builder.axes["guard.nodes"])}
    for key in (key for key in OPTIONAL_AXES if key in builder.axes):
        plain[key] = as_written(builder.axes[key])
    if zips := [list(group) for group in builder.lineup.zips]:
        plain["zip"] = zips if len(zips) > 1 else zips[0]
    if builder.cells_drawn is not None:
        plain["sample"] = int(builder.cells_drawn)
    variables = variables_for(builder, grids_of(builder))
    return plain | {str(name): as_written(items) for name, items in variables.items()}


def _with_best_moves(position: str, best: Mapping[str, tuple[str, ...]]) -> str:
    return (
        f"{position or 'startpos'}; bm {' '.join(best[position])}" if position in best else position
    )


def _game(grid: Grid) -> dict[str, Any]:
    defaults = game_defaults(grid["name"][0]).items()
    plain = {key: [default] for key, default in defaults if is_plain(default)}
    return {key: as_written(axis) for key, axis in {"name": grid["name"], **plain, **grid}.items()}
