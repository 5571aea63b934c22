"""The table of keys is all that a plain key needs."""

from pathlib import Path

import pytest

from analysis.runs.format import STUDY_FACTORS
from analysis.wording import factor_of, key_of
from experiments.config.keys import KINDS, RUN_KEYS, STUDY_KEYS, ConfigKey
from experiments.config.loading import load_experiment
from search import InputError
from search.validation import whole_numbers

TUNING = {
    "studies": {
        "t": {"kind": "tune", "agent": {"depth": [1, 2]}, "validation_pairs": 2, "pairs": 2}
    }
}
OF_KIND = {"search": "searches", "match": "matches", "tournament": "tournament", "tune": TUNING}


@pytest.mark.parametrize("is_axis", [False, True])
def test_one_entry_is_read_checked_written_back_and_listed(is_axis, monkeypatch, loaded, plylab):
    before = load_experiment("matches")
    entry = ConfigKey("A new key", whole_numbers(1, 9), 5, kinds=("match",), is_axis=is_axis)
    monkeypatch.setitem(STUDY_KEYS, "patience", entry)

    unset = loaded("matches")
    assert unset.studies[0].cells[0].identity == before.studies[0].cells[0].identity
    assert "patience: 3" in loaded("matches", "patience=3").config
    with pytest.raises(InputError, match="patience=10 must be from 1 to 9"):
        loaded("matches", "patience=10")
    with pytest.raises(InputError, match="patience is not for a study of kind search"):
        loaded("searches", "patience=3")
    with pytest.raises(InputError, match="did you mean patience"):
        loaded("matches", "patiense=3")
    assert "A new key" in plylab("list").out
    if is_axis:
        (study,) = loaded("matches", "agent.depth=2,3 patience=${agent.depth}").studies
        assert [cell.factors["patience"] for cell in study.cells] == [2, 3]
    else:
        with pytest.raises(InputError, match="takes one value"):
            loaded("matches", "patience=2,3")


@pytest.mark.parametrize("name", [name for name, key in STUDY_KEYS.items() if key.kinds != KINDS])
def test_a_key_is_refused_by_each_kind_of_study_that_lacks_it(name):
    for kind in set(KINDS) - set(STUDY_KEYS[name].kinds):
        with pytest.raises(InputError, match=f"{name} is not for a study of kind {kind}"):
            load_experiment(OF_KIND[kind], [f"{name}=1"])


def test_every_axis_has_its_column_in_the_format():
    axes = [name for name, key in STUDY_KEYS.items() if key.is_axis]
    assert set(map(factor_of, axes)) <= set(STUDY_FACTORS)
    assert [key_of(factor_of(name)) for name in axes] == axes


def test_the_manual_has_every_key():
    manual = "".join(page.read_text() for page in Path(__file__).parents[3].glob("docs/*.md"))
    assert [name for name in STUDY_KEYS | RUN_KEYS if f"`{name}`" not in manual] == []
