"""A page explains each game and each term of the field under the block where it first appears."""

import re

from markupsafe import Markup

#: Each term has the pattern that finds it on a page, and what it means. A page does not explain
#: those with no pattern. The manual's glossary is made from this too.
TERMS: dict[str, tuple[str | None, str]] = {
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
    "agent": (
        None,
        "One side's way of choosing moves: an algorithm, its limits and its evaluator.",
    ),
    "key": (None, "A name in a config that takes a value, such as agent.depth."),
    "axis": (r"axis|axes", "A key that is given several values."),
    "cell": (r"cells?", "One combination of a study's axes, with one value of each."),
    "trial": (r"trials?", "One search, or one pair of games."),
    "void trial": (r"void", "A trial that has no result, since it failed or the guard stopped it."),
    "study": (None, "A grid of cells, in which all the trials are searches, or all are games."),
    "experiment": (None, "The studies of one config, with any hypotheses about them."),
    "run": (None, "The folder that holds an experiment's results, its config and its report."),
    "preset": (None, "A game or an agent with a name of its own, such as isolation_5x5."),
    "plug-in": (None, "An evaluator, game, algorithm or player in a Python file of your own."),
    "claim": (
        None,
        "A statement of the theory that plylab tests. It holds, fails or is inconclusive.",
    ),
    "hypothesis": (
        None,
        "A result that you expect and write in the config. It is tested as a claim is.",
    ),
    "finding": (None, "What a study shows, such as what an axis does, with no claim being tested."),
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
        "Each side moves one piece, every square that it leaves is blocked, and whoever "
        "cannot move loses.",
    ),
    "othello": (r"othello", "Discs flip the lines that they close in, and the most discs win."),
    "Go": (r"go(?=,| \d)", "Stones surround territory and one another, and the greater area wins."),
    "openspiel": (r"openspiel", "A game from the OpenSpiel library."),
}


class Glossary:
    """It remembers which terms one page has explained."""

    def __init__(self) -> None:
        self._unexplained = {term: pattern for term, (pattern, _) in TERMS.items() if pattern}

    def explained(self, block: Markup) -> Markup:
        """Return the block, and after it the meaning of each term that no earlier one had."""
        words, entries = block.striptags(), Markup()
        for term, pattern in list(self._unexplained.items()):
            if re.search(rf"(?<![a-z0-9])({pattern})(?![a-z0-9])", words, re.IGNORECASE):
                del self._unexplained[term]
                entries += Markup("<div><dt>{}</dt> <dd>{}</dd></div>").format(term, TERMS[term][1])
        return block + Markup('<dl class="terms">{}</dl>').format(entries) if entries else block
