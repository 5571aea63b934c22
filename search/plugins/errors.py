"""Say where in the user's own code an error arose."""

import linecache
import re
import sys
import traceback
from collections.abc import Callable, Sequence
from pathlib import Path
from types import CodeType, FrameType
from typing import Self, TypeAlias

from search.plugins.folders import Folder
from search.plugins.jit.ownership import MODULE_PREFIX, UsersFunction, runs_users_code
from search.validation import PluginError

#: What `sys.settrace` takes.
TraceFunction: TypeAlias = Callable[[FrameType, str, object], "TraceFunction | None"]

_MOST_FRAMES = 30


class Label(str):
    """The words for a plug-in in a message, such as `game nim.py:Nim`, with its folder."""

    folder: Folder

    @classmethod
    def of(cls, words: str, folder: Folder) -> Self:
        label = cls(words)
        label.folder = folder
        return label


def users_line(error: BaseException) -> str:
    """Quote the last line of the user's own that the error passed through, if there is one."""
    frames = _users_frames(error)
    return f" in {quoted_line(frames[-1][0].co_filename, frames[-1][1])}" if frames else ""


def users_traceback(error: BaseException) -> str | None:
    """Write an error's traceback through the user's own files, with no folder in their names."""
    while not (frames := _users_frames(error)):
        if error.__cause__ is None:
            return None
        error = error.__cause__
    if isinstance(error, PluginError) and len(frames) == 1:  # which stands for a syntax error
        return None
    summaries = [
        (Path(code.co_filename).name, line, code.co_name, linecache.getline(code.co_filename, line))
        for code, line in frames[-_MOST_FRAMES:]
    ]
    lines = [*traceback.format_list(summaries), *traceback.format_exception_only(error)]
    return "Traceback (most recent call last):\n" + "".join(line[:500] for line in lines).rstrip()


def _users_frames(error: BaseException) -> list[tuple[CodeType, int]]:
    return [
        (frame.f_code, line)
        for frame, line in traceback.walk_tb(error.__traceback__)
        if runs_users_code(frame)
    ]


def raised_in(label: Label, error: BaseException) -> PluginError:
    """Return the error that tells the user what their code raised, and in which line."""
    what = " ".join("".join(traceback.format_exception_only(error)).split())
    what = re.sub(rf"{MODULE_PREFIX}\w+\.|plugins/[0-9a-f]{{12}}/", "", what)
    what = what.replace(f"{label.folder.home}/", "")
    return PluginError(str(label), f" raised {what}{users_line(error)}{label.folder.advice(error)}")


def returned_by(
    label: Label, function: UsersFunction, arguments: Sequence[object], fault: str
) -> PluginError:
    """Return the error for a bad result. The call is made again, traced, to find the `return`."""
    code = getattr(getattr(function, "func", function), "__code__", None)
    if code is None:
        return PluginError(label, f" {fault}")
    lines = [code.co_firstlineno]

    def trace(frame: FrameType, event: str, _: object) -> TraceFunction | None:
        if event == "return":
            lines.append(frame.f_lineno)
        return trace if frame.f_code is code else None

    usual_trace = sys.gettrace()
    sys.settrace(trace)
    try:
        label.folder.call(function, *arguments)
    except Exception:  # a plug-in with a memory may act otherwise now; the fault stands
        pass
    finally:
        sys.settrace(usual_trace)
    return PluginError(label, f" {fault} in {quoted_line(code.co_filename, lines[-1])}")


def quoted_line(filename: str, line: int) -> str:
    """Give a line's file, number and text, for a message."""
    return f"{Path(filename).name}:{line} `{linecache.getline(filename, line).strip()}`"
