"""A study's effects at a glance: as one small table, and as one figure."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import pandas as pd

from analysis.figures.charts import Chart
from analysis.findings.changes import Change
from analysis.findings.finding import MEASURE_NAMES
from analysis.stats.intervals import Interval, interval_text
from analysis.wording import key_of, listed


class Step(NamedTuple):
    """One setting goes from one value to another."""

    setting: str
    change: str  # such as `2 → 4`
    changes: Sequence[Change]  # in each measure, the main one first
    linked: Sequence[str]  # the other settings that change with it
    scope: str  # if only some cells could be compared
    remark: str = ""


def _name(change: Change) -> str:
    return MEASURE_NAMES.get(change.measured.measure, change.measured.measure)


def _text(change: Change, size: Interval) -> str:
    if change.measured.is_cost:
        style = ",.0f" if size.estimate >= 100 else "#.3g"
        return "×" + interval_text(size, lambda value: format(value, style).removesuffix("."))
    style = "+z.3f" if change.measured.is_share else "+z,.2f"
    return interval_text(size, lambda value: format(value, style))


def steps_table(steps: Sequence[Step]) -> pd.DataFrame:
    """Give the change in the first two measures; or for a match, in its score and its Elo."""
    rows, elos = [], [step.changes[0].elo for step in steps]
    is_in_elo = all(elo and not elo.has_voids for elo in elos)
    for step, before in zip(steps, [None, *steps], strict=False):
        is_new = not before or before.setting != step.setting
        row = {"changing": step.setting if is_new else "", "from → to": step.change}
        for change in step.changes[:2]:
            mark = " *" if change.depends_on else ""
            text = _text(change, change.size)
            if is_in_elo and change.elo:  # whose interval says the same
                row["score gain"] = text.partition(" (")[0]
                row["Elo gain (95%)"] = interval_text(change.elo, lambda elo: f"{elo:+z.0f}") + mark
            else:
                row[f"{_name(change)} (95%)"] = text + mark
        rows.append(row)
    return pd.DataFrame(rows).fillna("–").astype(str)


def remarks_on(steps: Sequence[Step]) -> Iterator[str]:
    """Yield what a reader must know to read the table rightly."""
    for setting in dict.fromkeys(step.setting for step in steps):
        own = [step for step in steps if step.setting == setting]
        for step in own:
            if step.linked:
                yield (
                    f"{setting} {step.change} also changes {listed(step.linked, most=20)}, "
                    "so the effect is of them together."
                )
            if step.scope:
                yield f"{setting} {step.change} could be compared only {step.scope}."
            if step.remark:
                yield f"{setting}: {step.remark}"
        # One example of parts that disagree is enough here, and the report has the others.
        mixed = [
            (step, one) for place in (0, 1) for step in own for one in step.changes[place:][:1]
        ]
        for step, change in [pair for pair in mixed if pair[1].depends_on][:1]:
            parts = ", but ".join(
                f"{_text(part, part.size).partition(' (')[0]} at {_short(where, change)}"
                for where, part in change.extremes
            )
            yield (
                f"* {setting} {step.change} depends on {listed(map(key_of, change.depends_on))}: "
                f"{_name(change)} {parts}."
            )


def _short(where: str, change: Change) -> str:
    """The sentence has just named the setting in full, if there is only one."""
    if len(change.depends_on) > 1:
        return where
    key, _, value = where.partition("=")
    return f"{key.rpartition('.')[2]} {value}" if value else where


def steps_chart(steps: Sequence[Step]) -> Chart:
    """Draw each step's effect on the main measure, with its interval."""
    main = [step.changes[0] for step in steps]
    is_in_elo, is_ratio = all(change.elo for change in main), main[0].measured.is_cost
    sizes = [(is_in_elo and change.elo) or change.size for change in main]
    names = [
        f"{step.setting}: {step.change}" + " *" * bool(step.changes[0].depends_on or step.linked)
        for step in steps
    ]
    points = pd.DataFrame([size.at_worst[:3] for size in sizes], columns=["y", "low", "high"])
    what = "Elo" if is_in_elo else _name(main[0])
    caption = "What each change of a setting does, averaged over the others, with its 95% interval."
    if any(name.endswith("*") for name in names):
        caption += " A star marks one that depends on another setting, or changes along with one."
    return Chart(
        "effects",
        caption,
        points.assign(x=names, y=[size.estimate for size in sizes]),
        x_title="",
        y_title=f"{what}, as a ratio" if is_ratio else f"change in {what}",
        log_y=is_ratio,
        references=(float(is_ratio),),
        is_sideways=True,
    )
