"""`plylab check --like`, for a student and for a class, and the pages for teaching."""

import csv
import json
import zipfile
from pathlib import Path

import matplotlib
import pytest

from analysis import load_run
from experiments import check_algorithm, draw_tree

RIGHT = (Path(__file__).parents[2] / "data/homework.py").read_text()
NEVER_PRUNES = RIGHT.replace("if best >= beta:", "if False:", 1)
BODY = "def negamax(game, evaluate, state, depth, alpha, beta):\n    "
TREE = "tree game=tree game.leaves=[[[3,5],[6,9]],[[1,2],[0,-1]]]"


def zipped(files):
    with zipfile.ZipFile("class.zip", "w") as packed:
        for name, text in files.items():
            packed.writestr(name, text)


def grades(folder="grades"):
    with Path(folder, "grades.csv").open(encoding="utf-8") as file:
        return {row["entry"]: row for row in csv.DictReader(file)}


def test_a_student_is_shown_the_tree_the_line_and_the_mistake(plylab):
    Path("hw.py").write_text(NEVER_PRUNES)
    line = "check agent.algorithm=hw.py:negamax --like alphabeta --gradescope results.json"
    code, out, _ = plylab(line)
    text = " ".join(out.split())
    assert code == 1
    assert all(part in text for part in ("cuts off after 2/1", "hw.py:13", "It never prunes"))
    (test,) = json.loads(Path("results.json").read_text())["tests"]
    assert (test["status"], test["score"]) == ("failed", 0)
    assert plylab("check agent.player=hw.py:Deepening --like alphabeta").code == 0
    assert sorted(path.name for path in Path().iterdir()) == ["hw.py", "results.json"]


@pytest.mark.parametrize(
    ("line", "fault"),
    [
        ("agent.algorithm=hw.py:negamax", "--like minimax"),
        ("agent.algorithm=hw.py:negamax --like alphabet", "did you mean"),
        ("agent.algorithm=no.py:negamax --like minimax", "cannot read"),
        ("agent.algorithm=hw.py:negamax agent.depth=3 --like minimax", "its only other keys"),
        ("agent.algorithm=hw.py:negamax --like minimax --require strict", "alphabeta alone"),
        ("agent.algorithm=hw.py:negamax --like minimax out=hw.py", "give a new folder"),
    ],
)
def test_a_wrong_command_is_no_fault_of_the_students(plylab, line, fault):
    Path("hw.py").write_text(RIGHT)
    code, _, err = plylab(f"check {line}")
    assert (code, fault in err) == (2, True), err


def test_each_student_fails_alone(plylab):
    files = {
        "ana": RIGHT + "print('hello')",
        "ben": NEVER_PRUNES,
        "cat": "def negamax(:",
        "dan": BODY + "return 1 / 0",
        "eve": BODY + "while True:\n        try: sum(range(99))\n        except: pass",
        "fay": BODY + "import os; os._exit(0)",
        "gus": BODY + "return float(input())",
        "hal": "def other(): ...",
        "ida": BODY + "return negamax(game, evaluate, state, depth, alpha, beta)",
    }
    zipped({f"{name}/hw.py": text for name, text in files.items()})
    code, out, _ = plylab("check agent.algorithm=class.zip/*/hw.py:negamax --like alphabeta")
    assert (code, out.splitlines()[-1]) == (1, "1 of 9 submissions pass.")
    faults = ["", "leaves", "load", "crash", "timeout", "crash", "crash", "load", "crash"]
    assert [row["fault"] for row in grades().values()] == faults
    assert [row["passed"] for row in grades().values()] == ["True", *["False"] * 8]
    pages = {page.stem: page.read_text() for page in Path("grades/feedback").iterdir()}
    assert sorted(pages) == list(files)
    assert not any("class.zip" in page or "plylab-zip" in page for page in pages.values())


@pytest.mark.parametrize(
    ("files", "names"),
    [
        (
            ["lovelaceada_1815_4401_hw.py", "turingalan_LATE_1912_4402_hw-1.py"],
            "lovelaceada turingalan",
        ),
        (
            ["प्रिया शर्मा_71_assignsubmission_file_hw.py", "Li Na_72_assignsubmission_file/hw.py"],
            "Li_Na प्रिया_शर्मा",
        ),
        (["all/submission_1/hw.py", "all/submission_2/src/hw.py"], "Ana_Ruiz Ben-Cy"),
        (
            ["ana/hw.py", "ana/env/lib/hw.py", "ana/env/pyvenv.cfg", "ben/hw.py", "ben/venv/hw.py"],
            "ana ben",
        ),
    ],
)
def test_the_documented_pattern_finds_each_sites_files_and_names(plylab, files, names):
    metadata = (
        "submission_1:\n  :submitters:\n  - :name: Ana Ruiz\n  :created_at: !ruby/object:Time {}\n"
        "submission_2:\n  :submitters:\n  - :name: Ben\n  - :name: Cy\n"
    )
    zipped(dict.fromkeys(files, RIGHT) | {"all/submission_metadata.yml": metadata})
    code, _, err = plylab("check agent.algorithm=class.zip/**/*hw*.py:negamax --like alphabeta")
    assert (code, sorted(grades())) == (0, names.split()), err
    assert sorted(page.stem for page in Path("grades/feedback").iterdir()) == names.split()


def minimax(game, evaluate, state, depth):
    if depth <= 1 or game.is_over(state):
        return evaluate(state)
    return max(-minimax(game, evaluate, game.play(state, m), depth - 1) for m in game.moves(state))


def test_it_is_one_call_for_a_teachers_tests():
    verdict = check_algorithm(minimax, "minimax")
    assert (bool(verdict), verdict.fault, verdict.mistake) == (False, "leaves", "too_shallow")
    assert "too early" in verdict.explanation


@pytest.mark.slow
def test_functions_enter_a_tournament_and_learn_why_they_lost(plylab):
    zipped({"ana/hw.py": RIGHT, "ben/hw.py": "def negamax(:", "cat/hw.py": NEVER_PRUNES})
    code, _, err = plylab(
        "run tournament game=isolation_5x5 agents=class.zip/*/hw.py:negamax agent.depth=2 "
        "agents.boss.depth=8 gauntlet=boss pairs=3 ray.workers=0 out=run"
    )
    assert code == 0, err
    games = load_run("run").games.groupby("opponent_name", observed=True)
    assert games.get_group("ana")["moves"].tolist() == games.get_group("cat")["moves"].tolist()
    assert set(games.get_group("ben")["fault"]) == {"load"}
    page = Path("run/feedback/ana.html").read_text()
    assert all(text in page for text in ("the opponent saw a forced win", "value for you"))
    assert not any("class.zip" in page.read_text() for page in Path("run/feedback").iterdir())


def test_mates_are_read_from_epd(plylab):
    Path("mates.epd").write_text(
        "6k1/5ppp/8/8/8/8/8/R3K3 w - - bm #1;\nk7/8/2K5/8/8/8/8/7R w - - dm 2; 00:00;\n"
    )
    line = "run searches game=chess positions=mates.epd agent.depth=1,3 ray.workers=0 out=run"
    assert plylab(line).code == 0
    assert load_run("run").searches.groupby("agent_depth")["solved"].sum().tolist() == [1, 2]


def test_a_lecture_gets_a_slide_for_each_step_in_its_own_theme(plylab):
    code, out, _ = plylab(f"{TREE} --names auto --steps --pdf steps.pdf --png tree.png")
    assert (code, "1 B" in out, Path("tree.png").read_bytes()[1:4]) == (0, True, b"PNG")
    with matplotlib.rc_context({"text.color": "red", "font.family": "serif"}):
        slides = draw_tree("game=tree", names=["top", "left"], steps=True)
    first, last = (
        {text.get_text(): text for text in slide.axes[0].texts} for slide in (slides[0], slides[-1])
    )
    assert len(slides) == 15
    assert ("≤ 2" in first, "≤ 2" in last) == (False, True)
    assert (last["top"].get_position(), first["top"].get_color()) == (
        first["top"].get_position(),
        "red",
    )
    assert first["top"].get_family() == ["serif"]
    plylab("tree seed=4321 --svg solution.svg")
    assert "seed 4321" in Path("solution.svg").read_text()


@pytest.mark.slow
def test_the_exercise_in_a_browser(plylab, browser_page):
    plylab("tree game=tree game.leaves=[[8,9],[7,6]] --exercise --html sheet.html")
    page = browser_page(Path("sheet.html").absolute(), width=1366)
    page.set_viewport_size({"width": 1366, "height": 650})
    for node, text in {0: "8", 1: "8", 4: "≥7"}.items():
        page.fill(f"#value-{node}", text)
    page.check("#cut-6")
    page.press("#value-4", "Enter")
    assert "not right" in page.inner_text("#verdict")
    assert 0 < page.locator("#verdict").bounding_box()["y"] < 600
    page.fill("#value-4", "<= 7")
    assert page.inner_text("#verdict") == ""
    page.reload()
    page.press("#cut-6", "Enter")
    assert page.inner_text("#verdict").startswith("All right")
    page.set_viewport_size({"width": 360, "height": 640})
    assert page.locator("#cut-6").bounding_box()["width"] >= 24


@pytest.mark.slow
def test_the_steppers_in_a_browser(plylab, browser_page):
    Path("hw.py").write_text(NEVER_PRUNES)
    plylab("check agent.algorithm=hw.py:negamax --like alphabeta out=grades")
    plylab(f"{TREE} --html steps.html")
    for file, count in [("steps.html", 25), ("grades/feedback/hw.html", 12)]:
        page, places = browser_page(Path(file).absolute(), width=1366), set()
        for _ in range(count):
            page.keyboard.press("PageDown")
            places.add(str(page.locator("#stepper svg").first.bounding_box()))
        assert (page.get_attribute("#stepper", "data-step"), len(places)) == (str(count), 1)
        assert page.locator("#code .running").count()
