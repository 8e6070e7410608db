"""How people and items vary in a real study, by the method of moments."""

import math
from typing import Any, NamedTuple

import numpy as np
from scipy.special import ndtri

from sdtref.core.arrays import BoolArray, FloatArray, IntArray
from sdtref.core.gaussian import density, hermite
from sdtref.core.solver import solve_increasing
from sdtref.designs.forced_choice.design import ChoiceDesign
from sdtref.designs.yes_no.design import YesNoDesign
from sdtref.groups.study import Study
from sdtref.simulation.studies.link import Link
from sdtref.simulation.studies.plan import Spreads
from sdtref.trials.counts import TrialRows

MOST_PILOT_CONDITIONS = 100
_FEWEST_PEOPLE = 3
_TERMS = 30
_LARGEST_R = 0.8


class Pilot(NamedTuple):
    """What a real study says about the next one."""

    study: Study
    link: Link
    n_people: int
    trials: list[int]
    criterion: float
    spreads: Spreads
    has_items: bool


def read_pilot(study: Study) -> Pilot:
    """A list is the trials of one class in one condition. Matrices are [list, list]."""
    link, counts = _link_of(study), study._counts
    people, cells = counts.people(), counts.cells
    names = counts.grouping.conditions()
    is_named = ~np.any([key.blank() for key in cells.keys.values()], 0)
    used = np.flatnonzero(is_named & (counts.table.sum(-1) > 1).all(1))
    person = np.unique(people.codes[used], return_inverse=True)[1]
    condition = cells.combinations(names, used)[1]
    if np.bincount(condition, minlength=1).max() < _FEWEST_PEOPLE:
        raise ValueError(
            f"A pilot needs {_FEWEST_PEOPLE} or more participants in one condition, each with two "
            "or more trials of each kind."
        )
    if condition.max() >= MOST_PILOT_CONDITIONS:
        raise ValueError(
            f"A pilot may have {MOST_PILOT_CONDITIONS} conditions, but has {condition.max() + 1:,}."
            " Analyse it with fewer columns in by=."
        )

    table, k = counts.table[used], link.n_classes
    lists = condition[:, None] * k + np.arange(k)
    n, rates = np.zeros((2, person.max() + 1, lists.max() + 1))
    n[person[:, None], lists] = table.sum(-1)
    rates[person[:, None], lists] = table[..., 1] / table.sum(-1)
    has = 1.0 * (n > 0)
    pairs, sums = has.T @ has, rates.T @ has
    z = ndtri(np.diag(sums / pairs))
    of_people = (rates.T @ rates - sums * sums.T / pairs) / (pairs - 1)
    of_people -= np.diag((rates * (1 - rates) / np.maximum(n - 1, 1)).sum(0) / has.sum(0))
    if counts.items:
        cell = np.full(cells.pools.max() + 1, -1)
        cell[cells.pools[used, 0]] = range(len(used))
        of_items, item_pairs, excess = _item_moments(counts.items, cell, person, lists, n, rates)
        of_people += np.nan_to_num(of_items * excess)

    r = _tetrachoric(np.where(pairs >= _FEWEST_PEOPLE, of_people, np.nan), z)
    stretch = 1 / np.sqrt(1 - np.diag(r))
    scale, own = np.outer(stretch, stretch), np.arange(len(z))
    to_uc = np.linalg.pinv(link.loadings)
    u, c = ((z * stretch).reshape(-1, k) @ to_uc).T
    weight = np.where(np.isfinite(u + c), np.bincount(condition) - 1, 0)
    if not weight.any():
        raise ValueError("In the pilot, all the trials of one kind got the same response.")
    is_same, kinds = own[:, None] // k == own // k, (own % k)[:, None] * k + own % k
    (u_variance, c_variance), (u_covariance, c_covariance) = (
        np.diag(to_uc.T @ np.reshape(blocks, (k, k)) @ to_uc)
        for blocks in (
            [_mean(r * scale, pairs - 1, where & (kinds == i)) for i in range(k * k)]
            for where in (is_same, ~is_same)
        )
    )
    squared_slope = _mean(link.slope(np.nan_to_num(u), np.nan_to_num(c)) ** 2, weight, weight > 0)
    spreads = Spreads(
        *_sd_and_correlation(u_variance / squared_slope, u_covariance / squared_slope),
        *_sd_and_correlation(c_variance, c_covariance),
    )
    if counts.items:
        shares, is_one_class = _tetrachoric(of_items, z) * scale, kinds % (k + 1) == 0
        variance, across, opposite = (
            _mean(shares, item_pairs, where)
            for where in (is_same & is_one_class, ~is_same & is_one_class, is_same & ~is_one_class)
        )
        sd, rho = _sd_and_correlation(min(variance, _LARGEST_R), across)
        kappa = _sd_and_correlation(variance, opposite, lowest=-1)[1]
        spreads = spreads._replace(item_sd=sd, item_correlation=rho, item_class_correlation=kappa)
    trials = [round(float(x)) for x in np.median(table.sum(-1), 0)]
    criterion = _mean(c, weight, weight > 0)
    return Pilot(study, link, len(n), trials, criterion, spreads, bool(counts.items))


def _link_of(study: Study) -> Link:
    if not isinstance(study, Study):
        raise ValueError(
            "pilot must be a study from analyze_trials(), analyze_counts() or analyze_choices(), "
            f"but got a {type(study).__name__}."
        )
    if not isinstance(study._design, YesNoDesign | ChoiceDesign):
        raise ValueError(
            "Only designs with two responses can be planned, and not ratings or thresholds. To "
            "plan for the yes-no d′ of ratings, analyse the pilot with analyze_trials(), listing "
            "the ratings that mean yes in yes= and the rest in no=."
        )
    if study._counts.grouping.shared:
        raise ValueError(
            "Conditions that share their noise or signal trials (signal_by, noise_by) cannot be "
            "planned."
        )
    return Link(study._design)


def _item_moments(
    items: TrialRows,
    cell: IntArray,
    person: IntArray,
    lists: IntArray,
    n: FloatArray,
    p: FloatArray,
) -> tuple[FloatArray, FloatArray, FloatArray]:
    """The covariance of two people's responses to one item, and the number of such pairs.

    Then the share of pairs of trials that have one item: across people, less that within a person.
    """
    from scipy.sparse import coo_array  # Slow to import, and only items need it.

    pool, item, kind, said, count = (column[cell[items.pool] >= 0] for column in items)
    who, own = person[cell[pool]], lists[cell[pool], kind]
    residual = count * (said - p[who, own]) / np.sqrt(1 - 1 / n[who, own])
    both = np.unique(who * (item.max() + 1) + item, return_inverse=True)[1]

    def products(unit: IntArray, values: Any) -> FloatArray:
        sums = coo_array((1.0 * values, (unit, own)), (unit.max() + 1, n.shape[1])).tocsr()
        return np.asarray((sums.T @ sums).toarray())

    within, itself = products(both, count), np.diag(n.sum(0))
    across = products(item, count) - within
    covariance = (products(item, residual) - products(both, residual)) / across
    excess = across / (np.outer(n.sum(0), n.sum(0)) - n.T @ n)
    excess -= (within - itself) / (n.T @ n - itself)
    return np.where(across > 0, covariance, np.nan), across, excess


def _tetrachoric(covariance: FloatArray, z: FloatArray) -> FloatArray:
    """The correlation of two normal variables whose signs, at means z, have this covariance."""
    order = np.arange(1, _TERMS + 1)
    h = hermite(-z, _TERMS) * density(z)[:, None] / np.sqrt(order)

    def gap(r: FloatArray, target: FloatArray, i: FloatArray, j: FloatArray) -> FloatArray:
        terms = h[i.astype(int)] * h[j.astype(int)] * r[:, None] ** order
        return np.asarray(terms.sum(1) - target)

    return solve_increasing(
        gap,
        start=0.0,
        low=-_LARGEST_R,
        high=_LARGEST_R,
        slope=np.outer(h[:, 0], h[:, 0]),
        args=(covariance, *np.indices(covariance.shape)),
    )


def _mean(values: FloatArray, weights: Any, where: BoolArray) -> float:
    """Weighted, of those that are known. NaN if none is."""
    used = where & np.isfinite(values)
    return float(np.sum(values[used] * weights[used]) / np.sum(weights[used]))


def _sd_and_correlation(
    variance: float, covariance: float, lowest: float = 0
) -> tuple[float, float]:
    if variance <= 0:
        return 0.0, 0 * covariance
    return math.sqrt(variance), float(np.clip(covariance / variance, lowest, 1))
