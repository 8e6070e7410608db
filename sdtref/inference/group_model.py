"""What the hierarchical model needs to know about one person's counts.

Each cut between two responses makes a class of trial a binomial count. A design's counts are split
into parts that are fitted apart, and each part has one or more rows of such counts.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence

import numpy as np
from scipy.special import ndtr, ndtri

from sdtref.core.arrays import FloatArray, IntArray, Values

# A rate this far out is one in a billion, and rounding would swamp its derivative.
_LARGEST_Z = 6.0
# The fitters' tolerances suit tables of about this many trials.
_TRIALS = 1000.0
_ABOVE_EACH_CUT = "count of ratings above each point of the scale, for each class of trial,"


class GroupModel(ABC):
    """A model of `counts` [cell, class, response], whose cells are people in a `condition`.

    The first `n_random` parameters are normal across people. Each of the rest is shared by a
    condition's people and stays within its `bounds`.
    """

    n_random: int = 1
    bounds: Sequence[tuple[Values, Values]] = ()
    """In a model of one part, a bound may have a value for each condition."""
    level: FloatArray
    """The stimulus level of each row, [cell, part, row]."""
    wording: str
    """The sentences on the model."""

    def __init__(self, counts: IntArray, condition: IntArray, n_parts: int) -> None:
        self.counts, self.condition, shape = counts, condition, (len(counts), n_parts, -1)
        below = np.cumsum(counts, -1, dtype=float)
        self.failures = below[..., :-1].reshape(shape)
        self.successes = (below[..., -1:] - below[..., :-1]).reshape(shape)

    def total(self, values: FloatArray | IntArray) -> FloatArray:
        """The sum over each condition's cells, which run along the first axis."""
        sums = np.zeros((self.condition.max() + 1, *values.shape[1:]))
        np.add.at(sums, self.condition, values)
        return sums

    @abstractmethod
    def rates(self, theta: Sequence[FloatArray], level: FloatArray) -> Sequence[FloatArray]:
        """The probabilities of a success and of a failure, given each parameter."""

    @abstractmethod
    def start(self) -> FloatArray:
        """Rough means and then variances, [condition, part, parameter].

        A part with a mean that is not finite is not fitted.
        """

    @abstractmethod
    def values(self, theta: FloatArray, condition: IntArray, measure: str) -> FloatArray:
        """A measure [..., case] at the parameters [..., case, part, parameter]."""

    @abstractmethod
    def obstacle(self, condition: int, theta: FloatArray) -> str:
        """Why a condition whose means are `theta` [part, parameter] has no value of a measure."""


class RateModel(GroupModel):
    """A probit model for each rate. The design then analyses the average participant's table."""

    def __init__(
        self,
        counts: IntArray,
        condition: IntArray,
        uncorrected: Callable[[FloatArray, str], FloatArray],
    ) -> None:
        super().__init__(counts, condition, counts.shape[1] * (counts.shape[2] - 1))
        self.level, self._uncorrected = np.zeros(self.successes.shape), uncorrected
        count = "count of “yes” responses to each class of trial"
        if counts.shape[1:] != (2, 2):
            count = "number correct" if counts.shape[1] == 1 else _ABOVE_EACH_CUT
        self.wording = (
            f"Each condition was fitted alone with a hierarchical probit model [@rouder2005], in "
            f"which a participant’s {count} was binomial, with a rate whose *z* score varied "
            "normally across participants. The group’s measures are those of the average "
            "participant, whose rates have the mean *z* scores."
        )

    def rates(self, theta: Sequence[FloatArray], level: FloatArray) -> Sequence[FloatArray]:
        tail, is_upper = ndtr(-np.abs(theta[0])), theta[0] > 0
        return np.where(is_upper, 1 - tail, tail), np.where(is_upper, tail, 1 - tail)

    def start(self) -> FloatArray:
        n = self.successes + self.failures
        z = ndtri((self.successes + 0.5) / (n + 1))
        people = self.total(1.0 * (n > 0))
        rate, mean, square, noise = (
            self.total(np.where(n > 0, x, 0)) / people
            for x in (self.successes / n, z, z**2, np.pi / 2 / (n + 1))
        )
        variance = np.maximum(square - mean**2 - noise, 0.03)
        return np.concatenate([ndtri(rate) * np.sqrt(1 + variance), variance], -1)

    def table(self, theta: FloatArray) -> FloatArray:
        """The proportions [..., class, response] of someone with these z scores."""
        z = theta.reshape(*theta.shape[:-2], self.counts.shape[1], -1)
        # Cuts that few trials separate can change places, since they were fitted apart.
        below = np.sort(ndtr(-np.where(np.abs(z) > _LARGEST_Z, z * np.inf, z)))
        return np.diff(below, prepend=0.0, append=1.0)

    def values(self, theta: FloatArray, condition: IntArray, measure: str) -> FloatArray:
        tables = _TRIALS * self.table(theta)
        flat = self._uncorrected(tables.reshape(-1, *tables.shape[-2:]), measure)
        return np.reshape(flat, tables.shape[:-2])

    def obstacle(self, condition: int, theta: FloatArray) -> str:
        used = self.counts[self.condition == condition].sum(0) > 0
        names = ["noise trials", "signal trials"] if len(used) == 2 else ["trials"]
        for name, own, average in zip(names, used, self.table(theta), strict=True):
            if not own.any():
                return f"there are no {name}"
            if own.sum() == 1:
                return f"all the {name} got the same response from everyone"
            if np.count_nonzero(average) == 1:
                return f"almost all the {name} got the same response"
        if used.shape[1] > 2:
            return "the responses overlap in too few categories to determine the model"
        return "the measure has no value at the group’s rates"

    def sampling_correlation(self, theta: FloatArray) -> FloatArray:
        """Between one person's errors in two parts, [condition, part, part]. 0 between classes."""
        log_odds = np.log(ndtr(theta[..., 0]) / ndtr(-theta[..., 0]))
        stimulus = np.arange(theta.shape[1]) // (self.counts.shape[2] - 1)
        correlation = np.exp(-np.abs(log_odds[:, None] - log_odds[..., None]) / 2)
        return np.asarray(np.nan_to_num(correlation) * (stimulus[:, None] == stimulus))
