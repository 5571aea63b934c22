"""A game's own rules draw its pictures, for the terminal, the viewer and the report."""

from collections.abc import Iterable, Sequence

from analysis.replays.boards import BLOCKED, EMPTY, KINGS, MARKS, Board, Diagram, Illustration
from analysis.row_types import Row
from experiments.planning.cell import GameSpec
from experiments.planning.study import Study
from experiments.planning.trial_plan import trials_of
from search.catalog import GAMES, defaults_of, is_built_in
from search.games.board_view import BoardView, Occupant
from search.games.contract import Game, Position


class Illustrator:
    """It follows a game from its start, and adds a picture to `illustration` for each move."""

    def __init__(self, game: Game, opening: Position, agent_moves_first: bool) -> None:
        self._game, self._position = game, game.position(opening.board)
        view, self._mover = game.board, 0  # the side that began the game, or the first colour
        if view and view.is_first_sides_turn:
            self._mover = int(not view.is_first_sides_turn(self._position.state))
        self._pictures: list[Diagram | str] = []
        self._draw()
        for move in opening.moves:
            self.play(move)
        self.illustration = Illustration(
            game.names_in(opening), pictures=self._pictures, start=opening.board
        )
        if view:
            agent = self._mover if agent_moves_first else 1 - self._mover
            marks = KINGS if view.piece else MARKS
            self.illustration = self.illustration._replace(
                board=Board(view.row_names, view.column_names),
                marks=(marks[agent], marks[1 - agent]),
            )

    def play(self, move: int) -> None:
        self._position = self._game.after(self._position, move)
        if not self._game.rules.moved_again(self._position.state):
            self._mover = 1 - self._mover
        self._draw()

    def picture_at(self, position: Position, is_same_mover: bool) -> Diagram | str | None:
        """Draw any position, in which the side to move is the same as in the last, or is not."""
        if self._game.board:
            return self._diagram(self._game.board, position, self._mover ^ (not is_same_mover))
        with self._game.blaming(position):
            return self._game.picture(position.state) if self._game.picture else None

    def _draw(self) -> None:
        if (picture := self.picture_at(self._position, is_same_mover=True)) is not None:
            self._pictures.append(picture)

    @staticmethod
    def _diagram(view: BoardView, position: Position, mover: int) -> Diagram:
        moves, state = position.moves, position.state

        def mark(cell: int) -> str:
            occupant = view.occupant(state, cell)
            if occupant in (Occupant.EMPTY, Occupant.BLOCKED):
                return EMPTY if occupant is Occupant.EMPTY else BLOCKED
            side = mover if occupant is Occupant.MOVER else 1 - mover
            if not view.piece:
                return MARKS[side]
            return view.piece(state, cell).lower() if side else view.piece(state, cell)

        last = view.cell_of(moves[-1]) if moves and moves[-1] >= 0 else None  # or a null move
        places = ((number, row.index(last)) for number, row in enumerate(view.cells) if last in row)
        return Diagram(["".join(map(mark, row)) for row in view.cells], next(places, None))


def illustrate(game: Game, row: Row, later_moves: Iterable[str]) -> Illustration:
    """Draw a row of `games` by these rules. Raise InputError if a move is not legal."""
    position = game.position(str(row["opening"] or ""))
    illustrator = Illustrator(game, position, bool(row["moved_first"]))
    for name in later_moves:
        position = game.after_named(position, name)
        illustrator.play(position.moves[-1])
    return illustrator.illustration


def built_in_game(row: Row) -> Game | None:
    """Make the game of a stored row, unless that would run anyone's code but plylab's."""
    if not is_built_in(name := str(row["game"])):
        return None
    settings = ((key, row.get(f"game_{key}")) for key in defaults_of(GAMES[name]) if key != "seed")
    spec = GameSpec(name, tuple((key, value) for key, value in settings if value is not None))
    return spec.build(int(row["tree_seed"] or 0))


def planned_game(studies: Sequence[Study], row: Row) -> Game | None:
    """Make the game of a stored row from the config that planned it."""
    seed = int(row["trial_seed"] or 0)
    for study in (study for study in studies if study.name == row["study"]):
        if len(specs := {cell.game for cell in study.cells}) == 1:
            return specs.pop().build(seed)
        for cell in study.cells:
            if any(trial.id == row["trial"] for trial in trials_of(study, cell)):
                return cell.game.build(seed)
    return None
