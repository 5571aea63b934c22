"""Each kind of study has one entry here, which says who plays and where its trials come from."""

import functools
from collections.abc import Callable
from typing import NamedTuple

from experiments.config.keys import SIDES
from experiments.config.lineups import Lineup, Sides
from experiments.config.reading import Reading
from experiments.config.roster import Roster
from experiments.planning.sequential_tests import SequentialSource
from experiments.planning.study import Study
from experiments.planning.trial_sources import DoneBefore, TrialSource, whole_grid
from experiments.planning.tuner import Tuner


class TrialRules(NamedTuple):
    """These are the defaults and the needs of a study that runs one kind of trial."""

    sample_key: str  # it holds the size of each cell's sample
    samples: int
    ties: str
    opening_plies: int
    plays_games: bool  # so it needs a winner and an unfinished start, and can have an SPRT


TRIALS = {
    "search": TrialRules("repeats", samples=1, ties="first", opening_plies=0, plays_games=False),
    "match": TrialRules("pairs", samples=100, ties="random", opening_plies=2, plays_games=True),
}


class StudyKind(NamedTuple):
    lineup: Callable[[Reading], Lineup]
    source: Callable[[Study, DoneBefore], TrialSource]
    opening_plies: int | None = None  # in place of the default of its kind of trial


def _pairs(study: Study, done: DoneBefore) -> TrialSource:
    return SequentialSource(study, study.sprt, done) if study.sprt else whole_grid(study, done)


STUDY_KINDS = {
    "search": StudyKind(functools.partial(Sides, sides=["agent"]), whole_grid),
    "match": StudyKind(functools.partial(Sides, sides=SIDES), _pairs),
    "tournament": StudyKind(Roster, _pairs),
    # Two plies give most games too few openings to keep some fresh.
    "tune": StudyKind(functools.partial(Sides, sides=SIDES), Tuner, opening_plies=4),
}
