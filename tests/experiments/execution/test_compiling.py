"""A sweep knows which kernels it has yet to compile, and says so."""

from experiments.config.loading import load_experiment
from experiments.execution.compiling import Compiling

WORDS = "game=isolation agent.evaluator=open,center agent.depth=1,2,3"


def cells():
    (study,) = load_experiment("searches", WORDS.split()).studies
    return study.cells


def test_each_kernel_is_claimed_once_and_counted_until_it_has_run(tmp_path, monkeypatch):
    monkeypatch.setenv("PLYLAB_CACHE", str(tmp_path))
    compiling = Compiling(cells())
    assert len(compiling.pending) == 2
    assert sum(map(compiling.claim, cells())) == 2
    seconds = compiling.seconds_left
    compiling.note_result(cells()[0])
    assert compiling.seconds_left == seconds / 2 > 0
    assert len(Compiling(cells()).pending) == 1  # a later run finds that one on disk
