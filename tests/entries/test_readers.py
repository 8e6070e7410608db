"""docs/methods/readers.md, written from the entry alone and compared with the library."""

from functools import partial
from itertools import combinations

import numpy as np
import pandas as pd
import pytest
from scipy import linalg, stats
from scipy.special import expit, logit

import sdtref as sdt
from tests.entries.areas import components
from tests.entries.intervals import Z, limits

pytestmark = pytest.mark.filterwarnings("ignore::sdtref.EstimateWarning")

close = partial(np.testing.assert_allclose, rtol=1e-7, atol=1e-9)
DESIGNS = {
    "crossed": "reader >= 0",
    "own cases": "(case // 2) % 3 == condition",
    "blocks": "(case // 2) % 2 == reader % 2",
    "own readers": "(reader < 2) == (condition == 0)",
    "ragged": "(case + 3 * reader + 5 * condition) % 7 > 0",
}


def readings(seed, design="crossed", lesions=False):
    rng = np.random.default_rng(seed)
    condition, reader, case = np.indices((3, 5, 48)).reshape(3, -1)
    truth = (case % 2 == 0) & (case < 40)
    score = rng.normal(0, 0.8, (3, 48))[condition, case] + rng.normal(size=case.size)
    score += truth * (rng.normal(1.5, 0.4, (3, 5))[condition, reader] + 0.2 * condition)
    patient = rng.integers(0, 22, 48)[case] if lesions else case
    columns = {"condition": condition, "reader": reader, "case": case, "patient": patient}
    return pd.DataFrame(columns | {"truth": truth * 1, "score": score.round()}).query(
        DESIGNS[design]
    )


def library(frame, **options):
    names = {name: name for name in ("reader", "case", "condition", "score")}
    return sdt.analyze_readers(frame, **names, stimulus="truth", signal=1, **options)


def accuracies(frame, measure="area"):
    """Each θ with its condition and reader, and their covariances. A case alone is a patient."""
    keys, theta, sums, counts = [], [], [], []
    for key, one in frame.groupby(["condition", "reader"]):
        truth, score, patient = (one[name].to_numpy() for name in ("truth", "score", "patient"))
        v = {
            "area": dict(
                zip((1, 0), components(score[truth == 1], score[truth == 0]), strict=True)
            ),
            "sensitivity": {1: score[truth == 1] >= 1},
            "specificity": {0: score[truth == 0] < 1},
        }[measure]
        u, people = np.zeros((2, 48)), [2, 2, len(set(patient))]
        for kind, values in v.items():
            u[kind] = np.bincount(patient[truth == kind], values - values.mean(), 48) / len(values)
            people[kind] = len(set(patient[truth == kind]))
        keys.append(key), theta.append(values.mean()), sums.append(u), counts.append(people)
    u, f = np.array(sums), np.sqrt(np.array(counts) / (np.array(counts) - 1))
    own, both = u * f[:, :2, None], (u[:, 0] * f[:, 2:]) @ (u[:, 1] * f[:, 2:]).T
    return *np.array(keys).T, np.array(theta), np.einsum("akp,bkp->ab", own, own) + both + both.T


def contrasts(data, weights, fixed=None):
    """The estimates, SE² and df."""
    condition, reader, theta, cov = data
    weights, groups = np.atleast_2d(weights), {}
    for i in np.flatnonzero(weights.any(0)):
        groups.setdefault(tuple(reader[condition == i]), []).append(i)
    means, spread, shared, traces, squares = [], 0, 0, 0, 0
    for readers, members in groups.items():
        r, w = len(readers), weights[:, members]
        rows = (weights[:, condition] * np.isin(condition, members))[:, None]
        rows = rows * np.equal.outer(readers, reader)
        means.append(rows.mean(1))
        c = np.mean(rows @ cov @ rows.transpose(0, 2, 1), 0)
        if r == 1:
            shared += c.item()
            continue
        spread += (rows @ theta).var(1, ddof=1).mean() / r
        shared += c[~np.eye(r, dtype=bool)].mean()
        a = w @ w.T / r
        traces, squares = traces + a.trace(), squares + (a @ a).trace() / (r - 1)
    shared += sum(2 * np.diag(g @ cov @ h.T).mean() for g, h in combinations(means, 2))
    total = sum(means)
    if fixed == "readers":
        return total @ theta, np.diag(total @ cov @ total.T).mean(), np.inf
    variance = spread + max(shared, 0) * (fixed != "cases")
    return total @ theta, variance, traces**2 / squares * (variance / spread) ** 2


def check_difference(test, want):
    (y,), variance, df = want
    margin = stats.t.isf(0.025, df) * variance**0.5
    p = 2 * stats.t.sf(abs(y) / variance**0.5, df)
    close([test.estimate, *limits(test), test.p_value], [y, y - margin, y + margin, p])


@pytest.mark.parametrize("design", DESIGNS)
@pytest.mark.parametrize(
    ("measure", "fixed", "lesions"),
    [
        ("area", None, False),
        ("area", "readers", False),
        ("area", "cases", False),
        ("area", None, True),
        ("sensitivity", None, False),
        ("specificity", None, True),
    ],
)
def test_means_and_comparisons(design, measure, fixed, lesions):
    frame = readings(1, design, lesions)
    options = {"measure": measure, "fixed": fixed, "crossed": design == "crossed"}
    options |= {
        "cutoff": None if measure == "area" else 1,
        "patient": "patient" if lesions else None,
    }
    got, data = library(frame, **options), accuracies(frame, measure)
    check_difference(got.compare(levels=[0, 2]), contrasts(data, [1, 0, -1], fixed))
    check_difference(got.contrast(weights="quadratic"), contrasts(data, [0.5, -1, 0.5], fixed))
    y, variance, df = contrasts(data, linalg.helmert(3), fixed)
    f = y @ y / 2 / variance
    want = (2 * f, stats.chi2.sf(2 * f, 2)) if np.isinf(df) else (f, stats.f.sf(f, 2, df))
    close([got.compare().statistic, got.compare().p_value], want)
    table = got.summary().table[[f"{measure}_low", f"{measure}_high"]].to_numpy()
    for weights, ends in zip(np.eye(3), table, strict=True):
        (y,), variance, df = contrasts(data, weights, fixed)
        margin = stats.t.ppf([0.025, 0.975], df) * variance**0.5 / (y * (1 - y))
        close(ends, expit(logit(y) + margin))


@pytest.mark.parametrize("fixed", [None, "readers", "cases"])
def test_algorithm(fixed):
    frame = readings(2).query("condition == 0 or (condition == 1 and reader == 0)").copy()
    frame.loc[frame["condition"] == 1, "reader"] = 9
    want = contrasts(accuracies(frame), [1, -1], fixed)
    check_difference(library(frame.assign(condition=0), algorithm=9, fixed=fixed).compare(), want)


def test_one_readers_area_with_several_lesions():
    frame = readings(3, lesions=True)
    *_, theta, cov = accuracies(frame)
    m, n = frame.groupby("truth")["patient"].nunique()

    def v(t):
        return t * (1 - t) / (m * n) * (1 + ((m + n) / 2 - 1) * ((1 - t) / (2 - t) + t / (1 + t)))

    r = cov.diagonal() / v(theta)
    s = r + 2 / (2 + min(m, n) * theta * (1 - theta)) * np.maximum(1 - r, 0)
    ends = library(frame, patient="patient").table[["area_low", "area_high"]].to_numpy().T
    close((theta - ends) / np.sqrt(s * v(ends)) * [[1], [-1]], Z)


@pytest.mark.parametrize("fixed", [None, "readers", "cases"])
@pytest.mark.parametrize("seed", [1, 4])
def test_readers_and_cases_needed(seed, fixed):
    frame = readings(seed).query("condition < 2")
    *_, theta, cov = accuracies(frame)
    rows = np.c_[np.eye(5), -np.eye(5)]
    c = rows @ cov @ rows.T
    shared = max(c[~np.eye(5, dtype=bool)].mean(), 0)
    error = c.diagonal().mean() - shared
    own = max(np.var(rows @ theta, ddof=1) - error, 0) * (fixed != "readers")

    def power(cases, r=12):
        spread = (own + error * 48 / cases) / r
        variance = spread + shared * 48 / cases * (fixed != "cases")
        df, shift = (r - 1) * (variance / spread) ** 2, 0.1 / variance**0.5
        df = 1e7 if fixed == "readers" else df
        return stats.ncf.sf(stats.f.isf(0.05, 1, df), 1, df, shift**2)

    got = library(frame, fixed=fixed)
    close(got.power(0.1, n_readers=12, n_cases=100), power(100))
    cases = got.cases_for_power(0.1, n_readers=12)
    assert power(cases - 1) < 0.8 <= power(cases)
