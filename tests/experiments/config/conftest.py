from pathlib import Path

import pytest

from experiments.config.loading import load_experiment


@pytest.fixture
def files(tmp_path, monkeypatch):
    """Writes files, by their paths, into an empty working folder."""
    monkeypatch.chdir(tmp_path)

    def write(texts):
        for name, text in texts.items():
            Path(name).parent.mkdir(parents=True, exist_ok=True)
            Path(name).write_text(text)

    return write


@pytest.fixture(scope="session")
def cells():
    """Lists these factors of each of an experiment's cells."""

    def listed(experiment, *factors):
        every = [cell.factors for study in experiment.studies for cell in study.cells]
        return [
            tuple(map(cell.get, factors)) if factors[1:] else cell[factors[0]] for cell in every
        ]

    return listed


@pytest.fixture
def loaded(tmp_path):
    """Loads an experiment, and checks that its config alone gives the same."""

    def load(source, words="", **options):
        experiment = load_experiment(
            source, words.split() if isinstance(words, str) else words, **options
        )
        alone = tmp_path / ".alone"
        for name, text in {
            "config.yaml": experiment.config.encode(),
            **{
                f"plugins/{bundle.digest}/{name}": content
                for bundle in experiment.bundles.values()
                for name, content in bundle.saved_files.items()
            },
        }.items():
            (alone / name).parent.mkdir(parents=True, exist_ok=True)
            (alone / name).write_bytes(text)
        again = load_experiment(alone / "config.yaml", trust=True)
        assert again.config == experiment.config
        for one, other in zip(experiment.studies, again.studies, strict=True):
            assert sizes(one) == sizes(other)
        return experiment

    def sizes(study):
        return {cell.identity: study.trials_in(cell) for cell in study.cells}

    return load
