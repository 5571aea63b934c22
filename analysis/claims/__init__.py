"""Judge the built-in claims and the user's hypotheses. They give numbers and verdicts, no words."""

import dataclasses
import functools
import importlib.util
from collections.abc import Callable
from types import ModuleType

from analysis.claims.forms import judge
from analysis.claims.outcomes import Outcome
from analysis.claims.selections import without_dice, without_idle_budgets
from analysis.runs.loading import Run
from analysis.runs.manifest import hypotheses_of
from analysis.vocabulary import CLAIM_IDS


def studies_for(run: Run, claim_id: str) -> list[str]:
    """Return the studies on which a claim or a hypothesis may draw."""
    stated = [found.study for found, _ in hypotheses_of(run.manifest) if found.name == claim_id]
    return stated or [name for name, study in run.studies.items() if claim_id in study.claims]


def module_of(claim_id: str, package: str) -> ModuleType:
    """Import the module that a built-in claim must have in this package."""
    if not importlib.util.find_spec(name := f"{package}.{claim_id}"):
        raise LookupError(f"the claim {claim_id} needs the file {name.replace('.', '/')}.py")
    return importlib.import_module(name)


def check(claim_id: str, run: Run) -> Outcome | None:
    """Check one claim on all of these rows. Return None if it has nothing to say about them."""
    module = module_of(claim_id, "analysis.claims.built_in")
    if not getattr(module, "ABOUT_DICE", False):
        run = run.with_searches(without_dice(run.searches))
    if not getattr(module, "ABOUT_BUDGETS", False):
        run = run.with_searches(without_idle_budgets(run.searches))
    outcome: Outcome | None = module.check(run)
    return dataclasses.replace(outcome, id=claim_id) if outcome else None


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
