"""Chess, Othello and Go have file formats of their own: EPD and FEN, OBF, PGN and SGF."""

import re
from collections.abc import Iterator
from typing import Any, NamedTuple

from sgfmill import sgf

from experiments.config.files import Text, located
from experiments.config.position_tables import MAX_LINES, PositionFile
from search import InputError
from search.games.boards.chess.notation import ChessNotation
from search.games.boards.go import GoNotation
from search.games.boards.othello import OthelloNotation
from search.games.contract import Game, Position
from search.games.notation import BoardNotation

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


class Start(NamedTuple):
    """This is a position from a file. A suite's has the moves that solve it."""

    origin: str
    position: Position
    best_moves: tuple[str, ...] = ()


def starts_in(file: PositionFile, game: Game) -> list[Start] | None:
    """Return None if the file is a plain list or table, and in no format of the game's own."""
    notation, suffix = game.notation, file.path.suffix.lower()
    lines = [line.strip() for line in file.lines if line.strip() and line.lstrip()[0] not in "#%"]
    text = "\n".join(file.lines)
    if suffix == ".pgn" or (lines and re.match(r'\[\w+ +"', lines[0])):
        starts = _pgn(text, str(file.path), game, _check_game(game, "PGN", ChessNotation))
    elif suffix == ".sgf" or (lines and lines[0].startswith("(;")):
        starts = _sgf(text, str(file.path), game, _check_game(game, "SGF", GoNotation))
    elif _has_records(lines, suffix, notation):
        numbered = (
            Text.at(f"{file.path}:{n}: ", line.strip()) for n, line in enumerate(file.lines, 1)
        )
        starts = (
            record(line, game) for line in numbered if line.strip(";") and line[0] not in "#%"
        )
    else:
        return None
    found: list[Start] = []
    for start in starts:
        if len(found) == MAX_LINES:
            raise InputError(f"{file.path} has over {MAX_LINES:,} positions, which is the limit")
        found.append(start)
    return found


def _check_game(game: Game, name: str, kind: type) -> Any:
    if not isinstance(game.notation, kind):
        wanted = "chess" if kind is ChessNotation else "go"
        raise InputError(f"{name} files are read for game={wanted}, not {game.name}")
    return game.notation


def _has_records(lines: list[str], suffix: str, notation: object) -> bool:
    """Say whether the lines start with boards, and are no table's."""
    if not (lines and isinstance(notation, BoardNotation)) or suffix in (".csv", ".tsv"):
        return False
    if suffix in (".epd", ".fen", ".obf"):
        return True
    return notation.is_board(lines[0]) and not re.search("[,\t]", re.split('[;"]', lines[0])[0])


def record(line: Text, game: Game) -> Start:
    """Read a position, and the fields after it: EPD's `bm` and `am`, or OBF's margins.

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

        best = named(operands.get("bm", []))
        if isinstance(game.notation, OthelloNotation):
            best += named(_best_by_margin(fields, game))
        if avoided := named(operands.get("am", [])):
            best = [name for name in best or game.named_moves(position) if name not in avoided]
    return Start(line.origin, position, tuple(best))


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


def _pgn(text: str, path: str, game: Game, notation: ChessNotation) -> Iterator[Start]:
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


def _sgf(text: str, path: str, game: Game, notation: GoNotation) -> Iterator[Start]:
    """Yield the last position of each game's main line, without any passes that end it."""
    for line, tree in _sgf_games(text, path):
        with located(origin := f"{path}:{line}: "):
            try:
                position = _sgf_position(sgf.Sgf_game.from_string(tree), game, notation)
            except InputError:
                raise
            except (ValueError, LookupError) as error:
                raise InputError(f"bad SGF: {str(error) or 'a point is off the board'}") from None
        yield Start(origin, position)


def _sgf_games(text: str, path: str) -> Iterator[tuple[int, str]]:
    """Cut a collection into its games, since sgfmill gives no lines."""
    nesting, start, line, counted_to = 0, 0, 1, 0
    for token in re.finditer(r"\[(?:\\.|[^\]\\])*+\]|[()]", text, re.DOTALL):
        if token[0] == "(" and (nesting := nesting + 1) == 1:
            start = token.start()
            line, counted_to = line + text.count("\n", counted_to, start), start
        elif token[0] == ")" and nesting and (nesting := nesting - 1) == 0:
            yield line, text[start : token.end()]
    if nesting:
        raise InputError("this game is never closed", origin=f"{path}:{line}: ")


def _sgf_position(tree: Any, game: Game, notation: GoNotation) -> Position:
    root, size = tree.get_root(), game.settings["size"]
    if root.has_property("GM") and root.get("GM") != 1:
        raise InputError("this is not a game of Go")
    if tree.get_size() != size:
        raise InputError(
            f"this game is on {tree.get_size()}×{tree.get_size()}, and game.size={size}"
        )
    stones: dict[tuple[int, int], str] = {}
    moves: list[tuple[str, Any]] = []
    turn = None
    for node in tree.get_main_sequence():
        if node.has_setup_stones() and moves:
            raise InputError("stones are set up after its first move")
        for points, letter in zip(node.get_setup_stones(), "XO.", strict=True):
            stones |= dict.fromkeys(points, letter)
        turn = node.get("PL") if node.has_property("PL") and not moves else turn
        moves += [node.get_move()] if node.get_move()[0] else []
    while moves and moves[-1][1] is None:
        moves.pop()
    turn = moves[0][0] if moves else turn or ("w" if root.has_property("HA") and stones else "b")
    rows = ("".join(stones.get((row, col), ".") for col in range(size)) for row in range(size))
    position = game.set_up(f"{'/'.join(reversed(list(rows)))} {'X' if turn == 'b' else 'O'}")
    for colour, point in moves:
        if (colour == "b") != position.state.black_to_move:
            raise InputError(f"move {len(position.moves) + 1} is by the side that moved last")
        name = "pass" if point is None else notation.name(point[0] * size + point[1])
        position = game.after_named(position, name)
    return position
