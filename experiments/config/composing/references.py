"""A reference, such as `${add:${agent.depth},-1}`, is read by OmegaConf's grammar.

OmegaConf's own resolvers, and those that a calling program has registered, are never asked.
"""

import functools
import math
import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from omegaconf.errors import GrammarParseError

from experiments.config.composing.private_names import parse_reference, reference_value
from experiments.formats.text_files import Text, located
from search import InputError

MAX_LENGTH = 1000  # of a reference, and of what it comes to
MAX_CHAIN = 50
_RESOLVERS: dict[str, Callable[[Sequence[Any]], Any]] = {"add": sum, "mul": math.prod}
_NAMED_KEY = re.compile(r"\$\{\s*([\w.-]+)\s*\}")
_RESOLVER = re.compile(r"\$\{\s*([\w.-]+)\s*:")


class Reference(Text):
    """A value that names other keys."""

    @classmethod
    def checked(cls, text: str, place: object) -> "Reference":
        """Return `text` as a reference, with the file and line of `place`."""
        reference = cls.in_place_of(place, text)
        with located(reference.origin):
            _parsed(str(text))
        return reference

    @property
    def names(self) -> list[str]:
        return _NAMED_KEY.findall(self)

    @property
    def whole_name(self) -> str | None:
        """Return the key that it stands for, if it does no more than that."""
        found = _NAMED_KEY.fullmatch(self.strip())
        return found[1] if found else None

    def value(self, look_up: Callable[[str], Any]) -> Any:
        with located(self.origin):
            value = reference_value(_parsed(str(self)), look_up, self._call)
            if isinstance(value, str) and len(value) > MAX_LENGTH:
                raise InputError(f"{self} comes to more than {MAX_LENGTH:,} characters")
            return value

    def _call(self, name: str, args: Sequence[Any]) -> float:
        if odd := [term for term in args if type(term) not in (int, float)]:
            raise InputError(f"{self}: {name} takes numbers, not {odd[0]!r}")
        result: float = _RESOLVERS[name](args)
        if not abs(result) < 1e30:
            raise InputError(f"{self} comes to too large a number")
        # So 0.1 + 0.2 is the 0.3 that another study, or a filter on the rows, would name.
        return float(f"{result:.12g}") if isinstance(result, float) else result


def has_reference(item: object) -> bool:
    return isinstance(item, str) and "${" in item


@functools.lru_cache(maxsize=1024)
def _parsed(text: str) -> object:
    if len(text) > MAX_LENGTH or text.count("${") > MAX_CHAIN:
        raise InputError(f"a reference may have {MAX_LENGTH:,} characters and {MAX_CHAIN} parts")
    for resolver in (resolvers := _RESOLVER.findall(text)):
        if resolver not in _RESOLVERS:
            raise InputError(
                f"${{{resolver}:...}} is not supported, since a config may not read the "
                "environment or call code; the resolvers are add and mul"
            )
    is_plain = len(resolvers) + len(_NAMED_KEY.findall(text)) == text.count("${")
    try:
        if is_plain and not re.search(r"\\\$|[:,]\s*[,}]", text):
            return parse_reference(text)
    except (GrammarParseError, RecursionError):
        pass
    raise InputError(
        f"{text} cannot be read; write ${{agent.depth}} or ${{add:${{agent.depth}},1}}"
    )


def spans(text: str) -> Iterator[tuple[int, int]]:
    """Yield where each outermost `${...}` starts and ends."""
    start = depth = 0
    for sign in re.finditer(r"\$?\{|\}", text):
        if sign[0] == "${" or (depth and sign[0] == "{"):
            start, depth = start if depth else sign.start(), depth + 1
        elif depth and not (depth := depth - 1):
            yield start, sign.end()
    if depth:
        yield start, len(text)


def renamed(text: str, new_name: Callable[[str], str]) -> Text:
    """Return the text with each key that it names replaced."""
    return Text.in_place_of(text, _NAMED_KEY.sub(lambda old: f"${{{new_name(old[1])}}}", text))
