"""Each built-in claim has all its pieces, and one that is missing is named."""

import inspect
import re
from importlib import resources

import pytest
import yaml

from analysis.claims import built_in, module_of
from analysis.facts import fact
from analysis.report.claims import built_in as worded
from analysis.report.claims.texts import SHARED_CLAUSES
from analysis.report.phrasing import clauses
from analysis.vocabulary import CLAIM_IDS

EXPERIMENTS = resources.files("conf") / "experiment"


@pytest.mark.parametrize("package", [built_in, worded])
def test_each_module_is_of_a_listed_claim(package):
    names = {file.name.removesuffix(".py") for file in resources.files(package).iterdir()}
    unlisted = {name for name in names if not name.startswith("_")} - set(CLAIM_IDS)
    assert not unlisted, "add these to CLAIM_IDS in analysis/vocabulary.py"


@pytest.mark.parametrize("claim_id", CLAIM_IDS)
def test_a_claim_has_words_for_just_the_facts_that_it_finds(claim_id):
    source = inspect.getsource(module_of(claim_id, built_in.__name__))
    words = module_of(claim_id, worded.__name__)
    assert callable(words.charts)
    found = set(re.findall(r'\bfact\(\s*"(\w+)"', source))
    assert not found - {*words.TEXT.clauses, *SHARED_CLAUSES}, "add these to TEXT.clauses"
    assert not [kind for kind in words.TEXT.clauses if f'"{kind}"' not in source], "never found"


@pytest.mark.parametrize("claim_id", CLAIM_IDS)
def test_a_claim_has_an_experiment_that_is_part_of_all(claim_id):
    assert (EXPERIMENTS / f"{claim_id}.yaml").is_file(), f"write conf/experiment/{claim_id}.yaml"
    included = yaml.safe_load((EXPERIMENTS / "all.yaml").read_text())["defaults"]
    assert claim_id in included, f"add {claim_id} to conf/experiment/all.yaml"


def test_a_missing_piece_is_named():
    with pytest.raises(LookupError, match=r"needs the file analysis/claims/built_in/novel\.py"):
        module_of("novel", built_in.__name__)
    with pytest.raises(LookupError, match="'novel' has no words"):
        clauses([fact("novel")], SHARED_CLAUSES)
