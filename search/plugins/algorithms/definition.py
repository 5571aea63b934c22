"""Check a user's algorithm, and tell its arguments apart."""

import dataclasses
import inspect
from collections.abc import Mapping
from functools import lru_cache

from search.plugins.algorithms.functions import Place, functions_of, place_of
from search.plugins.algorithms.watching import Call
from search.plugins.errors import Label
from search.plugins.jit.ownership import UsersFunction, signature_of, unmarked
from search.plugins.sources import Plugin
from search.validation import InputError, Key, nearest

WINDOW = ("alpha", "beta")
_FIRST_ARGUMENTS = 4  # game, evaluate, state and depth
_PLACES = {"game": 0, "evaluate": 1, "state": 2, "depth": 3, "alpha": 4, "beta": 5}
_PLACES_IN_A_WHOLE = {"game": 0, "state": 1, "limits": 2}
_Parameter = inspect.Parameter


@dataclasses.dataclass(frozen=True, eq=False)
class Definition:
    """A user's algorithm, and its form as its signature tells that."""

    plugin: Plugin
    function: UsersFunction
    is_whole: bool  # a search from the root, which returns a move
    takes_window: bool
    defaults: Mapping[str, object]  # of its options, in order
    first_arguments: tuple[str, ...]  # those before its options
    place: Place

    @property
    def label(self) -> Label:
        return self.plugin.label(f"algorithm {self.plugin}")

    @property
    def first_line(self) -> str:
        """Quote its `def`, for a message that says what to change there."""
        names = ", ".join([*self.first_arguments, *self.defaults])
        return f"`def {self.plugin.name}({names})` ({self.place.file}:{self.place.line})"

    def uses(self, attribute: str) -> bool:
        """Say whether its files name this attribute, such as a method of `game`."""
        return any(
            attribute in function.attributes for function in functions_of(self.plugin).values()
        )

    def reaches(self, attribute: str) -> bool:
        """Say whether it, or a function that it is seen to lead to, names this attribute."""
        entry = functions_of(self.plugin).get(self.place)
        used = [entry, *entry.reached] if entry else []
        return any(attribute in function.attributes for function in used)

    def options(self, given: Mapping[str, object]) -> dict[str, object]:
        """Return the value of each option, in order."""
        for name in (name for name in given if name not in self.defaults):
            way_out = (
                f"did you mean {nearest(name, self.defaults)}?" if self.defaults else "drop it"
            )
            fault = f": the {self.label} has no such argument; {way_out}"
            raise InputError(Key(f"agent.options.{name}"), fault)
        options = {**self.defaults, **given}
        for name in (name for name, value in options.items() if value is _Parameter.empty):
            fault = f": the {self.label} has no default for this; set it"
            raise InputError(Key(f"agent.options.{name}"), fault)
        return options

    def options_for(self, call: Call, given: Mapping[str, object]) -> dict[str, object]:
        """Return the agent's options that a call of the algorithm has left out."""
        if call.place != self.place:
            return {}
        return {
            name: value
            for name, value in given.items()
            if name in call.left_out or name not in call.arguments
        }


@lru_cache(maxsize=256)
def definition_of(plugin: Plugin) -> Definition:
    """Load an algorithm, once in a process, and read its form."""
    return definition_for(plugin, unmarked(plugin.load()))


def definition_for(plugin: Plugin, function: UsersFunction) -> Definition:
    """Read the form of a function that has been loaded, and refuse one of neither form."""
    is_function = inspect.isfunction(inspect.unwrap(function))
    named = list(signature_of(function).parameters.values()) if is_function else []
    is_variadic = any(
        argument.kind in (argument.VAR_POSITIONAL, argument.VAR_KEYWORD) for argument in named
    )
    positional = [argument for argument in named if argument.kind != argument.KEYWORD_ONLY]
    is_whole = _is_whole(positional)
    places = _PLACES_IN_A_WHOLE if is_whole else _PLACES
    is_disordered = any(
        places.get(argument.name, place) != place for place, argument in enumerate(named)
    )
    if not (is_whole or len(positional) >= _FIRST_ARGUMENTS) or is_variadic or is_disordered:
        hint = f"; for a class, set agent.player={plugin}" if inspect.isclass(function) else ""
        raise InputError(
            Key("agent.algorithm"),
            f"={plugin} must be a function of (game, evaluate, state, depth), then of (alpha, "
            f"beta) if it prunes; or of (game, state, limits). Any named options come last{hint}",
        )
    window = positional[_FIRST_ARGUMENTS : _FIRST_ARGUMENTS + len(WINDOW)]
    takes_window = not is_whole and (
        tuple(argument.name for argument in window) == WINDOW
        or [argument.default for argument in window] == [_Parameter.empty] * len(WINDOW)
    )
    count = len(_PLACES_IN_A_WHOLE) if is_whole else _FIRST_ARGUMENTS + takes_window * len(WINDOW)
    defaults = {argument.name: argument.default for argument in named[count:]}
    first = tuple(argument.name for argument in named[:count])
    return Definition(plugin, function, is_whole, takes_window, defaults, first, place_of(function))


def _is_whole(positional: list[inspect.Parameter]) -> bool:
    names = [argument.name for argument in positional]
    if "evaluate" in names or len(names) < len(_PLACES_IN_A_WHOLE):
        return False
    return len(names) == len(_PLACES_IN_A_WHOLE) or names[2].lstrip("_") == "limits"
