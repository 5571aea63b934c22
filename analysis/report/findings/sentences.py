"""The sentence for each kind of fact that a finding has: a template, or else a function."""

import math
from collections.abc import Callable, Mapping, Sequence

import pandas as pd

from analysis.facts import Fact
from analysis.findings.between_runs import ChangedKey
from analysis.findings.changes import Change
from analysis.report.findings.effects import changes_sentence, effect_sentence, slope_sentence
from analysis.report.phrasing import filled, measure_name, short_number
from analysis.row_types import Row, Scalar
from analysis.runs.factors import short_label
from analysis.stats.intervals import Interval, spoken
from analysis.tables.slopes import Growth
from analysis.tables.summaries import interval_of
from analysis.vocabulary import MOVE_COSTS
from analysis.wording import key_of, listed, plural

_BETTER = {
    "score": "highest score",
    "depth": "greatest depth",
    "nodes": "fewest nodes",
    "solved": "most solved",
}
#: Steps to odd and to even depths that differ by less are not worth a word.
_UNEVEN = 1.1
#: What it means if a measure falls from one run to the next, stays much the same, or rises.
_MEANINGS = {
    "score": ("is weaker", "is not clearly stronger or weaker", "is stronger"),
    "solved": ("solves fewer", "does not clearly solve more or fewer", "solves more"),
    "mistake": ("makes fewer mistakes", "makes about as many mistakes", "makes more mistakes"),
    "depth": ("searches less deep", "", "searches deeper"),
    "nodes": ("needs fewer nodes", "does not clearly need more or fewer nodes", "needs more nodes"),
    "seconds": ("takes less time", "", "takes more time"),
}


def sentence_of(found: Fact) -> str:
    words = _SENTENCES[found.kind]
    return filled(words, **found.numbers) if isinstance(words, str) else words(**found.numbers)


def _match(cell: pd.Series) -> str:
    score, elo = interval_of(cell, "score"), interval_of(cell, "elo")
    _, low, high, *_ = score.at_worst
    stronger = "agent" if low > 0.5 else "opponent" if high < 0.5 else ""
    return (
        f"The agent scores {spoken(score, '.3f')}, which is {spoken(elo, '+z.0f')} Elo: "
        f"{plural(cell['wins'], 'win')}, {plural(cell['draws'], 'draw')} and "
        f"{plural(cell['losses'], 'loss')} in {plural(cell['pairs'], 'pair')} of games. "
        + (f"The {stronger} is stronger." if stronger else "Neither side is clearly stronger.")
        + _shares(cell)
        + _costs(cell)
    )


def _costs(cell: pd.Series) -> str:
    sides = []
    for side, prefix in {"agent": "", "opponent": "opponent_"}.items():
        nodes, depth, seconds = (cell[prefix + name] for name in MOVE_COSTS[:3])
        amounts = {"nodes": nodes, "ms": 1e3 * seconds}
        known = (unit for unit in amounts if pd.notna(amounts[unit]))
        if costs := listed(f"{short_number(amounts[unit])} {unit}" for unit in known):
            sides.append(f"the {side} {costs}" + (f", at depth {depth:.1f}" if depth > 0 else ""))
    return f" A move costs {'; and '.join(sides)}." if sides else ""


def _search(cell: pd.Series) -> str:
    if pd.isna(cell["nodes"]):  # an engine need not tell them
        return f"A search takes {cell['seconds'] * 1e3:,.3f} ms." + _shares(cell)
    nodes = interval_of(cell, "nodes")
    depth = f" and reaches depth {cell['depth']:.3g}" if pd.notna(cell["depth"]) else ""
    count = spoken(nodes, ",.0f") if cell["boards"] > 1 else f"{nodes.estimate:,.0f}"
    return (
        f"A search visits {count} nodes{depth} in "
        f"{cell['seconds'] * 1e3:,.3f} ms, over {plural(int(cell['boards']), 'position')}."
        + _shares(cell)
    )


def _shares(cell: pd.Series) -> str:
    sentences = {"mistake_rate": " Of its moves, {} are mistakes.", "solved": " It solves {}."}
    text = "".join(
        sentence.format(spoken(interval_of(cell, name), ".1%"))
        for name, sentence in sentences.items()
        if pd.notna(cell.get(name))
    )
    if adjudicated := cell.get("adjudicated"):
        text += f" Adjudication ended {plural(adjudicated, 'game')}."
    return text


def _values_checked(total: Row) -> str:
    if not total["checked"]:
        return f"The values of {total['algorithm']} were not checked: a check would cost too much."
    text = "{algorithm} found minimax's value in all {checked:#search} checked."
    if total["differing"]:
        text = (
            "The value of {algorithm} differs from minimax's in {differing:,} of "
            "{checked:#search}, or {rate:.1%} by position."
        )
    if total["unchecked"]:
        text += " {unchecked:,} more were too costly to check."
    return filled(text, **total, rate=interval_of(total, "share") if total["differing"] else None)


def _best(
    measure: str, cell: str, task: str, cells: int, mean: Interval, close: int, are_more: bool
) -> str:
    what = _BETTER.get(measure) or f"lowest {measure_name(measure)}"
    where = f" at {task}" * bool(task)
    text = f"Of {cells:,} cells{where}, {cell} has the {what}: " + filled(
        "{mean:short}.", mean=mean
    )
    if not mean.low < mean.high:
        return text
    rivals = f"{'At least ' * are_more}{close:,} of the others cannot be told from it."
    caution = "Picking the best flatters it, so measure it again with another seed."
    return f"{text} {rivals if close else 'Its lead is clear.'} {caution}"


def _growth(series: str, growth: Growth, predicted: float) -> str:
    where = f"over depths {growth.span}" + f", at {series}" * bool(series)
    if growth.steps:
        steps = filled("{steps:×.2f}", steps=[step.estimate for step in growth.steps])
        return f"Nodes grow {steps} a ply in turn, {where}, so no one base fits."
    text = f"Nodes grow ×{spoken(growth.base, '.2f')} a ply, {where}"
    text += "." if math.isnan(predicted) else f"; the theory gives ×{predicted:.2f}."
    if growth.by_parity and max(growth.by_parity) > _UNEVEN * min(growth.by_parity):
        to_odd, to_even = growth.by_parity
        text += f" A step to an odd depth costs ×{to_odd:.2f}, and to an even one ×{to_even:.2f}."
    elif len(growth.levels) == 2 and growth.levels.sum() % 2:
        text += " Pruning makes odd and even steps differ, so add a third depth."
    return text


def _depths(ends: pd.DataFrame) -> str:
    depths = (f"{end.depth_reached:.1f} with {end.limits}" for end in ends.itertuples())
    return f"Searches that found no proof reached a mean depth of {', and '.join(depths)}."


def _changed(keys: Sequence[ChangedKey]) -> str:
    def values(levels: Sequence[Scalar]) -> str:
        text = ",".join(map(short_label, levels))
        return text if len(text) < 60 else f"{text[:50]}..."

    changes = (
        f"in {key.entry}, " * bool(key.entry)
        + f"{key_of(key.factor)} from {values(key.was)} to {values(key.now)}"
        for key in keys
    )
    return f"Changed: {'; '.join(changes)}." if keys else "Every key is the same."


def _overall(changes: Sequence[Change], cells: int, cell: str, is_alike: bool) -> str:
    subject = f"In the one shared cell, {cell}" if cell else "Overall"
    subject = f"Over the {cells:,} shared cells" if cells > 1 else subject
    return changes_sentence(subject + ", in which no key differs" * is_alike, changes)


def _mattered(directions: Mapping[str, int], runs: tuple[str, str], depends_on: list[str]) -> str:
    meanings = (
        _MEANINGS[name][direction + 1]
        for measure, direction in directions.items()
        if (name := measure.removesuffix("_per_move")) in _MEANINGS
    )
    found = listed(filter(None, meanings), most=9) or "is not clearly different"
    average = f", on average over {listed(map(key_of, depends_on))}" * bool(depends_on)
    return f"So in {runs[1]} the agent {found}{average}."


_SHORT_OF_ITS_DEPTH = (
    " of the searches early. Those that found no proof reached a mean depth of "
    "{depth_reached:.1f}, not {depth_limit:g}."
)
_VALIDATION = (
    "{elo:+z.0f} Elo against the opponent, in {pairs:#pair} on openings that tuning never met."
)
_SENTENCES: dict[str, str | Callable[..., str]] = {
    "match": _match,
    "search": _search,
    "effect": effect_sentence,
    "slope": slope_sentence,
    "best": _best,
    "growth": _growth,
    "growths": (
        "In {series} series, growth a ply at the greater depths runs from {slowest[0]:×.2f} at "
        "{slowest[1]} to {fastest[0]:×.2f} at {fastest[1]}."
    ),
    "first_series": "Only the first {series} series were fitted.",
    "values_checked": _values_checked,
    "duplicate_dice": (
        "Both games of a pair had the same dice, which makes a score's interval {width:.0%} as "
        "wide as with independent games."
    ),
    "depths": _depths,
    "short_by_nodes": "With {limits}, the node limit ended {by_nodes:.0%}" + _SHORT_OF_ITS_DEPTH,
    "short_by_time": "With {limits}, the clock ended {by_time:.0%}" + _SHORT_OF_ITS_DEPTH,
    # A comparison of two runs
    "changed": _changed,
    "no_shared_cell": "The runs share no cell that has results, so nothing is compared.",
    "overall": _overall,
    "mattered": _mattered,
    "lost_cells": "Void trials left {cells:#cell} with nothing to compare.",
    "paired": "The runs share {shared:#{noun}}, which are paired.",
    "unpaired": "The runs share no {noun}, so nothing is paired; the same seed would pair them.",
    # A tuning
    "unfinished": "It is unfinished, so has no answer yet.",
    "gain": f"The gain is {_VALIDATION}",
    "weaker": f"No clear gain: the winner is weaker, at {_VALIDATION}",
    "no_clear_gain": f"No clear gain: the winner stands at {_VALIDATION}",
    "no_fresh_openings": (
        "No gain can be measured: the game has too few openings, and tuning met them all. Raise "
        "opening_plies, or lower pairs."
    ),
    "no_validation": "No gain can be measured, since no pair of the validation has a score.",
    "blend_wins": (
        "The winner is {winner}, which blends the best candidates of the {tried:,} tried."
    ),
    "candidate_wins": "The winner is {winner}, candidate number {number} of the {tried:,} tried.",
    "few_openings": (
        "The game has too few openings: {fresh:#fresh one}, for validation_pairs={pairs}. Raise "
        "opening_plies."
    ),
    "earlier_winners": (
        "The same openings validated {looks:#earlier winner}. Raising candidates until a gain "
        "shows makes one likely by chance; try another seed."
    ),
}
