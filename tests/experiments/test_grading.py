"""A class's zip file is graded, and each student gets a page."""

import io
import json
import pickle
import re
import unicodedata
import zipfile
from pathlib import Path

import pandas as pd
import pytest

from analysis import load_run
from experiments.config.grid.reading import Reading, Surroundings
from experiments.config.loading import load_experiment
from experiments.config.studies import submissions
from experiments.formats import archives
from search import InputError

FIRST = (
    "class P:\n    def choose(self, game, state, limits):\n        return game.moves(state)[0]\n"
)
CRASHES = """import json
class P:
    def choose(self, game, state, limits):
        return self.secret_helper(game.moves(state))
    def secret_helper(self, moves):
        return moves[json.load(open("data.json"))["<b>index"]]
"""
JOSE = "José María Fernández de la Cruz y Ortega_1234567"
WORDS = "run tournament game=isolation_5x5 agents.ref.depth=2 baseline=ref pairs=2"


def zipped(files):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
    return content.getvalue()


CLASS = {
    f"hw/{unicodedata.normalize('NFD', JOSE)}/agent.py": FIRST,
    "hw/Bo_2/agent (1).py": FIRST,
    "hw/Cy_3/work.zip": zipped({"src/agent.py": FIRST}),
    "hw/Di_4/agent.py": CRASHES,
    "hw/Di_4/data.json": '{"<b>index": 99}',
    "hw\\Ed_5\\agent.py": "class P\n",
    "hw/Fay_6/agent.ipynb": "{}",
    "__MACOSX/hw/Di_4/agent.py": "junk",
}


def test_a_dry_run_says_who_is_entered_who_fails_and_who_is_missed(plylab):
    Path("class.zip").write_bytes(zipped(CLASS))
    code, _, err = plylab(
        "run tournament game=isolation_5x5 agents=class.zip/hw/*/agent.py:P --dry-run"
    )
    assert code == 0, err
    assert re.findall(r"from class.zip/hw/(\w+), which has (.*)", err) == [
        ("Bo_2", "agent (1).py"),
        ("Cy_3", "work.zip/src/agent.py"),
        ("Fay_6", "agent.ipynb"),
    ]
    assert re.findall(r"^  (\S+)", err, re.MULTILINE) == ["Di_4", "Ed_5", JOSE.replace(" ", "_")]
    assert re.findall(r"(\w+) failed to load: (\S+)", err) == [
        ("Ed_5", "class.zip/hw/Ed_5/agent.py:1:")
    ]


def test_a_zip_file_is_graded(plylab, browser_page):
    Path("class.zip").write_bytes(zipped(CLASS))
    command = WORDS.replace("agents.ref", "'agents=class.zip/**/agent*.py:P' agents.ref")
    code, _, err = plylab(f"{command} ray.workers=0 out=run")
    assert (code, re.findall(r"entered from (\S+),", err)) == (0, ["class.zip/hw/Fay_6"]), err
    standings = pd.read_csv("run/tables/tournament.1.csv", index_col="name").drop("ref")
    assert standings["path"][JOSE.replace(" ", "_")] == f"class.zip/hw/{JOSE}/agent.py"
    pages = {file.stem: file for file in Path("run/feedback").absolute().iterdir()}
    assert set(pages) == set(standings.index)
    assert len(pages) == 5

    games = load_run("run").games
    for name, file in pages.items():
        scores = pd.concat(
            [
                games["score"][games["agent_name"] == name],
                1 - games["score"][games["opponent_name"] == name],
            ]
        )
        text = file.read_text()
        assert f"You won {sum(scores == 1)}, drew 0 and lost {sum(scores == 0)}." in text
        assert not any(other[:4] in text for other in pages if other != name)
        assert ("IndexError" in text, "expected" in text) == (name[:2] == "Di", name[:2] == "Ed")
        listed = plylab(f"replay run agent.name={name} score=1").out.splitlines()[1:]
        assert len(listed) == sum(scores == 1)

    page = browser_page(pages["Di_4"], 390)
    trace = page.inner_text("pre")
    assert re.findall(r'"agent.py", line (\d), in (\w+)', trace) == [
        ("4", "choose"),
        ("6", "secret_helper"),
    ]
    assert '["<b>index"]' in trace
    assert "The agent forfeited (crash)" in page.inner_text(".status")
    assert page.evaluate("document.documentElement.scrollWidth") <= 390

    archives._unpacked.cache_clear()  # as in another process
    assert "30 of them done before" in plylab(f"{command} ray.workers=0 out=run").err
    Path("class.zip").unlink()
    assert "Identical" in plylab("reproduce run --trust ray.workers=0").out


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (zipped({"../agent.py": FIRST}), "lies outside it"),
        (zipped({"a/agent.py": "#" * 2**21}), "which is the limit"),
        (b"not a zip file", "cannot unpack class.zip"),
    ],
    ids=["outside", "large", "damaged"],
)
def test_an_unsafe_zip_file_is_refused(tmp_path, monkeypatch, content, message):
    monkeypatch.setattr(archives, "MAX_UNPACKED_BYTES", 2**20)
    (tmp_path / "class.zip").write_bytes(content)
    with pytest.raises(InputError, match=message):
        load_experiment("tournament", [f"agents={tmp_path}/class.zip/*/agent.py:P"])


def test_a_name_in_utf_8_that_does_not_say_so_is_read(tmp_path):
    (tmp_path / "a.zip").write_bytes(zipped({"Zo__/a.py": ""}).replace(b"Zo__", "Zoë".encode()))
    assert archives.through_zips(tmp_path / "a.zip/Zoë/a.py").is_file()


def test_a_run_that_was_begun_with_names_cut_short_keeps_them(plylab, monkeypatch):
    Path("class").mkdir()
    Path(f"class/{'x' * 40}.py").write_text(FIRST)
    command = (
        WORDS.replace("agents.ref", "'agents=class/*.py:P' agents.ref") + " ray.workers=0 out=run"
    )
    with monkeypatch.context() as patch:
        patch.setattr(submissions, "_LONGEST_NAME_BYTES", 36)
        assert plylab(command).code == 0
    assert plylab(f"{command} pairs=3").code == 0
    assert set(load_run("run").games["opponent_name"]) == {"x" * 36}


def test_a_late_submission_renames_nobody_and_a_second_file_is_remarked_on(plylab):
    command = WORDS.replace("agents.ref", "'agents=class/*/agent*.py:P' agents.ref")
    for names in (["ana/agent.py", "bo/agent.py"], ["bo/agent (1).py"]):
        for name in names:
            Path("class", name).parent.mkdir(parents=True, exist_ok=True)
            Path("class", name).write_text(FIRST)
        code, _, err = plylab(f"{command} ray.workers=0 out=run")
        assert code == 0, err
    assert "2 files were entered from bo" in err
    assert {file.stem for file in Path("run/feedback").iterdir()} == {"ana", "bo", "bo_agent_1_"}


def test_a_late_file_cannot_take_the_name_of_an_entry_in_the_run(tmp_path):
    for name in ("a b", "a_b"):
        (tmp_path / f"{name}.py").write_text(FIRST)
    early, late = f"{tmp_path}/a_b.py:P", f"{tmp_path}/a b.py:P"
    stored = {"studies": {"s": {"agents": {"a_b": {"player": early}}}}}
    (tmp_path / "config.yaml").write_text(json.dumps(stored))
    reading = Reading(Surroundings(out=tmp_path))
    entries = submissions.entries_of(reading, f"{tmp_path}/*.py:P", (), 9)
    assert entries == {"a_b": early, "a_b_2": late}


GRADESCOPE = "submission_7:\n  :submitters:\n  - :name: Ana\n  - :name: Bo\n"


@pytest.mark.parametrize(
    ("names", "doubled"),
    [
        ({"ana_101_201_agent.py": "ana", "bo_LATE_102_202_agent.py": "bo"}, []),
        ({"submission_7/agent.py": "Ana-Bo", "submission_8/agent.py": "submission_8"}, []),
        (
            {
                "ana_101_201_first.py": "ana_201_first",
                "ana_101_202_second.py": "ana_202_second",
                "bo_102_203_agent.py": "bo",
            },
            ["ana"],
        ),
        (
            {
                "Ana_1_assignsubmission_file/final.py": "Ana_final",
                "Ana_1_assignsubmission_file/draft.py": "Ana_draft",
                "Bo_2_assignsubmission_file/agent.py": "Bo",
            },
            ["Ana"],
        ),
    ],
    ids=["canvas", "gradescope", "two on canvas", "two on moodle"],
)
def test_a_course_sites_files_are_named_by_author_and_never_by_order(tmp_path, names, doubled):
    files = dict.fromkeys(names, FIRST) | {"submission_metadata.yml": GRADESCOPE}
    (tmp_path / "a.zip").write_bytes(zipped(files))
    reading = Reading(Surroundings())
    entries = submissions.entries_of(reading, f"{tmp_path}/a.zip/**/*.py:P", (), 9)
    assert entries == {name: f"{tmp_path}/a.zip/{file}:P" for file, name in names.items()}
    notes = "\n".join(reading.surroundings.folders.notes)
    assert re.findall(r"2 files were entered from (\w+)", notes) == doubled


@pytest.mark.slow
def test_a_gauntlet_may_have_a_thousand_entries(tmp_path):
    (tmp_path / "a.zip").write_bytes(zipped({f"s{number}.py": FIRST for number in range(1000)}))
    words = [f"agents={tmp_path}/a.zip/*.py:P", "agents.ref.depth=1", "game=tictactoe"]
    assert len(load_experiment("tournament", [*words, "gauntlet=ref"]).studies[0].cells) == 1000
    with pytest.raises(InputError, match="beside a gauntlet"):
        load_experiment("tournament", words)


@pytest.mark.slow
def test_a_long_gauntlet_has_standings_and_a_page_for_everyone(plylab):
    Path("a.zip").write_bytes(zipped({f"s{number}.py": FIRST for number in range(310)}))
    command = WORDS.replace("agents.ref", "'agents=a.zip/*.py:P' gauntlet=ref agents.ref")
    code, out, err = plylab(f"{command} pairs=1 ray.workers=0 out=run")
    assert (code, "of 311" in out) == (0, True), err
    assert pd.read_csv("run/tables/tournament.1.cross_table.csv").shape == (311, 2)
    assert len(list(Path("run/feedback").iterdir())) == 310


SINCE_2018 = """
from isolation.isolation import _WIDTH, Action
from sample_players import DataPlayer, GreedyPlayer, MinimaxPlayer, RandomPlayer

class Mixed(MinimaxPlayer):
    def get_action(self, state):
        [RandomPlayer, GreedyPlayer, MinimaxPlayer][state.ply_count % 3].get_action(self, state)

class P(DataPlayer):
    def get_action(self, state):
        assert (self.player_id, self.data, _WIDTH) == (state.player(), {"book": 1}, 11)
        assert self.context in (None, state.ply_count - 2) and not hasattr(self, "lost")
        assert (self.context is None) == (state.ply_count < 2) and not state.terminal_test()
        self.context = self.lost = state.ply_count
        self.queue.put(max(state.actions(), key=lambda a: state.result(a).locs[self.player_id]))
        while True:
            try:
                sum(range(100))
            except:
                pass

class Silent(DataPlayer):
    def get_action(self, state):
        while True:
            pass
"""


def test_an_agent_of_udacitys_course_since_2018_plays_until_it_is_stopped(plylab):
    Path("ana").mkdir()
    Path("ana/mine.py").write_text(SINCE_2018)
    Path("ana/data.pickle").write_bytes(pickle.dumps({"book": 1}))
    words = "run matches opening_plies=0 pairs=1 opponent=random ray.workers=0 agent.margin_ms=2000"
    on_its_board = (
        f"{words} game=isolation game.rows=9 game.cols=11 agent.time_ms=60 agent.clock=cpu"
    )
    assert plylab(f"{on_its_board} agent.player=ana/mine.py:P out=a").code == 0
    run = load_run("a")
    assert set(run.games["ending"]) == {"rules"}, run.games["fault_detail"].tolist()
    assert run.moves["move"].iat[0] == "k9"
    assert (
        plylab(f"{on_its_board} agent.time_ms=900 agent.player=ana/mine.py:Mixed out=d").code == 0
    )
    assert set(load_run("d").games["ending"]) == {"rules"}
    assert plylab(f"{on_its_board} agent.player=ana/mine.py:Silent out=b").code == 0
    assert set(load_run("b").games["fault"]) == {"timeout"}
    out = plylab(f"{words} game=isolation agent.player=ana/mine.py:P out=c").out
    assert "game.rows=9" in out
    assert set(load_run("c").games["agent_time_ms"]) == {150}
