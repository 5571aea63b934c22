"""Turn a run folder into frames, statistics, claims and a report."""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from analysis.api import Tournament, check_claims, plot, summarize
    from analysis.runs.loading import load_run

__all__ = ["Tournament", "check_claims", "load_run", "plot", "summarize"]


def __getattr__(name: str) -> object:
    # Imported on first use: workers need only the run format, and pandas is slow to load.
    if name in __all__:
        module = "runs.loading" if name == "load_run" else "api"
        return getattr(importlib.import_module(f"analysis.{module}"), name)
    raise AttributeError(f"module 'analysis' has no attribute {name!r}")
