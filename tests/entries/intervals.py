"""Steps that the entries of several intervals share."""

import numpy as np
from scipy import optimize

from tests.entries.one_observer import critical

Z = critical(0.95)


def limits(result, *level, **options):
    interval = result.confidence_interval(*level, **options)
    return interval.low, interval.high


def difference(first, second, q, rho=0):
    def g(x, y):
        return np.sqrt(x * x + y * y - 2 * rho * x * y)

    (l1, a1, u1), (l2, a2, u2) = first(q), second(q)
    return a1 - a2 + np.array([-g(a1 - l1, u2 - a2), 0, g(u1 - a1, a2 - l2)])


def least_sum(statistics, centres):
    def total(theta):
        return sum(score(theta) ** 2 for score in statistics)

    bounds = min(centres), max(centres)
    return optimize.minimize_scalar(total, bounds=bounds, options={"xatol": 1e-8}).fun


def least(function, start, bounds=None):
    options = {"ftol": 1e-13, "maxiter": 300}
    return optimize.minimize(
        function, start, method="SLSQP", jac="3-point", bounds=bounds, options=options
    )
