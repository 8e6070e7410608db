"""The log-likelihood of many curves at once, with its derivatives and Newton's step.

Arrays are indexed [level, table] and parameters [parameter, table].
"""

from typing import NamedTuple

import numpy as np

from sdtref.core.arrays import FloatArray
from sdtref.designs.psychometric.models import LAPSE, POSITION, STEEPNESS, Curve, Tables
from sdtref.inference.optimizer import Evaluation

_TINY = 1e-100


class Derivatives(NamedTuple):
    """The log-likelihood with the prior on lapses, and its derivatives by the free parameters."""

    log_likelihood: FloatArray
    score: FloatArray
    information: FloatArray


def log_likelihood(tables: Tables, p: FloatArray, q: FloatArray) -> FloatArray:
    """Without the binomial coefficients."""
    terms = tables.successes * np.log(p + _TINY) + tables.failures * np.log(q + _TINY)
    return np.asarray(terms.sum(-2))


def derivatives(
    curve: Curve, tables: Tables, theta: FloatArray, free: list[int], *, expected: bool = False
) -> Derivatives:
    """The observed information lacks some terms that are small or 0 at the maximum."""
    index, sigmoid, floor = curve.index(theta, tables.x), curve.sigmoid, curve.floor(theta)
    p, q = curve.rates(index, theta)
    value = log_likelihood(tables, p, q) + curve.log_prior(theta)
    p, q, rise = p + _TINY, q + _TINY, 1 - floor - theta[LAPSE]
    by_p, by_q = tables.successes / p, tables.failures / q
    residual, density = by_p - by_q, rise * sigmoid.density(index)
    of_index, each = np.empty((len(free), *index.shape)), curve.index_slopes(theta, tables.x, index)
    for row, parameter in enumerate(free):
        of_index[row] = each[parameter]
    of_p, shrink, share = of_index * density, 1 + curve.symmetric, (p - floor) / rise
    lapses = list(enumerate(curve.lapse_rates, len(free) - len(curve.lapse_rates)))
    for row, parameter in lapses:
        of_p[row] += (curve.symmetric or parameter != LAPSE) - shrink * share
    weight = tables.trials / (p * q) if expected else by_p / p + by_q / q
    score, information = (of_p * residual).sum(1), np.einsum("ilt,jlt->ijt", of_p * weight, of_p)
    if not expected:
        pull = of_index * (residual * density)
        information -= np.einsum("ilt,jlt->ijt", pull * sigmoid.bend(index), of_index)
        mixed = pull.sum(1) * (shrink / rise)
    for row, parameter in lapses:
        if not expected:
            information[row] += mixed
            information[:, row] += mixed
        score[row] -= (pressure := curve.prior_trials / (1 - theta[parameter]))
        information[row, row] += pressure / (1 - theta[parameter])
    return Derivatives(value, score, information)


def newton_step(curve: Curve, free: list[int], theta: FloatArray, *data: FloatArray) -> Evaluation:
    """A step that raises the likelihood of `data`, the fields of `Tables`.

    The lapse rates are solved for first, so that stopping them at a bound gives the best step.
    """
    value, own_score, information = derivatives(curve, Tables(*data), theta, free)
    rows, pivots = np.concatenate([information, own_score[:, None]], 1), []
    for i in range(len(free)):
        pivots.append(np.abs(rows[i, i]) + 1e-12)
        if i + 1 < len(free):
            rows[i + 1 :] -= rows[i + 1 :, i, None] * (rows[i] / pivots[i])
    score, step = np.zeros((2, *theta.shape))
    score[free] = own_score

    def bounded(move: FloatArray, parameter: int) -> FloatArray:
        if parameter not in curve.lapse_rates:
            return move
        room = curve.most_lapses(parameter) - theta[parameter]
        return np.asarray(np.minimum(np.maximum(move, -theta[parameter]), room))

    for i in reversed(range(len(free))):
        move = bounded(rows[i, -1] / pivots[i], free[i])
        if free[i] == LAPSE and len(curve.lapse_rates) == 2:
            # The other rate may meet its bound too, and then this one must not count on it.
            cross, pull, pivot = rows[i - 1, i], rows[i - 1, -1], pivots[i - 1]
            other = bounded((pull - cross * move) / pivot, free[i - 1])
            own = rows[i, -1] + cross * (pull / pivot - other)
            move = bounded(own / (pivots[i] + cross**2 / pivot), LAPSE)
        step[free[i]] = move
        if i:
            rows[:i, -1] -= rows[:i, i] * move
    shift = np.abs(step[POSITION]) * np.exp(theta[STEEPNESS]) / 2
    step /= np.maximum(np.maximum(shift, np.abs(step[STEEPNESS])), 1)
    return Evaluation(value, score, step)
