import shlex
from collections import namedtuple

import pandas as pd
import pytest
from hypothesis import HealthCheck, settings

from analysis import load_run
from analysis.run_format import COLUMNS
from experiments.cli import main
from experiments.config.experiment import load_experiment
from experiments.sweep import sweep

Outcome = namedtuple("Outcome", "code out err")

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,  # the first example of a test may compile a kernel
    max_examples=40,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture
def plylab(capsys, tmp_path, monkeypatch):
    """Runs a command line in this process and in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def command(line):
        try:
            code = main(shlex.split(line))
        except SystemExit as exit:
            code = exit.code
        return Outcome(code, *capsys.readouterr())

    return command


@pytest.fixture(scope="session")
def rows_of(tmp_path_factory):
    """Runs a sweep in this process, without a report, and loads it."""

    def run(experiment, overrides=""):
        out = tmp_path_factory.mktemp("run")
        sweep(load_experiment(experiment, ["ray.workers=0", *overrides.split(), f"out={out}"]))
        return load_run(out)

    return run


@pytest.fixture(scope="session")
def assert_same_rows():
    def check(run, other):
        for table in COLUMNS:
            ours, theirs = (
                it[table].drop(columns=["seconds", "seconds_allowed"], errors="ignore")
                for it in (run, other)
            )
            pd.testing.assert_frame_equal(ours, theirs, check_exact=True)

    return check
