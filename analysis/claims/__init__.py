"""The theory's claims, one a module. Each finds its rows by their factors."""

import importlib

from analysis.claims.verdicts import Claim
from analysis.loading import Run
from analysis.run_format import CLAIM_IDS


def studies_for(run: Run, claim_id: str) -> list[str]:
    """Those that name it, or have no `claims`. Never a sequential test, which stops on a streak."""
    return [
        name
        for name, study in run.manifest["studies"].items()
        if claim_id in study.get("claims", CLAIM_IDS) and "sprt" not in study
    ]


def check_claims(run: Run) -> list[Claim]:
    """The claims on which the run has something to say."""
    claims = (
        importlib.import_module(f"{__name__}.{claim_id}").check(run.of_studies(studies))
        for claim_id in CLAIM_IDS
        if (studies := studies_for(run, claim_id))
    )
    return [claim for claim in claims if claim]
