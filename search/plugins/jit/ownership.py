"""Tell a user's code from any other, by the name of its module, and read its signatures."""

import inspect
import sys
from collections.abc import Callable
from typing import Any

MODULE_PREFIX = "plylab_plugin_"


def is_users(thing: object) -> bool:
    name = thing.__name__ if inspect.ismodule(thing) else getattr(thing, "__module__", "")
    return str(name).startswith(MODULE_PREFIX)


def unmarked(thing: Any) -> Any:
    """Return the plain function, if it is marked `@numba.njit`."""
    return getattr(thing, "py_func", thing)


def signature_of(function: Callable[..., Any]) -> inspect.Signature:
    """Read a signature, but not its annotations, which from Python 3.14 may name anything."""
    if sys.version_info >= (3, 14):
        from annotationlib import Format

        return inspect.signature(function, annotation_format=Format.FORWARDREF)
    return inspect.signature(function)
