"""docs/methods/lineups.md, written from the entry alone and compared with the library.

Two bootstraps of 2,000 resamples give standard errors that differ with an SD of about 2.2%, so
those are held to 8%. What follows from a standard error is checked exactly.
"""

from functools import partial

import numpy as np
import pandas as pd
import pytest
from scipy import linalg, stats

import sdtref as sdt
from tests.entries.intervals import limits

pytestmark = pytest.mark.filterwarnings("ignore::sdtref.EstimateWarning")

close = partial(np.testing.assert_allclose, rtol=1e-7, atol=1e-9)
STUDIES = pytest.mark.parametrize(
    ("designated", "several", "unrated"),
    [(False, False, False), (True, False, True), (False, True, True), (True, True, False)],
)


def study(designated, several, unrated):
    """The lineups, the library's study of them, and k. Column `picked` counts towards H or F."""
    rng, n = np.random.default_rng(5), 900
    person = rng.integers(0, 40, n) if several else np.arange(n)
    condition, present = rng.integers(0, 3, n), rng.integers(0, 2, n)
    faces = rng.normal(size=(n, 4)) + rng.normal(0, 0.4, n)[person, None]
    faces[:, 0] += present * (1 + 0.4 * condition)
    confidence = np.digitize(faces.max(1), [0.8, 1.4, 2.0]).astype(float)
    suspect = (faces.argmax(1) == 0) & (designated | (present == 1))
    response = np.where(confidence == 0, "none", np.where(suspect, "suspect", "filler"))
    picked = (confidence > 0) & (suspect | ((present == 0) & (not designated)))
    confidence[(confidence == 0) | (unrated & (rng.random(n) < 0.1))] = np.nan
    frame = pd.DataFrame(
        {"person": person, "condition": condition, "present": present, "response": response}
    ).assign(confidence=confidence, picked=picked)
    got = sdt.analyze_lineups(
        frame,
        **{"lineup": "present", "present": 1, "response": "response", "confidence": "confidence"},
        **{"suspect": "suspect", "filler": "filler", "reject": "none", "scale": [1, 2, 3]},
        **{"size": 4, "by": "condition", "designated": designated, "missing": "exclude"},
        participant="person" if several else None,
    )
    return frame, got, 1 if designated else 4


def curves(counts, k):
    """From counts by condition, kind of lineup, and: not picked, unrated, least to most sure."""
    rated = counts[..., :1:-1].cumsum(-1)
    rates = rated / rated[..., -1:].clip(1) * (1 - counts[..., :1] / counts.sum(-1, keepdims=True))
    rates = np.concatenate([0 * rates[..., :1], rates], -1)
    return rates[..., 0, :] / k, rates[..., 1, :]


def areas(f, h, limit):
    width = np.diff(np.minimum(f, limit))
    rise = np.diff(h) * width / np.maximum(np.diff(f), 1e-300)
    return (width * (h[..., :-1] + rise / 2)).sum(-1) + h[..., -1] * (limit - f[..., -1]).clip(0)


@STUDIES
def test_partial_areas(designated, several, unrated):
    frame, got, k = study(designated, several, unrated)
    each = np.zeros((frame["person"].max() + 1, 3, 2, 5))
    cell = (frame["picked"] * (1 + frame["confidence"].fillna(0))).astype(int)
    np.add.at(each, (frame["person"], frame["condition"], frame["present"], cell), 1)
    counts, rng = each.sum(0), np.random.default_rng(1)
    n, limit = counts.sum(-1), curves(counts, k)[0][:, -1].min()
    area, nu = areas(*curves(counts, k), limit), limit * k * n[:, 0]
    if several:
        again = np.tensordot(rng.multinomial(40, np.full(40, 1 / 40), 2000), each, 1)
        nu = 1 / (1 / nu + 1 / (each.any(-1).sum(0).min(-1) - 1))
    else:
        again = rng.multinomial(n.astype(int), counts / n[..., None], (2000, 3, 2))
    cov = np.cov(areas(*curves(again, k), limit).T)
    se = got.table["partial_area_se"].to_numpy()
    close(se, cov.diagonal() ** 0.5, rtol=0.08)
    want = area + stats.t.isf(0.025, nu) * se * [[-1], [0], [1]]
    close(got.table[["partial_area_low", "partial_area", "partial_area_high"]].T, want.clip(0, 1))
    test, w = got.compare(levels=[0, 2]), np.array([1, 0, -1])
    close([test.estimate, test.df], [w @ area, nu[::2].min()])
    se = test.estimate / test.statistic
    close(se, np.sqrt(w @ cov @ w), rtol=0.08)
    close(limits(test), w @ area + stats.t.ppf([0.025, 0.975], test.df) * se)
    test, w, nu = got.compare(), linalg.helmert(3), nu.min()
    wald = w @ area @ np.linalg.solve(w @ cov @ w.T, w @ area)
    close([test.df1, test.df2], [2, nu - 1])
    close(test.statistic**0.5, np.sqrt(wald / 2 * (nu - 1) / nu), rtol=0.08)


def effective(answers, person, several, share=1):
    """The proportion, n or n*, and the degrees of freedom."""
    p, n = answers.mean() / share, len(answers) * share
    if not several:
        return p, n, np.inf
    x, sizes = answers.groupby(person).agg(["sum", "size"]).to_numpy().T * [[1], [share]]
    v = len(x) / (len(x) - 1) * np.sum((x - p * sizes) ** 2) / n**2
    return p, np.clip(p * (1 - p) / v if 0 < p < 1 else 0, n**2 / (sizes @ sizes), n), len(x) - 1


def rate_limits(p, n, df):
    z = stats.t.isf(0.025, df)
    centre = (n * p + z * z / 2) / (n + z * z)
    margin = z * np.sqrt(centre * (1 - centre) / (n + z * z))
    return np.clip([centre - margin, p, centre + margin], 0, 1)


@STUDIES
def test_rates(designated, several, unrated):
    frame, got, k = study(designated, several, unrated)
    for condition, row in got.table.iterrows():
        for name, present in [("correct_id_rate", 1), ("false_id_rate", 0)]:
            one = frame[(frame["condition"] == condition) & (frame["present"] == present)]
            want = rate_limits(*effective(one["picked"], one["person"], several))
            ends = row[[f"{name}_low", name, f"{name}_high"]].to_numpy(float)
            close(ends, want / (1 if present else k))


@STUDIES
def test_accuracy_at_each_confidence(designated, several, unrated):
    frame, got, k = study(designated, several, unrated)

    def lowest(top, bottom):
        (low, h, _), (_, f, high) = top, bottom
        a = low * (2 * h - low)
        return a / (h * f + np.sqrt((h * f) ** 2 - a * high * (2 * f - high))) if low else 0

    for row in got.confidence_accuracy(base_rate=0.3).table.itertuples():
        parts = []
        for _, one in frame[frame["condition"] == row.condition].groupby("present"):
            share = one["confidence"][one["picked"]].notna().mean()
            answers = one["picked"] & (one["confidence"] == int(row.confidence))
            parts.append(effective(answers, one["person"], several, share))
        f, h = (rate_limits(p, n, min(parts[0][2], parts[1][2])) for p, n, _ in parts)
        f /= k
        with np.errstate(divide="ignore"):
            odds = np.divide([lowest(h, f), h[1], 1], [1, f[1], lowest(f, h)]) * 0.3 / 0.7
        close([row.accuracy_low, row.accuracy, row.accuracy_high], 1 - 1 / (1 + odds))
