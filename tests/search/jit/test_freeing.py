import os
import subprocess
import sys

SCRIPT = """
import os, numba
numba.config.THREADING_LAYER = "workqueue"
import search.jit.freeing
numba.njit(lambda: 1)()
print(numba.config.THREADING_LAYER, numba.config.LLVM_REFPRUNE_FLAGS)
os.environ["NUMBA_WARNINGS"] = "1"
numba.njit(lambda: 2)()
print(numba.config.LLVM_REFPRUNE_FLAGS)
"""


def test_unsafe_pruning_stays_off_and_the_users_other_settings_stay():
    environment = os.environ | {"NUMBA_LLVM_REFPRUNE_FLAGS": "all"}
    said = subprocess.check_output([sys.executable, "-c", SCRIPT], env=environment, text=True)
    assert said.split() == ["workqueue", "per_bb,diamond,fanout", "per_bb,diamond,fanout"]
