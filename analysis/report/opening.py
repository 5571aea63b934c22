"""A report opens with what was found, in a few plain sentences and two figures."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from analysis.claims.rules import FAILS, HOLDS, INCONCLUSIVE
from analysis.report.claims.claim import Claim
from analysis.report.sections import Picture, Section
from analysis.report.study_kinds import StudyResults
from analysis.tables.tournaments import Event
from analysis.wording import listed, plural

_LEADING_FIGURES = ("figures/tree_size", "figures/deepening_cost")
_COUNTED = {HOLDS: "held", FAILS: "failed", INCONCLUSIVE: "stayed inconclusive"}
_MOST_CLAIMS, _MOST_FINDINGS = 8, 6


class Sentence(NamedTuple):
    text: str
    anchor: str
    said: str = ""  # the sentence of a study that it quotes, which that need not repeat


def claim_anchor(claim: Claim) -> str:
    return claim.id if claim.stated_before_rows is None else f"hypothesis-{claim.id}"


def opening_sentences(
    claims: Sequence[Claim], studies: Mapping[str, StudyResults], is_only_study: bool
) -> list[Sentence]:
    """`studies` has those that are there for their own sake, not for a claim's."""
    found, shown = [], list(claims)
    if len(claims) > _MOST_CLAIMS:  # the list below has them all
        verdicts = [claim.verdict for claim in claims]
        counts = (f"{verdicts.count(name)} {words}" for name, words in _COUNTED.items())
        anchor = claim_anchor(claims[0])
        found.append(Sentence(f"Of {len(claims)} statements, {listed(counts)}.", anchor))
        pressing = sorted(
            claims, key=lambda claim: (not claim.outcome.hypothesis, claim.verdict == HOLDS)
        )
        shown = [claim for claim in claims if claim in pressing[:_MOST_CLAIMS]]
    found[:0] = [
        Sentence(
            f"“{claim.statement.removesuffix('.')}” {_verdict(claim)}: {claim.gist}.",
            claim_anchor(claim),
        )
        for claim in shown
    ]
    each = _MOST_FINDINGS if is_only_study else 1 if len(found) + len(studies) > 4 else 2
    findings = [
        Sentence(f"{name.replace('_', ' ')}: " * (not is_only_study) + text, f"study-{name}", text)
        for name, study in studies.items()
        for text in list(_of_study(study))[:each]
    ]
    return found + findings[:_MOST_FINDINGS]


def _verdict(claim: Claim) -> str:
    return "is " * (claim.verdict == INCONCLUSIVE) + claim.verdict_text


def _of_study(study: StudyResults) -> Iterator[str]:
    yield from study.decisions
    yield from filter(None, map(lead_of, study.events))
    for finding in study.findings:
        yield from finding.headlines


def lead_of(event: Event) -> str:
    """Name a winner only if its interval is clear of every other entry's."""
    if (entries := int(event.standings["rank"].count())) < 2:
        return ""
    first, *rivals = event.leaders
    field = f"the {entries:,} entries" if event.hosts else plural(entries, "agent")
    if not rivals:
        return f"On {event.name}, {first} is clearly the strongest of {field}."
    return (
        f"On {event.name} there is no clear winner: {first} is rated highest of {field}, but "
        f"cannot be told from {listed(rivals)}."
    )


def opening_figures(
    claims: Sequence[Claim], of_claims: Mapping[str, Section], studies: Sequence[Section]
) -> list[Picture]:
    """Choose the user's hypotheses, or else the two costs of the textbook, or else a study."""
    sections = [of_claims[claim.id] for claim in claims]
    stated = (of_claims[claim.id] for claim in claims if claim.outcome.hypothesis)
    chosen = [section.figures[0] for section in stated if section.figures]
    drawn = [figure for section in sections for figure in section.figures]
    textbook = [figure for figure in drawn if figure.stem in _LEADING_FIGURES]
    if len(textbook) == len(_LEADING_FIGURES):
        return textbook
    firsts = [section.figures[0] for section in (*studies, *sections) if section.figures]
    of_the_first = studies[0].figures if studies else []
    effects = [figure for figure in of_the_first if figure.stem.endswith(".effects")]
    return chosen[:2] or [*effects, *firsts[:1]]
