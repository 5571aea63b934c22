"""A stored game is written here as PGN or as SGF, with what each search found."""

import textwrap
from collections.abc import Iterator
from typing import Any, NamedTuple

from sgfmill import sgf_grammar

from analysis.replays.game_records import GameRecord, Turn
from analysis.replays.stored_games import Row, game_name
from analysis.wording import printable
from search.games.boards.chess.notation import ChessNotation
from search.games.contract import Game, Position
from search.values import MAX_SCORE, WIN

_PGN_TERMINATIONS = {
    "rules": "normal",
    "adjudicated": "adjudication",
    "resigned": "normal",
    "forfeit": "rules infraction",
}


class Played(NamedTuple):
    game: Game
    row: Row
    record: GameRecord

    def steps(self) -> Iterator[tuple[Position, Turn, Position]]:
        """Yield each turn, between the positions before and after it."""
        position = self.game.position(self.record.illustration.start)
        for turn in self.record.turns:
            before, position = position, self.game.after_named(position, turn.move)
            yield before, turn, position

    def by_colour(self) -> tuple[str, str, float | None]:
        """Return the first colour's player, the second's, and the first's score."""
        agent, opponent = (printable(text) for text in self.record.players.values())
        if agent == opponent:  # rating programs tell players by their names
            agent, opponent = f"agent: {agent}", f"opponent: {opponent}"
        score = self.record.score
        if self.record.mark_of("agent") in "KX":
            return agent, opponent, score
        return opponent, agent, None if score is None else 1 - score


def as_pgn(played: Played) -> str:
    notation, start = played.game.notation, played.record.illustration.start
    assert isinstance(notation, ChessNotation)
    white, black, score = played.by_colour()
    result = {1.0: "1-0", 0.5: "1/2-1/2", 0.0: "0-1", None: "*"}[score]
    tags = {"Event": played.row["study"], "Site": "?", "Date": "????.??.??"}
    tags |= {"Round": f"{played.row['pair'] + 1}.{2 - played.row['moved_first']}"}
    tags |= {"White": white, "Black": black, "Result": result}
    tags |= {"SetUp": "1", "FEN": start} if start else {}
    tags["Termination"] = _PGN_TERMINATIONS.get(played.row["ending"], "unterminated")
    if played.row["fault"] == "timeout":
        tags["Termination"] = "time forfeit"
    tags["GameId"] = game_name(played.row["trial"], played.row["moved_first"])
    words, comment = [], "the first move needs its number, as one after a comment does"
    for before, turn, after in played.steps():
        number, is_blacks = divmod(before.state.plies, 2)
        words += [f"{number + 1}{'...' if is_blacks else '.'}"] if comment or not is_blacks else []
        words.append(notation.san(before.state, after.moves[-1]))
        if comment := _pgn_comment(turn):
            words.append(f"{{{comment}}}")
    escaped = {name: text.replace("\\", "\\\\").replace('"', '\\"') for name, text in tags.items()}
    head = "".join(f'[{name} "{text}"]\n' for name, text in escaped.items())
    moves = textwrap.fill(" ".join([*words, result]), 79, break_on_hyphens=False)
    return f"{head}\n{moves}\n\n"


def _pgn_comment(turn: Turn) -> str:
    """Write the mover's value in pawns, or plies to mate, and its depth, as match programs do."""
    if turn.nodes is None or turn.value is None:
        return ""
    value = f"{turn.value / 100:+z.2f}"
    if abs(turn.value) > MAX_SCORE:
        value = f"{'+' if turn.value > 0 else '-'}M{WIN - abs(turn.value):.0f}"
    return f"{value}/{turn.depth} {turn.nodes} nodes"


def _margin(game: Game, last: Any) -> float:
    if "komi" in game.settings:
        return float(abs(game.rules.lead(last)))
    return float(abs(game.rules._replace(margin=True).final_value(last)))


def as_sgf(played: Played) -> str:
    """Write a game of Go or of Othello. Both count points from the top left, Black first."""
    view, settings = played.game.board, played.game.settings
    assert view
    points = {
        cell: chr(ord("a") + col) + chr(ord("a") + row)
        for row, cells in enumerate(view.cells)
        for col, cell in enumerate(cells)
    }
    sides = dict.fromkeys([len(view.column_names), len(view.row_names)])
    black, white, score = played.by_colour()
    is_go, start = "komi" in settings, played.record.illustration.pictures[0]
    root = {"FF": ["4"], "GM": ["1" if is_go else "2"], "CA": ["UTF-8"]}
    root |= {"SZ": [":".join(map(str, sides))], "PB": [black], "PW": [white]}
    root |= {"KM": [f"{settings['komi']:g}"], "RU": ["Chinese"]} if is_go else {}
    root |= {"GN": [game_name(played.row["trial"], played.row["moved_first"])]}
    root["RE"] = [{1.0: "B+", 0.5: "0", 0.0: "W+", None: "Void"}[score]]
    assert not isinstance(start, str)
    for name, mark in {"AB": "X", "AW": "O"}.items():
        stones = zip(points.values(), "".join(start.rows), strict=True)
        if placed := [point for point, own in stones if own == mark]:
            root[name] = placed
    nodes = [root]
    for before, turn, after in played.steps():
        cell = view.cell_of(after.moves[-1])
        node = {
            "B" if before.state.black_to_move else "W": [
                points.get(cell, "") if cell is not None else ""
            ]
        }
        if facts := ", ".join(f"{name} {text}" for name, text in turn.facts.items()):
            node["C"] = [facts]
        nodes.append(node)
    if played.row["ending"] == "rules" and score != 0.5:
        root["RE"] = [f"{root['RE'][0]}{_margin(played.game, after.state):g}"]
    if played.row["ending"] in ("resigned", "forfeit"):
        root["RE"][0] += {None: "R", "timeout": "T"}.get(played.row["fault"], "F")
    tree = sgf_grammar.Coarse_game_tree()
    tree.sequence = [
        {
            name: [sgf_grammar.escape_text(text.encode()) for text in texts]
            for name, texts in node.items()
        }
        for node in nodes
    ]
    return str(sgf_grammar.serialise_game_tree(tree).decode())
