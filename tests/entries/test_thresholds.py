"""docs/methods/thresholds.md, written from the entry alone and compared with the library.

The optimiser here uses numerical derivatives, and is good to about five figures.
"""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.special import betaln, expit, logit, ndtr, ndtri, softmax, xlogy

import sdtref as sdt
from tests.entries.group_method import gradient
from tests.entries.intervals import Z, difference, least, limits

pytestmark = pytest.mark.filterwarnings("ignore::sdtref.EstimateWarning")

close = partial(np.testing.assert_allclose, rtol=5e-5, atol=5e-5)
SHAPES = {
    "normal": (ndtr, ndtri),
    "logistic": (expit, logit),
    "weibull": (lambda w: -np.expm1(-np.exp(np.minimum(w, 50))), lambda p: np.log(-np.log1p(-p))),
}


class Curve:
    """The parameters are m, ln s, and then each estimated lapse rate, the top one first."""

    spreads = 0.04, 0.3

    def __init__(self, level, successes, n_trials, guess, lapse=None, shape="normal", **options):
        x = np.log10(level) if options.get("log") else np.array(level, float)
        self.x, j = np.unique(-x if options.get("falling") else x, return_inverse=True)
        self.k, self.n = np.bincount(j, successes), np.bincount(j, n_trials + 0 * x)
        self.guess, self.lapse, (self.f, self.inverse) = guess, lapse, SHAPES[shape]
        self.fixed = not isinstance(guess, str)
        self.cap = options.get("max_lapse", min(0.4, (1 - guess) / 2) if self.fixed else 0.4)
        self.lapses = 0 if lapse is not None else 1 + (guess == "lapse")
        self.prior, self.others = 9 * options.get("prior", True), []

    def ends(self, lapses):
        top = lapses[0] if self.lapses else self.lapse
        return self.guess if self.fixed else lapses[-1] if self.lapses else top, 1 - top

    def rates(self, v):
        low, high = self.ends(v[2:])
        return low + (high - low) * self.f((self.x - v[0]) / np.exp(v[1]) + self.inverse(0.5))

    def binomial(self, p):
        p = np.clip(p, 1e-300, 1 - 1e-16)
        return (xlogy(self.k, p) + xlogy(self.n - self.k, 1 - p)).sum(-1)

    def ell(self, v):
        return self.binomial(self.rates(v)) + self.prior * np.log1p(-v[2 : 2 + self.lapses]).sum()

    def maximise(self, held=None, value=None, convert=lambda v: v):
        """From the best midpoint of a grid at each of a few spreads, since peaks can be several."""
        x, total, results = self.x[np.isfinite(self.x)], self.n.sum(), []
        bounds = [(x[0] - 50, x[-1] + 50), (-9, 9), *[(0, self.cap)] * self.lapses]
        bounds += [(-6, 6)] * len(self.others)
        for s in np.log(np.ptp(x) * np.array(self.spreads)):
            starts = np.array(
                [
                    [m, s, *[lapse] * self.lapses, *self.others]
                    for m in np.linspace(x[0], x[-1], 2 * len(x) - 1)
                    for lapse in (self.cap / 20, self.cap / 2)
                ]
            )
            if held is not None:
                starts[:, held], bounds[held] = value, (value, value)
            start = max(starts, key=lambda v: self.ell(convert(v)))
            results.append(least(lambda v: -self.ell(convert(v)) / total, start, bounds))
        best = min(results, key=lambda result: result.fun)
        return best.x, -best.fun * total

    def best_step(self):
        """Its ℓ and its rates."""

        def step(lapses, i):
            low, high = self.ends(lapses)
            p = np.where(self.x < self.x[i], low, high).astype(float)
            p[i] = np.clip(self.k[i] / self.n[i], low, high)
            return self.binomial(p) + self.prior * np.log1p(-lapses).sum(), p

        def best(i):
            lapses, bounds = np.full(self.lapses, self.cap / 8), [(0, self.cap)] * self.lapses
            if self.lapses:
                lapses = least(lambda v: -step(v, i)[0] / self.n.sum(), lapses, bounds).x
            return step(lapses, i)

        return max(map(best, range(len(self.x))), key=lambda result: result[0])

    def phi(self, eta):
        return 1 + eta**2 * (self.n @ (self.n - 1)) / self.n.sum()

    def p_value(self, r, v):
        eta = 1 - (1 - (np.arange(24) + 0.5) / 24) ** 0.25
        a, b = (
            np.c_[1 / eta**2 - 1]
            * (np.clip([self.rates(v), 1 - self.rates(v)], 1e-12, 1 - 1e-12)[:, None])
        )
        log = (betaln(a + self.k, b + self.n - self.k) - betaln(a, b)).sum(1)
        return (
            2 * softmax(log + len(v) / 2 * np.log(self.phi(eta))) @ ndtr(-r / self.phi(eta) ** 0.5)
        )

    def posterior_mean(self):
        def taper(u):
            return np.cos(np.pi * np.clip(u, 0, 1) / 2) ** 2

        x, span = self.x, np.ptp(self.x)
        gap = max(span / 100, np.diff(x).min())
        m = x[0] - span / 2 + 2 * span * (np.arange(60) + 0.5) / 60
        w = gap * (3 * span / gap) ** ((np.arange(16) + 0.5) / 16)
        prior = stats.beta(1, 10)
        lapse = prior.ppf(prior.cdf(self.cap) * (np.arange(6) + 0.5) / 6)
        m, w, *lapses = (a.reshape(-1, 1) for a in np.meshgrid(m, w, *[lapse] * self.lapses))
        s = w / (self.inverse(0.95) - self.inverse(0.05))
        weight = taper(2 * np.maximum(x[0] - m, m - x[-1]) / span) * w
        weight *= taper(2 - w / gap) * taper((w / span - 1) / 2)
        weight = weight[:, 0] * softmax(self.binomial(self.rates([m, np.log(s), *lapses])))
        v = weight @ np.hstack([m, s, *lapses]) / weight.sum()
        return np.r_[v[0], np.log(v[1]), v[2:]]

    def estimate(self):
        """The parameters and the status."""
        (v, top), x, k, n = self.maximise(), self.x, self.k, self.n
        step, on_step = self.best_step()
        fitted = on_step if step > top else self.rates(v)
        top, rate, centred = max(top, step), k.sum() / n.sum(), x - x @ n / n.sum()
        short = step > top - 1e-6
        if 2 * (top - self.binomial(rate)) < 5.991:
            if k @ centred < -1.96 * np.sqrt(rate * (1 - rate) * n @ centred**2):
                return v * np.nan, "falling"
            short = 0 < rate < 1 and self.fixed and self.guess > 0
            if not (short and 2 * (top - self.binomial(self.guess)) > 5.991):
                return v * np.nan, "flat"
        v, counts = self.posterior_mean() if short else v, (k, n, n * fitted)
        if len(x) > 15:
            j = np.unique(10 * (n.cumsum() - n / 2) // n.sum(), return_inverse=True)[1]
            counts = [np.bincount(j, c) for c in counts]
        k, n, e = counts
        seen, expected = np.r_[k, n - k], np.r_[e, n - e].clip(1e-300)
        d, most = (
            2 * xlogy(seen, seen / expected).sum(),
            stats.chi2.isf(0.001, max(len(k) - len(v), 1)),
        )
        if d / self.phi(0.2) > most:
            return v * np.nan, "misfit"
        status = "scattered" if d > most else "ok"
        status = "lapse_at_cap" if any(v[2:] > self.cap - 1e-9) else status
        return v, status if x[0] <= v[0] <= x[-1] else "outside"


class Detection(Curve):
    """Catch trials are at x = −∞, and the criterion is the last parameter."""

    def __init__(self, level, hits, n_signal, false_alarms, n_noise):
        super().__init__(level, hits, n_signal, 0, log=True)
        self.x, self.n, self.others = np.r_[-np.inf, self.x], np.r_[n_noise, self.n], [1]
        self.k = np.r_[np.clip(false_alarms, 0.5, n_noise - 0.5), self.k]

    def rates(self, v):
        return (1 - v[2]) * ndtr(np.exp(np.minimum((self.x - v[0]) / np.exp(v[1]), 50)) - v[3])


def data(successes, n_trials, guess, **options):
    level = np.arange(len(successes)) + 1.0
    return {"level": level, "successes": successes, "n_trials": n_trials, "guess": guess} | options


FITS = [
    data([21, 23, 29, 35, 38, 39], 40, 0.5),
    data([11, 13, 22, 33, 38, 39], 40, 0.25, shape="weibull", log=True),
    data([3, 4, 11, 22, 27, 28, 29], 30, "lapse", shape="logistic"),
    data([29, 27, 20, 9, 4, 1], 30, "same_lapse", falling=True),
    data([2, 4, 11, 22, 27, 30], 30, "lapse", lapse=0, prior=False),
]
SHORT = [
    data([2, 2, 3, 6, 6], np.array([4, 5, 4, 6, 6]), 0.5),
    data([0, 0, 2, 5, 5], 5, "lapse", shape="weibull"),
    data([7, 8, 8, 9], 10, 0.5, shape="logistic"),
]
CHECKED = [
    data([40, 50, 39, 80, 69, 80], 80, 0.5, shape="logistic"),
    data([5, 10, 90, 30, 70, 95], 100, "lapse"),
    data([10, 11, 9, 12], 20, 0.5),
    data([18, 14, 9, 4], 20, "lapse"),
    data([5, 10, 90, 10, 90, 95], 100, "lapse", max_lapse=0.1),
    data([1, 0, 9, 10, 0, 1, 10, 10], 10, 0, lapse=0),
    data([10, 60, 80, 150, 140, 198], 200, 0, lapse=0),
    data([2, 6, 20, 30, 33, 32], 40, 0, max_lapse=0.06),
    data([50, 52, 55, 60, 70], 100, 0.5),
    data([0, 0, 1, 0, 1, 1, 0, 2, 1, 2, 3, 1, 2, 3, 3, 2, 3, 3], 3, "same_lapse"),
    data([10, 60, 80, 150, 140, 198], 200, 0, max_lapse=0.005),
]


@pytest.mark.parametrize("given", [*FITS, *SHORT, *CHECKED])
def test_estimates_and_checks(given):
    got, curve = sdt.fit_psychometric(**given), Curve(**given)
    v, status = curve.estimate()
    assert got.status == status
    m = np.nan if status == "outside" else -v[0] if given.get("falling") else v[0]
    close([got.threshold, got.spread], [10**m if given.get("log") else m, np.exp(v[1])])
    if got.converged:
        close([got.guess, 1 - got.lapse], curve.ends(v[2:]))
        close(got.log_likelihood, curve.binomial(curve.rates(v)))


def check_limits(curve, v, i, ends, at=None, **options):
    """Each finite limit is where p is .05, or a level at which p jumps past that."""
    at = v[i] if at is None else at
    top = curve.maximise(i, at, **options)[1]

    def p(end):
        value = curve.maximise(i, end, **options)[1]
        if i == 1 and end < at and not curve.others:
            value = max(value, curve.best_step()[0])
        return curve.p_value(np.sqrt(2 * max(top - value, 0)), v)

    for end in filter(np.isfinite, ends):
        if i == 0 and abs(curve.x - end).min() < 1e-4:
            assert p(end) < 0.05 < p(end + 0.02 * np.sign(at - end))
        else:
            close(p(end), 0.05, atol=1e-5)


@pytest.mark.parametrize("given", [*FITS, *SHORT])
def test_limits_that_allow_for_drift(given):
    got, curve = sdt.fit_psychometric(**given), Curve(**given)
    v = curve.estimate()[0]
    with np.errstate(divide="ignore"):
        check_limits(curve, v, 1, np.log(limits(got, measure="spread")))
    ends = np.log10(limits(got)) if given.get("log") else np.array(limits(got))
    check_limits(curve, v, 0, -ends if given.get("falling") else ends)


@pytest.mark.parametrize("given", [FITS[0], FITS[2], SHORT[0]])
def test_threshold_at_a_performance(given):
    got, curve = sdt.fit_psychometric(**given, performance=0.8), Curve(**given)
    v = curve.estimate()[0]

    def offset(v):
        low, high = curve.ends(v[2:])
        share = np.clip((0.8 - low) / (high - low), 1e-12, 1 - 1e-12)
        return np.exp(v[1]) * (curve.inverse(share) - curve.inverse(0.5))

    close(got.threshold, v[0] + offset(v))
    curve.cap = 0.9999 * 0.2
    options = {"at": v[0] + offset(v), "convert": lambda v: np.r_[v[0] - offset(v), v[1:]]}
    curve.spreads = 0.002, 0.3
    check_limits(curve, v, 0, limits(got), **options)


@pytest.mark.parametrize("given", [FITS[0], FITS[2], FITS[4], CHECKED[7]])
def test_wald_limits(given):
    got, curve = sdt.fit_psychometric(**given), Curve(**given)
    v = curve.estimate()[0]
    p, slopes = curve.rates(v), gradient(curve.rates, v)
    information = slopes * curve.n / (p * (1 - p)) @ slopes.T
    information += np.diag(np.r_[0, 0, curve.prior / (1 - v[2:]) ** 2])
    free = np.r_[True, True, (v[2:] > 1e-9) & (v[2:] < curve.cap - 1e-9)]
    se = np.sqrt(np.linalg.inv(information[np.ix_(free, free)])[0, 0])
    close(limits(got, method="wald"), [v[0] - Z * se, v[0] + Z * se])


def test_two_fits():
    fits = [
        sdt.fit_psychometric(**data(k, 40, 0.5))
        for k in ([21, 23, 29, 35, 39], [22, 30, 36, 38, 40])
    ]
    own = [lambda _, fit=fit: np.insert(limits(fit), 1, fit.threshold) for fit in fits]
    close(limits(sdt.compare_observers(*fits)), difference(*own, Z)[::2])


@pytest.mark.parametrize(
    ("hits", "false_alarms"), [([6, 11, 21, 31, 38, 38], 8), ([1, 4, 15, 28, 38, 39], 0)]
)
def test_d_prime_against_level(hits, false_alarms):
    given = {"level": [1, 2, 3, 4, 6, 8], "hits": hits, "n_signal": 40}
    given |= {"false_alarms": false_alarms, "n_noise": 80}
    got, curve = sdt.fit_detection(**given), Detection(**given)
    v = curve.maximise()[0]
    b = 1 / (np.exp(v[1]) * np.log(10))
    close([got.log_threshold, got.exponent, got.lapse, got.criterion_from_noise], [v[0], b, *v[2:]])
    close(sdt.fit_detection(**given, d_prime=2).threshold, 10 ** v[0] * 2 ** (1 / b))
    check_limits(curve, v, 0, np.log10(limits(got)))
    check_limits(curve, v, 1, -np.log(np.log(10) * np.array(limits(got, measure="exponent"))))
    check_limits(curve, v, 3, limits(got, measure="criterion_from_noise"))


@pytest.mark.parametrize("hits", [[14, 15, 13, 14, 15], [17, 15, 12, 11, 8], [4, 7, 11, 16, 19]])
def test_catch_trials_in_the_check_for_a_rise(hits):
    given = {
        "level": [1, 2, 3, 5, 8],
        "hits": hits,
        "n_signal": 20,
        "false_alarms": 4,
        "n_noise": 40,
    }
    curve, rate = Detection(**given), sum(hits) / 100
    x = curve.x[1:] - curve.x[1:].mean()
    flat = 2 * (curve.maximise()[1] - curve.binomial(np.r_[0.1, [rate] * 5])) < 5.991
    falling = hits @ x < -1.96 * np.sqrt(rate * (1 - rate) * 20 * x @ x)
    assert sdt.fit_detection(**given).status == (
        ("falling" if falling else "flat") if flat else "ok"
    )


def reversals(levels, skip=None, last=None, log=False, ends_at_reversal=False):
    x = levels[np.r_[True, abs(np.diff(levels)) > 1e-12 * np.median(abs(levels))]]
    turns = x[np.r_[False, np.diff(x)[1:] * np.diff(x)[:-1] < 0, ends_at_reversal]]
    turns = turns[2 if skip is None and last is None else skip :]
    if len(turns) < (last or 2):
        return np.nan
    turns = turns[-last:] if last else turns[len(turns) % 2 :]
    return np.mean(np.log10(turns) if log else turns)


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"last": 5},
        {"skip": 1, "log": True},
        {"skip": 3, "ends_at_reversal": True},
        {"last": 4, "skip": 4},
    ],
)
def test_mean_of_reversals(options):
    rng = np.random.default_rng(0)
    runs = [3 + rng.choice([-0.1, 0, 0.1], n).cumsum() for n in (40, 33, 25, 18, 6)]
    frame = pd.concat(pd.DataFrame({"run": i, "level": run}) for i, run in enumerate(runs))
    got = sdt.analyze_staircases(frame, level="level", staircase="run", **options)
    y = np.array([reversals(run, **options) for run in runs])
    y = y[np.isfinite(y)]
    want = np.r_[y.mean(), stats.t.interval(0.95, len(y) - 1, y.mean(), stats.sem(y))]
    got = got.table[["threshold", "threshold_low", "threshold_high"]].iloc[0]
    close(got, 10**want if options.get("log") else want, rtol=1e-10, atol=0)


def test_the_groups_curve():
    """The mean parameters, by plain Gauss–Hermite quadrature over both of a person's."""
    rng, level = np.random.default_rng(3), np.linspace(1, 7, 7)
    m, s = rng.normal(4, 0.5, (14, 1)), np.exp(rng.normal(0, 0.4, (14, 1)))
    k = rng.binomial(12, 0.05 + 0.9 * ndtr((level - m) / s))
    x = (level - level.mean()) / level.std()
    nodes, weights = np.polynomial.hermite_e.hermegauss(50)
    first, second = (u.reshape(-1, 1) for u in np.meshgrid(nodes, nodes))
    weights = np.outer(weights, weights).ravel()

    def loss(v):
        curve = ndtr((x - v[0] - v[2] * first) * np.exp(v[1] + v[3] * second))
        p = v[4] + (1 - 2 * v[4]) * curve
        return -np.log(np.exp(k @ np.log(p).T + (12 - k) @ np.log1p(-p).T) @ weights).mean()

    v = least(loss, [0, 0.7, 0.2, 0.3, 0.05], [(-1, 1), (-1, 2), (0, 1), (0, 1), (0.001, 0.4)]).x
    person, j = np.indices(k.shape).reshape(2, -1)
    frame = pd.DataFrame({"person": person, "level": level[j], "k": k.ravel()})
    study = sdt.analyze_levels(
        frame, level="level", successes="k", n_trials=12, guess="same_lapse", participant="person"
    )
    got = study.summary().table.set_index("measure")["mean"]
    want = level.mean() + level.std() * v[0], level.std() * np.exp(-v[1])
    close(got[["threshold", "spread"]], want)


def test_a_limit_takes_in_a_shallow_curve_with_no_lapses():
    counts = [0, 0, 0, 1, 0, 0, 1, 3, 5, 3, 5, 5, 4, 2, 5, 5, 5, 5, 5, 5]
    given = data(counts, 5, 0, shape="weibull") | {"level": np.arange(1.0, 21)}
    curve, ends = Curve(**given), np.array(limits(sdt.fit_psychometric(**given)))
    check_limits(curve, curve.estimate()[0], 0, ends)
    assert ends[1] > 10
