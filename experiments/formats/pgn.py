"""PGN, in the standard's import format, for games of chess. Games of Othello are read too."""

import re
import textwrap
from collections.abc import Iterator

from analysis.replays.game_records import Turn
from experiments.formats.records import ExportedGame, ListedPosition, after_recorded
from experiments.formats.text_files import located
from search import InputError
from search.games.boards.chess.notation import ChessNotation
from search.games.boards.chess.rules import ChessState
from search.games.contract import Game, Position
from search.values import WIN, is_win_or_loss

_TOKEN = re.compile(
    r"""\[\s*(?P<tag>\w[\w+\#=:-]*)\s*"(?P<value>(?:\\.|[^"\\\n])*|[^\n]*?)"\s*\]
    |(?P<comment>\{[^}]*\}|;[^\n]*|^%[^\n]*|\$[0-9]+|[\ufeff\x1a])
    |(?P<result>(?:1-0|0-1|1/2-1/2|½-½)(?![\w-])|\*)
    |(?P<number>(?!0000)[0-9]+(?![\w/-])[\s.…]*|[.…]+)
    |(?P<bracket>[()])
    |(?P<word>[^\s(){};$\[\].…*]+(?:(?<=e)\.p\.?)?|\S)""",
    re.VERBOSE | re.MULTILINE,
)
#: Annotators set these beside a move, with no $ before them.
_ANNOTATION = re.compile(
    r"[!?]{1,3}|\+{1,2}/?-{1,2}|-{1,2}/?\+{1,2}|\+/?=|=/?[+∞]|[=±∓∞⩲⩱N+]|e\.p\.?"
)
_NULL_MOVES = ("--", "Z0", "0000", "@@@@")
_DISC_COUNTS = re.compile("[0-9]{1,2}-[0-9]{1,2}")  # which end a game of Othello
_ORDINARY_VARIANTS = ("", "standard", "normal", "from position")
_OTHER_NAMES = {"othello": "reversi"}
_PGN_TERMINATIONS = {
    "rules": "normal",
    "adjudicated": "adjudication",
    "resigned": "normal",
    "forfeit": "rules infraction",
}


def read_pgn(text: str, path: str, game: Game, line: int = 1) -> Iterator[ListedPosition]:
    """Yield the last position of each game's main line. The text starts at this `line`."""
    record, nesting, counted_to, is_after_move_one = _Record(game), 0, 0, False
    for token in _TOKEN.finditer(text):
        line, counted_to = line + text.count("\n", counted_to, token.start()), token.start()
        here, word = f"{path}:{line}: ", token["word"]
        if token["tag"] and nesting:
            break
        if token["comment"] and re.search(r'\n\[\w+ +"', token["comment"]):
            raise InputError("this { opens a comment that runs into the next game", origin=here)
        if token["comment"] or (nesting and not token["bracket"]):
            continue
        if token["number"]:
            is_after_move_one = bool(re.fullmatch(r"1\s*\.?\s*", token["number"]))
            continue
        if record.ends_before(token["tag"], word if is_after_move_one else None):
            yield record.last_position()  # though it lacks its result
            record = _Record(game)
        record.origin, is_after_move_one = record.origin or here, False
        if token["tag"]:
            record.tags[token["tag"].lower()] = (token["value"], here)
        elif token["bracket"]:
            nesting += 1 if token["bracket"] == "(" else -1
            if nesting < 0:
                raise InputError("this ) closes no variation", origin=here)
        elif token["result"] or (game.name == "othello" and _DISC_COUNTS.fullmatch(word)):
            yield record.last_position()
            record = _Record(game)
        else:
            with located(here):
                record.read(word)
    if nesting:
        raise InputError("a variation in this game is never closed", origin=record.origin)
    if record.origin:
        yield record.last_position()


class _Record:
    """One game, as far as it has been read."""

    def __init__(self, game: Game) -> None:
        self._game, self._plies, self.origin = game, 0, ""
        self.tags: dict[str, tuple[str, str]] = {}  # each one's value and origin
        self._position: Position | None = None

    def ends_before(self, tag: str | None, first_move: str | None) -> bool:
        """Say whether this tag, or this move after the number 1, belongs to the next game."""
        if tag:
            return bool(self._plies) or ("fen" in self.tags and tag.lower() in self.tags)
        if first_move and self._plies == 1:  # Black's reply may have that number too
            try:
                self._after(first_move)
            except InputError:
                return True
        return bool(first_move) and self._plies > 1

    def read(self, word: str) -> None:
        if word in ("{", "["):
            raise InputError(f"this {word} opens a comment or tag that does not close")
        if not _ANNOTATION.fullmatch(word):
            self._position, self._plies = self._after(word), self._plies + 1

    def last_position(self) -> ListedPosition:
        return ListedPosition(self.origin, self._position or self._first_position())

    def _after(self, word: str) -> Position:
        game, position = self._game, self._position or self._first_position()
        if word.rstrip("!?") in _NULL_MOVES:
            return after_recorded(game, position, "pass" if game.name == "othello" else None)
        for name in game.notation.split(word) or [word]:
            position = after_recorded(game, position, name)
        return position

    def _first_position(self) -> Position:
        game, (variant, origin) = self._game, self.tags.get("variant", ("", ""))
        if variant.lower() not in (*_ORDINARY_VARIANTS, game.name, _OTHER_NAMES.get(game.name)):
            raise InputError(f"this is a game of {variant}, not of {game.name}", origin=origin)
        board, origin = self.tags.get("fen", ("", ""))
        if not board.strip():
            if (set_up := self.tags.get("setup", ("0", "")))[0] == "1":
                raise InputError("this game starts from a board, but has no FEN", origin=set_up[1])
            return game.position()
        with located(origin):
            return game.set_up(board)


def as_pgn(played: ExportedGame) -> str:
    """Write a game of chess, with each search's value, depth and nodes as a comment."""
    notation, start = played.game.notation, played.record.illustration.start
    assert isinstance(notation, ChessNotation)
    white, black, score = played.by_colour()
    result = {1.0: "1-0", 0.5: "1/2-1/2", 0.0: "0-1", None: "*"}[score]
    row, pair = played.row, played.row["pair"]
    assert isinstance(pair, int)
    tags = {"Event": str(row["study"]), "Site": "?", "Date": "????.??.??"}
    tags |= {"Round": f"{pair + 1}.{1 if row['moved_first'] else 2}"}
    tags |= {"White": white, "Black": black, "Result": result}
    tags |= {"SetUp": "1", "FEN": start} if start else {}
    tags["Termination"] = _PGN_TERMINATIONS.get(str(row["ending"]), "unterminated")
    if row["fault"] == "timeout":
        tags["Termination"] = "time forfeit"
    tags["GameId"] = played.name
    words, comment = [], "the first move needs its number, as one after a comment does"
    for before, turn, after in played.steps():
        state: object = before.state
        assert isinstance(state, ChessState)
        number, is_blacks = divmod(state.plies, 2)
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
    if is_win_or_loss(turn.value):
        value = f"{'+' if turn.value > 0 else '-'}M{WIN - abs(turn.value):.0f}"
    return f"{value}/{turn.depth or 0} {turn.nodes} nodes"
