"""Each person's likelihood and its derivatives, by adaptive Gauss–Hermite quadrature.

A person's random parameters are mean + SD × u, with u standard normal. The derivatives by the
means and variances are then posterior moments of u, and need none of the design's.
"""

import functools
import itertools
from typing import NamedTuple

import numpy as np

from sdtref.core.arrays import BoolArray, FloatArray, IntArray
from sdtref.core.quadrature import gauss_hermite
from sdtref.inference.group_model import GroupModel

NODES = {1: 15, 2: 11, 3: 7}
"""Along each dimension, for each number of random parameters."""
# With so wide a spread, someone who always gives one answer has a posterior far from normal.
_WIDE_VARIANCE, _WIDE_NODES = 1.0, 101
_STEP = 1e-6
_TINY = 1e-150
_AT_MODE = 1e-3
_MOST_STEPS = 40
_AT_ONCE = 50_000


class Rows(NamedTuple):
    """Binomial counts [unit, row]. A unit is one person in one part of one condition."""

    successes: FloatArray
    failures: FloatArray
    level: FloatArray
    of_trial: FloatArray
    """Covariates [unit, row, covariate]."""
    of_person: FloatArray
    """Covariates [unit, covariate], which move the unit's means."""

    def take(self, units: slice | IntArray | BoolArray) -> "Rows":
        """Some of the units."""
        return Rows(*(column[units] for column in self))


class Integrals(NamedTuple):
    """The first axis is the unit. The parameters are the design's, their slopes on each of a
    trial's covariates, and the variances."""

    log_likelihood: FloatArray
    score: FloatArray
    information: FloatArray
    mode: FloatArray
    """Of the person's random parameters."""
    by_trial: FloatArray
    """If asked for: the fall in `score` without one trial, [unit, row, failure or success]."""


def integrate(
    model: GroupModel, rows: Rows, theta: FloatArray, mode: FloatArray, *, by_trial: bool = False
) -> Integrals:
    """At each unit's parameters `theta`, with the search for its mode begun at `mode`."""
    if rows.of_person.size:
        return _with_slopes_of_people(model, rows, theta, mode, by_trial)
    is_wide = (theta[:, -1] > _WIDE_VARIANCE) & (model.n_random == 1)
    chunks, parts = [], []
    for n_nodes, units in ((NODES[model.n_random], ~is_wide), (_WIDE_NODES, is_wide)):
        size = max(_AT_ONCE // (rows.level.shape[1] * n_nodes**model.n_random), 1)
        for first in range(0, len(own := np.flatnonzero(units)), size):
            chunks.append(c := own[first : first + size])
            parts.append(
                _People(model, rows.take(c), theta[c]).integrals(mode[c], n_nodes, by_trial)
            )
    if len(parts) == 1:
        return parts[0]
    order = np.argsort(np.concatenate(chunks))
    return Integrals(*(np.concatenate(each)[order] for each in zip(*parts, strict=True)))


def _with_slopes_of_people(
    model: GroupModel, rows: Rows, theta: FloatArray, mode: FloatArray, by_trial: bool
) -> Integrals:
    """These stand before the variances, and reach the likelihood through the unit's means."""
    size, z = model.n_random, rows.of_person
    slopes = np.arange(-size * (z.shape[1] + 1), -size)
    linear = np.tile(np.delete(np.eye(theta.shape[1]), slopes, axis=0), (len(z), 1, 1))
    linear[:, :size, slopes] = np.kron(z[:, None], np.eye(size))
    own = (linear @ theta[..., None])[..., 0]
    each = integrate(model, rows._replace(of_person=z[:, :0]), own, mode, by_trial=by_trial)
    return each._replace(
        score=(each.score[:, None] @ linear)[:, 0],
        information=linear.mT @ each.information @ linear,
        by_trial=each.by_trial @ linear if by_trial else each.by_trial,
    )


@functools.cache
def _grid(size: int, n_nodes: int) -> tuple[FloatArray, FloatArray]:
    """Nodes [dimension, node], and the logs of their weights over the normal density."""
    x, w = gauss_hermite(n_nodes)
    index = np.array(list(itertools.product(range(len(x)), repeat=size))).T
    return x[index], (np.log(w) + x**2 / 2)[index].sum(0)


class _People:
    """Some units at given parameters. Points u are indexed [unit, dimension, node]."""

    def __init__(self, model: GroupModel, rows: Rows, theta: FloatArray) -> None:
        self.model, self.size, self.level = model, model.n_random, rows.level[..., None]
        self.counts = np.stack([rows.failures, rows.successes], -1).reshape(len(theta), 1, -1)
        self.mean, self.sd = theta[:, : self.size, None], np.sqrt(theta[:, -self.size :, None])
        self.shared, slopes = np.split(theta[:, self.size : -self.size], [len(model.bounds)], 1)
        self.x = rows.of_trial
        self.shift = self.x @ slopes.reshape(len(theta), -1, self.size) if slopes.size else None

    def rates(self, u: FloatArray, shift: FloatArray | float = 0.0) -> FloatArray:
        """Of each row's failure and success, [unit, outcome, node]."""
        own, shared = self.mean + self.sd * u, self.shared + shift
        own = own[:, :, None] if self.shift is None else own[:, :, None] + self.shift.mT[..., None]
        theta = [*own.swapaxes(0, 1), *shared.T[..., None, None]]
        success, failure = self.model.rates(theta, self.level)
        both = np.empty((*self.level.shape[:2], 2, u.shape[-1]))
        np.add(failure, _TINY, out=both[:, :, 0])
        np.add(success, _TINY, out=both[:, :, 1])
        return both.reshape(len(u), -1, u.shape[-1])

    def log_posterior(self, log_rates: FloatArray, u: FloatArray) -> FloatArray:
        """[unit, node], less a constant."""
        return np.asarray((self.counts @ log_rates)[:, 0] - (u**2).sum(1) / 2)

    def mode(self, u: FloatArray) -> tuple[FloatArray, FloatArray]:
        """By Fisher scoring, and a root of the posterior covariance there."""
        identity = np.eye(self.size)
        stencil = np.eye(self.size, self.size + 1, 1) * _STEP / self.sd
        trials = self.counts.reshape(len(u), -1, 2).sum(-1)[..., None]
        best, step, gain = np.full((len(u), 1, 1), -np.inf), 0 * u, np.ones((len(u), 1, 1))
        covariance = identity
        for _ in range(_MOST_STEPS):
            trial = u + step
            log_rates = np.log(self.rates(trial + stencil))
            value = self.log_posterior(log_rates[..., :1], trial)[..., None]
            slopes = (log_rates[..., 1:] - log_rates[..., :1]) * (self.sd.mT / _STEP)
            score = (self.counts @ slopes).mT - trial
            inverse = _inverse(identity - (trials * slopes[:, ::2]).mT @ slopes[:, 1::2])
            new = inverse @ score
            rose = (value >= best) & (gain > _AT_MODE)
            u, best = np.where(rose, trial, u), np.where(rose, value, best)
            covariance = np.where(rose, inverse, covariance)
            gain = np.where(rose, score.mT @ new, gain / 2)
            longest = np.maximum(np.abs(new * self.sd).max(1, keepdims=True), 1)
            step = np.where(rose, new / longest, step / np.where(gain > _AT_MODE, 2, 1))
            if gain.max() <= _AT_MODE:
                break
        root = np.sqrt(covariance) if self.size == 1 else np.linalg.cholesky(covariance)
        return u, np.asarray(root, dtype=float)

    def integrals(self, start: FloatArray, n_nodes: int, by_trial: bool) -> Integrals:
        """The information is the complete data's, less the variance of their score."""
        centre, root = self.mode(np.clip((start[..., None] - self.mean) / self.sd, -6, 6))
        nodes, log_weights = _grid(self.size, n_nodes)
        u = centre + root @ nodes
        rates = self.rates(u)
        logs = self.log_posterior(np.log(rates), u) + log_weights
        largest = logs.max(1, keepdims=True)
        weights = np.exp(logs - largest)
        total = weights.sum(1, keepdims=True)
        weights = (weights / total)[..., None]

        # Rates are linear in a lapse rate, so one difference gives both of its derivatives.
        variance, shifts = self.sd**2, _STEP * np.eye(self.shared.shape[1])
        slopes = [(self.rates(u, shift) / rates - 1) / _STEP for shift in shifts]
        x = np.ones((len(u), self.counts.shape[2], 1))
        terms = [(slope, x) for slope in slopes]
        if self.shift is not None:
            x, axes = np.repeat(self.x, 2, axis=1), _STEP * np.eye(self.size)[..., None]
            terms += [((self.rates(u + axis / self.sd) / rates - 1) / _STEP, x) for axis in axes]
        n_means = self.size + sum(x.shape[2] for _, x in terms)
        # Each term's parameters: a shared one, or one random parameter's slope on each covariate.
        first = self.size + len(slopes)
        columns = [np.array([i]) for i in range(self.size, first)]
        columns += [
            np.arange(first + i, n_means, self.size) for i in range(len(terms) - len(slopes))
        ]
        scores = np.empty((len(u), n_means + self.size, u.shape[2]))
        scores[:, : self.size], scores[:, n_means:] = u / self.sd, (u**2 - 1) / (2 * variance)
        for own, (slope, x) in zip(columns, terms, strict=True):
            scores[:, own] = (self.counts * x.mT) @ slope
        score = scores @ weights
        spread = (scores - score) * weights.mT
        information = -spread @ (scores - score).mT
        means, variances = np.arange(self.size), n_means + np.arange(self.size)
        information[:, means, means] += 1 / variance[..., 0]
        information[:, means, variances] += (score[:, means] / variance)[..., 0]
        information[:, variances, means] = information[:, means, variances]
        information[:, variances, variances] += (
            (2 * score[:, variances] + 0.5 / variance) / variance
        )[..., 0]
        for i, j in itertools.product(range(len(terms)), repeat=2):
            (a, x), (b, y), counts = terms[i], terms[j], self.counts.mT
            if max(i, j) >= len(slopes):  # For a slope, the expected information stands in.
                counts = np.repeat(counts[:, ::2] + counts[:, 1::2], 2, axis=1) * rates
            block = (x * (counts * a * b @ weights)).mT @ y
            information[:, columns[i][:, None], columns[j]] += block

        of_trial = np.empty((len(u), 0))
        if by_trial:
            without = weights.mT / rates
            without /= without.sum(-1, keepdims=True)
            of_trial = without @ (score - scores).mT
            for own, (slope, x) in zip(columns, terms, strict=True):
                of_trial[..., own] += (without * slope).sum(-1, keepdims=True) * x
        log_root = np.log(np.diagonal(root, axis1=1, axis2=2)).sum(1)
        return Integrals(
            (largest + np.log(total))[:, 0] + log_root,
            score[..., 0],
            information,
            (self.mean + self.sd * centre)[..., 0],
            of_trial,
        )


def _inverse(matrices: FloatArray) -> FloatArray:
    return np.asarray(1 / matrices if matrices.shape[-1] == 1 else np.linalg.inv(matrices))
