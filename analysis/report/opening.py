"""A report opens with what was found, in a few plain sentences and two figures."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from analysis.claims.verdicts import FAILS, HOLDS, INCONCLUSIVE, Claim
from analysis.report.sections import Picture, Section
from analysis.report.study_kinds import StudyResults
from analysis.wording import listed, plural

_TITLES = {
    "tree_size": "The size of the tree",
    "exponential_growth": "Exponential growth",
    "last_level": "The last level",
    "deepening_cost": "What iterative deepening costs",
    "depth_from_time": "Depth from time",
    "pruning_exact": "Pruning is exact",
    "pruning_bounds": "How much pruning saves",
    "move_ordering": "Move ordering",
    "deepening_with_pruning": "Deepening with pruning",
    "perfect_play_draws": "Perfect play",
    "limits_cause_mistakes": "Limits and mistakes",
    "depth_wins": "What depth buys",
    "time_wins": "What time buys",
    "time_beats_fixed_depth": "Time against a fixed depth",
    "evaluator_accuracy": "An evaluator's accuracy",
    "evaluator_speed": "An evaluator's cost",
    "quiescence": "Unsettled positions",
    "pathology": "When deeper is worse",
}
_LEADING_FIGURES = ("figures/tree_size", "figures/deepening_cost")
_COUNTED = {HOLDS: "held", FAILS: "failed", INCONCLUSIVE: "stayed inconclusive"}
_MOST_SENTENCES, _FEW_CLAIMS = 9, 3


class Sentence(NamedTuple):
    text: str
    anchor: str
    said: str = ""  # the sentence of a study that it quotes, which that need not repeat


def heading(name: str) -> str:
    """Return a claim's title, or else a user's own name as words."""
    words = name.replace("_", " ")
    return _TITLES.get(name) or words[0].upper() + words[1:]


def claim_anchor(claim: Claim) -> str:
    return claim.id if claim.stated_before_rows is None else f"hypothesis-{claim.id}"


def opening_sentences(
    claims: Sequence[Claim], own: Mapping[str, StudyResults], is_only_study: bool
) -> list[Sentence]:
    """`own` has the studies that are there for their own sake, not for a claim's."""
    hypotheses = [claim for claim in claims if claim.stated_before_rows is not None]
    built_in = [claim for claim in claims if claim.stated_before_rows is None]
    found = [
        Sentence(claim.summary, claim.id)
        for claim in built_in
        if claim.summary and claim.verdict == HOLDS
    ]
    if len(hypotheses) > _FEW_CLAIMS:  # the list below has them all, and the worst come first here
        verdicts = [claim.verdict for claim in hypotheses]
        counts = (f"{verdicts.count(name)} {words}" for name, words in _COUNTED.items())
        found.append(Sentence(f"Of {len(hypotheses)} hypotheses, {listed(counts)}.", "hypotheses"))
        hypotheses.sort(key=lambda claim: claim.verdict != FAILS)
    found += [
        Sentence(_verdict_sentence(claim), claim_anchor(claim))
        for claim in [*hypotheses, *built_in]
        if claim.stated_before_rows is not None
        or claim.verdict != HOLDS
        or (len(built_in) <= _FEW_CLAIMS and not claim.summary)
    ]
    if is_only_study and not hypotheses:  # its findings are then what the user came for
        ((name, study),) = own.items()
        texts = list(_of_study(study))[: _MOST_SENTENCES - min(len(found), 2)]
        return [*(Sentence(text, f"study-{name}") for text in texts), *found][:_MOST_SENTENCES]
    each = 1 if len(found) + len(own) > 4 else 2
    found += [
        Sentence(f"{heading(name)}: {text}", f"study-{name}", text)
        for name, study in own.items()
        for text in list(_of_study(study))[:each]
    ]
    return found[:_MOST_SENTENCES]


def _verdict_sentence(claim: Claim) -> str:
    kind = "claim" if claim.stated_before_rows is None else "hypothesis"
    verdict = claim.verdict_text.replace("inconclusive", "is inconclusive", 1)
    reason = (
        f": {claim.why_inconclusive}"
        if claim.verdict == INCONCLUSIVE and claim.why_inconclusive
        else ""
    )
    return f"The {kind} “{claim.statement.removesuffix('.')}” {verdict}{reason}."


def _of_study(study: StudyResults) -> Iterator[str]:
    for decision in study.decisions:
        yield f"{decision.match}: {decision.word}. {decision.sentence}"
    for event in (event for event in study.events if event.standings["elo"].notna().any()):
        agents = plural(len(event.standings), "agent")
        yield f"On {event.name}, {event.standings['name'].iat[0]} is rated highest of {agents}."
    for finding in study.findings:
        yield from finding.headlines or finding.sentences[:1]


def opening_figures(
    claims: Mapping[str, Section], hypotheses: Sequence[str], studies: Sequence[Section]
) -> list[Picture]:
    """Choose the user's hypotheses, or else the two costs of the textbook, or else a study."""
    chosen = [figure for name in hypotheses for figure in claims[name].figures[:1]]
    textbook = [f for own in claims.values() for f in own.figures if f.stem in _LEADING_FIGURES]
    others = [figure for own in (*studies, *claims.values()) for figure in own.figures[:1]]
    if len(textbook) == len(_LEADING_FIGURES):
        return textbook
    effects = [f for own in studies[:1] for f in own.figures if f.stem.endswith(".effects")]
    return chosen[:2] or [*effects, *others[:1]]
