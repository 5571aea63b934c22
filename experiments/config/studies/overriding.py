"""Apply overrides to the studies that have a use for them."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from experiments.config.composing.overrides import in_order
from experiments.config.grid.scope import Scope
from experiments.config.keys import NotApplicable, unknown_key
from experiments.config.studies.builder import StudyBuilder
from experiments.formats.text_files import Text, located, origin_of


def apply_overrides(
    builders: Mapping[str, StudyBuilder], overrides: Mapping[str, Any], scope: Scope
) -> dict[str, NotApplicable]:
    """Set each key in each study that has a use for it. `studies.NAME.key` sets one study.

    Return the refusal of each key that none has a use for.
    """
    unused = {}
    for key, typed in in_order(overrides.items()):
        chosen, own_key = list(builders.values()), key
        if key.partition(".")[0] == "studies":
            name, _, inner = key.removeprefix("studies.").partition(".")
            if not inner or name not in builders:
                continue
            chosen, own_key = [builders[name]], Text.in_place_of(key, inner)
        typed, refusals = scope.prepared(key, typed), []
        for builder in chosen:
            try:
                builder.assign(own_key, typed)
            except NotApplicable as refusal:
                refusals.append(refusal)
        if refusals and len(refusals) == len(chosen):
            unused[key] = refusals[0]
    return unused


def check_variables(builders: Iterable[StudyBuilder], is_referenced: Callable[[str], bool]) -> None:
    """Refuse a key that is not plylab's and that no reference names, since it is misspelt."""
    for key in (key for builder in builders for key in builder.variables):
        if not is_referenced(key):
            with located(origin_of(key)):
                raise unknown_key(key)
