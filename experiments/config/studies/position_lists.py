"""Read a study's list of positions: all of it, or only the openings that its matches play."""

import random
import time
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from typing import NamedTuple

from analysis.wording import plural
from experiments.config.composing import values
from experiments.config.composing.yaml_trees import ConfigTree, ConfigValue
from experiments.formats.position_files import MAX_POSITIONS, PositionFile, start_at
from experiments.formats.records import ListedPosition
from experiments.formats.text_files import Text, located, origin_of
from experiments.planning.openings import Excerpt, PositionList, order_name, shuffled
from experiments.progress import note
from search import InputError
from search.games.contract import Game, Position
from search.validation import Key
from search.values import DRAW

#: A match reads a list whole if it is no longer than this, and so finds a fault in any line.
LONGEST_WHOLE_BOOK = 1000
_SECONDS_BETWEEN_NOTES, _MOST_REMARKS = 3, 4


class StoredExcerpt(NamedTuple):
    size: int
    orders: Mapping[str, list[Text]]


#: A file; or as a run's config keeps it, whole or in part.
Source = PositionFile | list[Text] | StoredExcerpt


def stored_lists(typed: ConfigTree) -> dict[str, Source]:
    """Read the lists of a run's config."""
    fault = InputError("positions takes a file's name, or a name and a list of positions")

    def texts(lines: ConfigValue) -> list[Text]:
        if not isinstance(lines, list):
            raise fault
        return [Text.at(origin_of(line), values.text("positions", line) or "") for line in lines]

    def source(kept: ConfigValue) -> Source:
        if not (isinstance(kept, dict) and str(kept.get("size")).isdecimal()):
            return texts(kept)
        orders = {str(order): texts(lines) for order, lines in kept.items() if order != "size"}
        return StoredExcerpt(int(str(kept["size"])), orders)

    if not typed:
        raise fault
    return {str(name): source(kept) for name, kept in typed.items()}


class PositionReader:
    """It parses a position when that is first asked for. A repeated one counts once."""

    def __init__(
        self, name: str, source: Source, game: Game, column: str | None, is_for_games: bool
    ) -> None:
        self._name, self._source, self._game, self._is_for_games = name, source, game, is_for_games
        self._reader = source.reader(game, column) if isinstance(source, PositionFile) else None
        self._size = _size_of(source)
        self._orders: dict[str, tuple[list[str], Iterator[str]]] = {}  # those read, and the rest
        self._whole: tuple[str, ...] | None = None
        self._parsed, self._remarks = 0, Counter[str]()
        self._best_moves: dict[str, tuple[str, ...]] = {}
        is_long = self._size > LONGEST_WHOLE_BOOK or isinstance(source, StoredExcerpt)
        self.is_book = is_for_games and is_long
        if not self.is_book:
            self.whole()

    @property
    def suite(self) -> dict[str, tuple[str, ...]]:
        """Return the best moves of each position that has any."""
        return {text: moves for text, moves in self._best_moves.items() if moves}

    def whole(self) -> tuple[str, ...]:
        if self._whole is None:
            if self._reader and self._size > MAX_POSITIONS:
                raise self._too_long()
            self._whole = tuple(self._parsing(None))
            self._size = len(self._whole)
            self._check_not_empty()
        return self._whole

    def openings(self, seed: int | None) -> Iterator[str]:
        """Yield its positions in their own order, or in that of a seed."""
        if (order := order_name(seed)) not in self._orders:
            self._orders[order] = [], self._in_order_of(seed)
        used, rest = self._orders[order]
        yield from used.copy()
        for text in rest:
            if len(used) == MAX_POSITIONS:
                fault = (
                    f": a run can take {MAX_POSITIONS:,} openings from {self._name}, and no more"
                )
                raise InputError(Key("positions"), f"{fault}; lower pairs")
            used.append(text)
            yield text
        self._size = len(used)
        self._check_not_empty()

    def as_used(self) -> PositionList:
        """Return what a run must keep of it."""
        orders = {order: tuple(used) for order, (used, _) in self._orders.items()}
        if not self.is_book or (self._whole and len(self._whole) <= sum(map(len, orders.values()))):
            return self.whole()
        return Excerpt(max(self._size, *map(len, orders.values())), orders)

    def notes(self) -> Iterator[str]:
        if not self._reader:
            return
        count, layout = plural(self._parsed, "position"), self._reader.layout
        if self._whole is None:
            count = f"the {count} that it needs"
        elif len(self._whole) < self._parsed:
            count += f", {len(self._whole):,} of them distinct,"
        if with_best := len(self.suite):
            layout += f", {with_best:,} with best moves"
        first, *_ = self._whole or next(iter(self._orders.values()))[0]
        yield f"note: read {count} from {self._name}{layout}; the first is {first!r}"
        for remark, games in self._remarks.most_common(_MOST_REMARKS):
            yield f"warning: in {plural(games, 'game')}, {self._name} has {remark}"

    def _in_order_of(self, seed: int | None) -> Iterator[str]:
        """Shuffle a list by its positions' texts, unless it is too large to be read whole."""
        is_large = bool(self._reader and self._reader.file.is_large)
        is_in_parts = is_large or isinstance(self._source, StoredExcerpt)
        if self.is_book and (is_in_parts or (seed is None and not self._whole)):
            return self._parsing(seed)
        return iter(self.whole() if seed is None else shuffled(self.whole(), seed))

    def _parsing(self, seed: int | None) -> Iterator[str]:
        source, reader = self._source, self._reader
        if isinstance(source, StoredExcerpt):
            texts = source.orders.get(order_name(seed), [])
            yield from self._distinct(self._starts_at(texts))
            if len(texts) < source.size:
                raise InputError(
                    Key("positions"),
                    f": this config has only the openings of {self._name} that its own run "
                    "played; for more, or for another seed, set positions to that file",
                )
        elif reader:
            places = () if seed is None else _permutation(reader.file.count, seed)
            yield from self._distinct(reader.read(self._checked, places))
        else:
            assert isinstance(source, list)
            yield from self._distinct(self._starts_at(source))

    def _starts_at(self, texts: Iterable[Text]) -> Iterator[ListedPosition]:
        return (self._checked(start_at(text, self._game)) for text in texts)

    def _checked(self, start: ListedPosition) -> ListedPosition:
        if self._is_for_games:
            with located(start.origin):
                check_unfinished(self._game, start.position)
            return start
        text = self._game.text_of(start.position)
        if set(self._best_moves.setdefault(text, start.best_moves)) != set(start.best_moves):
            fault = "an earlier line has this position, with other best moves; keep one"
            raise InputError(fault, origin=start.origin)
        if self._reader and self._parsed == MAX_POSITIONS:  # its games were not all counted
            raise self._too_long()
        return start

    def _distinct(self, starts: Iterable[ListedPosition]) -> Iterator[str]:
        seen, noted_at = set(), time.monotonic()
        for start in starts:
            self._parsed += 1
            self._remarks.update(start.remarks)
            if time.monotonic() > noted_at + _SECONDS_BETWEEN_NOTES:
                noted_at = time.monotonic()
                note(f"reading {self._name}: {self._parsed:,} of its {self._size:,} positions")
            if (text := self._game.text_of(start.position)) not in seen:
                seen.add(text)
                yield text

    def _check_not_empty(self) -> None:
        if not self._size:
            raise InputError(Key("positions"), f": {self._name} has no positions; write one a line")

    def _too_long(self) -> InputError:
        return InputError(
            f"{self._name} has {max(self._size, MAX_POSITIONS + 1):,} positions, over the limit of "
            f"{MAX_POSITIONS:,} for searches; use a part of it, such as `head` gives"
        )


def check_unfinished(game: Game, position: Position) -> None:
    if not game.legal_moves(position):
        before = game.text_of(position._replace(moves=position.moves[:-1]))
        hint = f"; did you mean {before!r}?" if position.moves else ""
        if game.draws_by_path and game.rules.final_value(position.state) == DRAW:
            hint += f"{' ' if hint else '; '}game.draws=false plays on past a draw by rule"
        fault = f" {game.text_of(position)!r} is a finished game, so no match can start there"
        raise InputError(Key("position"), fault + hint)


def _size_of(source: Source) -> int:
    if isinstance(source, PositionFile):
        return source.count
    return source.size if isinstance(source, StoredExcerpt) else len(source)


def _permutation(size: int, seed: int) -> Iterator[int]:
    """Shuffle as Fisher and Yates do, but only as far as is needed. Trial ids rest on this."""
    chance, moved = random.Random(seed), dict[int, int]()
    for place in range(size):
        # random() is the one method whose sequence Python promises to keep.
        other = place + int(chance.random() * (size - place))
        yield moved.get(other, other)
        moved[other] = moved.pop(place, place)
