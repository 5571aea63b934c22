"""A reference, such as `${add:${agent.depth},-1}`, is read by OmegaConf's grammar.

OmegaConf's own resolvers, and those that a calling program has registered, are never asked.
"""

import functools
import math
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import TypeGuard

from omegaconf.errors import GrammarParseError

from experiments.config.composing.private_names import parse_reference, reference_value
from experiments.config.composing.yaml_trees import Level
from experiments.formats.text_files import Text, located
from search import InputError
from search.validation import Key

MAX_LENGTH = 1000  # of a reference, and of what it comes to
MAX_CHAIN = 50
_RESOLVERS: dict[str, Callable[[list[float]], float]] = {"add": sum, "mul": math.prod}
_NAMED_KEY = re.compile(r"\$\{\s*([\w.-]+)\s*\}")
_RESOLVER = re.compile(r"\$\{\s*([\w.-]+)\s*:")

#: It gives the value of a key that a reference names.
LookUp = Callable[[str], Level]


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

    def value(self, look_up: LookUp) -> Level:
        with located(self.origin):
            value: Level = reference_value(_parsed(str(self)), look_up, self._call)
            if isinstance(value, str) and len(value) > MAX_LENGTH:
                raise InputError(f"{self} comes to more than {MAX_LENGTH:,} characters")
            return value

    def _call(self, name: str, args: Sequence[object]) -> float:
        terms = []
        for term in args:
            if isinstance(term, bool) or not isinstance(term, int | float):
                raise InputError(f"{self}: {name} takes numbers, not {term!r}")
            terms.append(term)
        result = _RESOLVERS[name](terms)
        if not abs(result) < 1e30:
            raise InputError(f"{self} comes to too large a number")
        # So 0.1 + 0.2 is the 0.3 that another study, or a filter on the rows, would name.
        return float(f"{result:.12g}") if isinstance(result, float) else result


class Resolution:
    """Call it for the value of a cell's key. `otherwise` gives those of keys that it lacks."""

    def __init__(self, point: Mapping[str, Level], otherwise: LookUp) -> None:
        self._values, self._otherwise = dict(point), otherwise
        self._chain: list[str] = []

    def __call__(self, key: str) -> Level:
        value = self._values[key] if key in self._values else self._otherwise(key)
        if not isinstance(value, Reference):
            return value
        if key in self._chain:
            circle = " → ".join([*self._chain[self._chain.index(key) :], key])
            raise InputError(Key(key), f" refers to itself: {circle}", origin=value.origin)
        if len(self._chain) >= MAX_CHAIN:
            raise InputError(f"references are chained more than {MAX_CHAIN} deep")
        self._chain.append(key)
        self._values[key] = value.value(self)
        return self._values[self._chain.pop()]


def resolved(point: Mapping[str, Level], otherwise: LookUp) -> dict[str, Level]:
    """Return a point of a grid with a value in place of each reference."""
    value_of = Resolution(point, otherwise)
    return {key: value_of(key) for key in point}


def has_reference(item: object) -> TypeGuard[str]:
    """Say whether this is text that names another key."""
    return isinstance(item, str) and "${" in item


def as_reference(text: str, place: object) -> str:
    """Return the text; or if it names a key, a reference with the file and line of `place`."""
    return Reference.checked(text, place) if has_reference(text) else str(text)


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
