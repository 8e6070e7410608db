"""Maximum likelihood for every part of every condition at once, and each person's influence."""

import functools

import numpy as np

from sdtref.core.arrays import BoolArray, FloatArray, IntArray, Values
from sdtref.groups.model.newton import VARIANCES, Maxima, Problems
from sdtref.groups.model.predictors import Predictors
from sdtref.groups.model.quadrature import integrate
from sdtref.inference.group_model import GroupModel, RateModel

REFIT = 0.1
"""Whoever moves the estimates by more than this, in squared standard errors for each parameter,
is left out by fitting again. That holds for a few people at most, however many there are."""
_LEAST_OTHERS = 0.01
_CONVERGED, _REFITTED = 1e-7, 1e-4


class Fit:
    """Each part of each condition is a problem of its own, and a person in one is a unit."""

    def __init__(self, model: GroupModel, predictors: Predictors) -> None:
        self.model, self.predictors, start, size = model, predictors, model.start(), model.n_random
        self._shape, self._n_own = start.shape[:2], start.shape[2] - size
        n_slopes = size * len(predictors.order)
        self._n_means, rows = self._n_own + n_slopes, predictors.rows
        start = np.insert(start.reshape(-1, start.shape[2]), [self._n_own] * n_slopes, 0, axis=1)
        problem = (model.condition[:, None] * self._shape[1] + np.arange(self._shape[1])).ravel()
        n_trials = (rows.successes + rows.failures).sum(1)
        is_fitted = np.asarray(np.isfinite(start).all(1))
        used = np.flatnonzero(is_fitted[problem] & (n_trials > 0))
        self._units = used[np.argsort(problem[used], kind="stable")]

        free: list[tuple[Values, Values]] = [(-np.inf, np.inf)]
        bounds = free * size + [*model.bounds] + free * n_slopes
        low, high = np.empty((2, *start.shape))
        for index, (least, most) in enumerate([*bounds, *[VARIANCES] * size]):
            low[:, index], high[:, index] = least, most
        # One trial a person says nothing about a variance.
        high[np.bincount(problem, n_trials > 1, len(start)) == 0, self._n_means :] = VARIANCES[0]
        is_held = np.repeat(~predictors.varies, size, axis=2)
        for bound in (low, high):
            bound[:, self._n_own : self._n_means][is_held.reshape(len(start), -1)] = 0
        self.unknown: BoolArray = np.pad(is_held, [(0, 0), (0, 0), (self._n_own, 0)])
        """[condition, part, coefficient]: the slopes that the data leave open."""
        self._problem = problem[self._units]
        self._problems = Problems(model, rows.take(self._units), self._problem, low, high)
        self._best = Maxima(self._problems, start, start[self._problem, :size], _CONVERGED)
        self.failed: BoolArray = (is_fitted & ~self._best.converged).reshape(self._shape)
        """[condition, part]: whether the search found no maximum."""

    def means(self, at: FloatArray | float = 0.0) -> FloatArray:
        """[condition, part, parameter], with the covariates `at` so many SDs from their means."""
        theta, size = self._best.theta.reshape(*self._shape, -1), self.model.n_random
        means, slopes = theta[..., : self._n_own].copy(), theta[..., self._n_own : self._n_means]
        slopes = slopes.reshape(*self._shape, len(self.predictors.order), size)
        means[..., :size] += (self._distance(at) * slopes).sum(2)
        return means

    def by_coefficient(self, by_mean: FloatArray, at: FloatArray) -> FloatArray:
        """From a gradient by those means to one by the coefficients: the means, then the slopes."""
        by_slope = self._distance(at) * by_mean[:, :, None, : self.model.n_random]
        return np.concatenate([by_mean, by_slope.reshape(*self._shape, -1)], -1)

    def _distance(self, at: FloatArray | float) -> FloatArray:
        return ((at - self.predictors.centre) * self.predictors.applies)[..., None]

    def _by_cell(self, values: FloatArray, empty: float = 0.0) -> FloatArray:
        """From [unit, ...] to [cell, part, ...]."""
        full = np.full((len(self.model.condition) * self._shape[1], *values.shape[1:]), empty)
        full[self._units] = values
        return full.reshape(-1, self._shape[1], *values.shape[1:])

    @functools.cached_property
    def influence(self) -> FloatArray:
        """[cell, part, coefficient]: how far each falls when that person is left out."""
        best, problem = self._best, self._problem
        z = np.pad(self._problems.rows.of_person, [(0, 0), (1, 0)], constant_values=1)
        weight = np.maximum(best.weight, 0)[:, None] * z[..., None] ** 2
        totals = np.zeros((len(best.theta), *weight.shape[1:]))
        np.add.at(totals, problem, weight)
        shares = np.nan_to_num(weight / totals[problem]).mean(2)
        leverage = np.repeat(shares.sum(1, keepdims=True), best.score.shape[1], axis=1)
        # A slope within people does not lean on where a person stands among the others.
        n_within = self.model.n_random * self.predictors.n_of_trial
        leverage[:, self._n_own : self._n_own + n_within] = shares[:, :1]
        step = (best.inverse[problem] @ best.score[..., None])[..., 0]
        distance = (step * best.score).mean(1)
        step /= np.maximum(1 - leverage, _LEAST_OTHERS)
        is_large = (
            ((distance > REFIT) | (leverage[:, 0] > 0.5))
            & best.converged[problem]
            & (totals[problem, 0] > weight[:, 0]).any(1)
        )
        if is_large.any():
            step[is_large] = self._refitted(np.flatnonzero(is_large), step[is_large])
        return self._by_cell(step[:, : self._n_means])

    def _refitted(self, left_out: IntArray, step: FloatArray) -> FloatArray:
        """The exact change without each of some units, or else `step` if that leaves no maximum."""
        (model, rows, problem, low, high), own = self._problems, self._problem[left_out]
        first, stop = np.searchsorted(problem, [own, own + 1])
        sample = np.repeat(np.arange(len(own)), stop - first - 1)
        units = first[sample] + np.arange(len(sample)) - np.searchsorted(sample, sample)
        units += units >= left_out[sample]
        rows, theta = rows.take(units), self._best.theta[own]
        has_both = np.all([np.bincount(sample, x.sum(1)) > 0 for x in rows[:2]], axis=0)
        start = theta - np.clip(step, -0.5, 0.5)
        start[:, self._n_means :] = np.maximum(start, theta / 4)[:, self._n_means :]
        kept = has_both[sample]
        problems = Problems(model, rows.take(kept), sample[kept], low[own], high[own])
        mode = self._best.mode[units[kept]]
        found = Maxima(problems, start, mode, _REFITTED)
        return np.where(found.converged[:, None], theta - found.theta, step)

    def trial_influence(self, gradient: FloatArray) -> FloatArray:
        """[cell, part, row, failure or success]: the same for one trial and one measure."""
        best, problem, rows = self._best, self._problem, self._problems.rows
        if not problem.size:
            return self._by_cell(np.zeros((0, rows.level.shape[1], 2)))
        each = integrate(self.model, rows, best.theta[problem], best.mode, by_trial=True)
        direction = best.inverse[..., : self._n_means] @ gradient.reshape(len(best.theta), -1, 1)
        # A person's other trials make up for a lost one, which the items' jackknife allows for too.
        reliability = (best.weight * best.theta[problem, self._n_means :]).mean(1)
        share = 1 - reliability.clip(0, 1) / (rows.successes + rows.failures).sum(1)
        by_trial = each.by_trial @ direction[problem] * share[:, None, None]
        return self._by_cell(by_trial.reshape(len(problem), -1, 2))

    def shrunken(self) -> FloatArray:
        """[cell, part, parameter]: each person's most probable parameters."""
        own, modes = self.means()[self.model.condition], self._by_cell(self._best.mode, np.nan)
        own[..., : self.model.n_random] = np.where(np.isnan(modes), own[..., :1], modes)
        return own

    def spread(self, slopes: FloatArray) -> FloatArray:
        """The true SD between people of a measure with these [condition, part, parameter]."""
        model, slopes = self.model, slopes[..., : self.model.n_random]
        score, weight = (
            self._by_cell(x[:, : model.n_random]) for x in (self._best.score, self._best.weight)
        )
        variances = self._best.theta[:, self._n_means :].reshape(slopes.shape)
        variances = np.where(variances > 2 * VARIANCES[0], variances, 0)
        noise = np.sqrt(np.maximum(weight * (1 - weight * variances[model.condition]), 0))
        own = (slopes**2 * variances).sum((1, 2))
        if not isinstance(model, RateModel):  # A curve is one part.
            return np.asarray(np.sqrt(own))
        # Parts are fitted apart, so they covary as people's scores do, less their shared noise.
        correlation = model.sampling_correlation(self.means())
        for condition in range(len(own) if self._shape[1] > 1 else 0):
            g, w, e = (x[model.condition == condition, :, 0] for x in (score, weight, noise))
            covariance = np.nan_to_num((g.T @ g - correlation[condition] * (e.T @ e)) / (w.T @ w))
            most = np.sqrt(variances[condition] * variances[condition].T)
            between = np.clip(covariance, -most, most) * (1 - np.eye(len(most)))
            own[condition] += slopes[condition, :, 0] @ between @ slopes[condition, :, 0]
        return np.asarray(np.sqrt(np.maximum(own, 0)))
