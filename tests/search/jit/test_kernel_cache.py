import os
import subprocess
import sys

import pytest

SEARCH = """
import resource, signal, sys
from search import Agent, make_game
if "full" in sys.argv:  # as on a full disk, a file can be made but not filled
    signal.signal(signal.SIGXFSZ, signal.SIG_IGN)
    resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))
result = Agent(algorithm="minimax", depth=3, table_mb=0.1).search(make_game("uniform"))
print(result.nodes, result.value, result.why_interpreted)
"""


def search(cache, *words, **environment):
    environment = os.environ | {"PLYLAB_CACHE": str(cache), **environment}
    command = [sys.executable, "-B", "-c", SEARCH, *words]
    return subprocess.run(
        command, env=environment, capture_output=True, text=True, check=True
    ).stdout


@pytest.mark.slow
def test_a_full_or_damaged_cache_costs_only_a_compile(tmp_path):
    answer = search(tmp_path, "full")
    assert answer.endswith("None\n")
    assert not list(tmp_path.rglob("*.kernel"))
    assert search(tmp_path) == answer
    (file,) = tmp_path.rglob("*.kernel")
    written = file.stat().st_mtime_ns
    assert search(tmp_path) == answer
    assert file.stat().st_mtime_ns == written

    whole = file.read_bytes()
    for damaged in (b"", whole[:5000] + bytes(64) + whole[5064:]):
        file.write_bytes(damaged)
        assert search(tmp_path) == answer
        assert file.read_bytes() != damaged
    interpreted = search(tmp_path, NUMBA_DISABLE_JIT="1")
    assert interpreted == answer.replace("None", "NUMBA_DISABLE_JIT is set")
