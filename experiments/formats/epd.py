"""One board a line: FEN and EPD for chess, and OBF for Othello."""

import re
from collections.abc import Mapping, Sequence
from numbers import Real

from experiments.formats.records import ListedPosition
from experiments.formats.text_files import Text, located
from search import InputError
from search.games.boards.chess.notation import ChessNotation
from search.games.boards.othello import OthelloNotation
from search.games.contract import Game

_MATE = re.compile(r"#(-?[1-9][0-9]{0,3})")


def read_epd(line: Text, game: Game) -> ListedPosition:
    """Read a position, and the fields after it: EPD's `bm`, `am` and `dm`, or OBF's margins.

    A run's config keeps any game's best moves in EPD's way.
    """
    text, *fields = re.findall(r'(?:"[^"]*"|[^;])+', line) or [""]
    if isinstance(game.notation, ChessNotation) and game.notation.is_board(text):
        words = text.split()
        counters = re.match(r"( [0-9]+){0,2}\b", " " + " ".join(words[4:]))
        size = 4 + len(counters[0].split() if counters else [])
        if words[size : size + 1] != ["moves"]:
            text, fields = " ".join(words[:size]), [" ".join(words[size:]), *fields]
    operands = {name: rest for name, *rest in (field.split() for field in fields if field.strip())}
    if len(text.split()) == 4 and "hmvc" in operands:
        text = " ".join([text, *operands["hmvc"], *operands.get("fmvn", [])])
    with located(line.origin):
        position = game.position(text)

        def named(moves: list[str]) -> list[str]:
            children = (game.after_named(position, move.rstrip(",")) for move in moves)
            return [game.names_in(child)[len(position.moves)] for child in children]

        best = _mate(operands.get("bm", [])) or named(operands.get("bm", []))
        if isinstance(game.notation, OthelloNotation):
            best += named(_best_by_margin(fields, game))
        if avoided := named(operands.get("am", [])):
            best = [name for name in best or game.named_moves(position) if name not in avoided]
        best = best or _mate([f"#{moves}" for moves in operands.get("dm", [])])
    return ListedPosition(line.origin, position, tuple(best))


def _mate(operands: list[str]) -> list[str]:
    """`#3` stands for a mate in three moves, and `#-3` for being mated in three."""
    if not (operands and operands[0].startswith("#")):
        return []
    if not (found := _MATE.fullmatch(" ".join(operands))):
        raise InputError(f"{' '.join(operands)!r} must be the moves to a mate, such as #3")
    return [found[0]]


def is_solved(best_moves: Sequence[str], result: Mapping[str, object]) -> bool:
    """Say whether a search has chosen a best move, or has proven a mate that is soon enough."""
    if not (mate := _MATE.fullmatch(best_moves[0])):
        return result["move"] in best_moves
    moves, plies = int(mate[1]), result["plies_to_end"]
    outcome, most_plies = ("win", 2 * moves - 1) if moves > 0 else ("loss", -2 * moves)
    return result["outcome"] == outcome and isinstance(plies, Real) and float(plies) <= most_plies


def _best_by_margin(fields: list[str], game: Game) -> list[str]:
    """Where only the result counts, each move that keeps it is as good as the widest win."""
    worths = {}
    for field in (field for field in fields if field.strip() and field.split()[0] != "bm"):
        if not (parts := re.fullmatch(r"\s*(\w+)\s*:\s*([-+]?[0-9]{1,3})\s*(%.*)?", field)):
            if field.lstrip().startswith("%"):
                break
            raise InputError(f"{field.strip()!r} must be a move and its margin, such as G8:+18")
        margin = int(parts[2])
        worths["".join(game.notation.split(parts[1]))] = (
            (margin > 0) - (margin < 0) if game.has_winner else margin
        )
    return [move for move, worth in worths.items() if worth == max(worths.values())]


def as_epd(position: str, best_moves: Sequence[str]) -> str:
    """Write a position of any game, and its best moves, as `read_epd` reads them."""
    return f"{position or 'startpos'}; bm {' '.join(best_moves)}" if best_moves else position
