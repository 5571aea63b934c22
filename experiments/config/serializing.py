"""A study written back as plain YAML data, with its defaults and its files' contents in place."""

from typing import Any

from experiments.config.keys import AGENT_KEYS, KINDS, TOURNAMENT, Grid, game_defaults
from experiments.config.study_builder import DEFAULT_TIES, Draft
from experiments.config.values import is_plain
from experiments.planning.study import Study
from search import Agent


def resolved_study(draft: Draft, study: Study) -> dict[str, Any]:
    plain: dict[str, Any] = {"description": draft.description} if draft.description else {}
    plain["kind"] = TOURNAMENT if draft.roster else draft.kind
    if study.claims is not None:
        plain["claims"] = list(study.claims)
    plain["game"] = _one_or_all([_game(grid) for grid in draft.games])
    for side, grids in draft.sides.items():
        plain[side] = _one_or_all([_agent(grid, draft.kind) for grid in grids])
    if roster := draft.roster:
        plain["agents"] = {
            name: {key: _one_or_all(items) for key, items in own.items()}
            for name, own in roster.agents.items()
        }
        plain |= {"gauntlet": roster.gauntlet or None, "baseline": roster.baseline}
    if study.sprt:
        plain["sprt"] = study.sprt._asdict()
    if draft.start == "positions":
        lists = {name: list(positions) for (_, name), positions in study.position_lists.items()}
        plain["positions"] = lists
    else:
        plain[draft.start] = _one_or_all(draft.starts)
    plain[KINDS[draft.kind]] = study.samples
    plain["seed"] = _one_or_all(draft.axes["seed"])
    plain["judge"] = _one_or_all(draft.axes["judge"])
    plain["guard"] = {"nodes": _one_or_all(draft.axes["guard.nodes"])}
    return plain


def _game(grid: Grid) -> dict[str, Any]:
    defaults = {key: [it] for key, it in game_defaults(grid["name"][0]).items() if is_plain(it)}
    return {key: _one_or_all(it) for key, it in {"name": grid["name"], **defaults, **grid}.items()}


def _agent(grid: Grid, kind: str) -> dict[str, Any]:
    default = Agent(ties=DEFAULT_TIES[kind])
    plain = {key: _one_or_all(grid.get(key, [getattr(default, key)])) for key in AGENT_KEYS}
    params = {
        key.removeprefix("params."): _one_or_all(grid[key]) for key in sorted(grid) if "." in key
    }
    return {**plain, "params": params} if params else plain


def _one_or_all(items: list[Any]) -> Any:
    return _listed(items[0] if len(items) == 1 else items)


def _listed(item: Any) -> Any:
    if isinstance(item, list | tuple):
        return [_listed(part) for part in item]
    return str(item) if isinstance(item, str) else item  # a plug-in, by its name
