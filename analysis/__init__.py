"""From a run folder to frames, statistics, claims and a report."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from analysis.loading import load_run
    from analysis.notebook import Tournament, check_claims, plot, summarize

__all__ = ["Tournament", "check_claims", "load_run", "plot", "summarize"]


def __getattr__(name: str) -> Any:
    # Imported on first use: workers need only the run format, and pandas is slow to load.
    if name in __all__:
        module = "loading" if name == "load_run" else "notebook"
        return getattr(importlib.import_module(f"analysis.{module}"), name)
    raise AttributeError(f"module 'analysis' has no attribute {name!r}")
