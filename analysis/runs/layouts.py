"""Check a figure's layout, whether it came from a config or from a call of `plot`."""

from collections.abc import Collection, Mapping

from analysis.runs.format import LABELS, LEGEND_PLACES, Layout
from analysis.wording import did_you_mean, factor_of, key_of, printable


def read_layout(
    chosen: Mapping[str, object], factors: Collection[str], measures: Collection[str]
) -> Layout:
    """Each factor may be given as its key or its column. Raise ValueError if one is not there."""
    columns: dict[str, str] = {}
    labels: dict[str, str] = {}
    for place, name in chosen.items():
        if name is None:
            continue
        if place not in Layout._fields:
            raise ValueError(f"{place} is no part of a plot; {did_you_mean(place, Layout._fields)}")
        if not isinstance(name, str):
            raise ValueError(f"{place} takes one name, as in x: agent.depth")
        if place == "legend" and name not in LEGEND_PLACES:
            raise ValueError(f"legend={name} is no place; choose from {', '.join(LEGEND_PLACES)}")
        if place in LABELS:
            labels[place] = printable(name)
            continue
        column = factor_of(name)
        if place == "y" and column not in measures:
            raise ValueError(
                f"y={name} is no measure of this study; {did_you_mean(name, measures)}"
            )
        if place != "y" and column not in factors:
            hint = did_you_mean(key_of(column), map(key_of, factors))
            raise ValueError(f"{place}={name} is no key of this study; {hint}")
        if column in columns.values():
            raise ValueError(f"{name} has two places in the plot; give it one")
        columns[place] = column
    return Layout(**columns, **labels)
