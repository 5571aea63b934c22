"""Multiplying a draft out into cells, each of them checked."""

import contextlib
import itertools
import math
import re
from collections.abc import Iterator, Mapping
from typing import Any

from experiments.config import sprt as sequential
from experiments.config.files import located
from experiments.config.keys import HUMAN, KINDS, Grid, game_defaults
from experiments.config.roster import Entrants, Roster
from experiments.config.study_builder import DEFAULT_TIES, Draft, NotApplicable
from experiments.config.values import is_plain, like_default
from experiments.planning.openings import random_openings
from experiments.planning.study import Cell, GameSpec, Study
from search import Agent, InputError
from search.catalog import (
    MAX_SEED,
    defaults_of,
    evaluator_builder,
    evaluator_name,
    make_evaluator,
    takes_any_setting,
)
from search.games.contract import Game
from search.settings import MAX_NODES, resolved
from search.validation import nearest, whole_number
from search.values import MAX_DEPTH

MAX_CELLS = 100_000
MAX_TRIALS = 10**8

Players = tuple[Agent, Agent | None, tuple[str, ...]]  # the agent, its opponent and their names


def expand(name: str, draft: Draft, scale: float = 1) -> Study:
    with _blaming(draft):
        roster = draft.roster
        entrants = roster.entrants(draft.sides["agent"]) if roster else {}
        _check_size(draft, len(roster.pairings(entrants)) if roster else 1)
        samples = whole_number(KINDS[draft.kind], draft.samples, 1, MAX_TRIALS)
        samples = max(round(samples * scale), 1)
        seeds = [whole_number("seed", seed, 0, MAX_SEED) for seed in draft.axes["seed"]]
        guards = [
            None if guard is None else whole_number("guard.nodes", guard, 1, MAX_NODES)
            for guard in draft.axes.get("guard.nodes", [None])
        ]
        cells: dict[str, Cell] = {}
        position_lists: dict[tuple[GameSpec, str], tuple[str, ...]] = {}
        for spec in game_specs(draft):
            game = spec.build()
            if draft.kind == "match" and not game.has_winner:
                raise InputError(
                    f"game={spec.name} has scores but no winner, so it cannot be played in a "
                    "match; did you mean incremental?"
                )
            judges = [_checked_judge(judge, game) for judge in draft.axes["judge"]]
            players = _pairings(roster, entrants, game) if roster else _players(draft, game)
            starts = [_checked_start(draft, game, start) for start in draft.starts]
            if draft.start == "positions":
                position_lists |= {(spec, it): _positions(draft, game, it) for it in starts}
            points = itertools.product(players, starts, seeds, guards, judges)
            for (agent, opponent, names), start, seed, guard, judge in points:
                where = {draft.start: start}
                cell = Cell(name, spec, agent, opponent, seed, guard, judge, names=names, **where)
                cells[cell.identity] = cell  # 2,2,3 is 2,3: no trial runs twice
        if roster:
            _check_roster_params(draft, roster, entrants, list(cells.values()))
        study = Study(
            name,
            draft.kind,
            draft.description,
            samples,
            tuple(cells.values()),
            position_lists,
            sprt=sequential.checked(draft.sprt),
            claims=None if draft.claims is None else tuple(draft.claims),
            agents=tuple(name for entry in entrants.values() for name in entry),
            baseline=next(iter(entrants[roster.baseline])) if roster and roster.baseline else None,
        )
        if study.trial_count > MAX_TRIALS:
            raise InputError(f"{study.trial_count:,} trials are over the limit of {MAX_TRIALS:,}")
    return study


@contextlib.contextmanager
def _blaming(draft: Draft) -> Iterator[None]:
    """A message starts with the key at fault: add the line that set it, or the study's."""
    try:
        yield
    except InputError as error:
        key = re.split(r"[=: ]", str(error), maxsplit=1)[0]
        with located(draft.origins.get(key, draft.origins.get("kind", ""))):
            raise


def _points(grid: Grid) -> Iterator[dict[str, Any]]:
    return (dict(zip(grid, point, strict=True)) for point in itertools.product(*grid.values()))


def _check_size(draft: Draft, pairings: int) -> None:
    sides = [] if draft.roster else draft.sides.values()
    sections = [draft.games, *sides, [draft.axes], [{"start": draft.starts}]]
    cells = math.prod(sum(math.prod(map(len, g.values())) for g in grids) for grids in sections)
    cells *= pairings
    if cells > MAX_CELLS:
        raise InputError(f"a grid of {cells:,} cells is over the limit of {MAX_CELLS:,}")


def _over_defaults(given: Mapping[str, Any], defaults: Mapping[str, Any]) -> dict[str, Any]:
    """A default that is not plain data, as a plug-in may have, is left to the plug-in."""
    plain = {key: value for key, value in defaults.items() if is_plain(value)}
    return plain | {
        key: like_default(value, defaults.get(key, value)) for key, value in given.items()
    }


def game_specs(draft: Draft) -> list[GameSpec]:
    specs = []
    for point in itertools.chain.from_iterable(map(_points, draft.games)):
        name = point["name"]
        given = {key: value for key, value in point.items() if key != "name"}
        specs.append(GameSpec(name, tuple(_over_defaults(given, game_defaults(name)).items())))
        specs[-1].build()  # now, while True is still distinct from 1
    return specs


def _players(draft: Draft, game: Game) -> list[Players]:
    sides: list[list[Any]] = [
        [_agent_of(side, it, game, draft.kind) for grid in grids for it in _points(grid)]
        for side, grids in draft.sides.items()
    ]
    opponents = sides[1] if len(sides) > 1 else [None]
    return [(agent, opponent, ()) for agent in sides[0] for opponent in opponents]


def _pairings(roster: Roster, entrants: Entrants, game: Game) -> list[Players]:
    agents = {
        name: _agent_of(f"agents.{entry}", point, game, "match")
        for entry, points in entrants.items()
        for name, point in points.items()
    }
    return [(agents[one], agents[other], (one, other)) for one, other in roster.pairings(entrants)]


def _check_roster_params(
    draft: Draft, roster: Roster, entrants: Entrants, cells: list[Cell]
) -> None:
    taken = {
        (name, parameter)
        for cell in cells
        for name, agent in zip(cell.names, cell.sides.values(), strict=True)
        for parameter in agent.params
    }
    roster.check_params(
        draft.sides["agent"][0],
        lambda entry, parameter: any((name, parameter) in taken for name in entrants[entry]),
    )


def _agent_of(key: str, point: dict[str, Any], game: Game, kind: str) -> Agent:
    """The agent, with every default that depends on the game or the study filled in."""
    try:
        return _agent(point, game, DEFAULT_TIES[kind])
    except InputError as error:
        raise InputError(str(error).replace("agent.", f"{key}.")) from None


def _agent(point: dict[str, Any], game: Game, ties: str) -> Agent:
    given = {key: value for key, value in point.items() if value is not None}
    if given.get("algorithm") == HUMAN:
        raise InputError(f"agent.algorithm={HUMAN} is for one game of `plylab play`")
    evaluator = evaluator_name(game, given.get("evaluator"))
    builder = evaluator_builder(game, evaluator)
    defaults = defaults_of(builder)
    chosen = {key.removeprefix("params."): it for key, it in given.items() if "." in key}
    usable = {
        key: it for key, it in chosen.items() if key in defaults or takes_any_setting(builder)
    }
    params = {
        key: it for key, it in _over_defaults(usable, defaults).items() if type(it) is not tuple
    }
    make_evaluator(game, evaluator, params)
    fields = {key: value for key, value in given.items() if not key.startswith("params.")}
    agent = Agent(**{"ties": ties, **fields, "evaluator": evaluator, "params": params})
    return resolved(agent, game)


def check_params_are_used(drafts: list[Draft], used: set[str]) -> None:
    """A parameter applies to the evaluators that have it, and one of them must."""
    for draft in (draft for draft in drafts if not draft.roster):
        for side, grids in draft.sides.items():
            for key in (f"{side}.{it}" for grid in grids for it in grid if "params." in it):
                if key not in used:
                    own = [name for name in used if name.startswith(side)]
                    way_out = f"did you mean {nearest(key, own)}?" if own else "see `plylab list`"
                    raise NotApplicable(
                        f"{draft.origins.get(key, '')}{key} is not a parameter of any "
                        f"{side}.evaluator chosen; {way_out}"
                    )


def _checked_judge(judge: Any, game: Game) -> bool:
    if not isinstance(judge, bool | None):
        raise InputError(f"judge={judge!r} must be true or false")
    if judge and not game.ends:
        raise InputError(
            f"judge=true needs a game that can be solved; give {game.name} a game.height"
        )
    return bool(judge)


def _checked_start(draft: Draft, game: Game, start: Any) -> Any:
    if draft.start == "position":
        return _canonical(draft, game, start or "")
    if draft.start == "opening_plies":
        start = whole_number("opening_plies", start, 0, MAX_DEPTH)
        if next(random_openings(game, start, seed=0), None) is None:
            raise InputError(
                f"opening_plies={start} is too many: random play finds no unfinished game of "
                f"{game.name} that long; try {start // 2}"
            )
    elif start not in draft.position_lists:
        raise InputError("positions has an empty name among its files")
    return start


def _positions(draft: Draft, game: Game, name: str) -> tuple[str, ...]:
    """The distinct positions of a list, as plylab writes them."""
    positions = []
    for line, origin in draft.position_lists[name]:
        with located(origin):
            positions.append(_canonical(draft, game, game.notation.first_column(line)))
    if not positions:
        raise InputError(f"positions: {name} has no positions; write one a line")
    return tuple(dict.fromkeys(positions))


def _canonical(draft: Draft, game: Game, text: str) -> str:
    position = game.position(text)
    if draft.kind == "match" and not game.legal_moves(position):
        raise InputError(
            f"position {text!r} is a finished game, so no match can start there; "
            f"did you mean {game.text(position.moves[:-1])!r}?"
        )
    return game.text(position.moves)
