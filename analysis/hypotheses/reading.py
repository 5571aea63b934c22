"""Read a user's hypothesis from plain data: a config's, or anyone's manifest."""

import dataclasses
import math
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from analysis.hypotheses.formulas import Formula
from analysis.row_types import Scalar
from analysis.vocabulary import CLAIM_IDS, SHARES, STUDY_NAME
from analysis.wording import did_you_mean, factor_of, key_of, setting_text

MAX_HYPOTHESES = 100
_MAX_PUBLISHED = 100

#: A hypothesis has one of these keys, or both bounds, and then may have the keys beside it.
_FORMS = {
    "equals": ("tolerance",),
    "grows_with": ("base", "tolerance"),
    "rises_with": (),
    "falls_with": (),
    "at_most": ("at_least", "of", "to", "saving_on"),
    "at_least": ("of", "to", "saving_on"),
}
_COMMON = ("study", "measure", "where", "statement", "published")
FIELDS = (*_COMMON, *_FORMS, "base", "tolerance", "of", "to", "saving_on")
SELECTORS = ("where", "of", "to", "saving_on")

#: It picks the cells in which each factor has one of its values.
Selector = Mapping[str, list[Scalar]]


class HypothesisError(ValueError):
    """A hypothesis is badly stated. `field` names the key at fault, if any one is."""

    def __init__(self, name: str, field: str, fault: str) -> None:
        super().__init__(f"{'.'.join(filter(None, ['hypotheses', name, field]))}: {fault}")
        self.field, self.fault = field, fault


class Published(NamedTuple):
    """Figures from the literature, to draw beside a hypothesis's own."""

    source: str
    values: Mapping[str, float]  # by the axis's value; one figure for all has the key ""


@dataclasses.dataclass(frozen=True)
class Hypothesis:
    """What a user expects of a measure. Its `form` is the key that states it, such as `equals`."""

    name: str
    study: str
    measure: str
    form: str
    formula: Formula | None  # `equals`, or the `base` of a growth
    axis: str | None
    tolerance: float | None
    at_least: float
    at_most: float
    where: Selector
    of: Selector
    to: Selector
    saving_on: Selector  # if given, the ratio is of what each saves on these cells
    statement: str
    published: Published | None


def selector_text(selector: Selector) -> str:
    """Write a selector as overrides, as in `agent.depth=2,4`."""
    return " ".join(
        f"{key_of(factor)}={','.join(map(setting_text, values))}"
        for factor, values in selector.items()
    )


def read_hypothesis(name: str, fields: object) -> Hypothesis:
    """Check a hypothesis's keys and values, and raise HypothesisError at the first fault."""
    if not STUDY_NAME.fullmatch(name) or name.lower() in CLAIM_IDS:
        fault = "its name must be made of letters, digits, _ and -, and be no built-in claim's"
        raise HypothesisError(name, "", fault)
    if not isinstance(fields, Mapping):
        example = "{study: play, measure: score, rises_with: agent.depth}"
        raise HypothesisError(name, "", f"it must be a mapping, such as {example}")
    reader = _HypothesisReader(
        name, {key: value for key, value in fields.items() if value is not None}
    )
    form = reader.form()
    has_axis = form.endswith("_with")
    formula_field = {"equals": "equals", "grows_with": "base"}.get(form)
    hypothesis = Hypothesis(
        name=name,
        study=reader.text("study"),
        measure=reader.text("measure").replace("mistake_rate", "mistake"),  # as a table calls it
        form=form,
        formula=reader.formula(formula_field) if formula_field else None,
        axis=factor_of(reader.text(form)) if has_axis else None,
        tolerance=reader.tolerance(),
        at_least=reader.number("at_least", -math.inf),
        at_most=reader.number("at_most", math.inf),
        where=reader.selector("where"),
        of=reader.selector("of"),
        to=reader.selector("to"),
        saving_on=reader.selector("saving_on"),
        statement=reader.text("statement", ""),
        published=reader.published(),
    )
    if bool(hypothesis.of) != bool(hypothesis.to) or (hypothesis.saving_on and not hypothesis.of):
        raise HypothesisError(name, "of" if hypothesis.of else "to", "a ratio needs both of and to")
    if hypothesis.of and hypothesis.measure == "elo":
        raise HypothesisError(name, "measure", "Elo has no ratios; use score")
    for bound in ("at_least", "at_most"):
        is_share = hypothesis.measure in SHARES and not hypothesis.of
        if is_share and not 0 <= reader.number(bound, 0) <= 1:
            raise HypothesisError(name, bound, f"{hypothesis.measure} runs from 0 to 1: 0.6 is 60%")
    if hypothesis.at_least > hypothesis.at_most:
        raise HypothesisError(name, "at_least", "it is above at_most")
    return hypothesis


class _HypothesisReader(NamedTuple):
    name: str
    fields: Mapping[str, object]

    def form(self) -> str:
        for field in (field for field in self.fields if field not in FIELDS):
            raise HypothesisError(self.name, field, f"unknown key; {did_you_mean(field, FIELDS)}")
        if not (form := next((form for form in _FORMS if form in self.fields), None)):
            raise HypothesisError(self.name, "", f"it needs one of {', '.join(_FORMS)}")
        for field in self.fields:
            if field not in (*_COMMON, form, *_FORMS[form]):
                fault = f"it does not go with {form}; drop it, or make a second hypothesis"
                raise HypothesisError(self.name, field, fault)
        return form

    def text(self, field: str, default: str | None = None) -> str:
        if (value := self.fields.get(field, default)) is None:
            raise HypothesisError(self.name, "", f"it needs {field}")
        if not isinstance(value, str | int | float):
            raise HypothesisError(self.name, field, "it takes one value")
        return str(value)

    def number(self, field: str, default: float) -> float:
        return self._checked(field, self.fields[field]) if field in self.fields else default

    def _checked(self, field: str, value: object) -> float:
        if isinstance(value, bool) or not isinstance(value, int | float) or not abs(value) < 1e300:
            raise HypothesisError(self.name, field, f"{value!r} must be a number, such as 0.5")
        return float(value)

    def tolerance(self) -> float | None:
        if "tolerance" not in self.fields:
            return None
        if not 0 < (share := self.number("tolerance", 0)) < 1:
            fault = "it is a share of the prediction, above 0 and below 1: 0.05 is 5%"
            raise HypothesisError(self.name, "tolerance", fault)
        return share

    def formula(self, field: str) -> Formula:
        text = self.text(field)
        try:
            return Formula(text)
        except ValueError as error:
            raise HypothesisError(self.name, field, str(error)) from None

    def selector(self, field: str) -> Selector:
        return {
            factor_of(key): values
            for key, values in self._dotted(field, self.fields.get(field, {}))
        }

    def _dotted(self, field: str, given: object) -> Iterator[tuple[str, list[Scalar]]]:
        fault = "it must give keys and their values, as in {agent.ordering: full}"
        if not isinstance(given, Mapping):
            raise HypothesisError(self.name, field, fault)
        for key, value in given.items():
            values = list(value) if isinstance(value, list | tuple) else [value]
            if isinstance(value, Mapping):
                yield from (
                    (f"{key}.{inner}", found) for inner, found in self._dotted(field, value)
                )
            elif all(isinstance(item, Scalar) for item in values):
                yield str(key), values
            else:
                raise HypothesisError(self.name, field, fault)

    def published(self) -> Published | None:
        if (given := self.fields.get("published")) is None:
            return None
        if not (
            isinstance(given, Mapping)
            and isinstance(given.get("source"), str)
            and set(given) in ({"source", "value"}, {"source", "values"})
            and isinstance(given.get("values", {}), Mapping)
        ):
            fault = "it needs a source, and a value or else values by the axis, as in {5: 0.75}"
            raise HypothesisError(self.name, "published", fault)
        values = given["values"] if "values" in given else {"": given["value"]}
        if not 0 < len(values) <= _MAX_PUBLISHED:
            raise HypothesisError(self.name, "published", f"it takes 1 to {_MAX_PUBLISHED} values")
        numbers = {str(level): self._checked("published", value) for level, value in values.items()}
        return Published(given["source"], numbers)
