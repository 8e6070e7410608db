"""Newton steps for many marginal likelihoods at once."""

from typing import NamedTuple

import numpy as np

from sdtref.core.arrays import BoolArray, FloatArray, IntArray
from sdtref.groups.model.quadrature import Rows, integrate
from sdtref.inference.group_model import GroupModel
from sdtref.inference.optimizer import Evaluation, bounded_step, maximize

# The smallest stands for 0. At the largest, nearly everyone always gives one response or the other.
VARIANCES = 1e-6, 16.0
# The nodes move with the parameters, so the likelihood has an error of its own, as has its maximum.
_ROUNDING, _NEARLY = 3e-5, 0.02


class Problems(NamedTuple):
    """Each problem is a sample of units, which are in order of their `problem`."""

    model: GroupModel
    rows: Rows
    problem: IntArray
    low: FloatArray
    high: FloatArray
    """The bounds, [problem, parameter]."""


class Maxima:
    """The maximum of each problem, with what the last step learnt about it and its units."""

    def __init__(self, problems: Problems, start: FloatArray, mode: FloatArray, gain: float):
        """The search stops at a step that would add less than half of `gain` to the likelihood."""
        self._problems, (n_problems, size) = problems, start.shape
        self.inverse = np.zeros((n_problems, size, size))
        """Of the information, among the parameters that are not at a bound."""
        self.score, self.mode = np.zeros((len(mode), size)), mode.copy()
        self.weight = np.zeros(mode.shape)
        """Each unit's information about the mean of each random parameter."""
        self.theta, self._gain = (
            start.clip(problems.low, problems.high),
            np.full(n_problems, np.inf),
        )
        used = np.unique(problems.problem)
        self.theta[used] = maximize(
            self._evaluate,
            self.theta[used].T,
            [used],
            gain_tolerance=gain,
            max_step=1.0,
            rounding=_ROUNDING,
            max_iterations=50,
        ).parameters.T
        variances = self.theta[:, -problems.model.n_random :]
        self.converged: BoolArray = (self._gain < _NEARLY) & (variances < VARIANCES[1] - 1e-9).all(
            1
        )

    def _evaluate(self, trial: FloatArray, active: IntArray) -> Evaluation:
        model, rows, problem, low, high = self._problems
        units, theta = np.flatnonzero(np.isin(problem, active)), trial.T
        own = np.searchsorted(active, problem[units])
        each = integrate(model, rows.take(units), theta[own], self.mode[units])
        weight = np.einsum("ujj->uj", each.information)[:, : model.n_random]
        self.score[units], self.weight[units], self.mode[units] = each.score, weight, each.mode
        firsts = np.searchsorted(own, np.arange(len(active)))
        value, score, information, squares, weights = (
            np.add.reduceat(x, firsts) for x in (*each[:3], weight**2, np.abs(weight))
        )
        # Far from the maximum this makes a variance's step that of scoring. There, it is 0.
        variances = np.arange(-model.n_random, 0)
        information[:, variances, variances] -= 2 * score[:, variances] * squares / weights
        room = low[active] - theta, high[active] - theta
        self.inverse[active], step = bounded_step(score, np.nan_to_num(information), *room)
        self._gain[active] = (score * step).sum(1)
        return Evaluation(value, score.T, step.T)
