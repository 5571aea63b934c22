"""SGF, for games of Go. Games of Othello can be written too."""

import contextlib
import itertools
import re
from collections.abc import Iterator
from pathlib import Path

from sgfmill import sgf, sgf_grammar

from experiments.formats.records import ExportedGame, ListedPosition, after_recorded
from experiments.formats.text_files import located
from search import InputError
from search.games.boards.go import Go, GoNotation, GoState
from search.games.boards.othello import Othello, OthelloState
from search.games.contract import Game, Position

#: Files that name one of these encodings often have letters of its later, wider form.
_WIDER = {"gb2312": "gb18030", "shift_jis": "cp932"}
#: Under these rules, as under ours, the greater area wins.
_AREA_RULES = re.compile("chin|cn|aga|nz|zealand|goe|ing|tromp|area|french|bga", re.IGNORECASE)


def as_declared(text: str, path: Path) -> str:
    """Read again a file that was not UTF-8: in Shift_JIS or GBK, half a letter may be a bracket."""
    if "\ufffd" not in text:
        return text
    if declared := re.search(r"\bCA\s*\[([\w-]+)\]", text):
        with contextlib.suppress(LookupError, UnicodeError):
            return path.read_bytes().decode(_WIDER.get(declared[1].lower(), declared[1]))
    if re.search(r"[^\x00-\x7f]\\]", text):
        raise InputError(f"{path} is in no encoding that it names; save it as UTF-8")
    return text


def read_sgf(text: str, path: str, game: Game) -> Iterator[ListedPosition]:
    """Yield the last position of each game's main line, without any passes that end it."""
    for line, source in sgf_games(text, path):
        with located(origin := f"{path}:{line}: "):
            try:
                tree = sgf.Sgf_game.from_string(source)
                position = _sgf_position(tree, game)
            except InputError:
                raise
            except (ValueError, LookupError) as error:
                raise InputError(f"bad SGF: {str(error) or 'a point is off the board'}") from None
        yield ListedPosition(origin, position, remarks=tuple(_remarks(tree, game)))


def sgf_games(text: str, path: str) -> Iterator[tuple[int, str]]:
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


def _raw(tree: sgf.Sgf_game, name: str) -> str:
    """Return a fact of the game as it is written, since servers write these in many ways."""
    nodes = (node for node in tree.get_main_sequence() if node.has_property(name))
    return next((node.get_raw(name).decode(errors="replace").strip() for node in nodes), "")


def _number(text: str) -> float | None:
    return float(text.replace(",", ".")) if re.fullmatch(r"[-+]?\d+([.,]\d*)?", text) else None


def _handicap(tree: sgf.Sgf_game) -> int:
    """A handicap of 0 or 1 sets up no stones."""
    return int(stones) if (stones := _number(_raw(tree, "HA")) or 0) >= 2 else 0


def _remarks(tree: sgf.Sgf_game, game: Game) -> Iterator[str]:
    if (text := _raw(tree, "KM")) and (komi := _number(text)) != game.settings["komi"]:
        is_usable = komi is not None and abs(komi) <= 200 and not komi % 0.5
        way_out = f"game.komi={komi:g} would follow the file" if is_usable else "see game.komi"
        yield f"komi {text[:20]}, but the run has {game.settings['komi']:g}; {way_out}"
    if (rules := _raw(tree, "RU")) and not _AREA_RULES.match(rules):
        yield f"the rules {rules[:20]!r}, but plylab scores by area"
    opening = itertools.takewhile(lambda node: node.get_move()[0] != "w", tree.get_main_sequence())
    if _handicap(tree) and not any(
        node.has_setup_stones() or node.get_move()[0] for node in opening
    ):
        yield "a handicap, but no stones for it, so none were placed"


def _sgf_position(tree: sgf.Sgf_game, game: Game) -> Position:
    notation = game.notation
    assert isinstance(notation, GoNotation)
    root, size = tree.get_root(), tree.get_size()
    if root.has_property("GM") and root.get("GM") != 1:
        raise InputError("this is not a game of Go")
    if size != (wanted := game.settings["size"]):
        raise InputError(f"this game is on {size}×{size}, and game.size={wanted}")
    stones: dict[tuple[int, int], str] = {}
    moves: list[tuple[str, tuple[int, int] | None]] = []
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
    turn = moves[0][0] if moves else turn or ("w" if _handicap(tree) and stones else "b")
    rows = ("".join(stones.get((row, col), ".") for col in range(size)) for row in range(size))
    position = game.set_up(f"{'/'.join(reversed(list(rows)))} {'X' if turn == 'b' else 'O'}")
    for number, (colour, point) in enumerate(moves, 1):
        if (colour == "b") != _is_blacks_turn(position):
            # Some servers record the stones of a handicap as moves.
            if colour != "b" or number > _handicap(tree):
                raise InputError(f"move {number} is by the side that moved last")
            position = after_recorded(game, position, None)
        name = "pass" if point is None else notation.name(point[0] * size + point[1])
        position = after_recorded(game, position, name)
    return position


def as_sgf(played: ExportedGame) -> str:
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
    root |= {"GN": [played.name]}
    root["RE"] = [{1.0: "B+", 0.5: "0", 0.0: "W+", None: "Void"}[score]]
    assert not isinstance(start, str)
    for name, mark in {"AB": "X", "AW": "O"}.items():
        stones = zip(points.values(), "".join(start.rows), strict=True)
        if placed := [point for point, stone in stones if stone == mark]:
            root[name] = placed
    nodes = [root]
    for before, turn, after in played.steps():
        cell = view.cell_of(after.moves[-1])
        point = "" if cell is None else points.get(cell, "")
        node = {"B" if _is_blacks_turn(before) else "W": [point]}
        if facts := ", ".join(f"{name} {text}" for name, text in turn.facts.items()):
            node["C"] = [facts]
        nodes.append(node)
    if played.row["ending"] == "rules" and score != 0.5:
        root["RE"] = [f"{root['RE'][0]}{_margin(played.game, after):g}"]
    if played.row["ending"] in ("resigned", "forfeit"):
        root["RE"][0] += {"": "R", "timeout": "T"}.get(str(played.row["fault"] or ""), "F")
    tree = sgf_grammar.Coarse_game_tree()
    tree.sequence = [
        {
            name: [sgf_grammar.escape_text(text.encode()) for text in texts]
            for name, texts in node.items()
        }
        for node in nodes
    ]
    return str(sgf_grammar.serialise_game_tree(tree).decode())


def _is_blacks_turn(position: Position) -> bool:
    state: object = position.state
    assert isinstance(state, GoState | OthelloState)
    return bool(state.black_to_move)


def _margin(game: Game, last: Position) -> float:
    rules: object = game.rules
    state: object = last.state
    if isinstance(rules, Go) and isinstance(state, GoState):
        return float(abs(rules.lead(state)))
    assert isinstance(rules, Othello)
    assert isinstance(state, OthelloState)
    return float(abs(rules._replace(margin=True).final_value(state)))
