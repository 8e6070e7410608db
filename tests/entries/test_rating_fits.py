"""docs/methods/rating-fits.md, written from the entry alone and compared with the library.

The optimiser here uses numerical derivatives, and is good to about five figures.
"""

from functools import cache, partial
from types import SimpleNamespace

import numpy as np
import pytest
from scipy import stats
from scipy.special import ndtr, ndtri, xlogy

import sdtref as sdt
from tests.entries.group_method import gradient
from tests.entries.intervals import Z, difference, least, least_sum, limits
from tests.entries.one_observer import d_prime

pytestmark = pytest.mark.filterwarnings(
    "ignore::sdtref.EstimateWarning",
    # The oldest SciPy warns when its own search steps past a bound by a rounding error.
    "ignore:Values in x were outside bounds:RuntimeWarning",
)

close = partial(np.testing.assert_allclose, rtol=2e-5, atol=2e-5)
TABLES = [
    ((33, 6, 6, 11, 2), (3, 2, 2, 11, 33)),
    ((70, 60, 40, 20, 10), (1, 1, 2, 3, 3)),
    ((20, 10, 0, 7, 3, 0), (4, 6, 0, 9, 8, 13)),
    ((30, 20, 10, 8), (3, 15, 30, 20)),
]
MODELS = "equal_variance", "unequal_variance", "dual_process"


def cells(v):
    """From the mean, ln σ, R, the first criterion and the gaps to the others."""
    c, p = np.cumsum(v[3:]), np.zeros((2, len(v) - 1))
    p[:, 0] = 1
    p[:, 1:-1] = ndtr(-c), v[2] + (1 - v[2]) * ndtr((v[0] - c) / np.exp(v[1]))
    return p[:, :-1] - p[:, 1:]


def used(table, model):
    counts = np.array(table)
    keep = counts.any(0)
    keep[-1] |= model == "dual_process"
    return counts[:, keep]


def maximise(table, model, held=()):
    counts = used(table, model)
    k = counts.shape[1]
    bounds = [(-20, 20), (-3, 3), (0, 0.999), (-9, 9), *[(1e-4, 12)] * (k - 2)]
    start = np.r_[1, 0, 0.1, -0.3, np.full(k - 2, 0.5)]
    fixed = {i: 0 for i in (1, 2) if MODELS[i] != model} | dict(held)
    for i, value in fixed.items():
        start[i], bounds[i] = value, (value, value)
    n = counts.sum()
    best = least(lambda v: -xlogy(counts, np.maximum(cells(v), 1e-30)).sum() / n, start, bounds)
    return best.x, -best.fun * n, [i for i in range(k + 2) if i not in fixed]


@cache
def fit(table, model):
    counts, (v, value, free) = used(table, model), maximise(table, model)
    if model == "dual_process" and counts[0, -1] == 0:
        at_infinity = np.r_[v[:-1], 40]
        if xlogy(counts, cells(at_infinity)).sum() > value - 1e-6:
            v, free = at_infinity, free[:-1]
    n, p = counts.sum(1, keepdims=True), cells(v)
    slopes, p_or_inf = gradient(cells, v)[free], np.where(p > 0, p, np.inf)
    information = np.einsum("aik,bik,ik->ab", slopes, slopes, n / p_or_inf)
    c = np.zeros((len(v), len(v)))
    c[np.ix_(free, free)] = np.linalg.inv(information)
    chi = np.sum((counts - n * p) ** 2 / (n * p_or_inf))
    df = counts.any(0).sum() - 2 - (model == "unequal_variance" or v[2] > 1e-8)
    unequal = abs(np.ptp(n)) * (model == "unequal_variance")
    nu = n.prod() / unequal if unequal else 1e15
    t = np.sqrt(nu * np.expm1(Z**2 / (nu - 0.5)))
    variance = np.exp(2 * v[1])
    d_a = v[0] * np.sqrt(2 / (1 + variance))
    g = np.array([np.sqrt(2 / (1 + variance)), -d_a * variance / (1 + variance)])
    se = np.sqrt(g @ c[:2, :2] @ g)

    def as_z(t):
        return np.sign(t) * np.sqrt((nu - 0.5) * np.log1p(t * t / nu))

    return SimpleNamespace(v=v, value=value, c=c, chi=chi, df=df, t=t, d_a=d_a, se=se, as_z=as_z)


def library(table, model="unequal_variance"):
    return sdt.fit_ratings(noise=table[0], signal=table[1], model=model)


@pytest.mark.parametrize("table", TABLES)
@pytest.mark.parametrize("model", MODELS)
def test_fit_and_sensitivity(table, model):
    want, got = fit(table, model), library(table, model)
    close([got.mean, got.log_likelihood, got.df], [want.v[0], want.value, want.df])
    close([got.chi_square, got.p_value], [want.chi, stats.chi2.sf(want.chi, want.df)])
    close(got.mean_se, want.c[0, 0] ** 0.5)
    if model == "dual_process":
        close([got.recollection, got.recollection_se], [want.v[2], want.c[2, 2] ** 0.5])
        return
    ends = want.d_a + want.t * want.se * np.array([-1, 1])
    close(limits(got), ends)
    close(limits(got, measure="a_z"), ndtr(ends / 2**0.5))
    close(got.test(1).statistic, want.as_z((want.d_a - 1) / want.se))


@pytest.mark.parametrize("table", TABLES)
@pytest.mark.parametrize(
    ("measure", "model", "i", "scale"),
    [
        ("mean", MODELS[1], 0, float),
        ("slope", MODELS[1], 1, lambda slope: -np.log(slope)),
        ("familiarity", MODELS[2], 0, float),
        ("recollection", MODELS[2], 2, float),
    ],
)
def test_profile_limits(table, measure, model, i, scale):
    want, got = fit(table, model), library(table, model)

    def r(value):
        return np.sqrt(2 * max(want.value - maximise(table, model, {i: scale(value)})[1], 0))

    for limit in limits(got, measure=measure):
        if limit == 0:
            assert r(0) < Z
        else:
            close(r(limit), want.t)
    if measure == "slope":
        close(abs(got.equal_variance_test().statistic), want.as_z(r(1)))
    if measure == "recollection":
        p = 2 * ndtr(-r(0))
        close(got.test().p_value, p)
        close(got.test(alternative="greater").p_value, p / 2 if want.v[2] > 1e-8 else 1)


def test_comparing_fits():
    tables = [*TABLES[:2], ((30, 25, 20, 15, 10), (15, 17, 20, 24, 24))]
    own, got = [fit(table, MODELS[1]) for table in tables], list(map(library, tables))
    intervals = [lambda _, f=f: f.d_a + f.t * f.se * np.array([-1, 0, 1]) for f in own]
    close(limits(sdt.compare_observers(*got[:2])), difference(*intervals[:2], Z)[::2])
    scores = [lambda x, f=f: f.as_z((f.d_a - x) / f.se) for f in own]
    close(sdt.compare_several(got).statistic, least_sum(scores, [f.d_a for f in own]))


def meta_d(table, answer):
    counts = np.array(table, float)
    (n, m), half = counts.sum(1), counts.shape[1] // 2
    counts += (counts == 0).any() / counts.shape[1]
    rates = counts[:, half:].sum(1) / counts.sum(1)
    z = ndtri(rates)
    d = z[1] - z[0]
    c = -z.mean() / d
    # Each answer's counts from least to most sure. A merged answer adds nothing.
    sides = {"no": (-1, counts[:, half - 1 :: -1]), "yes": (1, counts[:, half:])}
    signs, seen = map(np.array, zip(*(sides[a] for a in sides if answer in (a, None)), strict=True))

    def given_answer(v):
        cuts = np.c_[0 * signs, v[2:].reshape(len(signs), -1).cumsum(1), np.inf + signs]
        start = np.outer(signs, v[1] * v[0] - np.array([-0.5, 0.5]) * v[0])
        beyond = ndtr(-start[..., None] - cuts[:, None])
        return -np.diff(beyond) / beyond[..., :1]

    def loss(v):
        return -xlogy(seen, given_answer(np.r_[v[0], c, v[1:]]) + 1e-300).sum() / seen.sum()

    gaps = len(signs) * (half - 1)
    bounds = [(-8, 8)] + [(1e-4, 6)] * gaps
    best = min((least(loss, [s] + [0.5] * gaps, bounds) for s in (1, -1)), key=lambda r: r.fun).x
    v = np.r_[best[0], c, best[1:]]
    slopes = gradient(given_answer, v, 1e-5)
    weights = seen.sum(2, keepdims=True) / given_answer(v)
    i = np.einsum("asik,bsik,sik->ab", slopes, slopes, weights)
    j = i[:2, :2] - i[:2, 2:] @ np.linalg.solve(i[2:, 2:], i[2:, :2])
    v_f, v_h = rates * (1 - rates) / ([n, m] * stats.norm.pdf(z) ** 2)
    g_h, g_f = j[0, 1] / j[0, 0] * (0.5 + np.array([c, -c])) / d
    variance = 1 / j[0, 0] + g_h**2 * v_h + g_f**2 * v_f
    return v[0], d, variance, g_h * v_h - g_f * v_f, v_h + v_f


@pytest.mark.parametrize("answer", [None, "yes", "no"])
@pytest.mark.parametrize(
    "table",
    [
        ((30, 45, 20, 5), (8, 17, 30, 45)),
        ((40, 20, 15, 4, 2, 0), (3, 6, 11, 9, 8, 12)),
        ((5, 9, 6, 4), (4, 7, 6, 8)),
        ((6, 30, 5, 9), (9, 6, 25, 10)),
    ],
)
def test_meta_d_and_m_ratio(table, answer):
    m, d, variance, c, of_d = meta_d(table, answer)
    got = sdt.fit_meta_d(noise=table[0], signal=table[1], answer=answer)
    margin = Z * np.sqrt(variance * (1 + of_d / d**2 if answer else 1))
    close(limits(got), [m - margin, m + margin])
    terms = d * d - Z**2 * of_d, -2 * (m * d - Z**2 * c), m * m - Z**2 * variance
    want = np.sort(np.roots(terms)) if terms[0] > 0 else [-np.inf, np.inf]
    close(limits(got, measure="m_ratio"), want)
    assert got.unstable == (terms[0] <= 0)
    score = (m - d) / np.sqrt(variance - 2 * c + of_d)
    most = abs(d) / np.sqrt(of_d)
    close(got.test(measure="m_ratio").statistic, np.clip(score * np.sign(d), -most, most))
    (noise, signal), half = table, len(table[0]) // 2
    counts = sum(signal[half:]), sum(signal), sum(noise[half:]), sum(noise)
    close(limits(got, measure="d_prime"), d_prime(counts, Z)[::2])
