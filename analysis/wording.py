"""Put counts, values and keys into words. It imports nothing slow, for the terminal."""

import difflib
import re
import unicodedata
from collections.abc import Container, Iterable

from analysis.row_types import Row

_JOINERS = "\u200c\u200d"
#: A match has both, and a search only the first.
SIDES = ("agent", "opponent")
#: How a sentence writes the algorithms whose names are abbreviations.
ALGORITHM_TITLES = {"pvs": "PVS", "mtdf": "MTD(f)"}
#: These are named even at their defaults, since a reader cannot guess either.
ALWAYS_NAMED = ("algorithm", "ties")


def plural(count: int, noun: str) -> str:
    """Write a count as in `1 trial` or `2,000 trials`."""
    ending = "es" if noun.endswith(("ch", "ss")) else "" if noun.endswith("s") else "s"
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}{ending}"


def as_name(text: str) -> str:
    """Keep a text's letters, digits and hyphens, with the marks that many scripts add to them."""

    def kept(run: re.Match[str]) -> str:
        marks = (
            sign if unicodedata.category(sign)[0] == "M" or sign in _JOINERS else " "
            for sign in run[0]
        )
        return re.sub(" +", "_", "".join(marks))

    return re.sub(r"[^\w-]+", kept, text)


def file_stems(names: Iterable[str]) -> list[str]:
    """Give each name a file of its own, even on a disk that cannot tell `ana` from `Ana`."""
    stems: dict[str, str] = {}
    for name in names:
        stem = as_name(name).encode()[:220].decode(errors="ignore")
        while stem.casefold() in stems:
            stem += "_"
        stems[stem.casefold()] = stem
    return list(stems.values())


def key_of(factor: str) -> str:
    """Return the config key behind a column: `agent_params_noise` is `agent.params.noise`."""
    section, _, name = factor.partition("_")
    if not name or section not in ("game", "agent", "opponent", "guard", "adjudicate"):
        return factor
    if section != "game" and name.startswith(("params_", "options_")):
        return f"{section}.{name.replace('_', '.', 1)}"
    return f"{section}.{name}"


def factor_of(key: str) -> str:
    """Return the column of a config key. A column's own name is left as it is."""
    return "game" if key == "game.name" else key.replace(".", "_")


def listed(names: Iterable[str], most: int = 4) -> str:
    """Write `a, b and c`, or the first few and a count of the rest."""
    names = list(names)
    if len(names) > most:
        names[most - 1 :] = [f"{len(names) - most + 1:,} more"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))


def did_you_mean(word: object, valid: Iterable[str]) -> str:
    """Suggest the closest of the valid words, or else list them."""
    names = list(valid)
    same_end = [name for name in names if name.endswith((f".{word}", f"_{word}"))]
    close = same_end or difflib.get_close_matches(str(word), names, 1, 0.7)
    return f"did you mean {close[0]}?" if close else f"there are {listed(names, most=20)}"


def setting_text(value: object) -> str:
    """Write a value as an override would give it."""
    if value is None:
        return "null"
    if isinstance(value, bool):
        return str(value).lower()
    return repr(float(value)).removesuffix(".0") if isinstance(value, float) else str(value)


def printable(text: str) -> str:
    """Blank out control characters, so that a stranger's text cannot command a terminal."""
    if text.isprintable():
        return text
    return "".join(letter if letter.isprintable() else " " for letter in text)


def left_out_note(cut_short: int, failed: int) -> str:
    """Return a sentence to put after a caption or a measurement, or nothing if none is needed."""
    counts = [f"{plural(failed, 'trial')} that failed"] if failed else []
    if cut_short:
        counts.append(f"{plural(cut_short, 'trial')} that the guard stopped")
    return f" Left out: {', and '.join(counts)}." if counts else ""


def book_use(used: int, size: int, is_shuffled: bool) -> str:
    """Say which part of a file of openings a match takes."""
    if is_shuffled:
        return f"{used:,} of {size:,} were used, drawn by the seed"
    return (
        f"{used:,} of {size:,} were used, the first in the file, whatever the seed; "
        "shuffle_positions=true draws them by the seed"
    )


def limit_nodes_instead(given: Container[str]) -> str:
    """Return the overrides that swap time limits for node limits. `given` has the factors set."""
    sides = ["agent"] if "agent_name" in given else ["agent", "opponent"]
    clocks = [
        key
        for key in ("time_ms", "game_time_ms")
        if f"agent_{key}" in given or f"opponent_{key}" in given
    ]
    words = " ".join(
        f"{side}.{override}"
        for side in sides
        for override in [*(f"{key}=null" for key in clocks), "nodes=1000"]
    )
    if len(sides) > 1:
        return words
    return f"{words}, and agents.NAME.{clocks[0]}=null for an entry with a time of its own"


def player_text(factors: Row, side: str, defaults: Row, ignored: Container[str]) -> str:
    """Describe one side of a cell, as in `alphabeta, depth=3, evaluator=open`."""
    text = str(factors.get(f"{side}_player") or factors[f"{side}_algorithm"])
    name = factors.get(f"{side}_name")
    for factor, value in factors.items():
        section, _, key = key_of(factor).partition(".")
        is_news = value is not None and value != defaults.get(factor) and factor not in ignored
        if section == side and is_news and key not in (*ALWAYS_NAMED, "name", "player"):
            text += f", {key}={setting_text(value)}"
    return f"{name} ({text})" if name else text
