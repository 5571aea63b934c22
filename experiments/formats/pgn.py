"""PGN, for games of chess."""

import re
import textwrap
from collections.abc import Iterator

from analysis.replays.game_records import Turn
from experiments.formats.records import Played, Start
from experiments.formats.text_files import located
from search import InputError
from search.games.boards.chess.notation import ChessNotation
from search.games.contract import Game
from search.values import MAX_SCORE, WIN

_PGN_TOKEN = re.compile(
    r"""\[\s*(?P<tag>\w+)\s*"(?P<value>[^\n]*?)"\s*\]
    |(?P<comment>\{[^}]*\}|;[^\n]*|^%[^\n]*|\$[0-9]+)
    |(?P<result>(?<![\w-])(?:1-0|0-1|1/2-1/2|½-½|\*))
    |(?P<bracket>[()])
    |(?P<word>[^\s(){;$\[]+|[{\[])""",
    re.VERBOSE | re.MULTILINE,
)
#: Annotators set these beside a move, with no $ before them.
_VERDICT_SIGNS = re.compile(r"[-+=/!?±∓∞⩲⩱N]+")
_ORDINARY_VARIANTS = ("", "standard", "chess", "normal", "from position")
_PGN_TERMINATIONS = {
    "rules": "normal",
    "adjudicated": "adjudication",
    "resigned": "normal",
    "forfeit": "rules infraction",
}


def read_pgn(text: str, path: str, game: Game, notation: ChessNotation) -> Iterator[Start]:
    """Yield the last position of each game's main line."""
    position, origin, nesting, has_moves = game.position(), "", 0, False
    line, counted_to = 1, 0
    for token in _PGN_TOKEN.finditer(text):
        line, counted_to = line + text.count("\n", counted_to, token.start()), token.start()
        here = f"{path}:{line}: "
        if token["tag"] and nesting:
            break
        if token["comment"] and re.search(r'\n\[\w+ +"', token["comment"]):
            raise InputError("this { opens a comment that runs into the next game", origin=here)
        is_first_move = not nesting and re.match(r"1\.(?!\.)", token["word"] or "")
        if (token["tag"] or is_first_move) and has_moves:  # the last game lacks its result
            yield Start(origin, position)
            position, origin, has_moves = game.position(), "", False
        if token["comment"] or (nesting and not token["bracket"]):
            continue
        origin = origin or here
        with located(here):
            if token["bracket"]:
                nesting += 1 if token["bracket"] == "(" else -1
                if nesting < 0:
                    raise InputError("this ) closes no variation")
            elif token["result"]:
                yield Start(origin, position)
                position, origin, has_moves = game.position(), "", False
            elif token["tag"] == "FEN":
                position = game.set_up(token["value"])
            elif token["tag"] == "Variant" and token["value"].lower() not in _ORDINARY_VARIANTS:
                raise InputError(f"this is a game of {token['value']}, not of chess")
            elif token["word"] in ("{", "["):
                raise InputError(f"this {token['word']} opens a comment or tag that does not close")
            elif token["word"] and not _VERDICT_SIGNS.fullmatch(token["word"]):
                for name in notation.split(token["word"]):
                    position, has_moves = game.after_named(position, name), True
    if nesting:
        raise InputError("a variation in this game is never closed", origin=origin)
    if origin:
        yield Start(origin, position)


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
    tags["GameId"] = played.name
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
