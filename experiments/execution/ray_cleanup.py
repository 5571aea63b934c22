"""This script is given a private Ray's folder, and tidies up however the driver ends.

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
    home, killed = str((folder / WORKING_FOLDER).resolve()), []
    for process in psutil.process_iter():
        with contextlib.suppress(psutil.Error):
            if process.cwd() == home:
                process.kill()
                killed.append(process)
    psutil.wait_procs(killed, timeout=0.5)
    shutil.rmtree(folder, ignore_errors=True)


if __name__ == "__main__":
    sys.stdin.read()  # returns when the driver closes the pipe, or dies
    tidy_up(Path(sys.argv[1]))
