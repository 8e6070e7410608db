"""The area’s interval, written from docs/methods/areas.md alone."""

from types import SimpleNamespace

import numpy as np
from scipy import optimize


def components(signal, noise):
    wins = (np.sign(np.subtract.outer(signal, noise)) + 1) / 2
    return wins.mean(1), wins.mean(0)


def covariance(of_signal, of_noise):
    return sum(np.cov(v) / np.shape(v)[-1] for v in (of_signal, of_noise))


def scored(parts, base, weight):
    """The interval and statistic whose variance is s × base(θ)."""
    a, r = round(parts[0].mean(), 14), 0
    if 0 < a < 1 and min(map(len, parts)) > 1:
        r = covariance(*parts) / base(a)
    s = r + weight(a * (1 - a)) * max(1 - r, 0)

    def score(theta):
        return (a - theta) / np.sqrt(s * base(theta))

    def interval(q):
        def limit(end, value):
            return optimize.brentq(lambda t: score(t) - value, end, np.clip(a, 1e-15, 1 - 1e-15))

        return np.array([limit(1e-15, q) if a else 0, a, limit(1 - 1e-15, -q) if a < 1 else 1])

    return SimpleNamespace(a=a, parts=parts, score=score, interval=interval)


def area(signal, noise):
    m, n = len(signal), len(noise)

    def newcombe(t):
        return t * (1 - t) / (m * n) * (1 + ((m + n) / 2 - 1) * ((1 - t) / (2 - t) + t / (1 + t)))

    return scored(components(signal, noise), newcombe, lambda v: 2 / (2 + min(m, n) * v))
