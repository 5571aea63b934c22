"""Tell a user's code from any other, by the name of its module, and read its signatures."""

import inspect
import sys
from collections.abc import Callable
from types import FrameType
from typing import TypeAlias, TypeVar

#: The name of each module that is loaded from a plug-in's files starts with this.
MODULE_PREFIX = "plylab_plugin_"

#: A function, method or class of the user's, which may take and return anything.
UsersFunction: TypeAlias = Callable[..., object]
Thing = TypeVar("Thing")


def is_users(thing: object) -> bool:
    """Say whether a module, function or class comes from a plug-in's files."""
    name = thing.__name__ if inspect.ismodule(thing) else getattr(thing, "__module__", "")
    return str(name).startswith(MODULE_PREFIX)


def runs_users_code(frame: FrameType) -> bool:
    """Say the same of a frame of the stack."""
    return str(frame.f_globals.get("__name__")).startswith(MODULE_PREFIX)


def unmarked(thing: Thing) -> Thing:
    """Return the plain function, if it is marked `@numba.njit`."""
    return getattr(thing, "py_func", thing)


def signature_of(function: UsersFunction) -> inspect.Signature:
    """Read a signature, but not its annotations, which from Python 3.14 may name anything."""
    if sys.version_info >= (3, 14):
        from annotationlib import Format

        return inspect.signature(function, annotation_format=Format.FORWARDREF)
    return inspect.signature(function)
