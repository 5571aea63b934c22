"""A point of a study's grid becomes checked cells here."""

import functools
from collections.abc import Callable, Iterator
from typing import Any, TypeVar

from analysis.wording import plural
from experiments.config import values
from experiments.config.agent_grids import agent_at
from experiments.config.files import Text, located, origin_of
from experiments.config.game_files import Start, record, starts_in
from experiments.config.keys import game_defaults
from experiments.config.points import Alternative, Point, section_of
from experiments.config.position_files import positions_in
from experiments.config.position_tables import PositionFile
from experiments.config.references import Resolution, resolved
from experiments.config.study_builder import StudyBuilder
from experiments.config.study_grids import default_in
from experiments.planning.openings import random_openings
from experiments.planning.study import Cell, GameSpec
from search import Agent, InputError
from search.catalog import MAX_SEED, make_evaluator
from search.games.contract import Game, Position
from search.games.notation import BoardNotation
from search.players.referee import MAX_TURNS, Adjudication
from search.settings import MAX_NODES
from search.validation import Key, number, one_of, whole_number
from search.values import MAX_DEPTH, MAX_SCORE

Made = TypeVar("Made")


class CellMaker:
    """It makes each distinct game, agent and start once, since a grid has them many times."""

    def __init__(self, study: str, builder: StudyBuilder) -> None:
        self._study, self._builder = study, builder
        self._made: dict[Any, Any] = {}
        self.position_lists: dict[tuple[GameSpec, str], tuple[str, ...]] = {}
        self.best_moves: dict[tuple[GameSpec, str], dict[str, tuple[str, ...]]] = {}
        self.notes: list[str] = []

    def cells_at(self, point: Point) -> Iterator[tuple[Point, Cell]]:
        """Yield the point, resolved, with each of its cells. A tournament has several."""
        builder, otherwise = self._builder, functools.partial(default_in, point)
        keys = {key: value for key, value in point.items() if type(value) is not Alternative}
        point = resolved(keys, otherwise)
        settings = section_of(point, "game")
        spec, game = self._once("game", settings, lambda: self._game(settings))

        def make_agent(section: str, own: Point) -> Agent:
            ties = builder.trial_rules.ties
            return self._once(
                (spec, section), own, lambda: agent_at(builder.reading, section, own, game, ties)
            )

        seed = whole_number("seed", point["seed"], 0, MAX_SEED)
        if (guard := point.get("guard.nodes")) is not None:
            guard = whole_number("guard.nodes", guard, 1, MAX_NODES)
        shuffle = _flag("shuffle_positions", point["shuffle_positions"])
        judge = _checked_judge(point["judge"], game)
        seatings = builder.lineup.seatings(point, Resolution(point, otherwise), make_agent)
        where = {builder.start: point[builder.start]}
        start = self._once(spec, where, lambda: self._start(spec, game, point[builder.start]))
        where = {
            builder.start: start,
            "shuffle_positions": shuffle and builder.start == "positions",
            "adjudication": self._adjudication(point, spec, game, start),
        }
        if (on_fault := point.get("on_fault")) is not None:
            where["on_fault"] = str(one_of("on_fault", on_fault, ("forfeit", "void")))
        if builder.start == "opening_plies" and point.get("opening_balance") is not None:
            wanted = {"plies": start, "balance": point["opening_balance"]}
            where["opening_balance"] = self._once(spec, wanted, lambda: _balance(game, **wanted))
        for agent, opponent, names in seatings:
            yield (
                point,
                Cell(self._study, spec, agent, opponent, seed, guard, judge, names=names, **where),
            )

    def _adjudication(self, point: Point, spec: GameSpec, game: Game, start: Any) -> Adjudication:
        keys = {key: point.get(f"adjudicate.{key}") for key in Adjudication._fields}
        if set(keys.values()) == {None}:
            return Adjudication()
        texts = self.position_lists.get((spec, start), [start])

        def checked() -> Adjudication:
            is_drawn = self._builder.start == "opening_plies"
            return _adjudication(
                game, start if is_drawn else max(map(game.plies_in, texts)), **keys
            )

        return self._once((spec, start), keys, checked)

    def _once(self, kind: Any, keys: Point, make: Callable[[], Made]) -> Made:
        known = (kind, *keys.items(), *map(type, keys.values()))  # to Python, True is 1
        if known not in self._made:
            self._made[known] = make()
        made: Made = self._made[known]
        return made

    def _game(self, settings: Point) -> tuple[GameSpec, Game]:
        game = (spec := game_spec(settings)).build()
        if self._builder.trial_rules.plays_games and not game.has_winner:
            raise InputError(
                Key("game"),
                f"={spec.name} has scores but no winner, so it cannot be played in a match; "
                "did you mean incremental?",
            )
        return spec, game

    def _start(self, spec: GameSpec, game: Game, start: Any) -> Any:
        start = _checked_start(self._builder, game, start)
        if self._builder.start == "positions":
            positions, remarks = _positions(self._builder, game, start)
            self.position_lists[spec, start] = tuple(positions)
            if best := {text: moves for text, moves in positions.items() if moves}:
                self.best_moves[spec, start] = best
            self.notes += remarks
        return start


def game_spec(settings: Point) -> GameSpec:
    given = {key: value for key, value in settings.items() if key != "name"}
    defaults = game_defaults(name := settings["name"])
    return GameSpec(name, tuple(values.over_defaults(given, defaults).items()))


def _adjudication(game: Game, longest_opening: int, plies: Any, lead: Any) -> Adjudication:
    """Refuse a rule that would decide games before they are played."""
    if plies is not None:
        plies = whole_number("adjudicate.plies", plies, 1, MAX_TURNS)
        if plies <= longest_opening:
            fault = f"={plies} counts the opening, and one has {longest_opening} plies; raise it"
            raise InputError(Key("adjudicate.plies"), fault)
    if lead is not None:
        lead = number("adjudicate.lead", lead, 0, MAX_SCORE)
        if lead <= (at_start := abs(make_evaluator(game, None, {}).score(game.rules, game.start))):
            fault = f"={lead:g} must be over {at_start:g}, the lead with which the game starts"
            raise InputError(Key("adjudicate.lead"), fault)
    return Adjudication(plies, lead)


def _balance(game: Game, plies: int, balance: Any) -> float:
    checked = number("opening_balance", balance, 0, MAX_SCORE)
    if next(random_openings(game, plies, 0, checked), None) is None:
        raise InputError(
            Key("opening_balance"),
            f"={balance}: no random opening of {plies} plies was found within that, in the units "
            f"of the evaluator {next(iter(game.evaluators))}, which counts any komi; allow more",
        )
    return checked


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
        return _canonical(builder, game, game.position("" if start is None else str(start)))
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


def _positions(
    builder: StudyBuilder, game: Game, name: str
) -> tuple[dict[str, tuple[str, ...]], list[str]]:
    """Return a list's distinct positions, each with any best moves, and a note if it is a file."""
    source, layout = builder.position_lists[name], ""
    if not isinstance(source, PositionFile):
        starts = [_start_at(text, game) for text in source]
    elif (records := starts_in(source, game)) is not None:
        starts = records
    else:
        texts, layout = positions_in(source, game, builder.positions_column)
        starts = [_start_at(text, game) for text in texts]
    if not starts:
        raise InputError(Key("positions"), f": {name} has no positions; write one a line")
    distinct: dict[str, tuple[str, ...]] = {}
    for start in starts:
        with located(start.origin):
            text = _canonical(builder, game, start.position)
        best = () if builder.trial_rules.plays_games else start.best_moves
        if set(distinct.setdefault(text, best)) != set(best):
            fault = "an earlier line has this position, with other best moves; keep one"
            raise InputError(fault, origin=start.origin)
    if not isinstance(source, PositionFile):
        return distinct, []
    count = plural(len(starts), "position")
    if len(distinct) < len(starts):
        count += f", {len(distinct):,} of them distinct,"
    if with_best := sum(map(bool, distinct.values())):
        layout += f", {with_best:,} with best moves"
    return distinct, [
        f"note: read {count} from {name}{layout}; the first is {next(iter(distinct))!r}"
    ]


def _start_at(text: Text, game: Game) -> Start:
    if isinstance(game.notation, BoardNotation):
        return record(text, game)
    with located(origin_of(text)):
        return Start(origin_of(text), game.position(str(text)))


def _canonical(builder: StudyBuilder, game: Game, position: Position) -> str:
    text = game.text_of(position)
    if builder.trial_rules.plays_games and not game.legal_moves(position):
        before = game.text_of(position._replace(moves=position.moves[:-1]))
        hint = f"; did you mean {before!r}?" if position.moves else ""
        raise InputError(
            Key("position"), f" {text!r} is a finished game, so no match can start there{hint}"
        )
    return text
