"""Have workers draw the random openings that spans need, once for all the cells that share them."""

from collections.abc import Callable

from experiments.execution.jobs import Chores
from experiments.planning.openings import FEW_OPENINGS, Drawn, Recipe, SharedOpenings
from experiments.planning.study import Study
from experiments.planning.trial_plan import Assignment, Span, assignment


class Drawing:
    """It keeps the openings drawn so far. Its `chores` draw more."""

    def __init__(self) -> None:
        self.chores = Chores()
        self._openings: dict[Recipe, SharedOpenings] = {}
        self._waiting: dict[Recipe, list[Callable[[], None]]] = {}

    def at_hand(self, study: Study, span: Span) -> range:
        """Return the places at the start of the span that need no more to be drawn."""
        openings = self._needed_by(study, span)
        return openings.at_hand(span.places) if openings else span.places

    def draw_more(self, study: Study, span: Span, then: Callable[[], None]) -> None:
        openings = self._needed_by(study, span)
        assert openings

        def hand_in(drawn: Drawn) -> None:
            openings.add(drawn)
            for waiting in reversed(self._waiting.pop(openings.recipe)):
                waiting()

        if openings.recipe not in self._waiting:
            purpose = f"the openings of {study.name}"
            self.chores.add(purpose, openings.next_draw(span.places.stop), hand_in)
        self._waiting.setdefault(openings.recipe, []).append(then)

    def assignment(self, study: Study, span: Span) -> Assignment:
        """The whole span must be at hand."""
        openings = self._needed_by(study, span)
        return assignment(study, span, openings.texts if openings else ())

    def _needed_by(self, study: Study, span: Span) -> SharedOpenings | None:
        if span.places.stop <= FEW_OPENINGS or not (recipe := study.starts_of(span.cell).recipe):
            return None
        if recipe not in self._openings:
            self._openings[recipe] = SharedOpenings(recipe)
        return self._openings[recipe]
