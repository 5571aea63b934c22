"""Write values as people read them. It imports nothing slow, for the terminal."""

import math

_WIN, _MAX_SCORE = 10**15, 10**12  # the scale of the stored values
_MOST_PLIES = 1024


def is_win_or_loss(value: float) -> bool:
    """A user's algorithm may return any number, and only a finished game's is a win or a loss."""
    return 0 <= _WIN - abs(value) <= _MOST_PLIES and value % 1 == 0


def value_text(value: float | None, is_proven: bool = False) -> str:
    """Write a value as in `win in 3`, `draw` or `-2.5`."""
    if value is None or math.isnan(value):
        return "-"
    if math.isinf(value):
        return "+∞" if value > 0 else "-∞"
    if is_win_or_loss(value):
        plies = round(_WIN - abs(value))
        return f"{outcome_of(value)} in {plies}" if plies > 0 else outcome_of(value)
    if is_proven:
        return "draw"
    return f"{value + 0.0:.0f}" if value % 1 == 0 or abs(value) >= 1e6 else f"{value:.6g}"


def outcome_of(value: float) -> str:
    """Name the outcome of a solved position."""
    return "draw" if abs(value) <= _MAX_SCORE else "win" if value > 0 else "loss"
