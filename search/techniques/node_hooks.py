"""A table, move ordering and quiescence enter the textbook algorithms through these hooks.

A search is given `NoAids` or `Aids`. The choice is made at compile time, so the textbook search
pays nothing for the techniques that it does not use.
"""

from collections.abc import Iterable
from typing import NamedTuple

from search.game_types import Move, State
from search.games.contract import Evaluator, Rules
from search.jit.functions import compilable_methods
from search.jit.structs import Numbers, prefetch
from search.runtime.meter import Meter, end_line
from search.runtime.utility import further
from search.techniques import transposition_table
from search.techniques.move_ordering import arrange, follow_path, forget, learn_from_cutoff, pick
from search.techniques.transposition_table import NO_MOVE
from search.techniques.workspace import Techniques, Workspace
from search.values import INFINITY, MAX_DEPTH, Value, typed_like

#: What `recall` returns if the table does not settle a node.
UNKNOWN = INFINITY
#: Until then, the entries in use are still in the processor's cache, and need no fetching.
_PROBES_IN_CACHE = 2**12


@compilable_methods
class NoAids(NamedTuple):
    """The hooks of the textbook search, which do nothing. `Aids` says what each is for."""

    def start_search(self, techniques: Techniques, seed: int) -> None:
        pass

    def follow(self, moves: Numbers, length: int) -> None:
        pass

    def root_best_move(self) -> Move:
        return NO_MOVE

    def is_leaf(self, game: Rules, meter: Meter, state: State, ply: int, depth: int) -> bool:
        return depth == 0 or game.is_over(state)

    def is_past_limit(self, ply: int, depth: int) -> bool:
        return False

    def may_extend(self, ply: int, depth: int) -> bool:
        return False

    def recall(
        self,
        game: Rules,
        meter: Meter,
        state: State,
        ply: int,
        depth: int,
        alpha: Value,
        beta: Value,
    ) -> Value:
        return UNKNOWN

    def may_score_in_bulk(self, meter: Meter, ply: int, depth: int) -> bool:
        return bool(depth == meter.bulk_depth and ply > 0)

    def order(
        self,
        game: Rules,
        evaluator: Evaluator,
        meter: Meter,
        state: State,
        ply: int,
        moves: Iterable[Move],
    ) -> Iterable[Move]:
        return moves

    def move_at(self, meter: Meter, ply: int, rank: int, natural_move: Move) -> Move:
        """The root's moves may be shuffled, to break ties."""
        return int(meter.root_moves[rank]) if ply == 0 else natural_move

    def note_path(self, game: Rules, state: State, ply: int) -> None:
        pass

    def note_move(self, ply: int, move: Move) -> None:
        pass

    def note_best(self, ply: int, move: Move) -> None:
        pass

    def note_cutoff(self, game: Rules, state: State, ply: int, depth: int, move: Move) -> None:
        pass

    def remember(self, meter: Meter, ply: int, depth: int, value: Value, beta: Value) -> None:
        pass


@compilable_methods
class Aids(NamedTuple):
    """The hooks of a search that may have a table, move ordering or quiescence."""

    space: Workspace

    def start_search(self, techniques: Techniques, seed: int) -> None:
        """Take up one player's techniques, and forget every earlier search, whoever made it."""
        space = self.space
        space.ordering, space.root_ordering = techniques.ordering, techniques.root_ordering
        space.quiescence, space.chance, space.ply = techniques.quiescence, seed, 0
        transposition_table.start_empty(space.table, techniques.table_size)
        forget(space, techniques.history_slots)

    def follow(self, moves: Numbers, length: int) -> None:
        """Tell `previous` ordering the best line so far, which is the first `length` of `moves`."""
        for ply in range(length):
            self.space.previous_line[ply] = moves[ply]
        self.space.previous_line[length] = NO_MOVE

    def root_best_move(self) -> Move:
        """Return the move that last raised alpha or cut off at the root."""
        return int(self.space.frames[0].best_move)

    def is_leaf(self, game: Rules, meter: Meter, state: State, ply: int, depth: int) -> bool:
        """Say whether to score this node. At depth 0 and below, unquiet ones go on."""
        self.space.ply = ply
        if game.is_over(state):
            return True
        if depth > 0:
            return False
        if depth <= -self.space.quiescence or ply == MAX_DEPTH or game.is_quiet(state):
            return True
        meter.extensions += 1
        return False

    def is_last_depth(self, ply: int, depth: int) -> bool:
        """Say whether every node at this depth is a leaf, even under quiescence."""
        self.space.ply = ply
        return bool(depth <= -self.space.quiescence)

    def is_past_limit(self, ply: int, depth: int) -> bool:
        """Say whether quiescence alone could take the search on from here."""
        self.space.ply = ply
        return bool(-self.space.quiescence < depth <= 0 and ply < MAX_DEPTH)

    def may_extend(self, ply: int, depth: int) -> bool:
        """Say whether a forced move may go uncounted here, as it may under any quiescence."""
        return bool(self.space.quiescence > 0 and ply > 0 and 0 <= depth < MAX_DEPTH - ply)

    def recall(
        self,
        game: Rules,
        meter: Meter,
        state: State,
        ply: int,
        depth: int,
        alpha: Value,
        beta: Value,
    ) -> Value:
        """Open this node's frame, and return what the table knows, if that settles the node."""
        space, frame = self.space, self.space.frames[ply]
        frame.best_move = frame.table_move = NO_MOVE
        if space.table.size and depth > 0:
            frame.key = game.key(state) ^ meter.key_salt
            frame.alpha, frame.guesses = alpha, meter.guesses
            meter.table_probes += 1
            frame.slot = place = transposition_table.slot(space.table, frame.key)
            entry = space.table.entries[place]
            prefetch(entry)  # for `remember`, which will write it
            if transposition_table.holds(space.table, place, frame.key):
                frame.table_move = entry.move
                lower = typed_like(further(entry.lower, ply * meter.ply_penalty), alpha)
                upper = typed_like(further(entry.upper, ply * meter.ply_penalty), alpha)
                settled = lower >= beta or upper <= alpha or lower == upper
                # The root is always searched, since it needs a move.
                if settled and ply > 0 and transposition_table.answers_for(entry, depth):
                    meter.table_hits += 1
                    meter.guesses += entry.guessed
                    end_line(meter, ply)
                    return lower if lower >= beta else upper
            if depth > 1 and game.moves_are_cheap() and not game.is_chance(state):
                self.look_ahead(game, meter, state, game.moves(state))
        return UNKNOWN

    def look_ahead(self, game: Rules, meter: Meter, state: State, moves: Iterable[Move]) -> None:
        """Start fetching the entries that these moves lead to, before `recall` waits for them."""
        table = self.space.table
        if game.moves_are_cheap() and meter.compiled and meter.table_probes > _PROBES_IN_CACHE:
            for move in moves:
                key = game.key(game.play(state, move))
                prefetch(table.entries[transposition_table.slot(table, key)])

    def may_score_in_bulk(self, meter: Meter, ply: int, depth: int) -> bool:
        return False

    def order(
        self,
        game: Rules,
        evaluator: Evaluator,
        meter: Meter,
        state: State,
        ply: int,
        moves: Iterable[Move],
    ) -> Iterable[Move]:
        """Decide the order that `move_at` will give. Return one item for each move."""
        arrange(game, evaluator, self.space, meter, state, ply, moves)
        return range(self.space.frames[ply].count)

    def move_at(self, meter: Meter, ply: int, rank: int, natural_move: Move) -> Move:
        """Return the move to try at this rank, after `order`."""
        frame = self.space.frames[ply]
        move = pick(self.space, frame, rank)
        frame.move, self.space.ply = move, ply
        return move

    def note_path(self, game: Rules, state: State, ply: int) -> None:
        """This and `note_move` keep the path at a node whose children need no order."""
        follow_path(game, self.space, state, ply)

    def note_move(self, ply: int, move: Move) -> None:
        self.space.frames[ply].move, self.space.ply = move, ply

    def note_best(self, ply: int, move: Move) -> None:
        self.space.frames[ply].best_move = move

    def note_cutoff(self, game: Rules, state: State, ply: int, depth: int, move: Move) -> None:
        self.space.frames[ply].best_move = move
        if not game.is_urgent(state, move):  # which comes early anyway
            learn_from_cutoff(self.space, ply, depth, move)

    def remember(self, meter: Meter, ply: int, depth: int, value: Value, beta: Value) -> None:
        """Store the node's value in the table. Outside the window, it is only a bound."""
        space, frame = self.space, self.space.frames[ply]
        if space.table.size and depth > 0:
            stored = further(1.0 * value, -ply * meter.ply_penalty)
            lower = stored if value > frame.alpha else -1.0 * INFINITY
            upper = stored if value < beta else 1.0 * INFINITY
            guessed = meter.guesses != frame.guesses
            transposition_table.store(
                space.table, frame.slot, frame.key, depth, lower, upper, frame.best_move, guessed
            )


AnyAids = NoAids | Aids
