"""docs/methods/panels.md, written from the entry alone and compared with the library."""

from functools import partial

import numpy as np
import pytest
from scipy import optimize, stats

import sdtref as sdt
from tests.entries.group_method import gradient
from tests.entries.intervals import Z, limits

pytestmark = pytest.mark.filterwarnings("ignore::sdtref.EstimateWarning")

close = partial(np.testing.assert_allclose, rtol=1e-5, atol=1e-5)
G = 1 / 3


def likelihood(x, n):
    """The beta ratio is a product of terms that are finite at both ends of γ."""
    x, n = np.c_[x], np.c_[np.broadcast_to(n, len(x))]
    j = np.arange(n.max() + 1)
    guessed = stats.binom.pmf(j, n, 0.5) * 2.0**n * stats.binom.pmf(x - j, np.maximum(n - j, 0), G)

    def log_likelihood(p, gamma):
        gamma = min(gamma, 1 - 1e-12)
        a, b, both = (np.r_[1, np.cumprod(s * (1 - gamma) + j * gamma)] for s in (p, 1 - p, 1))
        each = (guessed * a[j] * b[np.maximum(n - j, 0)] / both[n]).sum(1)
        return np.log(each + 1e-300).sum()

    return log_likelihood


def highest(function):
    """The maximum from 0 to 1, and where it is."""
    grid = np.linspace(0, 1, 11)
    best = max(grid, key=function)
    bounds = max(best - 0.1, 0), min(best + 0.1, 1)
    near = optimize.minimize_scalar(lambda v: -function(v), bounds=bounds, options={"xatol": 1e-8})
    return (function(best), best) if function(best) > -near.fun - 1e-11 else (-near.fun, near.x)


@pytest.mark.parametrize(
    ("x", "n"),
    [
        ([3, 9, 5, 12, 4, 7, 10, 2], 12),
        ([6, 6, 7, 6, 5], 10),
        ([8, 8, 2, 3, 1, 2], 8),
        ([1, 4, 2, 9, 3], [2, 5, 7, 9, 4]),
        ([1, 2, 1, 0], 6),
        ([4, 4, 4], 4),
        ([1, 0, 1, 1, 1, 0], 1),
    ],
)
def test_beta_binomial(x, n):
    got, ell = sdt.beta_binomial(correct=x, n_trials=n, design="triangle"), likelihood(x, n)
    top, p = highest(lambda p: highest(partial(ell, p))[0])
    known = p in (0, 1) or np.max(n) == 1
    gamma = np.nan if known else highest(partial(ell, p))[1]
    close([got.log_likelihood, got.discriminators, got.overdispersion], [top, p, gamma])

    def g2(value):
        return max(2 * (top - highest(partial(ell, value))[0]), 0)

    ends = [optimize.brentq(lambda v: g2(v) - Z**2, e, p) if g2(e) > Z**2 else e for e in (0, 1)]
    close(limits(got, measure="discriminators"), ends)
    close([sdt.pc_triangle(min(d, 40)) for d in limits(got)], G + (1 - G) * np.array(ends))
    close(got.discrimination_test().p_value, stats.chi2.sf(g2(0), 2))
    close(got.test(0.3, measure="discriminators").statistic, np.sign(p - 0.3) * g2(0.3) ** 0.5)
    pooled = max(np.sum(x) / np.broadcast_to(n, len(x)).sum(), G)
    alike = stats.binom.logpmf(x, n, pooled).sum()
    close(got.overdispersion_test().statistic, 2 * (top - alike))
    se = np.nan
    if 0 < p < 1:
        at, rest = ([p, gamma], []) if 0 < gamma < 1 else ([p], [np.nan_to_num(gamma)])
        hessian = gradient(partial(gradient, lambda v: ell(*v, *rest)), np.array(at))
        se = np.sqrt(np.linalg.inv(-hessian)[0, 0])
    want = np.clip([p - Z * se, p + Z * se], 0, 1)
    close(limits(got, measure="discriminators", method="sensr"), want)
