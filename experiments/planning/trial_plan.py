"""Plan a cell's trials. Their ids and seeds come from their content alone."""

import hashlib
import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

from experiments.planning.cell import Cell
from experiments.planning.openings import drawn_here, game_seed_of
from experiments.planning.study import Starts, Study
from search.hashing import derive_seed
from search.runtime.budget import ClockStop

#: To replay a timed side: what the clock did to each of its searches.
ClockStops = Mapping[str, tuple[ClockStop, ...]]


class Trial(NamedTuple):
    """One search, or one pair of games."""

    cell: Cell
    id: str
    number: int  # the repeat or the pair
    position: str | None  # None: a random opening of the trial's own tree
    seed: int  # of the tree, and of the agent's random choices
    stops: ClockStops | None = None
    best_moves: tuple[str, ...] = ()  # if its position is a suite's


class Span(NamedTuple):
    """Some of a cell's trials, by their places in its plan. The driver knows no more of them."""

    cell: Cell
    places: range
    stops: Mapping[int, ClockStops] = {}  # by place

    def part(self, start: int, stop: int | None = None) -> "Span":
        return Span(self.cell, self.places[start:stop], self.stops)


class Assignment(NamedTuple):
    """A span, with all that a worker needs to make its trials."""

    span: Span
    starts: Starts  # whose positions begin with that of the span's first trial
    best_moves: Mapping[str, tuple[str, ...]]

    def trials(self) -> Iterator[Trial]:
        cell, places, stops = self.span
        _, first_number, trials_a_number, _ = self.starts
        game_seed = game_seed_of(cell)
        of_cell = hashlib.blake2b(f"{cell.identity} ".encode(), digest_size=8)
        for place, position in zip(places, self._positions(), strict=False):
            number = first_number + place // trials_a_number
            best = self.best_moves.get(position or "", ())
            content = of_cell.copy()
            content.update(" ".join([f"{number} {position}", *best]).encode())
            seed = derive_seed(game_seed, number)
            yield Trial(cell, content.hexdigest(), number, position, seed, stops.get(place), best)

    def _positions(self) -> Iterable[str | None]:
        if self.starts.positions or not self.starts.recipe:
            return itertools.cycle(self.starts.positions)
        openings = itertools.cycle(drawn_here(self.starts.recipe))
        return itertools.islice(openings, self.span.places.start, None)


def assignment(study: Study, span: Span, drawn: Sequence[str] = ()) -> Assignment:
    """`drawn` has the random openings that the span needs, unless the worker is to draw them."""
    cell, places, stops = span
    starts = study.starts_of(cell)
    if positions := starts.positions or drawn:
        first, count = places.start % len(positions), min(len(places), len(positions))
        taken = positions[first : first + count]
        starts = starts._replace(positions=[*taken, *positions[: count - len(taken)]])
    suite = study.best_moves.get((cell.game, cell.positions or ""), {})
    if suite:
        suite = {text: suite[text] for text in starts.positions if text and text in suite}
    if stops:
        span = span._replace(stops={place: stops[place] for place in places if place in stops})
    return Assignment(span, starts, suite)


def trials_of(study: Study, cell: Cell) -> Iterator[Trial]:
    """Yield all of a cell's planned trials, in order."""
    return assignment(study, Span(cell, range(study.trials_in(cell)))).trials()


def side_seeds(trial_seed: int) -> dict[str, int]:
    """Return the seed of each side's random choices in a trial, the agent's first."""
    return {"agent": trial_seed, "opponent": derive_seed(trial_seed, "opponent")}
