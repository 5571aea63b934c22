"""Each of the theory's claims is one module, which finds its rows by their factors."""

import importlib

from analysis.claims.verdicts import Claim
from analysis.runs.format import CLAIM_FAMILIES, CLAIM_IDS
from analysis.runs.loading import Run


def studies_for(run: Run, claim_id: str) -> list[str]:
    return [name for name, study in run.studies.items() if claim_id in study.claims]


def check(claim_id: str, run: Run) -> Claim | None:
    """Check one claim on all of these rows. Return None if it has nothing to say about them."""
    module = importlib.import_module(f"{__name__}.{CLAIM_FAMILIES[claim_id]}.{claim_id}")
    claim: Claim | None = module.check(run)
    return claim


def check_claims(run: Run) -> list[Claim]:
    """Return the claims on which the run has something to say."""
    claims = (
        check(claim_id, run.of_studies(studies))
        for claim_id in CLAIM_IDS
        if (studies := studies_for(run, claim_id))
    )
    return [claim for claim in claims if claim]
