import dataclasses
import gc
import shlex
import shutil
import signal
import sys
from collections import namedtuple

import hydra
import pandas as pd
import pytest
from hypothesis import HealthCheck, settings

from analysis import load_run
from analysis.figures.drawing import draw
from analysis.figures.looks import REPORT
from analysis.findings import grid_finders
from analysis.report.findings.passages import Passage
from analysis.runs.format import COLUMNS
from analysis.tables.summaries import study_table
from experiments.cli import main
from experiments.config.loading import load_experiment
from experiments.sweep import sweep
from search.algorithms.registry import ALGORITHMS

CommandResult = namedtuple("CommandResult", "code out err")

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,  # the first example of a test may compile a kernel
    max_examples=25,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")

# A job in a script's background ignores Ctrl-C, and so would the commands that tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)

# Compiling makes millions of objects, which Python would otherwise look through far too often.
gc.set_threshold(50_000)


@pytest.fixture(autouse=True, scope="session")
def strict_reports():
    """A fault in a part of a report fails the test, where a user would get the rest."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("analysis.report.faults._TOLERATED", ())
        yield


@pytest.fixture(scope="session")
def findings_of():
    """Returns the findings of a run's only study, by name, with their words."""

    def find(run):
        (study,) = run.studies.values()
        found = (find() for find in grid_finders(run, study, study_table(run, study.name)).values())
        return {finding.name: Passage(finding) for finding in found if finding}

    return find


@pytest.fixture
def plylab(capsys, tmp_path, monkeypatch):
    """Runs a command line in this process and in an empty folder.

    Its figures are drawn but saved blank, since saving is slow and the report's tests cover it.
    """
    monkeypatch.chdir(tmp_path)
    blank = {"png": b"", "svg": b'<svg xmlns="http://www.w3.org/2000/svg"/>'}
    monkeypatch.setattr(
        "analysis.figures.drawing.render", lambda chart: draw(chart, REPORT) and blank
    )
    monkeypatch.setattr("experiments.reporting.usable_cores", lambda: 1)

    def command(line):
        try:
            code = main(shlex.split(line))
        except SystemExit as exit:
            code = exit.code
        return CommandResult(code, *capsys.readouterr())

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
                loaded[table].drop(
                    columns=["seconds", "seconds_allowed", "seconds_waited"], errors="ignore"
                )
                for loaded in (run, other)
            )
            pd.testing.assert_frame_equal(ours, theirs, check_exact=True)

    return check


@pytest.fixture(scope="session")
def hydra_main():
    """For the tests that run a Hydra program of a user's."""
    if sys.version_info >= (3, 14) and hydra.__version__.startswith("1.3"):
        pytest.skip("Hydra 1.3's own @hydra.main fails on Python 3.14")


@pytest.fixture
def browser_page():
    """Opens a file in headless Chromium, offline. A script error or a request fails the test."""
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("needs Chromium on the PATH")
    from playwright.sync_api import sync_playwright

    quiet = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]
    faults = []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(
            executable_path=chromium,
            args=[*quiet, "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND"],
        )

        def open_page(path, width=1100):
            page = browser.new_page(offline=True, viewport={"width": width, "height": 900})
            page.on("pageerror", faults.append)
            page.on(
                "request",
                lambda request: (
                    request.url.startswith(("data:", path.as_uri())) or faults.append(request.url)
                ),
            )
            page.goto(path.as_uri())
            return page

        yield open_page
        browser.close()
    assert not faults


@pytest.fixture(scope="module")
def quick_compiling():
    """For tests of dozens of kernels. Unrolling doubles each one's wait, and has its own tests."""
    with pytest.MonkeyPatch.context() as patch:
        for name, algorithm in ALGORITHMS.items():
            if algorithm.kernel:
                kernel = algorithm.kernel._replace(unrolled_plies=0)
                patch.setitem(ALGORITHMS, name, dataclasses.replace(algorithm, kernel=kernel))
        yield
