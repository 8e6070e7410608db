"""One measure in each stratum of a study, with the influence of each person and each trial."""

import numpy as np

from sdtref.core.arrays import FloatArray, IntArray
from sdtref.core.guard import unreported
from sdtref.groups.model.fit import Fit
from sdtref.groups.model.predictors import Predictors
from sdtref.groups.outcomes import Outcome
from sdtref.inference.delta import linearized
from sdtref.inference.measures import Scale

MOST_CATEGORIES = 202
SLOPE_STEP = 0.05
"""A slope is the change from this many of the covariate's SDs below its mean to as many above."""
_STEP = 1e-4
_MATTERS = 1e-3
_NO_MAXIMUM = (
    "the likelihood has no maximum, which happens when nearly every participant gives only one "
    "response to a kind of trial, or when a covariate predicts a rare response perfectly"
)
_CONSTANT = "a covariate does not vary within the condition, or follows from the other covariates"


class Strata:
    """A stratum is the cells of one condition, and is fitted alone. Values are on `scale`."""

    def __init__(self, outcome: Outcome, cells: IntArray, stratum: IntArray) -> None:
        table = outcome.counts.table[cells]
        if table.shape[-1] > MOST_CATEGORIES:
            raise ValueError(
                f"The hierarchical model takes up to {MOST_CATEGORIES} response categories, but "
                f"got {table.shape[-1]:,}. Pass bins=... when you analyse the ratings."
            )
        self.outcome, self.cells, self.stratum = outcome, cells, stratum
        self.scale: Scale = outcome.design.group_scale(outcome.measure)
        with unreported():
            self.model = outcome.design.of_cells(cells).group_model(table, stratum)
            if (key := (cells.tobytes(), stratum.tobytes())) not in outcome.fits:
                outcome.fits[key] = Fit(self.model, Predictors(self.model, outcome.counts, cells))
            self.fit: Fit = outcome.fits[key]
            value, self._gradient = self._linearized()
        matters = ~(
            np.abs(self._gradient) < _MATTERS * np.abs(self._gradient).max((1, 2))[:, None, None]
        )
        obstacles = {
            _CONSTANT: np.any(self.fit.unknown & matters, (1, 2)),
            _NO_MAXIMUM: np.any(self.fit.failed[..., None] & matters, (1, 2)),
        }
        is_finite, means = np.isfinite(value + self._gradient.sum((1, 2))), self.fit.means()
        self.problems = {
            i: why for why in obstacles for i in np.flatnonzero(obstacles[why]).tolist()
        }
        """Why a stratum has no value."""
        for index in np.flatnonzero(~is_finite).tolist():
            self.problems[index] = self.model.obstacle(index, means[index])
        self.values = value
        self.values[list(self.problems)] = self._gradient[list(self.problems)] = np.nan

    def _linearized(self) -> tuple[FloatArray, FloatArray]:
        """The measure or its slope, and the gradient of that by the fit's coefficients.

        The design is asked only about means, which are far fewer than the coefficients.
        """
        fit, covariate = self.fit, self.outcome.slope
        at, weights = np.zeros((1, len(fit.predictors.order))), np.ones(1)
        if covariate is not None:
            assert self.outcome.counts.covariates is not None
            at = np.outer([1, -1], SLOPE_STEP * (fit.predictors.order == covariate))
            weights = np.array([1, -1]) / (
                2 * SLOPE_STEP * self.outcome.counts.covariates.sd[covariate]
            )
        means = np.array([fit.means(x) for x in at])
        value, by_mean = linearized(lambda x: self.scale.to(self.at(x)), means, 2, _STEP)
        gradient = sum(
            w * fit.by_coefficient(g, x) for w, g, x in zip(weights, by_mean, at, strict=True)
        )
        return weights @ value, np.asarray(gradient)

    def at(self, means: FloatArray) -> FloatArray:
        """The measure, in its own unit, at some means [..., stratum, part, parameter]."""
        return self.model.values(means, np.arange(means.shape[-3]), self.outcome.measure.name)

    def influence(self) -> FloatArray:
        """For each cell, how far its stratum's value falls when that person is left out."""
        gradient = self._gradient[self.stratum]
        return np.asarray(np.where(gradient != 0, self.fit.influence * gradient, 0).sum((1, 2)))

    def trial_influence(self) -> FloatArray:
        """The same for one trial of each row of `Counts.rows_of`."""
        counts = self.outcome.counts
        assert counts.rows is not None
        (cell, row), (_, n_classes, n_responses) = counts.rows_of(self.cells), counts.table.shape
        by_row = self.fit.trial_influence(self._gradient)
        # A response is a success at each cut below it, and a failure at the rest.
        is_above = 1 * (np.arange(n_responses - 1) < np.arange(n_responses)[:, None])
        if counts.covariates:
            at = *self.fit.predictors.slots, is_above[counts.rows.category[row]]
            return np.asarray(by_row[at].sum(1))
        by_cut = by_row.reshape(len(by_row), n_classes, -1, 2)
        by_response = by_cut[..., np.arange(n_responses - 1), is_above].sum(-1)
        return np.asarray(by_response[cell, counts.rows.kind[row], counts.rows.category[row]])

    def sds(self) -> FloatArray:
        """The true SD between people in each stratum, in the measure's own unit."""
        return np.asarray(self.fit.spread(self._gradient) * self.scale.slope(self.values))

    def shrunken(self) -> FloatArray:
        """Each cell's value at that person's most probable parameters."""
        with unreported():
            own = self.model.values(self.fit.shrunken(), self.stratum, self.outcome.measure.name)
        return np.where(np.isnan(self.values[self.stratum]), np.nan, own)
