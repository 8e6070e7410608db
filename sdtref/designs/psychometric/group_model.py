"""Psychometric and d′ functions in the hierarchical model."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy.special import ndtri

from sdtref.core.arrays import FloatArray, IntArray
from sdtref.designs.psychometric.fitting import Axis
from sdtref.designs.psychometric.measures import measures_of
from sdtref.designs.psychometric.models import BIAS, CATCH, LAPSE, STEEPNESS, Curve
from sdtref.inference.group_model import GroupModel
from sdtref.text import apa
from sdtref.text.entries import see_entry

# Pure guessing passes this once in a thousand times.
RELIABLE_Z = 3.09
_STEEPEST = 4.0
_POSITIONS, _STEEPNESSES, _VARIANCE = np.linspace(-2, 2, 11), np.array([-0.7, 0, 0.7, 1.6]), 0.05


def trend(x: FloatArray, successes: Any, n: Any) -> tuple[FloatArray, FloatArray]:
    """For rows [cell, level]: Mantel's score for a rise along the axis, and its variance."""
    x, k, n = (np.where((x > CATCH) & (n > 0), column, 0) for column in (x, successes, n))
    total = np.maximum(n.sum(1), 1)
    x = x - ((n * x).sum(1) / total)[:, None]
    variance = (n * x**2).sum(1) * k.sum(1) * (total - k.sum(1)) / total / (total - 1 + 1e-9)
    return np.where(variance > 0, (k * x).sum(1), 0), variance


class CurveModel(GroupModel):
    """A person's curve is one part, whose rows are levels on their condition's standardised axis.

    So few errors bear on a lapse rate that a condition's people share it.
    """

    def __init__(
        self,
        counts: IntArray,
        condition: IntArray,
        curve: Curve,
        level: FloatArray,
        guess: FloatArray,
    ) -> None:
        super().__init__(counts, condition, 1)
        self._target, self.curve, x = curve, curve.aimed(None), curve.axis(level)[:, None]
        self._n = n = np.where(x > CATCH, self.successes + self.failures, 0)
        known, total = np.where(n > 0, x, 0), self.total(n.sum((1, 2)))
        centre = self.total((n * known).sum((1, 2))) / total
        known = np.where(n > 0, x - centre[condition, None, None], 0)
        unit = np.sqrt(self.total((n * known**2).sum((1, 2))) / total)
        self._axis = Axis(centre, unit)
        self.level = np.where(x == CATCH, CATCH, known / unit[condition, None, None])
        self.n_random = len(curve.free) - len(curve.lapse_rates)
        self.bounds, self._fitted = [curve.lapses] * len(curve.lapse_rates), curve.free
        self._guess = guess[np.unique(condition, return_index=True)[1]]
        if np.any(guess != self._guess[condition]):
            raise ValueError(
                "People with different guess rates cannot be one sample. Name the column that "
                "tells them apart in between=, or pick one rate with where=."
            )
        if np.ptp(guess):  # It is then a parameter, which each condition's bounds hold fixed.
            self._fitted = sorted([*curve.free, BIAS])
            self.bounds = [(self._guess, self._guess), *self.bounds]
        varying = [f"the {'log ' if curve.log else ''}midpoint", "the log slope"]
        if curve.has_catch_trials:
            varying = ["the log threshold", "the log exponent", "the criterion"]
        shared = (
            ", while a condition’s participants shared their lapses"
            if curve.lapses.estimated
            else ""
        )
        self.wording = (
            f"Each condition was fitted alone with a hierarchical {curve.wording}, in which "
            f"{apa.series(varying)} varied normally and independently across participants{shared}. "
            f"{see_entry('The group’s curve')}"
        )

    def _all(self, free: Sequence[FloatArray]) -> list[FloatArray]:
        """The curve's four parameters, from those that are fitted."""
        theta = {BIAS: self._guess[0], LAPSE: self.curve.lapses.least}
        theta |= zip(self._fitted, free, strict=True)
        return [np.asarray(theta[index]) for index in range(4)]

    def rates(self, theta: Sequence[FloatArray], level: FloatArray) -> Sequence[FloatArray]:
        own = self._all(theta)
        return self.curve.rates(self.curve.index(own, level), own)

    def _trend(self) -> FloatArray:
        """Each condition's z for a rise with the level within people, by Mantel's test."""
        rise, variance = trend(self.level[:, 0], self.successes[:, 0], self._n[:, 0])
        return np.asarray(self.total(rise) / np.sqrt(self.total(variance)))

    def start(self) -> FloatArray:
        """From each person's best position on a coarse grid, at the steepness that suits most."""
        curve, is_catch, n = self.curve, self.level == CATCH, self.successes + self.failures
        bias = ndtri(((self.successes * is_catch).sum(2) + 0.5) / ((n * is_catch).sum(2) + 1))
        lapse = np.array(min(curve.lapses.least + 0.02, np.mean(curve.lapses)))
        if not curve.has_catch_trials:
            bias = (self._guess[self.condition] + lapse * curve.which_way)[:, None]
        fits = np.empty((len(n), len(_STEEPNESSES), len(_POSITIONS)))
        for i, j in np.ndindex(fits.shape[1:]):
            theta = [_POSITIONS[j], _STEEPNESSES[i], bias[:, None], lapse]
            p, q = np.add(curve.rates(curve.index(theta, self.level), theta), 1e-9)
            fits[:, i, j] = (self.successes * np.log(p) + self.failures * np.log(q)).sum((1, 2))
        steepness = self.total(fits.max(2)).argmax(1)
        position = _POSITIONS[fits[np.arange(len(n)), steepness[self.condition]].argmax(1)]
        sums = self.total(np.column_stack([position, position**2, bias]))
        mean, square, bias = sums.T / np.bincount(self.condition)
        variance = np.maximum((square - mean**2) / 2, _VARIANCE)
        mean[~(self._trend() > RELIABLE_Z)] = np.nan
        means = np.array(np.broadcast_arrays(mean, _STEEPNESSES[steepness], bias, lapse))
        others = np.full((self.n_random - 1, len(mean)), _VARIANCE)
        return np.vstack([means[self._fitted], variance, others]).T[:, None]

    def values(self, theta: FloatArray, condition: IntArray, measure: str) -> FloatArray:
        own = np.array(np.broadcast_arrays(*self._all(list(np.moveaxis(theta[..., 0, :], -1, 0)))))
        own[:, own[STEEPNESS] > _STEEPEST] = np.nan
        own = Axis(*(x[condition] for x in self._axis)).original(own)
        wanted = measures_of(self._target)[measure]
        return wanted.of(self.curve.moved(own, wanted.curve)[wanted.parameter])

    def obstacle(self, condition: int, theta: FloatArray) -> str:
        z, own = self._trend()[condition], self.condition == condition
        if not (self.successes[own].any() and self.failures[own].any()):
            return "every trial had the same outcome"
        if z < -RELIABLE_Z:
            if self.curve.falling:
                return "the rate rises with the level, so leave out falling=True"
            advice = "" if self.curve.has_catch_trials else ", so pass falling=True if it should"
            return f"the rate falls as the level rises{advice}"
        if not z > RELIABLE_Z:
            change = "fall" if self.curve.falling else "rise"
            return f"the rate does not {change} reliably across the levels tested"
        if theta[0, STEEPNESS] > _STEEPEST:
            return "the rate changes in a step between two levels, which fixes no slope"
        return "the average participant’s curve never reaches that performance"
