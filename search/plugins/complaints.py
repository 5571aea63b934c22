"""Turn Numba's refusal of a user's code into one line that says what to change."""

import builtins
import math
import re

import numpy as np

_FOR_NUMPY = "do NumPy's work in a function of its own, marked @numba.njit"
_IN_GENERAL = "keep that line to numbers, lists and plain loops"
#: What to change, for the complaints that match each pattern.
_ADVICE = {
    "too large|not fit|negative or huge": "keep its numbers under 2^53, as by a cap on any bound",
    "NaN|infinite": "keep infinity out of its arithmetic, as by a large number in its place",
    "unify|heterogeneous|Cannot cast|cannot be stored": (
        "keep each variable and each list to one type, with a list for each field of a node"
    ),
    r"Type of variable '\$": "write each := as a statement of its own",
    "type of variable|[Ii]mprecise": "give an empty list its first item where it is made",
    "build_map|build_set|Dict|Set": "use lists or NumPy arrays in place of dicts and sets",
    "[Rr]andom|choice|shuffle": "in an algorithm, draw by game.random(n)",
    r"getitem\(.*float64\)": "wrap the index in int()",
    "`(any|all|try)`|yield|generator": "write that as a plain loop",
    "re-entrant": "call a recursive function by its own name",
    "heap": "keep a plain list, and take the best of it by min with a key",
    "moves are not": "number the moves from 0, and name them by move_name",
    "`print`|'sleep'|'time'": "drop that call",
    "'(name|settings)'": "pass what it needs of game.name or game.settings as an option",
}
_PRIVATE_NAMES = r"plylab_plugin_[0-9a-f]+(\.[^.\s]+\.|_[^_\s]+_)?| at 0x[0-9a-f]+"


def summary(message: str) -> str:
    """Pick the innermost complaint and the user's line out of Numba's long message."""
    text = re.sub(r"\x1b\[[0-9;]*m", "", message)
    complaint = re.split(r"\w+Error: |Failed in .* pipeline \(step: .*\)", text)[-1]
    lines = [line.strip() for line in complaint.splitlines() if line.strip()] or [text]
    gist = lines[0]
    if re.search(r"\b(open|loadtxt|load|read_text|read_bytes)\b", gist):
        return "it reads a file in each call; read it once, at the top of your file"
    if gist.startswith("Poison type"):
        gist = "a list is heterogeneous"
    if gist.startswith("No implementation") and len(lines) > 1:
        gist = "no compiled form of " + lines[1].removeprefix(">>> ")
    gist = re.sub(_PRIVATE_NAMES, "", gist)[:160]
    place = re.search(r'plugins/[0-9a-f]+/([^"\n]+?\.py)(?:", line | \()([0-9]+)', text)
    gist += f" ({place[1]}:{place[2]})" if place else ""
    if re.search(r"getitem\((cells|\w*[Mm]oves)", gist):
        return f"{gist}; to index the moves, make them a list first"
    return f"{gist}; {_FOR_NUMPY}" if _is_about_numpy(gist) else with_advice(gist)


def with_advice(complaint: str) -> str:
    """plylab's own complaints have their advice already, after a semicolon."""
    if "; " in complaint:
        return complaint
    known = (advice for cause, advice in _ADVICE.items() if re.search(cause, complaint))
    return f"{complaint}; {next(known, _IN_GENERAL)}"


def _is_about_numpy(complaint: str) -> bool:
    name = re.match(r"`(\w+)` .*not known to act", complaint)
    is_numpys = name and name[1] in dir(np)
    is_pythons = name and (hasattr(builtins, name[1]) or hasattr(math, name[1]))
    return bool(re.search(r"array\(|float32", complaint) or (is_numpys and not is_pythons))
