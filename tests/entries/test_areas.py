"""docs/methods/areas.md, written from the entry alone and compared with the library."""

from functools import partial

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import stats
from scipy.special import ndtri, xlogy

import sdtref as sdt
from tests.entries.areas import area, components, covariance, scored
from tests.entries.intervals import Z, difference, least_sum, limits
from tests.entries.one_observer import clopper_pearson, statistic

pytestmark = pytest.mark.filterwarnings("ignore::sdtref.EstimateWarning")

close = partial(assert_allclose, atol=1e-7)


def partial_area(signal, noise, a, b):
    """On the scale of P, the mean hit rate in the range."""
    m, n = len(signal), len(noise)
    scores, j = np.unique(-np.r_[signal, noise], return_inverse=True)
    h, f = (np.bincount(k, minlength=len(scores)) for k in (j[:m], j[m:]))
    start, h, f = (f.cumsum() - f) / n, h / m, f / n
    step = np.where(f > 0, f, 1)
    t = np.where(f > 0, np.clip((a - start) / step, 0, 1), start < a)
    u = np.where(f > 0, np.clip((b - start) / step, 0, 1), start <= b)
    q = (u**2 - t**2) / 2
    x = t + ((u - t) * (b - start) - q * f) / (b - a)
    y = (np.cumsum((u - t) * h) - q * h) / (b - a)
    v = 1 / m + 1 / (b * n)
    parts = x[j[:m]], y[j[m:]]
    return scored(parts, lambda p: v * p * (1 - p), lambda w: 1 / (1 + min(m, b * n) * w))


def draw(seed, m, n, means, digits=1):
    """Correlated scores, a row for each mean."""
    rng = np.random.default_rng(seed)
    signal, noise = (rng.normal(size=k) + rng.normal(size=(len(means), k)) for k in (m, n))
    return (1.3 * signal + np.c_[list(means)]).round(digits), noise.round(digits)


def library(scores):
    return [sdt.auc(signal=s, noise=n) for s, n in zip(*scores, strict=True)]


SCORES = [
    draw(0, 30, 40, (2, 1, 1.5)),
    draw(1, 7, 60, (1, 3, -1), 0),
    draw(2, 20, 10, (12, 2, 1), 5),
    draw(3, 3, 2, (-12, 1, 0.5)),
]


@pytest.mark.parametrize("scores", [*SCORES, draw(4, 1, 9, (1,)), (np.ones((1, 4)),) * 2])
def test_area_and_partial_area(scores):
    for got, *own in zip(library(scores), *scores, strict=True):
        want = area(*own)
        close(limits(got), want.interval(Z)[::2])
        close(got.test(0.6).statistic, want.score(0.6))
        for a, b in [(0, 0.2), (0.1, 0.5), (0.13, 1)]:
            want = partial_area(*own, a, b).interval(Z)[::2] * (b - a)
            close(limits(got.partial(b, min_fa_rate=a)), want)
            chance = (b * b - a * a) / 2
            want = (1 + (want - chance) / (b - a - chance)) / 2
            close(limits(got.partial(b, min_fa_rate=a, standardized=True)), want)


@pytest.mark.parametrize(
    "scores",
    [
        *SCORES,
        (np.array([[1, 4, 6], [4, 1, 6]]), np.array([[0, 2, 5], [0, 2, 5]])),
        (np.array([[1, 4, 6], [1, 4, 6]]), np.array([[0, 2, 5], [0, 2, 5]])),
        (np.array([[7, 8, 9], [1, 1, 1]]), np.array([[0, 2, 5], [1, 1, 1]])),
    ],
)
def test_two_paired_areas(scores):
    one, two = (components(scores[0][i], scores[1][i]) for i in (0, 1))
    x, y = one[0] - two[0], one[1] - two[1]
    delta, se = x.mean().round(14), np.sqrt(covariance(x, y))
    h = Z**2 / 12 * (1 / len(x) + 1 / len(y))
    near, far = Z * se if se else np.nan, h + np.hypot(h, Z * se)
    want = [delta - (near if delta > 0 else far), delta + (near if delta < 0 else far)]
    got = sdt.compare_auc(*library(scores)[:2], paired=True)
    close(limits(got), np.clip(want, -1, 1))
    close(got.p_value, 2 * stats.norm.sf(abs(delta) * Z / near) if delta else 1)


@pytest.mark.parametrize("scores", SCORES[:3])
@pytest.mark.parametrize("rows", [[0, 1], [0, 1, 2], [0, 1, 2, 1]])
def test_several_paired_areas(scores, rows):
    signal, noise = (s[rows] for s in scores)
    x, y = (np.array(v) for v in zip(*map(components, signal, noise), strict=True))
    (k, m), n, x, y = x.shape, y.shape[1], x[0] - x[1:], y[0] - y[1:]
    t2 = x.mean(1) @ np.linalg.pinv(np.atleast_2d(covariance(x, y)), 1e-10) @ x.mean(1)
    nu = (m + n) ** 2 / (n**2 / (m - 1) + m**2 / (n - 1))
    want = t2 if k == 2 else max(nu - (k - 1) / 2, 0) * np.log1p(t2 / nu)
    got = sdt.compare_several(sdt.auc(signal=signal, noise=noise), paired=True)
    close([got.statistic, got.df], [want, k - 1])


@pytest.mark.parametrize("scores", SCORES)
@pytest.mark.parametrize("span", [None, (0, 0.3), (0.1, 0.5)])
def test_areas_compared_by_their_limits(scores, span):
    got, own, width = library(scores), list(map(area, *scores)), 1
    if span:
        got = [one.partial(span[1], min_fa_rate=span[0]) for one in got]
        own, width = [partial_area(*s, *span) for s in zip(*scores, strict=True)], span[1] - span[0]
    c = covariance(*zip(own[0].parts, own[1].parts, strict=True))
    rho = c[0, 1] / np.sqrt(c[0, 0] * c[1, 1]) if c.diagonal().min() > 1e-20 else 0
    for paired in (False, True) if span else (False,):
        interval = partial(difference, own[0].interval, own[1].interval, rho=rho * paired)
        test = sdt.compare_auc(*got[:2], paired=paired)
        close(limits(test), interval(Z)[::2] * width)
        close(test.statistic, statistic(lambda q, i=interval: i(max(q, 1e-4)), 0))
    want = least_sum([one.score for one in own], [one.a for one in own])
    close(sdt.compare_several(got, paired=False).statistic, want)


def cutoff(signal, noise, candidates, beta=1, sensitivity=None, specificity=None):
    """The chosen candidate, each one's e, and the counts right in each class."""
    m, n = len(signal), len(noise)
    x, y = ((np.c_[v] >= candidates).sum(0) for v in (signal, noise))
    right = {"sensitivity": (x, m), "specificity": (n - y, n)}
    if p := sensitivity or specificity:
        order, (k, total) = (1, (x, m)) if sensitivity else (-1, (n - y[::-1], n))
        tails = stats.binom.cdf(k, total, p), stats.binom.sf(np.r_[0, k[:-1]] - 1, total, p)
        e = np.clip(ndtri(tails).min(0), -37, 0) ** 2
        return np.arange(len(k))[::order][np.argmax(k / total >= p)], e[::order], right
    best = np.argmax((x / m - beta * y / n).round(12))
    a, b, share = abs(x - x[best]), abs(y - y[best]), beta * m / (beta * m + n)
    both = np.maximum(a + b, 1)
    return best, 2 * (xlogy(a, a / both / share) + xlogy(b, b / both / (1 - share))), right


@pytest.mark.parametrize(
    "rule", [{}, {"base_rate": 0.2}, {"sensitivity": 0.9}, {"specificity": 0.8}]
)
@pytest.mark.parametrize(
    "data",
    [
        *((s[0], n[0], False) for s, n in SCORES),
        ([3, 2, 2, 11, 33], [33, 6, 6, 11, 2], True),
        ([0, 2, 0, 5, 9, 0], [0, 12, 0, 3, 1, 0], True),
    ],
)
def test_chosen_cutoff(data, rule):
    signal, noise, rated = data
    got = (sdt.auc_from_ratings if rated else sdt.auc)(signal=signal, noise=noise).cutoff(**rule)
    values = np.arange(len(signal)) + 1 if rated else np.unique(np.r_[signal, noise])
    if rated:
        signal, noise = np.repeat(values, signal), np.repeat(values, noise)
    candidates = np.r_[np.inf, values[::-1]]
    options = {"beta": 4} if "base_rate" in rule else rule
    best, e, right = cutoff(signal, noise, candidates, **options)
    kept = np.flatnonzero(e <= Z**2)
    close(got.cutoff, candidates[best])
    low = np.r_[candidates, -np.inf][kept[-1] + (not rated)]
    close(limits(got, measure="cutoff"), [low, candidates[kept[0]]])
    for measure, (k, n) in right.items():
        c2, x = Z**2 - e[kept], k[kept]
        half = np.sqrt(c2 * (c2 / 4 + x * (n - x) / n))
        want = min((x + c2 / 2 - half) / (n + c2)), max((x + c2 / 2 + half) / (n + c2))
        want = clopper_pearson(k[best], n, Z) if measure in rule else want
        close(limits(got, measure=measure), want)
