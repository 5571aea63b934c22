"""Keep a user's modules from standing in for plylab's, whose names are common ones."""

import contextlib
import os
import pickle
import sys
from pathlib import Path


def keep_own_packages_first() -> None:
    """Take off the path any folder of the user's that has a search.py or analysis.py of its own."""
    home = Path(__file__).resolve().parents[2]

    def is_rival(entry: str) -> bool:
        folder = Path(entry).resolve()
        names = ("search", "analysis", "experiments")
        return folder != home and any(
            (folder / f"{name}.py").exists() or (folder / name / "__init__.py").exists()
            for name in names
        )

    sys.path[:] = [entry for entry in sys.path if not is_rival(entry)]
    if inherited := os.environ.get("PYTHONPATH"):  # by the workers
        entries = inherited.split(os.pathsep)
        os.environ["PYTHONPATH"] = os.pathsep.join(
            entry for entry in entries if not is_rival(entry)
        )


def work(pickled_call: bytes, folder: Path | None) -> object:
    """Run a worker's task. It comes pickled, so that nothing is imported before the path is safe.

    A job's working folder, which is the user's, comes first on the path of a cluster's workers.
    A private Ray starts elsewhere for that reason, and is given the `folder` for plug-ins' files.
    """
    if "search" not in sys.modules:
        keep_own_packages_first()
    with contextlib.chdir(folder) if folder else contextlib.nullcontext():
        return pickle.loads(pickled_call)()
