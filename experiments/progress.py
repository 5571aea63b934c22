"""The notes and the bar that people see while a sweep runs, all on standard error."""

import contextlib
import os
import sys
import time
from collections.abc import Callable, Iterator

from rich.console import Console
from rich.progress import BarColumn, Progress, TextColumn, TimeElapsedColumn

from analysis.wording import plural, printable

_SECONDS_BETWEEN_LINES, _SECONDS_BETWEEN_FRAMES = 10, 0.25


def note(message: str) -> None:
    """Print a line that is no result, on standard error."""
    try:
        print(printable(message), file=sys.stderr, flush=True)
    except BrokenPipeError:  # nobody reads the notes any more, which is no reason to stop
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stderr.fileno())


def duration(seconds: float) -> str:
    """Write a time roughly, such as `3 min`."""
    for unit, size in [("days", 86_400), ("h", 3600), ("min", 60)]:
        if seconds >= 2 * size:
            return f"{seconds / size:,.0f} {unit}"
    return f"{max(seconds, 0):.0f} s"


def _notebook_bar() -> Callable[[float, str], None] | None:
    """In a notebook, show a bar and return what updates it. Rich's own would need ipywidgets."""
    ipython = sys.modules.get("IPython")
    if not (ipython and hasattr(ipython.get_ipython(), "kernel")):
        return None
    from IPython.display import display

    def frame(share: float, status: str) -> dict[str, str]:
        bar = f'<progress value="{share:.3f}"></progress> {status}'
        return {"text/html": bar, "text/plain": status}

    shown = display(frame(0, "starting"), raw=True, display_id=True)
    return lambda share, status: shown.update(frame(share, status), raw=True)


@contextlib.contextmanager
def progress_bar(total: int) -> Iterator[Callable[[int, float, int], None]]:
    """Yield a function to call with the trials, seconds and kernels left. A log gets no bar."""
    console = Console(stderr=True, force_jupyter=False)
    in_notebook = _notebook_bar()
    began = last_line = time.monotonic()
    columns = BarColumn(), TimeElapsedColumn(), TextColumn("{task.description}")
    live = console.is_terminal and not in_notebook
    with Progress(*columns, console=console, disable=not live, refresh_per_second=4) as bar:
        task = bar.add_task("starting", total=1)

        def update(trials_left: int, seconds_left: float, kernels_left: int) -> None:
            nonlocal last_line
            now = time.monotonic()
            status = f"{total - trials_left:,} of {total:,} trials"
            if trials_left and kernels_left:
                status += f", compiling {plural(kernels_left, 'kernel')}"
            if trials_left:
                status += f", about {duration(seconds_left)} left"
            # Trials differ a millionfold in cost, so the bar shows the share of time.
            share = (now - began) / (now - began + max(seconds_left, 0.1)) if trials_left else 1
            bar.update(task, completed=share, description=status)
            if in_notebook:
                if not trials_left or now - last_line >= _SECONDS_BETWEEN_FRAMES:
                    last_line = now
                    in_notebook(share, status)
            elif not live and now - last_line >= _SECONDS_BETWEEN_LINES:
                last_line = now
                note(status)

        yield update
