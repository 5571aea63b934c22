"""Have Optuna propose a tuning's candidates, through its ask and tell."""

import warnings
from types import ModuleType

from experiments.planning.search_space import Choices, Draw, Space, TunedInterval
from search import InputError
from search.hashing import derive_seed

#: So many candidates for each parameter, and at least so many, are drawn evenly at first.
_RANDOM_A_PARAMETER, _LEAST_RANDOM = 4, 12


def import_optuna() -> ModuleType:
    """Return the library, or refuse the tuning if it is not installed."""
    try:
        import optuna
    except ImportError:
        way_out = 'install it with: pip install "plylab[tune]"'
        raise InputError(f"a study of kind tune needs Optuna; {way_out}") from None
    return optuna


class CandidateSampler:
    """Each draw depends on the seed, and on what was asked and told before, and on nothing else.

    The tree-structured Parzen estimator uses only the ranks of the scores, so noise does it
    little harm, and it takes choices as well as intervals.
    """

    def __init__(self, space: Space, seed: int) -> None:
        self._optuna, self._seed, self._asked = import_optuna(), seed, 0
        self._distributions = {key: self._distribution(space[key]) for key in space}
        logging, verbosity = self._optuna.logging, self._optuna.logging.get_verbosity()
        logging.set_verbosity(logging.WARNING)  # or it announces the study
        self._study = self._optuna.create_study(direction="maximize")
        logging.set_verbosity(verbosity)

    def ask(self, known: Draw | None = None) -> Draw:
        """Draw the next candidate; or take it as `known`, from an earlier part of the run."""
        if known is not None:
            self._study.enqueue_trial(dict(known))
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # some versions call these options experimental
            self._study.sampler = self._optuna.samplers.TPESampler(
                seed=derive_seed("candidate", self._seed, self._asked) % 2**32,
                n_startup_trials=max(_RANDOM_A_PARAMETER * len(self._distributions), _LEAST_RANDOM),
                multivariate=True,
                constant_liar=False,
                gamma=_good_ones,
            )
        self._asked += 1
        return dict(self._study.ask(self._distributions).params)

    def tell(self, candidate: int, score: float) -> None:
        self._study.tell(candidate - 1, score)

    def _distribution(self, parameter: TunedInterval | Choices) -> object:
        kinds = self._optuna.distributions
        if isinstance(parameter, Choices):
            return kinds.CategoricalDistribution(range(len(parameter.options)))
        kind = kinds.IntDistribution if parameter.is_whole else kinds.FloatDistribution
        return kind(parameter.low, parameter.high, log=parameter.is_log)


def _good_ones(candidates: int) -> int:
    """Optuna's own tenth would be mostly the lucky ones."""
    return max(candidates // 4, 1)
