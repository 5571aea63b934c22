"""A page explains each game and each term of the field under the block where it first appears."""

import re

from markupsafe import Markup

#: Each term has the pattern that finds it, and what it means.
_TERMS = {
    "node": (r"nodes?", "A position that a search visits. Nodes measure its cost on any machine."),
    "ply": (r"ply|plies", "One move by one side. A search's depth, d, is counted in plies."),
    "branching factor": (r"branching|b = \d+", "The number of moves in a position, b."),
    "minimax": (r"minimax", "The search that tries every line of play, down to its depth."),
    "alpha-beta": (
        r"alpha-?beta|pruning",
        "Minimax with pruning: it skips the moves that cannot change its result.",
    ),
    "iterative deepening": (
        r"deepening",
        "Searching to depth 1, then 2, and so on, so that a move is ready when time runs out.",
    ),
    "evaluator": (r"evaluators?", "A guess at a position's value, used where a search stops."),
    "leaf": (r"leaf|leaves", "A node at which the search stops, and scores the position."),
    "move ordering": (r"ordering", "Trying the likeliest moves first, so that more are pruned."),
    "PVS, MTD(f)": (r"pvs|mtdf?", "Forms of alpha-beta that first test a guess at the value."),
    "MCTS": (r"mcts", "Monte Carlo tree search, which judges moves by random games."),
    "quiescence": (r"quiescence", "Searching on past the depth while the position is unsettled."),
    "score": (r"scores?", "A win counts 1, a draw ½ and a loss 0, so 0.5 is an even match."),
    "Elo": (r"elo", "A scale of strength: 0 is even, +100 a score of 0.64, and +400 one of 0.91."),
    "pair": (r"pairs?", "Two games from one opening, with the seats swapped."),
    "cell": (r"cells?", "One combination of a study's settings. A setting that varies is an axis."),
    "95%": (r"95%", "An interval that would hold the true value in 95 of 100 such runs."),
    "SPRT": (r"sprt", "A sequential test, which stops a match as soon as it is decided."),
    "guard": (r"guard", "The cap on the nodes of a search that has no other limit."),
    "uniform tree": (
        r"uniform",
        "A made-up game in which every position has exactly b moves, as the theory assumes.",
    ),
    "incremental": (
        r"incremental",
        "A made-up game in which each move adds to a running total, so neighbours are alike.",
    ),
    "pgame": (r"pgame", "Pearl's made-up game, whose endings are won or lost independently."),
    "tictactoe": (r"tictactoe|tic-tac-toe", "Noughts and crosses: three in a row on 3×3."),
    "mnk": (r"mnk", "Tic-tac-toe on a larger board: k in a row wins."),
    "connect4": (r"connect4", "Connect Four: discs drop down columns, and four in a row wins."),
    "isolation": (
        r"isolation",
        "Each side moves one piece, every cell that it leaves is blocked, and whoever cannot move "
        "loses.",
    ),
    "othello": (r"othello", "Discs flip the lines that they close in, and the most discs win."),
    "Go": (r"go(?=,| \d)", "Stones surround territory and one another, and the greater area wins."),
    "openspiel": (r"openspiel", "A game from the OpenSpiel library."),
}


class Glossary:
    def __init__(self) -> None:
        self._unexplained = dict(_TERMS)

    def explained(self, block: Markup) -> Markup:
        """Return the block, and after it the meaning of each term that no earlier one had."""
        words = block.striptags()
        found = [
            term
            for term, (pattern, _) in self._unexplained.items()
            if re.search(rf"(?<![a-z0-9])({pattern})(?![a-z0-9])", words, re.IGNORECASE)
        ]
        entries = (
            Markup("<div><dt>{}</dt> <dd>{}</dd></div>").format(
                term, self._unexplained.pop(term)[1]
            )
            for term in found
        )
        return block + (
            Markup('<dl class="terms">{}</dl>').format(Markup().join(entries)) if found else ""
        )
