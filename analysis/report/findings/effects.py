"""A study's effects: as sentences, as one small table, and as one figure."""

import functools
import math
from collections.abc import Iterator, Sequence

import pandas as pd

from analysis.figures.charts import Chart
from analysis.findings.changes import Change
from analysis.findings.effects import Effect
from analysis.report.phrasing import filled, measure_name
from analysis.report.table_text import TableText
from analysis.row_types import Scalar
from analysis.runs.factors import short_label
from analysis.stats.intervals import Interval, span_text
from analysis.tables.slopes import Term
from analysis.wording import key_of, listed

#: Words leave these to the tables.
_UNSPOKEN = ("opponent_", "depth_per_move")


def _form(change: Change) -> str:
    return (
        "×short" if change.measured.is_cost else "+z.3f" if change.measured.is_share else "+z,.2f"
    )


def _number(change: Change, value: float | Interval) -> str:
    return _written(_form(change), value)


def _written(form: str, value: float | Interval) -> str:
    return filled("{value:{form}}", value=value, form=form)


def _in_words(change: Change) -> str:
    """Write `nodes ×0.42 (95%: 0.4 to 0.44)` or `score +0.120 (95%: ...), or +85 Elo`."""
    text = f"{measure_name(change.measured.measure)} {_number(change, change.size)}"
    text += (
        f", or {change.elo.estimate:+z.0f} Elo" if change.elo and not change.elo.has_voids else ""
    )
    return text + " on average" * bool(change.depends_on)


def changes_sentence(subject: str, changes: Sequence[Change], scope: str = "") -> str:
    """Tell the changes in each measure, and the parts of the first whose parts disagree."""
    changes = [change for change in changes if not change.measured.measure.startswith(_UNSPOKEN)]
    text = f"{subject}: {'; '.join(map(_in_words, changes))}{scope}."
    if not (mixed := next((change for change in changes if change.depends_on), None)):
        return text
    parts = ", but ".join(f"{_in_words(part)} at {where}" for where, part in mixed.extremes)
    return f"{text} It depends on {listed(map(key_of, mixed.depends_on))}: {parts}."


def _from_to(was: Scalar, now: Scalar) -> str:
    return f"from {short_label(was)} to {short_label(now)}"


def _linked(effect: Effect) -> str:
    keys = (
        f"{key_of(name)} {_from_to(*step)}" if step else key_of(name)
        for name, step in effect.linked.items()
    )
    return listed(keys, most=20)


def _scope(effect: Effect) -> str:
    return f"in {effect.cells} of its {effect.all_cells} cells" * (effect.cells < effect.all_cells)


def effect_sentence(effect: Effect) -> str:
    subject = f"{key_of(effect.axis)} {_from_to(effect.first, effect.level)}"
    subject += f", and with it {_linked(effect)}" * bool(effect.linked)
    if effect.is_idle:
        return f"{subject}: no result changes, in any cell."
    text = changes_sentence(subject, effect.changes, f", {_scope(effect)}".removesuffix(", "))
    if effect.levels_off_at is None:
        return text
    name = measure_name(effect.changes[0].measured.measure)
    return f"{text} The change in {name} levels off from {short_label(effect.levels_off_at)}."


def effect_headline(effect: Effect) -> str:
    """Give only the main measure and a move's cost, if nothing else must be said with them."""
    main, *others = effect.changes
    if effect.is_idle or effect.linked or _scope(effect) or main.size.has_voids:
        return effect_sentence(effect)
    size = f"{measure_name(main.measured.measure)} {_number(main, main.size)}"
    size = filled("{elo:+z.0f} Elo", elo=main.elo) if main.elo else size
    costs = (cost for cost in others if cost.measured.measure == "nodes_per_move")
    size += "".join(f", for {_number(cost, cost.size.estimate)} the nodes a move" for cost in costs)
    mixed = f" That is an average, and depends on {listed(map(key_of, main.depends_on))}."
    subject = f"{key_of(effect.axis)} {_from_to(effect.first, effect.level)}"
    return f"{subject} gives {size}." + mixed * bool(main.depends_on)


def slope_sentence(term: Term, change: str, changes: Sequence[Change]) -> str:
    linked = f", and with it {listed(map(key_of, term.linked), most=20)}" * bool(term.linked)
    return changes_sentence(f"{key_of(term.factor)}{linked}, {change}", changes)


def strongest(effects: Sequence[Effect]) -> list[Effect]:
    """Return the step of each axis that changes the main measure most."""
    rising = sorted(effects, key=lambda effect: effect.changes[0].strength)
    by_axis = {effect.axis: effect for effect in rising}
    return [effect for effect in effects if by_axis[effect.axis] is effect]


def _axis_name(axis: str) -> str:
    return key_of(axis).removeprefix("agent.").removeprefix("game.")


def _one_name(axes: Sequence[str]) -> str:
    return listed(map(_axis_name, axes)) if len(axes) < 2 else "other axes"


def _step(effect: Effect) -> str:
    return f"{short_label(effect.first)} → {short_label(effect.level)}"


def effects_table(effects: Sequence[Effect], most_others: int) -> TableText:
    """Give each step's cost, and then its change in the main measure, with the interval."""
    acting = [effect for effect in effects if not effect.is_idle]
    is_in_elo = all((elo := effect.changes[0].elo) and not elo.has_voids for effect in acting)
    main, *others = (change.measured.measure for change in effects[0].changes)
    others = others[: min(most_others, 1) if main == "score" else most_others]
    heads = ["", "", *map(measure_name, others), "Elo" if is_in_elo else measure_name(main)]
    rows = []
    for effect in effects:
        row, first = [_axis_name(effect.axis), _step(effect)], effect.changes[0]
        if effect.is_idle:
            rows.append((*row, "no effect", *[""] * (len(others) + 2)))
            continue
        sizes = {
            change.measured.measure: _number(change, change.size.estimate)
            for change in effect.changes
        }
        size, form = (first.elo, "+z.0f") if is_in_elo and first.elo else (first.size, _form(first))
        digits = functools.partial(_written, form)
        _, low, high, *_ = size.at_worst
        ends = span_text(low, high, digits).replace("×", "")
        if low == high:  # samples may all agree, though there is chance in them
            ends = "exact" if size.samples == math.inf else "no spread"
        remark = f"depends on {_one_name(first.depends_on)}" * bool(first.depends_on)
        remark = "allowing for void trials" if size.has_voids else remark
        rows.append(
            (*row, *(sizes.get(name, "–") for name in others), digits(size.estimate), ends, remark)
        )
    numeric = [False, False, *[True] * (len(others) + 2), False]
    heads = [*heads, "95% interval", ""] if acting else [""] * len(numeric)
    return TableText(heads, numeric, rows, len(rows))


def cautions_on(effects: Sequence[Effect]) -> Iterator[str]:
    """Yield what a reader must know to read the table rightly."""
    for effect in effects:
        step = f"{_axis_name(effect.axis)} {_step(effect)}"
        if effect.linked:
            yield f"{step} also changes {_linked(effect)}, so the effect is of them together."
        if scope := _scope(effect):
            yield f"{step} could be compared only {scope}."


def remarks_on(effects: Sequence[Effect]) -> Iterator[str]:
    """Yield what an average hides: parts that disagree, and a gain that levels off."""
    for effect in strongest(effects):
        if (change := effect.changes[0]).depends_on:
            parts = (
                f"{_number(part, part.size.estimate)} at {where}" for where, part in change.extremes
            )
            name = measure_name(change.measured.measure)
            yield f"{_axis_name(effect.axis)} {_step(effect)}: {name} {', but '.join(parts)}."
    for effect in (effect for effect in effects if effect.levels_off_at is not None):
        yield f"{_axis_name(effect.axis)} levels off from {short_label(effect.levels_off_at)}."


def effects_chart(study: str, effects: Sequence[Effect]) -> Chart:
    """Draw each step's effect on the main measure, with its interval."""
    main = [effect.changes[0] for effect in effects]
    is_in_elo, is_ratio = all(change.elo for change in main), main[0].measured.is_cost
    sizes = [(is_in_elo and change.elo) or change.size for change in main]
    stars = [" *" * bool(effect.changes[0].depends_on or effect.linked) for effect in effects]
    names = [
        f"{key_of(effect.axis)}: {_step(effect)}{star}"
        for effect, star in zip(effects, stars, strict=True)
    ]
    points = pd.DataFrame([size.at_worst[:3] for size in sizes], columns=["y", "low", "high"])
    what = "Elo" if is_in_elo else measure_name(main[0].measured.measure)
    caption = "What each change of a key does, averaged over the others, with its 95% interval."
    if any(stars):
        caption += " A star marks one that depends on another key, or changes along with one."
    return Chart(
        f"{study}.effects",
        caption,
        points.assign(x=names),
        x_title="",
        y_title=f"{what}, as a ratio" if is_ratio else f"change in {what}",
        log_y=is_ratio,
        references=(float(is_ratio),),
        is_sideways=True,
    )
