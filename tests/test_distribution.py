"""These tests run another copy of plylab: one that has been extended, and one from a wheel."""

import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from analysis import load_run

ROOT = Path(__file__).parents[1]


def command_of(copy, folder):
    """Return a function that runs a command line with this copy of plylab, and gives its output."""
    script = (
        "import sys, experiments.cli as cli\n"
        f"assert cli.__file__.startswith({str(copy)!r})\n"
        "sys.exit(cli.main())"
    )
    environment = os.environ | {"PYTHONPATH": str(copy), "PLYLAB_CACHE": str(folder / "cache")}

    def command(line):
        words = [sys.executable, "-c", script, *shlex.split(line)]
        done = subprocess.run(words, cwd=folder, env=environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return done.stdout

    return command


def add_entry(path, table, new_import, entry):
    before, opening, after = path.read_text().partition(table)
    assert opening
    path.write_text(f"{before}{new_import}\n{opening}\n    {entry},{after}")


@pytest.mark.slow
def test_an_algorithm_and_a_board_game_each_take_one_module_and_one_entry(tmp_path):
    copy = tmp_path / "plylab"
    for package in ("analysis", "conf", "experiments", "search"):
        shutil.copytree(ROOT / package, copy / package)
    shutil.copy(ROOT / "tests/data/toy_algorithm.py", copy / "search/algorithms/beam.py")
    add_entry(
        copy / "search/algorithms/registry.py",
        "ALGORITHMS = {",
        "from search.algorithms.beam import beam",
        '"beam": Algorithm(kernel=Kernel(beam))',
    )
    shutil.copy(ROOT / "tests/data/toy_game.py", copy / "search/games/boards/fill.py")
    add_entry(
        copy / "search/catalog.py",
        "GAMES: dict[str, Callable[..., Game]] = {",
        "from search.games.boards.fill import fill",
        '"fill": fill',
    )
    plylab, toys = command_of(copy, tmp_path), "game=fill agent.algorithm=beam"

    result = json.loads(plylab(f"search {toys} --json"))
    assert result["compiled"]
    assert result["nodes_by_ply"] == [1, 2, 4, 8, 16, 32, 32]
    assert result["value"] < -1e12  # the second player puts down the sixth stone
    assert (result["stop"], result["outcome"]) == ("exhausted", None)  # a beam proves nothing

    grid = "game.cols=2,3 agent.depth=2 agent.nodes=null,5 opponent=random pairs=3"
    plylab(f"run matches {toys} {grid} ray.workers=0 out=a")
    games = load_run(tmp_path / "a").games
    assert len(games) == 24
    assert (games["score"] == ~games["moved_first"]).all()
    assert '"columns": ["a", "b"' in (tmp_path / "a/report.html").read_text()

    lines = plylab(f"replay a {games['trial'].iat[-1]}:1").splitlines()
    last_board = "".join(lines[-6:-4])
    assert lines[-4].split() == ["a", "b", "c"]
    assert last_board.count("X") == last_board.count("O") == 3
    assert plylab("reproduce a ray.workers=0").startswith("Identical")


@pytest.mark.slow
def test_the_wheel_has_all_that_a_run_and_its_report_need(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    (wheel,) = tmp_path.glob("*.whl")
    install = [sys.executable, "-m", "pip", "install", "--no-index", "--no-deps", "--target"]
    subprocess.run([*install, tmp_path / "site", wheel], check=True, capture_output=True)
    assert "experiments.cli import main" in (tmp_path / "site/bin/plylab").read_text()

    plylab = command_of(tmp_path / "site", tmp_path)
    plylab(
        "run matches game=isolation_5x5 agent=greedy opponent=random pairs=2 ray.workers=1 out=a"
    )
    assert len(load_run(tmp_path / "a").games) == 4
    assert "function drawChart" in (tmp_path / "a/report.html").read_text()
