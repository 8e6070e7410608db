"""The best curve for each table, and the name of what is wrong when there is none."""

import enum
import functools
from typing import NamedTuple

import numpy as np
from scipy.special import xlogy

from sdtref.core.arrays import BoolArray, FloatArray, IntArray
from sdtref.designs.psychometric.derivatives import log_likelihood, newton_step
from sdtref.designs.psychometric.dispersion import misfits
from sdtref.designs.psychometric.models import (
    BIAS,
    CATCH,
    LAPSE,
    POSITION,
    STEEPNESS,
    Curve,
    Tables,
)
from sdtref.designs.psychometric.posterior import posterior_means
from sdtref.inference.optimizer import Maximum, best_of, maximize

STEEPEST = 12.0
"""The logarithm of a slope, in standard deviations of the levels, that stands for a step."""
_RELIABLE_Z = 1.959964
# The 5% point of χ² for a curve's position and steepness.
_RELIABLE_RISE = 5.991465
_AT_ONCE = 50_000
# A start this far below the best one, in log-likelihood, is not worth following.
_HOPELESS = 4.0
_QUANTILES = np.array([0.02, 0.15, 0.32, 0.5, 0.68, 0.85, 0.98])[:, None, None]


class Status(enum.IntEnum):
    """What a table's counts allow. Up to `SEPARATED`, they have a likelihood worth profiling."""

    OK = 0
    SCATTERED = 1
    LAPSE_AT_CAP = 2
    SEPARATED = 3
    FLAT = 4
    FALLING = 5
    MISFIT = 6
    TOO_FEW_LEVELS = 7
    NO_CATCH_TRIALS = 8
    NOT_CONVERGED = 9
    MISSING = 10


class Axis(NamedTuple):
    """The mean and standard deviation of each table's levels, over its trials."""

    centre: FloatArray
    unit: FloatArray

    def take(self, tables: IntArray) -> "Axis":
        """That of some of the tables."""
        return Axis(self.centre[tables], self.unit[tables])

    def standard(self, theta: FloatArray) -> FloatArray:
        """Parameters on the standardised axis."""
        position = (theta[POSITION] - self.centre) / self.unit
        return np.stack([position, theta[STEEPNESS] + np.log(self.unit), *theta[BIAS:]])

    def original(self, theta: FloatArray) -> FloatArray:
        """The reverse."""
        position = self.centre + self.unit * theta[POSITION]
        return np.stack([position, theta[STEEPNESS] - np.log(self.unit), *theta[BIAS:]])


class Solution(NamedTuple):
    """Each table's maximum, which for separated data is the best step."""

    theta: FloatArray
    log_likelihood: FloatArray
    step_log_likelihood: FloatArray
    """Both with the prior on lapses."""
    status: IntArray
    needed_prior: BoolArray
    """Whether the curve is the posterior mean, and not the maximum."""


def merged(level: FloatArray, *counts: FloatArray) -> tuple[FloatArray, ...]:
    """Rows [table, level] sorted by level, with equal levels pooled and NaN levels as padding.

    The last of `counts` is the trials.
    """
    level = np.where(counts[-1] == 0, np.nan, level)
    if np.all(level[:, 1:] > level[:, :-1]):
        return level, *counts
    order = np.argsort(level, axis=1, kind="stable")
    level = np.take_along_axis(level, order, 1)
    rank = np.cumsum(np.diff(level, prepend=level[:, :1], axis=1) > 0, axis=1)
    width = int(rank.max(initial=0)) + 1
    slot, size = (np.arange(len(level))[:, None] * width + rank).ravel(), len(level) * width
    levels, known = np.full(size, np.nan), ~np.isnan(level.ravel())
    levels[slot[known]] = level.ravel()[known]
    sums = (np.bincount(slot, np.take_along_axis(c, order, 1).ravel(), size) for c in counts)
    return tuple(column.reshape(-1, width) for column in (levels, *sums))


def standardised(
    x: FloatArray, successes: FloatArray, n: FloatArray, guess: FloatArray
) -> tuple[Tables, Axis]:
    """From rows [table, level] of points on the axis and counts."""
    x, successes, n = (np.ascontiguousarray(rows.T, dtype=float) for rows in (x, successes, n))
    is_level = x > CATCH
    weight, known = np.where(is_level, n, 0), np.where(is_level, x, 0)
    weight /= weight.sum(0)
    centre = (weight * known).sum(0)
    unit = np.sqrt((weight * (known - centre) ** 2).sum(0))
    z = np.where(is_level, (x - centre) / unit, np.where(n > 0, CATCH, 0))
    return Tables(z, successes, n - successes, guess), Axis(centre, unit)


def typical_levels(tables: Tables) -> FloatArray:
    """Quantiles [quantile, table] of the levels, where a threshold is worth looking for."""
    below = np.cumsum(tables.trials * (tables.x > CATCH), 0)
    return np.take_along_axis(tables.x, (below < _QUANTILES * below[-1]).sum(1), 0)


def start_lapses(curve: Curve, candidates: FloatArray, more: tuple[float, ...]) -> None:
    """Raise the lapse rates of each family of candidates by `more`, within their bounds."""
    for index in curve.lapse_rates:
        raised = candidates[index] + np.array(more)[:, None, None]
        candidates[index] = np.minimum(raised, 0.95 * curve.most_lapses(index))


def estimate(curve: Curve, tables: Tables) -> Solution:
    """Maximum likelihood, on the standardised axis."""
    size, n = tables.x.shape[1], tables.trials
    is_level, has_catch = (n > 0) & (tables.x != CATCH), curve.has_catch_trials
    status = np.zeros(size, dtype=np.int64)
    status[is_level.sum(0) < 2 + curve.lapses.estimated] = Status.TOO_FEW_LEVELS
    status[has_catch & (tables.x[0] != CATCH)] = Status.NO_CATCH_TRIALS
    status[np.isnan(n).any(0)] = Status.MISSING
    unknown = np.full((6, size), np.nan)
    found = Solution(unknown[:4], unknown[4], unknown[5], status, np.zeros(size, dtype=bool))
    if (usable := status == Status.OK).any():
        parts = _fitted(curve, tables.take(usable), is_level[:, usable])
        for whole, part in zip(found, parts, strict=True):
            whole[..., usable] = part
    return found


def maximize_from(
    curve: Curve, tables: Tables, candidates: FloatArray, free: list[int], tolerance: float
) -> Maximum:
    """Start from the best of each family of `candidates` [parameter, family, member, table].

    Guesses and lapses can give a likelihood several maxima, such as a shallow curve with no lapses
    and a steep one with many. The candidates' third parameter, unless held, is filled in here.
    """
    n_families, n_members, size = candidates.shape[1:]
    values = np.empty((n_families, n_members, size))
    chunk = max(_AT_ONCE // (len(tables.x) * n_families * n_members), 1)
    for first in range(0, size, chunk):
        part = slice(first, first + chunk)
        some, theta = tables.take(part), candidates[..., None, part]
        if not curve.which_way and (BIAS in free or BIAS not in curve.free):
            candidates[BIAS, ..., part] = curve.rough_bias(theta, some)
        values[..., part] = log_likelihood(some, *curve.rates(curve.index(theta, some.x), theta))
    values += curve.log_prior(candidates)
    values[np.isnan(values)] = -np.inf
    member, best = values.argmax(1), values.max(1)
    is_started = best >= best.max(0) - _HOPELESS
    is_started[0] = True  # A rough shallow curve can lose to a step, and still lead to the maximum.
    family, table = np.nonzero(is_started)
    runs = maximize(
        functools.partial(newton_step, curve, free),
        candidates[:, family, member[family, table], table],
        tables.take(table),
        gain_tolerance=tolerance,
        backtrack=4.0,
        rounding=1e-14,
        max_iterations=100,
    )
    return best_of(runs, table)


def _fitted(curve: Curve, tables: Tables, is_level: BoolArray) -> Solution:
    step, of_step = _best_step(curve, tables, is_level)
    candidates = _candidates(curve, tables, step)
    smooth = maximize_from(curve, tables, candidates, curve.free, 1e-11)
    if (again := np.flatnonzero(~smooth.converged & (smooth.log_likelihood > of_step))).size:
        finished = _accelerated(curve, tables.take(again), smooth.parameters[:, again])
        for whole, part in zip(smooth, finished, strict=True):
            whole[..., again] = part
    is_step = of_step >= smooth.log_likelihood - 1e-6
    best = np.maximum(of_step, smooth.log_likelihood)
    theta = np.where(is_step, step, smooth.parameters)
    of_flat, trend = _flat(tables, is_level)
    status = np.where(smooth.converged, Status.OK, Status.NOT_CONVERGED)
    status[is_step] = Status.SEPARATED
    is_flat = 2 * (best - of_flat) < _RELIABLE_RISE
    # A staircase can hold the rate between chance and perfect, and show no reliable rise.
    of_guessing = at_rate(np.stack([tables.successes, tables.failures]).sum(1), tables.guess)
    is_between = (tables.guess > 0) & (2 * (best - of_guessing) > _RELIABLE_RISE)
    status[is_flat] = Status.FLAT
    has_both = tables.successes.any(0) & tables.failures.any(0)
    status[is_flat & has_both & (trend < -_RELIABLE_Z)] = Status.FALLING
    needs = (status == Status.SEPARATED) | ((status == Status.FLAT) & is_between & has_both)
    needs &= curve.prior and not curve.has_catch_trials
    is_scattered, is_misfit = misfits(tables, curve.rate_at(theta, tables.x), len(curve.free))
    theta[:, needs], status[needs] = posterior_means(curve, tables.take(needs)), Status.OK
    is_capped = (theta[curve.lapse_rates] > curve.lapses.most - 1e-9).any(0)
    status[(status == Status.OK) & is_scattered] = Status.SCATTERED
    status[(status <= Status.SCATTERED) & is_capped] = Status.LAPSE_AT_CAP
    status[(status <= Status.SEPARATED) & is_misfit] = Status.MISFIT
    has_curve = status <= Status.SEPARATED
    theta, best = np.where(has_curve, theta, np.nan), np.where(has_curve, best, np.nan)
    return Solution(theta, best, of_step, status, needs & has_curve)


def _accelerated(curve: Curve, tables: Tables, start: FloatArray) -> Maximum:
    """Where the counts stray from the curve, plain steps can zigzag about the maximum."""
    low, high = np.full((2, len(start), 1), np.inf) * [[[-1]], [[1]]]
    low[curve.lapse_rates], high[curve.lapse_rates] = curve.lapses
    evaluate = functools.partial(newton_step, curve, curve.free)
    return maximize(
        evaluate, start, tables, bounds=(low, high), gain_tolerance=1e-11, accelerate=True
    )


def _candidates(curve: Curve, tables: Tables, step: FloatArray) -> FloatArray:
    """Three families, from a shallow curve with few lapses to one like the best step."""
    levels = typical_levels(tables)
    positions = np.vstack([levels, (levels[1:-2] + levels[2:-1]) / 2])
    candidates = np.zeros((4, 3, len(positions), tables.x.shape[1]))
    candidates[POSITION], candidates[LAPSE] = positions, curve.lapses.least
    candidates[STEEPNESS] = np.array([0.0, 0.8, 1.5])[:, None, None]
    candidates[POSITION, 2] = step[POSITION] + np.linspace(-0.4, 0.4, len(positions))[:, None]
    for index in curve.lapse_rates:
        candidates[index] = step[index] * np.array([0, 0.4, 0.8])[:, None, None]
    start_lapses(curve, candidates, (0.005, 0.005, 0.005))
    return candidates


def at_rate(counts: FloatArray, p: FloatArray) -> FloatArray:
    """The log-likelihood of [successes, failures] at one rate."""
    return np.asarray(xlogy(counts[0], p) + xlogy(counts[1], 1 - p))


def own_rate(counts: FloatArray) -> FloatArray:
    """The observed rate of [successes, failures], or 0 if there are none."""
    return np.asarray(counts[0] / np.maximum(counts[0] + counts[1], 1))


def _flat(tables: Tables, is_level: BoolArray) -> tuple[FloatArray, FloatArray]:
    """The log-likelihood of one rate at every level, and the z of a linear trend about it."""
    counts = np.stack([tables.successes, tables.failures])
    levels, catch = (counts * is_level).sum(1), (counts * ~is_level).sum(1)
    p = own_rate(levels)
    # The axis has a mean of 0 and a variance of 1 over the trials.
    trend = (tables.x * is_level * tables.successes).sum(0) / np.sqrt(levels[0] * (1 - p))
    return at_rate(levels, p) + at_rate(catch, own_rate(catch)), trend


def _best_step(curve: Curve, tables: Tables, is_level: BoolArray) -> tuple[FloatArray, FloatArray]:
    """The limit of ever steeper curves: a step at one level, which has any rate, or just below."""
    counts = np.stack([tables.successes, tables.failures])
    upto = np.cumsum(counts, 1)
    below, above = upto - counts, upto[:, -1:] - upto
    between = (tables.x + np.vstack([tables.x[:1], tables.x[:-1]])) / 2
    positions = np.vstack([np.where(between > CATCH / 4, between, tables.x), tables.x])
    below, own = np.hstack([below, below]), np.hstack([0 * counts, counts])
    above = np.hstack([above + counts, above])
    floor, lapse = curve.step_rates(below, above, tables.guess)
    rate = np.minimum(np.maximum(own_rate(own), floor), 1 - lapse)
    values = at_rate(below, floor) + at_rate(own, rate) + at_rate(above, 1 - lapse)
    values += curve.log_prior({BIAS: floor, LAPSE: lapse})
    # Of two steps that tie, the one between levels is the better centre.
    values[len(is_level) :] -= 1e-9
    best = np.where(np.vstack([is_level, is_level]), values, -np.inf).argmax(0)
    chosen = best, np.arange(len(best))
    theta = np.zeros((4, len(best)))
    theta[POSITION], theta[STEEPNESS], theta[LAPSE] = positions[chosen], STEEPEST, lapse[chosen]
    theta[BIAS] = floor[chosen]
    theta[BIAS] = curve.rough_bias(theta, tables)
    return theta, values[chosen]
