from pathlib import Path

import pytest
from omegaconf import OmegaConf

from search import InputError

BASE = "studies:\n  s: {kind: search, game: isolation, agent: {depth: 2, ordering: static}}\n"
SCORE = "def score(game, state):\n    return {}\n"


def test_a_file_builds_on_its_neighbour_and_studies_merge(files, loaded, cells):
    child = "defaults: [base, _self_]\nseed: 3\nstudies:\n  s: {agent: {depth: 4}}\n"
    files({"a/base.yml": BASE, "a/child.yaml": child})
    assert cells(loaded("a/child.yaml"), "seed", "agent_depth", "agent_ordering") == [
        (3, 4, "static")
    ]


def test_the_later_file_wins_however_each_writes_the_key(files, loaded, cells):
    dotted = "studies: {s: {kind: search, agent.depth: 2}}"
    files(
        {"base.yaml": dotted, "child.yaml": "defaults: [base]\nstudies: {s: {agent: {depth: 4}}}"}
    )
    assert cells(loaded("child.yaml"), "agent_depth") == [4]


@pytest.mark.parametrize("later", ["agent: {depth: '???'}", "agent.depth: '???'"])
def test_a_missing_value_replaces_none(files, loaded, cells, later):
    files({"base.yaml": BASE, "child.yaml": f"defaults: [base]\nstudies: {{s: {{{later}}}}}"})
    assert cells(loaded("child.yaml"), "agent_depth") == [2]


def test_a_merged_key_has_the_line_of_the_file_that_set_it_last(files, loaded):
    files({"base.yaml": BASE, "child.yaml": "defaults: [base]\nstudies: {s: {agent: {depth: 0}}}"})
    with pytest.raises(InputError, match=r"child\.yaml:2: agent\.depth=0"):
        loaded("child.yaml")


def test_keys_at_the_top_apply_as_overrides_do(files, loaded, cells):
    usual = "# @package _global_\ndefaults:\n  - matches\n  - override /game: isolation_5x5\n"
    usual += "  - override /opponent: greedy\n  - _self_\nseed: 7\nagent:\n  depth: 3\n"
    files({"usual.yaml": usual, "wider.yaml": BASE + "game: {rows: 4}\nagent: {depth: 5}\n"})
    factors = "game_rows", "agent_depth", "opponent_depth", "seed"
    assert cells(loaded("usual.yaml"), *factors) == [(5, 3, 1, 7)]
    assert cells(loaded("usual.yaml", "game=mnk agent.depth=2 opponent=random"), *factors) == [
        (4, 2, None, 7)
    ]
    assert cells(loaded("wider.yaml"), "game_rows", "agent_depth", "agent_ordering") == [
        (4, 5, "static")
    ]


@pytest.mark.parametrize(
    "defaults",
    ["[isolation_tournament, _self_]", "[_self_, isolation_tournament]", "isolation_tournament"],
)
def test_a_study_that_states_its_kind_again_replaces_and_says_so(files, loaded, cells, defaults):
    study = "{kind: tournament, agents: {shallow: {depth: 1}, deep: {depth: 2}}}"
    files({"mine.yaml": f"defaults: {defaults}\nstudies:\n  isolation: {study}\n"})
    experiment = loaded("mine.yaml")
    assert cells(experiment, "game", "agent_name", "agent_time_ms") == [("tictactoe", "deep", None)]
    (note,) = experiment.notes
    assert "mine.yaml:3: the study isolation states its kind again" in note
    assert experiment.description == ""


def test_an_inherited_study_can_be_changed_or_dropped(files, loaded):
    files(
        {
            "mine.yaml": "defaults: [depth_wins]\n"
            "studies: {depth_on_trees: {pairs: 2}, depth_on_isolation: null}"
        }
    )
    assert [(study.name, study.trial_count) for study in loaded("mine.yaml").studies] == [
        ("depth_on_trees", 42)
    ]


@pytest.mark.parametrize(
    "words", ["experiment=tree_size", "+experiment=tree_size", "experiment=glob(tree_s*)"]
)
def test_an_experiment_by_its_group_is_the_same_run(loaded, words):
    assert loaded(None, words).out == loaded("tree_size").out


def test_several_experiments_make_one_run(loaded):
    both = loaded(None, "experiment=depth_wins,quickstart studies=glob(depth_on_trees*) pairs=2")
    assert [(study.name, study.trial_count) for study in both.studies] == [
        ("depth_on_trees_depth_wins", 42),
        ("depth_on_trees_quickstart", 36),
    ]


def test_a_preset_is_named_globbed_or_given_by_path_and_finds_its_own_files(files, loaded, cells):
    files(
        {
            "conf/agent/base.yaml": "depth: 3\nnodes: ${mul:${.depth},10}\n",
            "conf/agent/strong.yaml": "\ufeff# Mine\ndefaults: [base]\nevaluator: own.py:score\n",
            "conf/own.py": SCORE.format(1),
            "own.py": SCORE.format(2),
        }
    )
    for experiment in (
        loaded("matches", "opponent=conf/agent/strong.yaml"),
        loaded("matches", "opponent=glob(str*)", config_dirs=["conf"]),
    ):
        assert cells(experiment, "opponent_nodes", "opponent_evaluator") == [(30, "own.py:score")]
        assert [bundle.source for bundle in experiment.bundles.values()] == [
            SCORE.format(1).encode()
        ]
        assert ("conf/agent/base.yaml", "opponent") in [
            (str(Path(file).absolute().relative_to(Path.cwd())), key)
            for file, key in experiment.config_files
        ]
    assert cells(loaded("searches", "game=glob(isolation*)"), "game_rows") == [7, 5]


def test_a_name_that_shadows_a_packaged_one_is_never_silent(files, loaded, cells):
    files(
        {
            "conf/agent/greedy.yaml": "depth: 2",
            "conf/game/isolation.yaml": "name: isolation\nrows: 4",
            "conf/mine.yaml": "studies: {s: {kind: search, game: isolation, agent: greedy}}",
            "conf/experiment/matches.yaml": "defaults: [matches, _self_]\npairs: 3",
        }
    )
    beside, given = loaded("conf/mine.yaml"), loaded("conf/mine.yaml", config_dirs=["conf"])
    assert cells(beside, "game_rows", "agent_depth") == [(7, 1)]
    assert cells(given, "game_rows", "agent_depth") == [(4, 2)]
    assert ["is not used" in note for note in beside.notes] == [True, True]
    assert ["takes the place" in note for note in given.notes] == [True, True]
    for source, words in [
        ("matches", ""),
        (None, "experiment=matches"),
        ("conf/experiment/matches.yaml", ""),
    ]:
        assert loaded(source, words, config_dirs=["conf"]).studies[0].samples == 3


def test_a_mandatory_value_must_be_given(files, loaded, cells):
    study = "studies:\n  s:\n    kind: search\n    game: ???\n    agent:\n      depth: ???\n"
    files({"mine.yaml": "out: ???\n" + study})
    for words, message in [
        ("", ":1: out must"),
        ("out=a", ":5: game must"),
        ("out=a game=mnk", ":7: agent.depth must"),
    ]:
        with pytest.raises(InputError, match=f"mine.yaml{message} be given"):
            loaded("mine.yaml", words)
    assert cells(loaded("mine.yaml", "out=a game=mnk agent.depth=1,2"), "agent_depth") == [1, 2]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("defaults:\n  - bsae\n", ":2: defaults: unknown config 'bsae'; did you mean"),
        ("defaults:\n  - base\n  - agent: gredy\n", ":3: agent: .* did you mean 'greedy'"),
        ("defaults:\n  - base\n  - agent: ???\n", ":1: defaults: You must specify 'agent'"),
        ("defaults: [mine]", ":1: mine.yaml lists itself"),
        ("defaults: [circle]", "circle"),
        ("defaults: [wide0]", "more than 1,000 files"),
        ("defaults: {base: 1}", ":1: defaults must be a list"),
        ("defaults: [[base]]", ":1: each entry"),
        ("defaults: [base, _self_, _self_]", ":1: defaults: Duplicate _self_"),
        ("defaults:\n  - base\n  - agent: ${spy:1}\n", ":3: .* is not supported"),
        ("defaults:\n  - base\n  - override hydra/launcher: joblib\n", ":3: .*docs/slurm.md"),
        ("defaults: [base]\nseed: ${spy:1}\n", ":2: .* is not supported"),
        ("defaults: [base]\nout: ${spy:1}\n", ":2: .* is not supported"),
        ("defaults: [base]\nx: spy\nseed: ${${x}:1}\n", ":3: .* cannot be read"),
        (
            "defaults: [base]\nagnet: {depth: 1}\n",
            ":2: unknown key agnet.depth; did you mean agent.depth",
        ),
        ("defaults: [base]\nxylophone: 1\n", ":2: unknown key xylophone; `plylab list`"),
        ("defaults: [base]\nagent: {depth: ${seed}}\n", ":2: bad YAML.*in quotes"),
    ],
)
@pytest.mark.filterwarnings("ignore:register_new_resolver")  # which OmegaConf 2.3 needs
def test_a_bad_file_names_its_line_and_calls_nothing(files, loaded, text, message):
    files(
        {
            "base.yaml": BASE,
            "mine.yaml": text,
            "circle.yaml": "defaults: [round]",
            "round.yaml": "defaults: [circle]",
        }
    )
    files(
        {f"wide{n}.yaml": f"defaults: [wide{n + 1}, wide{n + 1}]" for n in range(30)}
        | {"wide30.yaml": "seed: 1"}
    )
    calls = []
    OmegaConf.register_new_resolver("spy", calls.append, replace=True)
    try:
        with pytest.raises(InputError, match=message):
            loaded("mine.yaml")
    finally:
        OmegaConf.clear_resolver("spy")
    assert not calls


def test_hydras_own_keys(files, loaded, cells):
    hydra = "hydra:\n  run:\n    dir: out/${now:%H}\n"
    hydra += "  sweeper:\n    params:\n      +agent.depth: 1,2,3\n"
    files({"mine.yaml": "defaults:\n  - override hydra/job_logging: none\n" + hydra + BASE})
    assert cells(experiment := loaded("mine.yaml"), "agent_depth") == [1, 2, 3]
    assert experiment.notes == (
        "note: mine.yaml:5: hydra.run.dir has no effect; the run folder is set by out",
    )


@pytest.mark.slow
def test_the_project_that_init_writes_runs_and_is_never_overwritten(plylab, contents):
    command = plylab("init 'my project'").out.splitlines()[-1].removeprefix("  plylab ")
    assert "my project/agent/mine.yaml" in plylab(f"{command} --info").out
    assert "agent=mine" in plylab("list --config-dir 'my project'").out
    assert plylab("search --config-dir 'my project' game=isolation agent=mine").code == 0
    assert plylab(f"{command} pairs=2 ray.workers=0 out=run").code == 0
    Path("my project/my_eval.py").write_text("edited")
    before = contents("my project")
    assert plylab("init 'my project'").code == 2
    assert contents("my project") == before
    assert plylab("reproduce run --trust ray.workers=0").code == 0


@pytest.mark.parametrize("words", ["matches agent=need", "matches opponent=need", "listed"])
def test_a_missing_value_in_a_preset_must_be_given(files, loaded, cells, words):
    listed = "defaults: [/agent: need]\nstudies: {s: {kind: search}}"
    files({"c/agent/need.yaml": "depth: ???", "c/experiment/listed.yaml": listed})
    source, *overrides = words.split()
    side = "opponent" if "opponent" in words else "agent"
    with pytest.raises(InputError, match=f"{side}.depth must be given"):
        loaded(source, overrides, config_dirs=["c"])
    given = loaded(source, [*overrides, f"{side}.depth=3"], config_dirs=["c"])
    assert cells(given, f"{side}_depth") == [3]


def test_a_copy_of_the_agent_follows_the_sweep_though_a_defaults_list_has_the_group(
    files, loaded, cells
):
    files({"a.yaml": "defaults: [/agent: greedy, /opponent: random]\nstudies: {s: {kind: match}}"})
    experiment = loaded("a.yaml", "agent.depth=1,3 opponent=${agent}")
    assert cells(experiment, "agent_depth", "opponent_depth") == [(1, 1), (3, 3)]


def test_a_group_in_a_package_can_be_overridden(files, loaded, cells):
    files({"a.yaml": "defaults: [/agent@studies.s.agent: greedy]\nstudies: {s: {kind: search}}"})
    assert cells(loaded("a.yaml"), "agent_algorithm") == ["alphabeta"]
    assert cells(loaded("a.yaml", "agent@studies.s.agent=random"), "agent_algorithm") == ["random"]


def test_a_studys_key_that_the_top_replaces_draws_a_note(files, loaded):
    files(
        {
            "a.yaml": "defaults: [/agent: greedy]\n" + BASE,
            "b.yaml": "defaults: [depth_wins]\npairs: 2",
        }
    )
    assert "agent.depth of the study s is replaced by agent" in loaded("a.yaml").notes[0]
    assert not loaded("b.yaml").notes
