"""Every packaged experiment runs, and the full report opens in a browser."""

import dataclasses
import json
import re
import shlex

import pytest

import analysis
from analysis import check_claims, load_run, plot, summarize
from analysis.vocabulary import CLAIM_IDS
from experiments import run
from experiments.config.composing.folders import packaged
from experiments.config.loading import load_experiment

pytestmark = pytest.mark.slow

HYPOTHESES = 4  # those of `chance`, which come first
SMOKE = ["scale=0.001", "guard.nodes=2e6"]


@pytest.fixture(scope="module")
def everything(tmp_path_factory):
    return run("all", [*SMOKE, "ray.workers=0", f"out={tmp_path_factory.mktemp('all')}"])


@pytest.fixture(scope="module")
def claims(everything):
    return json.loads((everything / "claims.json").read_text())


def test_all_gives_every_claim_a_verdict_and_no_trial_fails(everything, claims):
    assert tuple(claim["id"] for claim in claims[HYPOTHESES:]) == CLAIM_IDS
    assert {claim["id"] for claim in claims if claim["verdict"] == "holds"} >= {
        *("tree_size", "exponential_growth", "deepening_cost"),
        *("pruning_exact", "pruning_bounds", "perfect_play_draws"),
    }
    rows = load_run(everything)
    assert rows.searches["error"].isna().all()
    assert rows.games["error"].isna().all()
    page = re.sub(
        r'"data:[^"]+"|(?s:<script.*?</script>)', "", (everything / "report.html").read_text()
    )
    assert not re.search(r"\b(nan|NaN|None|inf|&lt;NA)\b", page)


@pytest.mark.parametrize("name", sorted(set(packaged("experiment")) - {"all", "quickstart"}))
def test_each_experiment_runs_alone(rows_of, name):
    rows = rows_of(name, " ".join(SMOKE))
    assert rows.trials_done == rows.trials_planned > 0
    assert rows.searches["error"].isna().all()
    assert rows.games["error"].isna().all()
    if name in CLAIM_IDS:
        assert list(check_claims(rows)) == [name]


def test_a_claims_command_plans_just_its_trials(everything, claims, monkeypatch):
    def cells(experiment, claim_id):
        studies = [study for study in experiment.studies if claim_id in study.claims]
        return [(cell.identity, study.samples) for study in studies for cell in study.cells]

    whole = load_experiment("all", ["seed=3", "scale=0.5"])
    assert whole.commands["pathology"] == "plylab run pathology seed=3 scale=0.5"
    _, _, name, *overrides = shlex.split(whole.commands["time_wins"])
    assert cells(load_experiment(name, overrides), "time_wins") == cells(whole, "time_wins")

    monkeypatch.chdir(everything)  # the guard was changed, so these start from the stored config
    (command,) = (claim["command"] for claim in claims if claim["id"] == "pathology")
    _, _, name, *overrides = shlex.split(command)
    again = load_experiment(name, overrides)
    assert cells(again, "pathology") == cells(load_experiment("all", SMOKE), "pathology")
    assert len(again.studies) == 2


def test_a_notebook_gets_the_reports_numbers_and_figures(everything, claims):
    rows = load_run(everything)
    checked = check_claims(rows)
    assert [[part.measurement for part in claim.parts] for claim in checked.values()] == [
        [part["measurement"] for part in claim["parts"]] for claim in claims
    ]
    (figure,) = checked["tree_size"].figures()
    assert (figure.axes[0].get_yscale(), figure._repr_png_()[1:4]) == ("log", b"PNG")
    games = rows.games.query("study == 'depth_on_isolation' and game_rows == 5")
    assert (
        summarize(games)["score"].tolist() == games.groupby("agent_depth")["score"].mean().tolist()
    )
    assert plot(games)[0].axes[0].get_xlabel() == "depth (plies)"
    with pytest.raises(ValueError, match=r"run\.searches or run\.games"):
        summarize(rows.moves)


def test_the_report_in_a_browser(everything, browser_page):
    page = browser_page(everything / "report.html", width=380)
    assert all(page.locator(f"details.section#{name}").count() == 1 for name in CLAIM_IDS)
    assert page.evaluate("[...document.images].filter(it => !it.naturalWidth).length") == 0
    assert page.evaluate("document.documentElement.scrollWidth") <= 380
    page.click("nav a[href='#pathology']")
    page.wait_for_selector("#pathology[open]")
    for claim_id in CLAIM_IDS:
        assert page.locator(f"#{claim_id} :is(.formula, .command)").count() == 2
    assert page.pdf().startswith(b"%PDF")


def with_new_key(rows, value, changes_value):
    entry = {"type": "int", "default": 0, "changes_value": changes_value}
    manifest = rows.manifest | {"settings": rows.manifest["settings"] | {"agent_novel": entry}}
    return dataclasses.replace(
        rows,
        searches=rows.searches.assign(agent_novel=value),
        games=rows.games.assign(agent_novel=value, opponent_novel=value),
        manifest=manifest,
    )


def test_no_claim_takes_the_rows_of_a_new_key_or_algorithm_for_its_own(everything):
    def check_claims(rows):  # a hypothesis is about its study, whatever that has
        return [name for name in analysis.check_claims(rows) if name in CLAIM_IDS]

    rows = load_run(everything)
    assert tuple(check_claims(with_new_key(rows, 0, changes_value=True))) == CLAIM_IDS
    assert not check_claims(with_new_key(rows, 1, changes_value=True))
    # That a key changes no value is the very thing that this claim puts to the test.
    assert list(check_claims(with_new_key(rows, 1, changes_value=False))) == ["pruning_exact"]
    renamed = {
        frame: rows[frame].assign(agent_algorithm="novel") for frame in ("searches", "games")
    }
    assert not check_claims(dataclasses.replace(rows, **renamed))
