"""Say what a study ran: in a sentence, and in a paragraph of methods for a paper."""

import math
from collections.abc import Collection, Iterator

import pandas as pd

from analysis.row_types import Scalar
from analysis.runs.axes import Grid, entangled
from analysis.runs.factors import (
    factors_of,
    game_labels,
    groups,
    is_timed,
    plain_rows,
    short_label,
    title,
    with_game_labels,
)
from analysis.runs.loading import Run
from analysis.runs.manifest import StudyPlan, factor_defaults
from analysis.tables.tournaments import hosts_of
from analysis.wording import ALGORITHM_TITLES, SIDES, key_of, listed, plural

_TITLES = {"alphabeta": "alpha-beta", "mcts": "MCTS", "random": "random play", **ALGORITHM_TITLES}
#: A sentence leaves these out unless they vary, and the methods have them.
_DETAILS = ("ties", "clock", "deepening", "name")
_IN_A_NAME = ("name", "algorithm", "player", "rows", "cols", "k", "spec", "leaves")
_PARAMETERS = ("params.", "options.")
_OF_THE_CLOCK, _OFF_BY_DEFAULT = ("clock", "margin_ms"), ("overtime", "schedule")
_MOST_VALUES, _MOST_ENTRIES = 4, 12
_INTERVALS = {
    "match": (
        "A pair of games is one sample, scored from 0 to 1, and pairs that only replay another "
        "count once. A score's 95% interval is the normal one, with 1.92 samples added at 0 and at "
        "1, and Elo is −400 log10(1/s − 1) for a mean score s. A cost a move is the mean over the "
        "moves of those pairs, and a depth leaves out the moves that a proof ended."
    ),
    "search": (
        "A position is one sample, and its repeats are averaged. A mean's 95% interval is "
        "Student's, corrected for skew. For nodes, an upper end that lies a share r above the "
        "mean is raised to the mean over 1 − r. A ratio is a geometric mean over paired positions."
    ),
}
_EFFECTS = (
    "An effect compares two values of one key, on average over the cells that are alike in the "
    "others: a cost by the ratio of geometric means, and all else by a difference. Its interval "
    "is Student's, from each sample's own difference; a share's also has the added samples."
)
_RATINGS = (
    "Ratings are Bradley-Terry estimates, with a draw as half a win. Each agent is given one "
    "imaginary drawn game, spread over its matches. The intervals are from the profile likelihood, "
    "scaled by how much the results vary between openings."
)


def _values(column: pd.Series) -> str:
    return _in_words({None if pd.isna(level) else level for level in column.unique().tolist()})


def _in_words(levels: set[Scalar]) -> str:
    """Write the values of a key, as in `2, 4 or 8`."""
    given = sorted(level for level in levels if level is not None)
    words = [*map(short_label, given), *["none"] * (None in levels)]
    if len(words) <= _MOST_VALUES + 1:
        return " or ".join(filter(None, [", ".join(words[:-1]), words[-1]]))
    is_text = isinstance(given[0], str)
    return f"{len(words)} values" if is_text else f"{words[0]} to {short_label(given[-1])}"


def _most_named(in_full: bool) -> int:
    return _MOST_ENTRIES if in_full else _MOST_VALUES


def _name(cells: pd.DataFrame, section: str) -> str:
    if section == "game":
        return _values(game_labels(cells))
    names = cells[f"{section}_algorithm"].astype(object).replace(_TITLES)
    if f"{section}_player" in cells:
        names = cells[f"{section}_player"].astype(object).combine_first(names)
    return _values(names)


def _described(run: Run, cells: pd.DataFrame, section: str, in_full: bool) -> str:
    """Name a side or the game, with its keys: all that act, or only those worth a word."""
    factors, some_of = factors_of(cells, section), ""
    if section != "game" and entangled(cells, section):  # whole agents, which form no grid
        if (count := len(cells[factors].drop_duplicates())) <= _most_named(in_full):
            agents = (_described(run, one, section, in_full) for _, one in groups(cells, factors))
            return " or ".join(dict.fromkeys(agents))
        some_of = f"one of {count:,} variants of "
    defaults, phrases = factor_defaults(run.manifest), []
    examples = plain_rows(cells[factors_of(cells)])
    kinds = ["game", *cells.filter(like="_algorithm")]
    ignored = [
        set(run.traits.ignored(cell, section))
        for cell in {tuple(map(cell.get, kinds)): cell for cell in reversed(examples)}.values()
    ]
    for factor in factors:
        levels, key = {cell[factor] for cell in examples}, key_of(factor).partition(".")[2]
        if not key or key in _IN_A_NAME or levels == {None}:
            continue
        if all(factor in names for names in ignored):
            continue
        # A gap in such a key means that it is another game's or evaluator's.
        is_partial = None in levels and (section == "game" or key.startswith(_PARAMETERS))
        levels -= {None} if is_partial else set()
        is_default = levels == {defaults.get(factor)}
        is_usual = key in _DETAILS or is_default or is_partial
        is_usual |= key.startswith("params.") and levels == {0}
        if in_full:
            if not _played_no_part(cells, section, key, is_default, levels):
                phrases.append(f"{key}={_in_words(levels)}")
        elif not is_usual or (len(levels - {None}) > 1 and key != "clock"):
            word, _, unit = title(factor.replace("opponent_", "agent_", 1)).partition(" (")
            phrases.append(f"{word} {_in_words(levels)}{' ms' * (unit == 'ms)')}")
    return some_of + _name(cells, section) + (f" ({'; '.join(phrases)})" if phrases else "")


def _played_no_part(
    cells: pd.DataFrame, section: str, key: str, is_default: bool, levels: set[Scalar]
) -> bool:
    """Say whether a key is left switched off, or is about a time limit that there is not."""
    if section == "game" or not is_default:
        return False
    if key in _OF_THE_CLOCK:
        return not is_timed(cells, section).any()
    return key in _OFF_BY_DEFAULT or not any(levels)


def _links(cells: pd.DataFrame, in_full: bool) -> Iterator[str]:
    """Say which keys change together, since lists of their values would suggest a grid."""
    cells = with_game_labels(cells)
    whole = [side for side in SIDES if f"{side}_algorithm" in cells and entangled(cells, side)]
    for axis in (axes := (grid := Grid(cells)).axes()):
        section = axis.partition("_")[0]
        linked = [
            name
            for name in grid.linked_to(axis, axes)
            if not (section in whole and name.startswith(section))
            and (in_full or (axis != "game" and not name.endswith(_DETAILS)))
        ]
        if linked:
            steps = cells[[axis, *linked]].drop_duplicates().sort_values(axis)
            values = (f"({', '.join(map(short_label, row.values()))})" for row in plain_rows(steps))
            keys = listed(map(key_of, steps.columns), most=20)
            met = listed(values, most=_most_named(in_full))
            yield f"The keys {keys} changed together, as {met}."


def _format_of(cells: pd.DataFrame) -> str:
    """Say who met whom in a tournament."""
    if hosts := hosts_of(cells):
        entries = len(_entries(cells)) - len(hosts)
        return (
            f"A gauntlet of {entries:,} {'entry' if entries == 1 else 'entries'} against "
            f"{listed(hosts)}"
        )
    agents = len(_entries(cells))
    is_whole = len(cells[["agent_name", "opponent_name"]].drop_duplicates()) >= math.comb(agents, 2)
    return f"A {'round-robin ' * is_whole}tournament of {plural(agents, 'agent')}"


def _count(column: pd.Series, noun: str) -> str:
    least, most = int(column.min()), int(column.max())
    return plural(most, noun) if least == most else f"{least:,} to {plural(most, noun)}"


def _entries(cells: pd.DataFrame) -> list[str]:
    return list(dict.fromkeys([*cells["opponent_name"], *cells["agent_name"]]))


def _is_tournament(cells: pd.DataFrame) -> bool:
    return "agent_name" in cells and bool(cells["agent_name"].notna().all())


def set_up_of(run: Run, study: StudyPlan, cells: pd.DataFrame, untold: Collection[str] = ()) -> str:
    """`cells` has a row for each of the study's that has run. The `untold` axes are left out."""
    if cells.empty:
        return ""
    hidden = [name for name in untold if name in cells and not name.endswith(("game", *_IN_A_NAME))]
    if hidden:
        cells = cells.assign(**dict.fromkeys([*hidden, *cells.filter(like="deepening")]))
    game, each = _described(run, cells, "game", False), " each" * (len(cells) > 1)
    size = f"{plural(len(cells), 'cell')}, " * (len(cells) > 1)
    is_grid = not (study.is_sampled or study.tuning or _is_tournament(cells))
    links = "".join(f" {link}" for link in _links(cells, False)) if is_grid else ""
    if study.trial_kind == "search":
        agent = _described(run, cells, "agent", False)
        positions = _count(cells["boards"], "position")
        return f"Searches by {agent}, on {game}: {size}{positions}{each}.{links}"
    pairs = f"{_count(cells['pairs'], 'pair')} of games{each}"
    if _is_tournament(cells):
        return f"{_format_of(cells)}, on {game}: {plural(len(cells), 'match')}, {pairs}."
    agent, opponent = (_described(run, cells, side, False) for side in ("agent", "opponent"))
    return f"The agent, {agent}, played {opponent} on {game}: {size}{pairs}.{links}"


def methods_of(run: Run, study: StudyPlan, cells: pd.DataFrame) -> str:
    return "" if cells.empty else " ".join(_methods(run, study, cells))


def _methods(run: Run, study: StudyPlan, cells: pd.DataFrame) -> Iterator[str]:
    yield f"The game was {_described(run, cells, 'game', True)}."
    if _is_tournament(cells):
        yield f"{_format_of(cells)} was played."
        yield from _of_entries(run, cells)
    else:
        for side in ("agent", "opponent")[: 1 + (study.trial_kind == "match")]:
            yield f"The {side} was {_described(run, cells, side, True)}."
        if study.is_sampled:
            yield f"Of these, {plural(len(cells), 'combination')} were drawn at random."
        elif len(cells) > 1 and not study.tuning:
            yield from _links(cells, True)
            yield f"That made {len(cells):,} cells."
    yield f"{_openings(cells)}, under seed {_values(cells['seed'])}."
    if study.trial_kind == "match":
        pairs = _count(cells["pairs"], "pair")
        yield f"Each cell had {pairs} of games, with the sides swapped within a pair."
    else:
        yield f"Each cell had {_count(cells['boards'], 'distinct position')}."
    others = [name for name in cells.columns if name.startswith(("adjudicate_", "opening_balance"))]
    others += ["guard_nodes"] * bool(cells["cut_short"].any())
    used = (name for name in others if cells[name].notna().any())
    if rules := [f"{key_of(name)}={_values(cells[name])}" for name in used]:
        yield f"It ran with {listed(rules, most=9)}."
    if void := int(cells[["failed", "cut_short"]].sum().sum()):
        yield f"{plural(void, 'trial')} failed or met the guard; estimates are of the others."
    if test := study.sprt:
        bounds = ", ".join(f"{name}={value:g}" for name, value in test._asdict().items())
        yield f"A sequential probability ratio test ({bounds}) ended each match,"
        yield f"which could have had up to {plural(study.samples, 'pair')}."
    if study.tuning:
        yield f"The values were chosen by a tuning of {study.tuning.candidates} candidates."
    yield _INTERVALS[study.trial_kind]
    if _is_tournament(cells):
        yield _RATINGS
    elif len(cells) > 1 and not (study.is_adaptive or study.is_sampled):
        yield _EFFECTS
    yield from _own_code(run, cells)
    software = [f"{name} {version}" for name, version in run.manifest["versions"].items()]
    software += run.manifest.get("engines", {}).values()
    processors = dict.fromkeys(str(machine["cpu"]) for machine in run.manifest["machines"])
    yield f"The software was {listed(software, most=20)}, on {listed(processors)}."


def _own_code(run: Run, cells: pd.DataFrame) -> Iterator[str]:
    """Give the hash of each of the user's files that this study ran."""
    names = {
        str(value).rpartition(":")[0]
        for name in factors_of(cells)
        for value in cells[name].unique()
    }
    manifest, hashes = run.manifest, {}
    for file, digest in manifest["plugins"].items():
        if file in names:  # this hash covers the files that it imports or reads too
            hashes[file] = str(digest)
    commands = set(cells.filter(like="_player").astype(str).to_numpy().flat)
    hashes |= {
        command: f"SHA-256 {digest}"
        for command, digest in manifest["engine_hashes"].items()
        if command in commands
    }
    if hashes:
        code = listed((f"{name} ({digest})" for name, digest in hashes.items()), _MOST_ENTRIES)
        yield f"The code that is not plylab's, with its hashes, was {code}."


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
        is_shuffled = has("shuffle_positions") and bool(cells["shuffle_positions"].any())
        return f"Positions came from {_values(cells['positions'])}{', shuffled' * is_shuffled}"
    if has("opening_plies") and cells["opening_plies"].any():
        plies = _values(cells["opening_plies"])
        return f"Each position was reached by {plies} random {'ply' if plies == '1' else 'plies'}"
    return f"Play began at {_values(cells['position']) if has('position') else 'the start'}"
