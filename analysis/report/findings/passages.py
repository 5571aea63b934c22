"""A passage is a finding as its reader meets it: with a title, sentences and its method."""

from analysis.findings.effects import Effect
from analysis.findings.finding import Finding
from analysis.report.findings.effects import effect_headline, strongest
from analysis.report.findings.sentences import sentence_of

_TITLES = {
    "result": "The result",
    "grid": "Every cell",
    "growth": "Growth with depth",
    "effects": "What each axis does",
    "best": "The best cell",
    "against_minimax": "How often its value differs from minimax's",
    "dice": "What the same dice save",
    "limits": "What stopped the searches",
    "validation": "The winner, and its validation",
    "difference": "The difference",
}
_METHODS = {
    "growth": (
        "Growth is the base of an exponential fitted to mean nodes, over the deeper half of the "
        "depths and at least four. Steps to odd and to even depths are told apart where four "
        "depths or more show them going by turns. The theory, where it has a formula, is fitted "
        "over the same depths. Where no exponential fits, each step is given, and the theory is "
        "for the last."
    ),
    "effects": (
        "Each value is compared with the lowest or plainest, in the cells that are alike in "
        "every other axis, and those are averaged. A ratio is a geometric mean, of paired "
        "positions where the game is the same. The intervals allow for the openings and "
        "positions that cells share."
    ),
    "against_minimax": (
        "Plain alpha-beta searches the same position again, to the same depth with the same "
        "evaluator and quiescence. In a match, each side's first move of each game is checked. A "
        "check is given up at 1,000 times the search's nodes, and an algorithm that looks past "
        "its depth has none."
    ),
    "dice": (
        "The spread of the pairs' scores, within their cells, is set beside what it would be if "
        "the two games of each pair were independent. A shared opening adds to the saving."
    ),
    "limits": (
        "The shares are of all the searches, whatever the other axes. Those that ended by "
        "themselves mostly found a proof. The mean depth leaves the proofs out, since they say "
        "nothing of a limit."
    ),
    "validation": (
        "Scores in tuning and in the playoff chose the winner, so they flatter it. Only the "
        "validation measures a gain: where there is none, it reports one in at most 1 run of 40."
    ),
    "difference": (
        "A cell is compared with the one in the other run that has the same values of the axes. "
        "Openings and positions that both runs have are paired, which narrows an interval."
    ),
}
_METHOD_OF_SLOPES = (
    "The cells were drawn at random, so these are the slopes of one linear fit to them all. A "
    "slope near none may hide a peak, which the figure would show."
)


class Passage:
    """A finding, with its `title`, `sentences`, `method` and `table`."""

    def __init__(self, finding: Finding) -> None:
        self.name, self.table, self.needs_table = finding.name, finding.table, finding.needs_table
        self.title, self.method = _TITLES[self.name], _METHODS.get(self.name, "")
        self.sentences = list(map(sentence_of, finding.facts))
        found = (fact.numbers.get("effect") for fact in finding.facts)
        self.effects = [effect for effect in found if isinstance(effect, Effect)]
        if self.name == "effects" and not self.effects:
            self.method = _METHOD_OF_SLOPES

    @property
    def headlines(self) -> list[str]:
        """Return the sentences for a report's opening."""
        effects = sorted(strongest(self.effects), key=lambda effect: -effect.changes[0].strength)
        return (
            list(map(effect_headline, effects)) or self.sentences[: 1 + (self.name == "validation")]
        )

    @property
    def is_worth_showing(self) -> bool:
        """Any other has only a table to save."""
        return bool(self.sentences) or self.needs_table
