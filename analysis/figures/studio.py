"""Draw a report's figures on several cores. Run as a module, this is one of the helpers.

`multiprocessing` would run a user's script again in each of them.
"""

import contextlib
import functools
import os
import pickle
import queue
import subprocess
import sys
import threading
from collections.abc import Callable, Sequence
from typing import IO

from analysis.figures import drawing
from analysis.figures.charts import Chart, HeatMap
from analysis.figures.looks import PRINTED

Files = dict[str, bytes]  # by suffix
#: A helper takes as long to start as so many figures do to draw.
FIGURES_A_HELPER = 8
_MOST_HELPERS = 7


class Studio:
    """Helpers draw what is ordered while this process goes on. In the end it draws the rest."""

    def __init__(self, pdf_sizes: Sequence[str], cores: int) -> None:
        self._pdf_sizes, self._most_helpers = pdf_sizes, min(cores - 1, _MOST_HELPERS)
        self._charts: list[Chart | HeatMap] = []
        self._waiting: queue.SimpleQueue[int | None] = queue.SimpleQueue()  # None: no more
        self._drawn: dict[int, Files] = {}
        self._helpers: list[tuple[subprocess.Popen[bytes], threading.Thread]] = []

    def close(self) -> None:
        for process, _ in self._helpers:
            process.kill()
        self._await_helpers()

    def order(self, chart: Chart | HeatMap) -> None:
        self._charts.append(chart)
        self._waiting.put(len(self._charts) - 1)
        if len(self._helpers) < min(self._waiting.qsize() // FIGURES_A_HELPER, self._most_helpers):
            thread = threading.Thread(target=self._work_through, args=[process := _helper()])
            thread.start()
            self._helpers.append((process, thread))

    def collect(self) -> list[Callable[[], Files]]:
        """Return what gives each chart's files, in their order. It raises if the chart does."""
        with contextlib.suppress(queue.Empty):
            while (place := self._waiting.get_nowait()) is not None:
                with contextlib.suppress(Exception):  # it is met again when the files are asked for
                    self._drawn[place] = self._files(place)
        self._await_helpers()
        return [functools.partial(self._files, place) for place in range(len(self._charts))]

    def _files(self, place: int) -> Files:
        return self._drawn.get(place) or _files_of(self._charts[place], self._pdf_sizes)

    def _await_helpers(self) -> None:
        for _ in self._helpers:
            self._waiting.put(None)
        for _, thread in self._helpers:
            thread.join()

    def _work_through(self, helper: subprocess.Popen[bytes]) -> None:
        with contextlib.suppress(EOFError, OSError, pickle.PickleError), helper:
            assert helper.stdin
            assert helper.stdout
            pickle.load(helper.stdout)  # which says that it is ready
            while (place := self._waiting.get()) is not None:
                _send((self._charts[place], self._pdf_sizes), helper.stdin)
                self._drawn[place] = pickle.load(helper.stdout)
            helper.kill()  # Python would take a while to tidy up


def _files_of(chart: Chart | HeatMap, pdf_sizes: Sequence[str]) -> Files:
    pdfs = {f"{size}.pdf": drawing.render_pdf(chart, PRINTED[size]) for size in pdf_sizes}
    return drawing.render(chart) | pdfs


def _helper() -> subprocess.Popen[bytes]:
    """It ends when its input is closed, and so with this process."""
    return subprocess.Popen(
        [sys.executable, "-P", "-m", __name__],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        env=os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, sys.path))},
    )


def _send(message: object, pipe: IO[bytes]) -> None:
    pickle.dump(message, pipe)
    pipe.flush()


if __name__ == "__main__":
    _send("ready", sys.stdout.buffer)
    with contextlib.suppress(EOFError):
        while True:
            _send(_files_of(*pickle.load(sys.stdin.buffer)), sys.stdout.buffer)
