"""Fill in a config's `???`, and resolve the references that are the same in every cell."""

import re

from omegaconf import MISSING

from analysis.wording import SIDES, setting_text
from experiments.config.composing import values
from experiments.config.composing.references import Reference, Resolution, has_reference, renamed
from experiments.config.composing.yaml_trees import ConfigTree, ConfigValue, Level
from experiments.config.keys import SAMPLE_KEYS, STUDY_KEYS, is_plylab_key
from experiments.formats.text_files import Text, located, origin_of
from search import InputError

_OF_A_GAME_OR_AGENT = re.compile(
    r"game\.(?!name$)\w+|(agent|opponent|agents\.[^.]+)\.((params|options)\.|(?!(params|options)$))\w+"
)

#: The keys and list indexes that lead to a value.
Place = tuple[str | int, ...]


class ReferenceScope:
    """`given` has the dotted keys at the top of a config, and the overrides."""

    def __init__(self, given: ConfigTree) -> None:
        self._given = {key: typed for key, typed in given.items() if typed != MISSING}
        self.referenced: set[str] = set()

    def is_referenced(self, key: str) -> bool:
        return any(
            f"{name}.".startswith(f"{key}.") or key.startswith(f"{name}.")
            for name in self.referenced
        )

    def prepared(self, key: str, typed: ConfigValue) -> ConfigValue:
        """Return the value with `???` filled in, and only such references as a cell resolves."""
        if key in SIDES and isinstance(typed, dict):  # it is the whole agent: none will replace it
            return self._without(key)._prepared(typed, (key,))
        return self._prepared(typed, tuple(key.split(".")))

    def _without(self, key: str) -> "ReferenceScope":
        scope = ReferenceScope({name: typed for name, typed in self._given.items() if name != key})
        scope.referenced = self.referenced
        return scope

    def _prepared(self, typed: ConfigValue, place: Place) -> ConfigValue:
        if isinstance(typed, dict):
            return {
                key: self._prepared(item, (*place, *key.split("."))) for key, item in typed.items()
            }
        if isinstance(typed, list):
            return [self._prepared(item, (*place, i)) for i, item in enumerate(typed)]
        if not (isinstance(typed, str) and (typed == MISSING or has_reference(typed))):
            return typed
        study, key = _study_and_key(place)
        with located(origin_of(typed)):
            if typed == MISSING:
                return self._prepared(self._filling(study, key), place)
            reference = self._reference(typed, place)
            is_a_side = key in SIDES and reference.whole_name in SIDES
            if is_a_side or _is_of_a_cell(key) or not is_plylab_key(key):
                return reference
            if (tree := self._tree(reference.whole_name)) is not None:
                return self._prepared(tree, place)
            value = reference.value(Resolution({}, self._constant))
            return None if value is None else Text.in_place_of(typed, setting_text(value))

    def _reference(self, text: str, place: Place) -> Reference:
        reference = Reference.checked(_anchored(text, place), text)
        self.referenced.update(reference.names)
        return reference

    def _filling(self, study: str, key: str) -> ConfigValue:
        for name in (f"studies.{study}.{key}", key, "game" if key == "game.name" else ""):
            if name in self._given:
                return self._given[name]
        if (side := key.partition(".")[0]) in SIDES and side in self._given:
            return None  # the whole agent is replaced
        raise InputError(f"{key} must be given, as in {key}=...")

    def _tree(self, name: str | None) -> ConfigTree | None:
        """Return the mapping that a reference names, with the overrides of its keys."""
        if name is None or name in self._given or is_plylab_key(name):
            return None
        inner: ConfigTree = {
            Text.in_place_of(key, key.removeprefix(f"{name}.")): typed
            for key, typed in self._given.items()
            if key.startswith(f"{name}.")
        }
        return inner or None

    def _constant(self, name: str) -> Level:
        if name not in self._given:
            raise InputError(
                f"${{{name}}} must name one value at the top of the config here, since this key "
                "is the same in every cell"
            )
        typed = self._given[name]
        if has_reference(typed):
            return self._reference(typed, tuple(name.split(".")))
        if name in ("name", "description", "out"):
            return str(typed)
        value, *more = values.scalars(name, typed)
        if more:
            raise InputError(f"${{{name}}} has several values, and this key takes one")
        return value


def _is_of_a_cell(key: str) -> bool:
    """Say whether a reference in this key can differ from cell to cell. A file is read sooner."""
    is_axis = key in STUDY_KEYS and STUDY_KEYS[key].is_axis and key != "positions"
    return is_axis or key in SAMPLE_KEYS or bool(_OF_A_GAME_OR_AGENT.fullmatch(key))


def _study_and_key(place: Place) -> tuple[str, str]:
    names = [part for part in place if isinstance(part, str)]
    if names[0] == "studies" and len(names) > 2:
        return names[1], ".".join(names[2:])
    return "", ".".join(names)


def _anchored(text: str, place: Place) -> str:
    """Rewrite relative names, such as `${..agent.depth}`, as a study or the top would have them."""
    study, _ = _study_and_key(place)

    def absolute(name: str) -> str:
        if dots := len(name) - len(name.lstrip(".")):
            if dots > len(place):
                raise InputError(f"${{{name}}} points above the top of the config")
            above = [part for part in place[:-dots] if isinstance(part, str)]
            name = ".".join([*above, name.lstrip(".")])
        if study:
            name = name.removeprefix(f"studies.{study}.")
        if name.startswith("studies."):
            raise InputError(
                f"${{{name}}} names a key of a study, which only that study can do; put the value "
                "under a name of your own at the top of the file, and refer to that"
            )
        return name

    return renamed(text, absolute)
