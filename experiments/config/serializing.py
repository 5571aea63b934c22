"""A study is written back here as plain YAML data, with its defaults and files filled in."""

from typing import Any

from experiments.config.keys import Grid, game_defaults
from experiments.config.study_builder import StudyBuilder
from experiments.config.values import as_written, is_plain
from experiments.planning.study import Study


def resolved_study(builder: StudyBuilder, study: Study) -> dict[str, Any]:
    plain: dict[str, Any] = {"description": study.description} if study.description else {}
    plain["kind"] = study.kind
    if study.claims is not None:
        plain["claims"] = list(study.claims)
    plain["game"] = as_written([_game(grid) for grid in builder.games])
    plain |= builder.lineup.as_written(builder.trial_rules.ties)
    if study.sprt:
        plain["sprt"] = study.sprt._asdict()
    if builder.start == "positions":
        lists = {name: list(positions) for (_, name), positions in study.position_lists.items()}
        plain["positions"] = lists
        if any(cell.shuffle_positions for cell in study.cells):
            plain["shuffle_positions"] = as_written(builder.axes["shuffle_positions"])
    else:
        plain[builder.start] = as_written(builder.starts)
    plain[builder.trial_rules.sample_key] = study.samples
    plain["seed"] = as_written(builder.axes["seed"])
    plain["judge"] = as_written(builder.axes["judge"])
    plain["guard"] = {"nodes": as_written(builder.axes["guard.nodes"])}
    return plain


def _game(grid: Grid) -> dict[str, Any]:
    defaults = game_defaults(grid["name"][0]).items()
    plain = {key: [default] for key, default in defaults if is_plain(default)}
    return {key: as_written(axis) for key, axis in {"name": grid["name"], **plain, **grid}.items()}
