"""A record is a game as the terminal and the viewer show it, whether live or stored."""

import dataclasses
from collections.abc import Mapping
from typing import Any

from analysis.replays.boards import Illustration
from analysis.replays.value_text import outcome_of, value_text

#: A stored row as Arrow gives it: each value has its column's type, or is None.
ArrowRow = Mapping[str, Any]

OPENING = "opening"  # the side of a move that nobody chose
DICE = "dice"  # and that of a roll
#: `Turn.of` reads no others.
TURN_COLUMNS = (
    *("ply", "move", "side", "value", "stop", "depth", "nodes", "pv"),
    *("mistake", "true_value", "move_value"),
)
_OTHER = {"agent": "opponent", "opponent": "agent", DICE: DICE}
_ENDINGS = {
    "guard": "It was cut short, by guard.nodes or by its length.",
    "error": "The game failed: {error}",
    "adjudicated": "It was adjudicated, by its {adjudication}.",
    "forfeit": "The {fault_side} forfeited ({fault}): {fault_detail}",
    "resigned": "The loser resigned.",
}


@dataclasses.dataclass(frozen=True)
class Turn:
    """One move of a game, with what its search found."""

    move: str
    side: str  # agent, opponent, OPENING or DICE
    value: float | None = None  # for the mover
    is_proven: bool = False
    depth: int | None = None
    nodes: int | None = None
    line: tuple[str, ...] = ()
    mistake: str = ""
    why: str = ""  # a command that makes this search again

    @classmethod
    def of(cls, row: ArrowRow, has_dice: bool = False) -> "Turn":
        """Make a turn from a row of `moves` with None in its gaps, or from a result's fields."""
        mistake = ""
        if row.get("mistake") and has_dice:
            best, played = row["true_value"], row["move_value"]
            mistake = f"gives up {best - played:.3g} of an expected result of {best:.3g}"
        elif row.get("mistake"):
            values = row.get("true_value"), row.get("move_value")
            outcomes = [outcome_of(value) for value in values if value is not None]
            mistake = (
                "turns a {} into a {}".format(*outcomes)
                if len(outcomes) == 2
                else "worsens the outcome"
            )
        searched = (row.get("nodes") or 0) > 1
        return cls(
            move=row["move"],
            side=row["side"],
            value=row.get("value"),
            is_proven=row.get("stop") == "proven",
            depth=row["depth"] if searched else None,
            nodes=row["nodes"] if searched else None,
            line=tuple(row.get("pv") or ()),
            mistake=mistake,
        )

    @property
    def facts(self) -> dict[str, str]:
        if self.nodes is None:
            return {}
        facts = {
            "depth": str(self.depth),
            "value": value_text(self.value, self.is_proven),
            "nodes": f"{self.nodes:,}",
        }
        if self.depth is None:  # a player or a whole search has none, and may have no value
            facts = {name: facts[name] for name in ["value"] * (self.value is not None) + ["nodes"]}
        return facts | ({"line": " ".join(self.line)} if self.line else {})


@dataclasses.dataclass
class GameRecord:
    """A game's players, turns and result, with its pictures."""

    title: str
    players: dict[str, str]  # what the agent and the opponent are
    illustration: Illustration
    chosen: list[Turn] = dataclasses.field(default_factory=list)  # the turns after the opening
    score: float | None = None  # the agent's
    ending: str = ""  # what ended it, if not its rules

    @property
    def turns(self) -> list[Turn]:
        return [*(Turn(move, OPENING) for move in self.illustration.opening), *self.chosen]

    @property
    def result(self) -> str:
        if self.score is None:
            return self.ending or "The game is unfinished."
        winner = {1.0: "The agent wins", 0.0: "The opponent wins"}.get(self.score, "A draw")
        plies = "1 ply" if len(self.turns) == 1 else f"{len(self.turns)} plies"
        return f"{winner} after {plies}. {self.ending}".strip()

    def with_sides_swapped(self, ending: str) -> "GameRecord":
        """Return the same game from the other side, whose player is then the agent."""
        agent, opponent = self.players.values()
        return GameRecord(
            self.title,
            {"agent": opponent, "opponent": agent},
            self.illustration._replace(marks=self.illustration.marks[::-1]),
            [dataclasses.replace(turn, side=_OTHER[turn.side]) for turn in self.chosen],
            None if self.score is None else 1 - self.score,
            ending,
        )

    def mark_of(self, side: str) -> str:
        return "" if side == DICE else self.illustration.marks[side == "opponent"]


def ending_text(game: ArrowRow) -> str:
    """Say what ended a game, if not its rules."""
    return _ENDINGS.get(game["ending"], "").format_map(game)
