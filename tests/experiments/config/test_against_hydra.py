"""Our cells are the jobs of Hydra's own multirun, given the same files and overrides."""

import json
import subprocess
import sys

import pytest

FILES = {
    "conf/config.yaml": """
defaults:
  - game: small
  - agent: weak
  - agent@opponent: weak
  - budget: short
  - optional extras: ${budget}
  - _self_
  - experiment: null
seed: 1
margin: 1
studies: {play: {kind: match, pairs: 7, opening_plies: 1}}
""",
    "conf/game/small.yaml": "name: isolation\nrows: 4\ncols: ${.rows}\n",
    "conf/game/wide.yaml": "defaults: [small, _self_]\ncols: 6\n",
    "conf/game/first.yaml": "defaults: [_self_, small]\nrows: 6\n",
    "conf/agent/weak.yaml": "depth: 1\n",
    "conf/agent/strong.yaml": "defaults: [weak]\ndepth: 5\nordering: static\n",
    "conf/agent/strong_table.yaml": "defaults: [strong]\ntable_mb: ${mul:${.depth},2}\n",
    "conf/budget/short.yaml": "# @package studies.play\nopening_plies: 2\njudge: true\n",
    "conf/budget/long.yaml": "# @package _global_\nagent: {nodes: 900}\nseed: 5\n",
    "conf/extras/long.yaml": "# @package opponent\nquiescence: 2\n",
    "conf/experiment/ladder.yaml": """# @package _global_
defaults:
  - override /agent: strong
  - override /game: wide
  - _self_
opponent:
  depth: ${add:${agent.depth},${margin}}
studies:
  play:
    pairs: ${mul:${agent.depth},10}
""",
    "conf/experiment/swept.yaml": """# @package _global_
defaults: [ladder, _self_]
seed: ???
agent: {evaluator: open}
hydra:
  sweeper:
    params:
      agent.depth: range(2,5)
      game: small,wide
""",
    "conf/experiment/open.yaml": "# @package _global_\nagent:\n  nodes: ???\n",
}
OVERRIDES = [
    "",
    "agent=strong game=wide,first",
    "agent=glob(strong*) agent@opponent=weak,strong",
    "game=glob(*,exclude=[small,uniform,incremental,pgame,t*,mnk,iso*,c*,o*,g*,e*]) game.rows=4,5",
    "budget=long",
    "budget=short,long seed=3,4",
    "budget=long ~extras",
    "experiment=ladder agent.depth=2,3 margin=-1,2",
    "experiment=ladder agent=weak,strong_table",
    "experiment=swept",
    "experiment=swept agent.depth=7",
    "experiment=ladder,open ++agent.nodes=choice(10,20)",
    "agent.depth=sort(3,1,2) +opponent.nodes='${mul:${agent.depth},50}' game.rows=range(4,7,2)",
]
HYDRA_APP = """
import json, math, sys
import hydra
from omegaconf import OmegaConf

OmegaConf.register_new_resolver("add", lambda *terms: sum(terms))
OmegaConf.register_new_resolver("mul", lambda *terms: math.prod(terms))

@hydra.main("conf", "config", version_base="1.3")
def job(config):
    jobs[-1].append(OmegaConf.to_container(config, resolve=True, throw_on_missing=True))

jobs = []
for words in json.loads(sys.argv[1]):
    jobs.append([])
    sys.argv[1:] = ["-m", *words.split(), "hydra/hydra_logging=none", "hydra/job_logging=none"]
    job()
json.dump(jobs, open("jobs.json", "w"))
"""


@pytest.fixture(scope="module")
def hydras_jobs(tmp_path_factory, hydra_main):
    folder = tmp_path_factory.mktemp("hydra")
    for name, text in (FILES | {"app.py": HYDRA_APP}).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    subprocess.run([sys.executable, "app.py", json.dumps(OVERRIDES)], cwd=folder, check=True)
    return dict(zip(OVERRIDES, json.loads((folder / "jobs.json").read_text()), strict=True))


def described(experiment):
    return sorted(
        (json.dumps(cell.factors, sort_keys=True), study.trials_in(cell))
        for study in experiment.studies
        for cell in study.cells
    )


@pytest.mark.parametrize("words", OVERRIDES)
@pytest.mark.slow
def test_each_job_is_one_cell(hydras_jobs, files, loaded, words):
    files(FILES)
    theirs = []
    for job in hydras_jobs[words]:
        study = job["studies"]["play"] | {
            key: job[key] for key in ("game", "agent", "opponent", "seed")
        }
        (cell,) = described(loaded({"studies": {"play": study}}))
        theirs.append(cell)
    assert theirs
    assert described(loaded(None, words, config_dirs=["conf"])) == sorted(theirs)
