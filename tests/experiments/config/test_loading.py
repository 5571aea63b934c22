from pathlib import Path

import pytest
from hydra import compose, initialize

from experiments.config.composing.folders import packaged
from experiments.config.loading import load_experiment
from experiments.formats import position_files
from experiments.planning.trial_plan import trials_of
from search import InputError

MOBILITY = """\
description: Does mobility pay at equal time?
seed: 0
studies:
  mobility:
    kind: match                  # or search
    game: {name: isolation, rows: 5, cols: 6}
    agent: {time_ms: [1, 4], evaluator: [open, improved]}
    opponent: {depth: 3}
    pairs: 200
"""


@pytest.fixture
def load(tmp_path):
    def from_text(text, overrides="", encoding="utf-8", name="mine.yaml"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return load_experiment(tmp_path / name, overrides.split())

    return from_text


def levels(experiment, *factors):
    cells = [cell.factors for study in experiment.studies for cell in study.cells]
    found = [tuple(cell.get(name) for name in factors) for cell in cells]
    return list(dict.fromkeys(found if len(factors) > 1 else (level[0] for level in found)))


def searches(overrides):
    return load_experiment("searches", overrides.split())


def trials(experiment):
    return [t for study in experiment.studies for c in study.cells for t in trials_of(study, c)]


@pytest.mark.parametrize(
    ("overrides", "factor", "expected"),
    [
        ("agent.depth=2,3,2", "agent_depth", [2, 3]),
        ("agent.depth=range(1,4)", "agent_depth", [1, 2, 3]),
        ("+agent.depth=[1,null]", "agent_depth", [1, None]),
        ("agent.depth=010", "agent_depth", [10]),
        ("agent.nodes=1e3,2_000", "agent_nodes", [1000, 2000]),
        ("agent.time_ms=1,1.0,.5", "agent_time_ms", [1.0, 0.5]),
        (
            "game=incremental agent.params.noise=range(0,0.9,0.3)",
            "agent_params_noise",
            [0, 0.3, 0.6],
        ),
        ("game.rows=4,5 game=isolation", "game_rows", [4, 5]),
        ("game=tictactoe,isolation game.rows=4", "game_rows", [None, 4]),
        ("game=isolation_5x5,isolation", "game_cols", [5, 7]),
        ("game=tree game.leaves=[[3,5],[2,6.5]]", "game_leaves", ["[[3, 5], [2, 6.5]]"]),
        ("game=tree position=1,2/1", "position", ["1", "2/1"]),
        ("position=B2,b2,a1", "position", ["b2", "a1"]),
        ("seed=0,7", "seed", [0, 7]),
        ("guard.nodes=10,null", "guard_nodes", [10, None]),
        ("opening_plies=1,3", "opening_plies", [1, 3]),
        ("agent=random,greedy", "agent_algorithm", ["random", "alphabeta"]),
        ("agent.time_ms=null,1", "agent_deepening", [False, True]),
        ("game=mnk,isolation", "agent_evaluator", ["open_lines", "improved"]),
    ],
)
def test_any_key_can_be_an_axis(overrides, factor, expected):
    assert levels(searches(overrides), factor) == expected


def test_a_parameter_applies_to_the_evaluators_that_have_it():
    grid = searches("game=isolation agent.evaluator=open,aggressive agent.params.weight=1,3")
    assert levels(grid, "agent_evaluator", "agent_params_weight") == [
        ("open", None),
        ("aggressive", 1.0),
        ("aggressive", 3.0),
    ]


def test_a_whole_number_and_its_float_are_one_cell():
    words = "game=go game.komi={0} game.size={0} agent.depth=1"
    assert [trial.id for trial in trials(searches(words.format("5")))] == [
        trial.id for trial in trials(searches(words.format("5.0")))
    ]


def test_a_users_file(load):
    experiment = load(MOBILITY, "opponent.depth=2")
    assert (experiment.name, experiment.studies[0].trial_count) == ("mine", 800)
    assert levels(experiment, "opponent_depth", "agent_ties", "opening_plies") == [(2, "random", 2)]
    assert levels(load(MOBILITY, "game=mnk,isolation ~agent.evaluator"), "game_cols") == [6]
    assert levels(load(MOBILITY, "~opponent.depth"), "opponent_depth") == [None]


def test_a_file_named_like_a_packaged_one_is_still_the_users(load):
    assert [study.name for study in load(MOBILITY, name="quickstart.yaml").studies] == ["mobility"]


def test_a_file_can_build_on_packaged_experiments(load):
    assert [study.name for study in load("defaults: [searches]\n" + MOBILITY).studies] == [
        "searches",
        "mobility",
    ]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be"])
def test_a_file_saved_on_windows(load, encoding):
    windows = load(
        "# é\r\n\r\n" + MOBILITY.replace("\n", "\r\n"), encoding=encoding, name="ä b.yml"
    )
    assert windows.studies == load(MOBILITY).studies


@pytest.mark.parametrize(
    "axis", ["[2, 3, 4]", "2,3,4", "2, 3, 4", "range(2,5)", '["range(2,4)", 4]']
)
def test_ways_to_write_an_axis(load, axis):
    text = f"studies:\n  a:\n    kind: search\n    agent:\n      depth: {axis}\n"
    assert levels(load(text), "agent_depth") == [2, 3, 4]


def test_anchors_and_lists_of_agents(load):
    text = """
studies:
  a: &base {kind: search, agent: [{depth: 1}, {nodes: 5, deepening: no}]}
  b: {<<: *base, seed: 4}
"""
    assert levels(load(text), "agent_depth", "agent_deepening", "agent_nodes", "seed") == [
        (1, False, None, 0),
        (None, False, 5, 0),
        (1, False, None, 4),
        (None, False, 5, 4),
    ]


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("pairs: 200", "pair: 200", r":9: unknown key pair; did you mean pairs\?"),
        ("pairs: 200", "pairs: 0", ":9: pairs=0 must be"),
        ("pairs: 200", "repeats: 2", ":9: repeats is not for a study of kind match"),
        ("pairs: 200", "pairs: 2\n    pairs: 3", ":10: pairs is given twice"),
        ("depth: 3", "depht: 3", ":8: unknown key opponent.depht; did you mean opponent.depth"),
        ("depth: 3", "depth: 0", ":8: opponent.depth=0"),
        ("depth: 3", "depth: 2,3", ":8: inside {...} a comma ends a value"),
        ("depth: 3", "depth: range(1,4)", ":8: inside {...} a comma ends a value"),
        ("depth: 3", "depth: '${oc.env:HOME}'", ":8: .* is not supported"),
        ("depth: 3", "depth: !!python/name:os.system ''", ":8: YAML tags"),
        ("improved]", "improvd]", ":7: agent.evaluator: .* did you mean 'improved'"),
        ("rows: 5", "rows: 50", ":6: game.rows=50"),
        ("kind: match", "kind: matches", ":5: kind: .* did you mean 'match'"),
        ("kind: match", "knd: match", ":4: study mobility needs `kind"),
        ("  mobility:", "  ../up:", ":4: study name"),
        ("seed: 0", "sede: 0", ":2: unknown key sede; did you mean seed"),
        ("seed: 0", "kind: match", ":2: kind belongs in a study"),
        ("seed: 0", "repeats: 3", ":2: repeats is not for a study of kind match"),
        ("    pairs", "\tpairs", ":9: bad YAML.*not tabs"),
    ],
)
def test_an_error_in_a_file_names_its_line(load, old, new, message):
    with pytest.raises(InputError, match="mine.yaml" + message):
        load(MOBILITY.replace(old, new))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "a0: &a0 [1, 1]\n"
            + "".join(f"a{n}: &a{n} [{', '.join([f'*a{n - 1}'] * 9)}]\n" for n in range(1, 12)),
            "with aliases expanded",
        ),
        ("a: " + "[" * 200 + "]" * 200, "nested more than"),
        ("a: &a [*a]", "has no &a"),
        ("#" * (17 * 2**20), "larger than the limit"),
        ("", "expected keys and values"),
        ("seed: 1", "no studies"),
    ],
    ids=["aliases", "nesting", "cycle", "size", "empty", "no studies"],
)
def test_files_past_the_limits_are_refused(load, text, message):
    with pytest.raises(InputError, match=message):
        load(text)


def test_an_override_sets_the_studies_that_have_a_use_for_it():
    changes = ["pairs=3", "game.branching=5", "studies.pruning.repeats=2", "~studies.wide_trees"]
    studies = {study.name: study for study in load_experiment("quickstart", changes).studies}
    assert (studies["evaluators"].samples, studies["pruning"].samples) == (3, 2)
    assert {cell.factors["game_branching"] for cell in studies["pruning"].cells} == {5}
    assert "wide_trees" not in studies


@pytest.mark.parametrize("name", packaged("experiment"))
@pytest.mark.slow
def test_the_resolved_config_gives_the_same_studies(load, name):
    original = load_experiment(name)
    again = load(original.config)
    assert (again.studies, again.config, again.out) == (
        original.studies,
        original.config,
        original.out,
    )


def test_positions_come_from_a_file_and_go_into_the_config(load, tmp_path):
    lines = '# openings\r\nB2A1 -1\r\n\r\nb2 c3  draw\r\n"a1",b2\r\nb2a1\tagain\r\n'
    (tmp_path / "start é.txt").write_text(lines, "utf-16")
    experiment = load("studies: {a: {kind: search, positions: start é.txt}}")
    assert [trial.position for trial in trials(experiment)] == ["b2a1", "b2c3", "a1"]
    (tmp_path / "start é.txt").unlink()
    assert trials(load(experiment.config)) == trials(experiment)


@pytest.mark.parametrize(
    ("line", "message"),
    [("b2b2", "is not legal"), ("b2a1 c3", "more moves, or another column"), ("4453", "cells")],
)
def test_a_bad_position_in_a_file_names_its_line(load, tmp_path, line, message):
    (tmp_path / "p.txt").write_text(f"a1\n{line}\n")
    with pytest.raises(InputError, match=f"p.txt:2: .*{message}"):
        load("studies: {a: {kind: search, positions: p.txt}}")


def test_the_default_folder_follows_the_config_and_not_the_workers():
    assert searches("seed=1").out == searches("seed=1 ray.workers=0").out != searches("seed=2").out


@pytest.mark.filterwarnings("ignore:The version_base parameter")  # which Hydra 1.3 needs
def test_a_callers_own_hydra_is_left_alone():
    with initialize(version_base="1.3"):
        assert searches("seed=1").name == "searches"
        assert compose(overrides=["+theirs=1"]).theirs == 1


def test_trials_are_named_by_content_and_seeded_without_the_agent():
    base = "game=isolation opening_plies=3 "
    small = trials(searches(base + "agent.depth=2 repeats=3"))
    large = trials(searches(base + "agent.depth=1,2 repeats=5"))
    assert small == large[5:8]
    assert len({trial.id for trial in large}) == 10
    assert [trial[2:] for trial in large[:5]] == [trial[2:] for trial in large[5:]]
    assert not {trial.seed for trial in small} & {
        trial.seed for trial in trials(searches(base + "seed=1"))
    }


def test_openings_are_distinct_until_they_run_out():
    openings = [trial.position for trial in trials(load_experiment("matches", ["pairs=80"]))]
    assert len(set(openings[:72])) == 72
    assert openings[72:] == openings[:8]


def test_the_quickstart_is_as_large_and_varied_as_promised():
    quickstart = load_experiment("quickstart")
    count = {
        kind: sum(s.trial_count for s in quickstart.studies if s.trial_kind == kind)
        for kind in ("search", "match")
    }
    assert count["search"] >= 5000
    assert 2 * count["match"] >= 5000
    for factor in ("game_branching", "agent_depth", "agent_time_ms", "agent_evaluator"):
        assert len(levels(quickstart, factor)) > 3


def test_too_many_positions_are_refused(load, tmp_path):
    (tmp_path / "p.txt").write_text("a1\n" * 100_001)
    with pytest.raises(InputError, match="over the limit of 100,000"):
        load("studies: {a: {kind: search, positions: p.txt}}")


@pytest.mark.parametrize(("yaml_word", "ours"), [(".inf", "inf"), ("-.Inf", "-inf")])
def test_infinity_may_be_written_as_yaml_writes_it(load, yaml_word, ours):
    study = "studies: {a: {kind: search, agent: {algorithm: mtdf, first_guess: %s}}}"
    assert load(study % yaml_word).studies == load(study % ours).studies


def test_a_config_is_read_once_and_each_cell_then_has_its_plugins_bundles(files, monkeypatch):
    study = "{kind: tune, game: connect4, positions: p.txt, pairs: 1, validation_pairs: 1, "
    study += "agent: {depth: [1, 2], evaluator: 'e.py:score'}, opponent: '${agent}', "
    study += "opponent.depth: 1}"
    evaluator = "def score(game, state):\n    return 0\n"
    files({"a.yaml": f"studies: {{s: {study}}}", "p.txt": "1\n2\n", "e.py": evaluator})
    reads, usual = [], position_files.read_text
    monkeypatch.setattr(position_files, "read_text", lambda *args: reads.append(1) or usual(*args))
    experiment = load_experiment("a.yaml")
    (tuning,) = experiment.studies
    candidate = tuning.make_cell({"agent.depth": 1}, tuning.cells[0].stage)
    codes = [plugin.code for cell in (*tuning.cells, candidate) for plugin in cell.plugins]
    assert [code is experiment.bundles["e.py"] for code in codes] == [True] * 6
    assert len(reads) == 1


def test_a_plugin_game_keeps_its_positions_once_it_is_bundled(files):
    files({"p.txt": "roll\n"})
    game = Path(__file__).parents[2] / "data" / "pig.py"
    experiment = searches(f"game={game}:Pig agent.depth=1 positions=p.txt repeats=2")
    assert len(trials(experiment)) == 2


def test_each_study_of_a_runs_config_can_be_loaded_alone(load):
    text = "studies: {a: {kind: match}, b: {kind: match, position: a1}}"
    kept = load(text, "opening_balance=3").config
    assert levels(load(kept, "studies=b"), "position", "opening_balance") == [("a1", None)]
    assert levels(load(kept, "studies=a"), "position", "opening_balance") == [(None, 3)]
