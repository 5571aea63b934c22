"""A script that is given a private Ray's folder, and tidies up however the driver ends.

After a SIGKILL, some of Ray's processes would stay for a minute, and its folder for ever.
"""

import contextlib
import shutil
import sys
from pathlib import Path

import psutil

#: The folder, inside Ray's own, in which all its processes are started.
WORKING_FOLDER = "empty"


def tidy_up(folder: Path) -> None:
    folder, killed = folder.resolve(), []
    for process in psutil.process_iter():
        with contextlib.suppress(psutil.Error):
            if _is_ours(process, folder):
                process.kill()
                killed.append(process)
    psutil.wait_procs(killed, timeout=0.5)
    shutil.rmtree(folder, ignore_errors=True)


def _is_ours(process: psutil.Process, folder: Path) -> bool:
    if process.name().startswith("ray::"):  # a worker is in the user's folder while it is busy
        logs = (Path(file.path) for file in process.open_files())
        if any(log.is_relative_to(folder) for log in logs):
            return True
    return bool(process.cwd() == str(folder / WORKING_FOLDER))


if __name__ == "__main__":
    sys.stdin.read()  # returns when the driver closes the pipe, or dies
    tidy_up(Path(sys.argv[1]))
