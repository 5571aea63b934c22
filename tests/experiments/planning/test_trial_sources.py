import pytest

from experiments.config.loading import load_experiment
from experiments.execution.batches import Batches
from experiments.execution.executors import executor
from experiments.planning.trial_plan import trials_of
from experiments.planning.trial_sources import DoneBefore, whole_grid

NOTHING_DONE = DoneBefore(set(), lambda study: {})


class OneAtATime:
    """As a tuner does, it has its next trial only once it knows the last one's result."""

    def __init__(self, study):
        self.study, self.is_waiting = study, False
        self.trials = trials_of(study, study.cells[0])

    def take(self):
        if self.is_waiting:
            return None
        self.is_waiting = True
        return next(self.trials, None)

    def tell(self, results):
        self.is_waiting = False
        return results


def stored_by(workers, *sources):
    batches = Batches(sources)
    trials = [trial for results in workers.run(batches) for trial, _ in results]
    assert batches.trials_left == 0
    return trials


@pytest.mark.slow
def test_a_source_may_wait_for_results_and_an_executor_may_be_used_again():
    experiment = load_experiment("searches", ["agent.depth=1", "repeats=5", "ray.workers=1"])
    (study,) = experiment.studies
    with executor(experiment) as workers:
        adaptive = stored_by(workers, OneAtATime(study))
        grid = stored_by(workers, whole_grid(study, NOTHING_DONE))
    assert [trial.number for trial in adaptive] == [0, 1, 2, 3, 4]
    assert {trial.id for trial in adaptive} == {trial.id for trial in grid}


def test_every_cell_of_every_study_gets_one_trial_before_any_gets_two():
    studies = load_experiment("pruning_bounds").studies
    batches, numbers = Batches([whole_grid(study, NOTHING_DONE) for study in studies]), []
    cells = sum(len(study.cells) for study in studies)
    while len(numbers) <= cells:
        numbers += [trial.number for trial in batches.take()]
    assert len(studies) > 1
    assert numbers[: cells + 1] == [0] * cells + [1]
