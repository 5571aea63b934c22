"""Turn a point of a study's grid into checked cells."""

import functools
from collections.abc import Callable, Hashable, Iterator
from typing import TypeVar, cast

from analysis.row_types import Scalar
from analysis.wording import factor_of
from experiments.config.composing import values
from experiments.config.composing.references import Resolution, resolved
from experiments.config.grid.agents import agent_at
from experiments.config.grid.games import game_name
from experiments.config.grid.points import Alternative, Point, section_of
from experiments.config.keys import ALWAYS_COLUMNS, STARTS, game_defaults
from experiments.config.studies.builder import StudyBuilder
from experiments.config.studies.grids import default_in
from experiments.config.studies.position_lists import PositionReader, check_unfinished
from experiments.planning.cell import Cell, GameSpec
from experiments.planning.openings import listed_openings, random_openings, shuffle_seed
from search import Agent, InputError
from search.catalog import optional_settings
from search.games.contract import Game
from search.validation import Key

Made = TypeVar("Made")


class CellMaker:
    """Makes each distinct game, agent and start once, since a grid has them many times."""

    def __init__(self, study: str, builder: StudyBuilder) -> None:
        self._study, self._builder = study, builder
        self._made: dict[Hashable, object] = {}
        self.readers: dict[tuple[GameSpec, str], PositionReader] = {}
        self.notes: list[str] = []

    def cells_at(self, point: Point) -> Iterator[tuple[Point, Cell]]:
        """Yield the point, resolved, with each of its cells. A tournament has several."""
        builder, otherwise = self._builder, functools.partial(default_in, point)
        keys = {key: value for key, value in point.items() if type(value) is not Alternative}
        point = resolved(keys, otherwise)
        of_game = section_of(point, "game")
        spec, game = self._once("game", of_game, lambda: self._game(of_game))

        def make_agent(section: str, keys: Point) -> Agent:
            ties = builder.default_ties
            return self._once(
                (spec, section), keys, lambda: agent_at(builder.reading, section, keys, game, ties)
            )

        pairings = builder.lineup.pairings(point, Resolution(point, otherwise), make_agent)
        given = {name: point[name] for name in (builder.start, *builder.axes)}
        conditions = self._once((spec, "all"), given, lambda: self._conditions(given, spec, game))
        for agent, opponent, names in pairings:
            yield point, Cell(self._study, spec, agent, opponent, conditions, names)

    def openings_of(self, cell: Cell) -> Iterator[str | None]:
        """Yield the openings of a cell that has no recipe. A book keeps those that are taken."""
        if cell.positions is None:
            yield from listed_openings({}, cell)
            return
        for text in self.readers[cell.game, cell.positions].openings(shuffle_seed(cell)):
            if plies := cell.adjudication.plies:
                _check_length(plies, cell.game.build().plies_in(text))
            yield text

    def _conditions(self, given: Point, spec: GameSpec, game: Game) -> dict[str, Scalar]:
        """Check the keys that are neither the game's nor an agent's, and return their columns."""
        builder, conditions = self._builder, {}
        for name, key in builder.keys.items():
            if not key.is_axis:
                continue
            value = None if name in STARTS else key.default_in(builder.kind)
            if name in given and key.needs_start in (None, builder.start):
                value = key.checked(name, given[name])
            if name in ALWAYS_COLUMNS or value != key.default:
                conditions[factor_of(name)] = value
        typed = conditions[builder.start]
        start = self._once(spec, {builder.start: typed}, lambda: self._start(spec, game, typed))
        conditions[builder.start] = start
        if conditions["judge"] and not game.ends:
            fault = f"=true needs a game that can be solved; give {game.name} a game.height"
            raise InputError(Key("judge"), fault)
        if isinstance(plies := conditions.get("adjudicate_plies"), int):
            if isinstance(start, int):
                _check_length(plies, start)
            elif builder.start == "position":
                _check_length(plies, game.plies_in(start))
            elif not (reader := self.readers[spec, start]).is_book:
                _check_length(plies, max(map(game.plies_in, reader.whole())))
        if isinstance(lead := conditions.get("adjudicate_lead"), float):
            _check_lead(game, lead)
        if isinstance(balance := conditions.get("opening_balance"), float):
            wanted: Point = {"plies": start, "balance": balance}
            self._once(spec, wanted, lambda: _check_balance(game, int(start), balance))
        return conditions

    def _once(self, kind: Hashable, keys: Point, make: Callable[[], Made]) -> Made:
        known = (kind, *keys.items(), *map(type, keys.values()))  # to Python, True is 1
        if known not in self._made:
            self._made[known] = make()
        return cast(Made, self._made[known])

    def _game(self, keys: Point) -> tuple[GameSpec, Game]:
        game = (spec := game_spec(keys)).build()
        if self._builder.plays_games and not game.has_winner:
            raise InputError(
                Key("game"),
                f"={spec.name} has scores but no winner, so it cannot be played in a match; "
                "did you mean incremental?",
            )
        return spec, game

    def _start(self, spec: GameSpec, game: Game, start: Scalar) -> int | str:
        """Check the value of the study's one of `STARTS`, and return it as the rows have it."""
        builder = self._builder
        if isinstance(start, int):
            _check_opening_plies(game, start)
            return start
        name = "" if start is None else str(start)
        if builder.start == "position":
            position = game.position(name)
            if builder.plays_games:
                check_unfinished(game, position)
            return game.text_of(position)
        if name not in builder.position_lists:
            raise InputError(Key("positions"), " has an empty name among its files")
        source, column = builder.position_lists[name], builder.value("positions_column")
        assert isinstance(column, str | None)
        self.readers[spec, name] = PositionReader(name, source, game, column, builder.plays_games)
        return name


def game_spec(keys: Point) -> GameSpec:
    """Return the game that has these keys, and the default of each other one."""
    given = {key: value for key, value in keys.items() if key != "name"}
    defaults = game_defaults(name := game_name(keys["name"]))
    complete = values.over_defaults(given, defaults)
    unset = [key for key in optional_settings(name) if complete[key] == defaults[key]]
    return GameSpec(name, tuple(item for item in complete.items() if item[0] not in unset))


def _check_length(plies: int, longest_opening: int) -> None:
    if plies <= longest_opening:
        fault = f"={plies} counts the opening, and one has {longest_opening} plies; raise it"
        raise InputError(Key("adjudicate.plies"), fault)


def _check_lead(game: Game, lead: float) -> None:
    if lead <= (at_start := abs(game.default_evaluator().score(game.rules, game.start))):
        fault = f"={lead:g} must be over {at_start:g}, the lead with which the game starts"
        raise InputError(Key("adjudicate.lead"), fault)


def _check_balance(game: Game, plies: int, balance: float) -> None:
    if next(random_openings(game, plies, 0, balance), None) is None:
        raise InputError(
            Key("opening_balance"),
            f"={balance:g}: no random opening of {plies} plies was found within that, in the units "
            f"of the evaluator {next(iter(game.evaluators))}, which counts any komi; allow more",
        )


def _check_opening_plies(game: Game, plies: int) -> None:
    if game.rules.is_over(game.start):
        raise InputError(Key("game"), f"={game.name} is over before its first move")
    if next(random_openings(game, plies, seed=0), None) is None:
        raise InputError(
            Key("opening_plies"),
            f"={plies} is too many: random play finds no unfinished game of "
            f"{game.name} that long; try {plies // 2}",
        )
