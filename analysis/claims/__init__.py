"""Each of the theory's claims is one module, which finds its rows by their factors."""

import importlib

from analysis.claims.forms import judge
from analysis.claims.selections import without_idle_budgets
from analysis.claims.verdicts import Claim
from analysis.runs.loading import Run
from analysis.runs.manifest import hypotheses_of
from analysis.vocabulary import CLAIM_FAMILIES, CLAIM_IDS

#: These are about node and time limits, and so must see them even where they never acted.
_ABOUT_BUDGETS = ("depth_from_time", "limits_cause_mistakes")


def studies_for(run: Run, claim_id: str) -> list[str]:
    """Return the studies on which a claim or a hypothesis may draw."""
    own = [found.study for found, _ in hypotheses_of(run.manifest) if found.name == claim_id]
    return own or [name for name, study in run.studies.items() if claim_id in study.claims]


def check(claim_id: str, run: Run) -> Claim | None:
    """Check one claim on all of these rows. Return None if it has nothing to say about them."""
    module = importlib.import_module(f"{__name__}.{CLAIM_FAMILIES[claim_id]}.{claim_id}")
    if claim_id not in _ABOUT_BUDGETS:
        run = run.with_searches(without_idle_budgets(run.searches))
    claim: Claim | None = module.check(run)
    return claim


def check_claims(run: Run) -> list[Claim]:
    """Return the user's hypotheses, and then the claims on which the run has something to say."""
    claims = (
        check(claim_id, run.of_studies(studies))
        for claim_id in CLAIM_IDS
        if (studies := studies_for(run, claim_id))
    )
    hypotheses = [judge(run, *stated) for stated in hypotheses_of(run.manifest)]
    return [*hypotheses, *filter(None, claims)]
