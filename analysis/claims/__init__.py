"""Each of the theory's claims is one module, which finds its rows by what their searches did."""

import functools
import importlib
from collections.abc import Callable

from analysis.claims.forms import judge
from analysis.claims.outcomes import Outcome
from analysis.claims.selections import without_dice, without_idle_budgets
from analysis.runs.loading import Run
from analysis.runs.manifest import hypotheses_of
from analysis.vocabulary import CLAIM_FAMILIES, CLAIM_IDS

#: These are about node and time limits, and so must see them even where they never acted.
_ABOUT_BUDGETS = ("depth_from_time", "limits_cause_mistakes")
#: Of the claims about single searches, only these speak of games of chance.
_ABOUT_DICE_TOO = ("pruning_exact", "rescaling")


def studies_for(run: Run, claim_id: str) -> list[str]:
    """Return the studies on which a claim or a hypothesis may draw."""
    own = [found.study for found, _ in hypotheses_of(run.manifest) if found.name == claim_id]
    return own or [name for name, study in run.studies.items() if claim_id in study.claims]


def check(claim_id: str, run: Run) -> Outcome | None:
    """Check one claim on all of these rows. Return None if it has nothing to say about them."""
    module = importlib.import_module(f"{__name__}.{CLAIM_FAMILIES[claim_id]}.{claim_id}")
    if claim_id not in _ABOUT_DICE_TOO:
        run = run.with_searches(without_dice(run.searches))
    if claim_id not in _ABOUT_BUDGETS:
        run = run.with_searches(without_idle_budgets(run.searches))
    outcome: Outcome | None = module.check(run)
    return outcome


def checks_of(run: Run) -> dict[str, Callable[[], Outcome | None]]:
    """Return what judges each of the user's hypotheses, and then each claim, by its id."""

    def on_its_studies(claim_id: str) -> Outcome | None:
        studies = studies_for(run, claim_id)
        return check(claim_id, run.of_studies(studies)) if studies else None

    return {
        hypothesis.name: functools.partial(judge, run, hypothesis, is_early)
        for hypothesis, is_early in hypotheses_of(run.manifest)
    } | {claim_id: functools.partial(on_its_studies, claim_id) for claim_id in CLAIM_IDS}


def check_claims(run: Run) -> list[Outcome]:
    """Return the user's hypotheses, and then the claims on which the run has something to say."""
    return [outcome for judged in checks_of(run).values() if (outcome := judged())]
