"""These helpers word counts, settings and keys. They import nothing slow, for the terminal."""

from typing import Any

#: These are named even at their defaults, since a reader cannot guess either.
ALWAYS_NAMED = ("algorithm", "ties")


def plural(count: int, noun: str) -> str:
    """Write a count as in `1 trial` or `2,000 trials`."""
    return f"{count:,} {noun}" if count == 1 else f"{count:,} {noun}s"


def key_of(factor: str) -> str:
    """Return the config key behind a column: `agent_params_noise` is `agent.params.noise`."""
    section, _, setting = factor.partition("_")
    if not setting or section not in ("game", "agent", "opponent", "guard"):
        return factor
    if section != "game" and setting.startswith("params_"):
        return f"{section}.params.{setting.removeprefix('params_')}"
    return f"{section}.{setting}"


def setting_text(value: Any) -> str:
    """Write a value as an override would give it."""
    if isinstance(value, bool):
        return str(value).lower()
    return repr(value).removesuffix(".0") if isinstance(value, float) else str(value)
