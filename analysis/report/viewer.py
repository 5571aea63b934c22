"""The viewer steps through games in a page. This module makes its data."""

import dataclasses
from collections.abc import Sequence

from analysis.replays.game_records import OPENING, GameRecord, Turn
from analysis.replays.value_text import outcome_of
from analysis.report.templating import render


def viewer_page(records: Sequence[GameRecord]) -> str:
    """Return one page that needs no other file."""
    title = records[0].title if len(records) == 1 else f"{len(records)} games"
    return render("replay.html", title=title, games=[viewer_data(record) for record in records])


def viewer_data(record: GameRecord, for_agent: bool = False) -> dict[str, object]:
    """With `for_agent`, the opponent's values too are written from the agent's view."""
    board, pictures = record.illustration.board, record.illustration.pictures
    return {
        "title": record.title,
        "result": record.result,
        "players": [
            {"side": side, "mark": record.mark_of(side), "text": text}
            for side, text in record.players.items()
        ],
        "board": board and {"columns": list(board.column_names), "rows": list(board.row_names)},
        "frames": [shown if isinstance(shown, str) else shown._asdict() for shown in pictures],
        "turns": [_turn(turn, for_agent) for turn in record.turns],
    }


def _turn(turn: Turn, for_agent: bool) -> dict[str, object]:
    """Return a turn's data. The chart has values from the agent's view, and a proof at its edge."""
    data = {name: getattr(turn, name) for name in ("move", "side", "depth", "mistake", "why")}
    data["facts"] = list(turn.facts.items())
    if turn.value is not None and turn.side != OPENING:
        value = turn.value if turn.side == "agent" else -turn.value
        if for_agent:
            facts = dataclasses.replace(turn, value=value).facts.items()
            data["facts"] = [
                ("value for you" if name == "value" else name, text) for name, text in facts
            ]
        outcome = outcome_of(value)
        data |= {"value": value + 0.0} if outcome == "draw" else {"proof": outcome}
    return data
