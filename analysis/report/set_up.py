"""Say what a study ran: in a sentence, and in a paragraph of methods for a paper."""

from collections.abc import Iterator
from typing import Any

import pandas as pd

from analysis.runs.factors import factors_of, game_labels, plain_rows, short_label, title
from analysis.runs.loading import Run
from analysis.runs.manifest import StudyPlan, factor_defaults
from analysis.wording import ALGORITHM_TITLES, key_of, listed, plural

_TITLES = {"alphabeta": "alpha-beta", "mcts": "MCTS", "random": "random play", **ALGORITHM_TITLES}
#: A sentence leaves these out unless they vary, and the methods have them.
_DETAILS = ("ties", "clock", "deepening", "name")
_IN_A_NAME = ("algorithm", "player", "rows", "cols", "k", "spec", "leaves")
_MOST_VALUES, _MOST_ENTRIES = 4, 12
_INTERVALS = {
    "match": (
        "A pair of games is one sample, scored from 0 to 1, and pairs that only replay another "
        "count once. A score's 95% interval is the normal one, with 1.92 samples added at 0 and at "
        "1, and Elo is −400 log10(1/s − 1) for a mean score s."
    ),
    "search": (
        "A position is one sample, and its repeats are averaged. A mean's 95% interval is "
        "Student's, corrected for skew, and a ratio is a geometric mean over paired positions."
    ),
}


def _values(column: pd.Series) -> str:
    """Write the values of a setting, as in `2, 4 or 8`."""
    levels = column.dropna().drop_duplicates().sort_values().tolist()
    words = [*map(short_label, levels), *["none"] * bool(column.isna().any())]
    if len(words) <= _MOST_VALUES + 1:
        return " or ".join(filter(None, [", ".join(words[:-1]), words[-1]]))
    is_number = pd.api.types.is_numeric_dtype(column)
    return f"{words[0]} to {short_label(levels[-1])}" if is_number else f"{len(words)} values"


def _name(cells: pd.DataFrame, section: str) -> str:
    if section == "game":
        return _values(game_labels(cells))
    names = cells[f"{section}_algorithm"].astype(object).replace(_TITLES)
    if f"{section}_player" in cells:
        names = cells[f"{section}_player"].astype(object).combine_first(names)
    return _values(names)


def _described(run: Run, cells: pd.DataFrame, section: str, in_full: bool) -> str:
    """Name a side or the game, with its settings: all that act, or only those worth a word."""
    defaults, settings = factor_defaults(run.manifest), []
    examples = plain_rows(cells.drop_duplicates(["game", *cells.filter(like="_algorithm")]))
    ignored = [set(run.traits.ignored(cell, section)) for cell in examples]
    for factor in factors_of(cells, section):
        column, key = cells[factor], key_of(factor).partition(".")[2]
        if not key or key in _IN_A_NAME or column.isna().all():
            continue
        if all(factor in own for own in ignored):
            continue
        if section == "game" or key.startswith(("params.", "options.")):
            column = column.dropna()  # where it is another game's or evaluator's
        is_usual = key in _DETAILS or column.isin([defaults.get(factor)]).all()
        is_usual |= key.startswith("params.") and column.isin([0]).all()
        is_usual |= len(column) < len(cells)  # it is one game's or evaluator's alone
        if in_full and key != "name":
            settings.append(f"{key}={_values(column)}")
        elif key != "name" and (not is_usual or (column.nunique() > 1 and key != "clock")):
            word, _, unit = title(factor.replace("opponent_", "agent_", 1)).partition(" (")
            settings.append(f"{word} {_values(column)}{' ms' * (unit == 'ms)')}")
    return _name(cells, section) + (f" ({'; '.join(settings)})" if settings else "")


def _count(column: pd.Series, noun: str) -> str:
    least, most = int(column.min()), int(column.max())
    return plural(most, noun) if least == most else f"{least:,} to {plural(most, noun)}"


def _entries(cells: pd.DataFrame) -> list[str]:
    return list(dict.fromkeys([*cells["opponent_name"], *cells["agent_name"]]))


def _is_tournament(cells: pd.DataFrame) -> bool:
    return "agent_name" in cells and bool(cells["agent_name"].notna().all())


def set_up_of(run: Run, study: StudyPlan, cells: pd.DataFrame) -> str:
    """`cells` has a row for each of the study's that has run."""
    if cells.empty:
        return ""
    game, each = _described(run, cells, "game", False), " each" * (len(cells) > 1)
    size = f"{plural(len(cells), 'setting')}, " * (len(cells) > 1)
    if study.trial_kind == "search":
        agent = _described(run, cells, "agent", False)
        return f"Searches by {agent}, on {game}: {size}{_count(cells['boards'], 'position')}{each}."
    pairs = f"{_count(cells['pairs'], 'pair')} of games{each}"
    if _is_tournament(cells):
        agents, matches = plural(len(_entries(cells)), "agent"), plural(len(cells), "match")
        return f"A tournament of {agents} on {game}: {matches}, {pairs}."
    agent, opponent = (_described(run, cells, side, False) for side in ("agent", "opponent"))
    return f"The agent, {agent}, played {opponent} on {game}: {size}{pairs}."


def methods_of(run: Run, study: StudyPlan, cells: pd.DataFrame) -> str:
    return "" if cells.empty else " ".join(_methods(run, study, cells))


def _methods(run: Run, study: StudyPlan, cells: pd.DataFrame) -> Iterator[str]:
    yield f"The game was {_described(run, cells, 'game', True)}."
    if _is_tournament(cells):
        yield from _of_entries(run, cells)
    else:
        for side in ("agent", "opponent")[: 1 + (study.trial_kind == "match")]:
            yield f"The {side} was {_described(run, cells, side, True)}."
    yield f"{_openings(cells)}, under seed {_values(cells['seed'])}."
    if study.trial_kind == "match":
        pairs = _count(cells["pairs"], "pair")
        yield f"Each setting had {pairs} of games, with the sides swapped within a pair."
    else:
        yield f"Each setting had {_count(cells['boards'], 'distinct position')}."
    others = [name for name in cells if name.startswith(("adjudicate_", "guard_", "opening_bal"))]
    if rules := [
        f"{key_of(own)}={_values(cells[own])}" for own in others if cells[own].notna().any()
    ]:
        yield f"It ran with {listed(rules, most=9)}."
    if void := int(cells[["failed", "cut_short"]].sum().sum()):
        yield f"{plural(void, 'trial')} failed or met the guard; estimates are of the others."
    if test := study.sprt:
        bounds = ", ".join(f"{name}={value:g}" for name, value in test._asdict().items())
        yield f"A sequential probability ratio test ({bounds}) ended each match."
    if study.tuning:
        yield f"The settings were chosen by a tuning of {study.tuning.candidates} candidates."
    yield _INTERVALS[study.trial_kind]
    if _is_tournament(cells):
        yield "Ratings are Bradley-Terry estimates, with profile likelihood intervals."
    versions: dict[str, Any] = run.manifest["versions"]
    software = [f"{name} {version}" for name, version in versions.items()]
    software += run.manifest.get("engines", {}).values()
    processors = dict.fromkeys(str(machine["cpu"]) for machine in run.manifest["machines"])
    yield f"The software was {listed(software, most=20)}, on {listed(processors)}."


def _of_entries(run: Run, cells: pd.DataFrame) -> Iterator[str]:
    names = _entries(cells)
    for name in names[:_MOST_ENTRIES]:
        side = "agent" if (cells["agent_name"] == name).any() else "opponent"
        yield f"{name} was {_described(run, cells[cells[f'{side}_name'] == name], side, True)}."
    if len(names) > _MOST_ENTRIES:
        yield f"The config has the other {len(names) - _MOST_ENTRIES:,} agents."


def _openings(cells: pd.DataFrame) -> str:
    def has(name: str) -> bool:
        return name in cells and bool(cells[name].notna().any())

    if has("positions"):
        is_shuffled = has("shuffle_positions") and cells["shuffle_positions"].any()
        return f"Positions came from {_values(cells['positions'])}" + ", shuffled" * bool(
            is_shuffled
        )
    if has("opening_plies") and cells["opening_plies"].any():
        return f"Each position was reached by {_values(cells['opening_plies'])} random plies"
    return f"Play began at {_values(cells['position']) if has('position') else 'the start'}"
