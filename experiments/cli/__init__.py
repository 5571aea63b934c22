"""The `plylab` command imports little until it knows what to do, so that it starts at once."""

import gc
import io
import os
import signal
import sys
from collections.abc import Sequence

from experiments.cli.arguments import FAILED, INTERRUPTED, parse
from experiments.execution.import_guard import keep_own_packages_first


def main(words: Sequence[str] | None = None) -> int:
    command, arguments = parse(sys.argv[1:] if words is None else words)
    if os.name != "posix":
        sys.exit("plylab: this needs Linux or macOS; on Windows, use WSL")
    keep_own_packages_first()
    # Importing and compiling make millions of objects that stay, which Python would look through
    # every few thousand.
    gc.set_threshold(100_000)
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")  # its own hoards a tenth more
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # an ASCII terminal has no ×
    usual_handler = signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        from experiments.cli.commands import dispatch

        return dispatch(command, arguments)
    except KeyboardInterrupt as interruption:
        print(f"plylab: interrupted{interruption}", file=sys.stderr)
        return INTERRUPTED
    except BrokenPipeError:  # as in `plylab list | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return FAILED
    finally:
        signal.signal(signal.SIGTERM, usual_handler)
