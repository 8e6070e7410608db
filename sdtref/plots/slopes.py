"""A measure against a covariate, with the model's line."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from sdtref.core.arrays import FloatArray, IntArray
from sdtref.core.guard import guarded, unreported
from sdtref.groups.factors import Where
from sdtref.groups.outcomes import MeasureName, Outcome
from sdtref.groups.participant_means import ModelMeans, means_of
from sdtref.groups.selection import separate
from sdtref.groups.study import Study
from sdtref.groups.summaries import Summary
from sdtref.plots import palette
from sdtref.plots.axes import as_text, axes_or_new, axis_label, ink, legend_text, require_kind
from sdtref.plots.people import Absent

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_BINS = 6


@guarded
def plot_slope(
    study: Study,
    measure: MeasureName | None,
    covariate: str,
    *,
    where: Where = None,
    ax: Axes | None = None,
) -> Axes:
    """The line whose [`slope`][sdtref.Study.slope] is tested, over its data, in each condition.

    For a person's covariate, the points are people's own values. For a trial's, they are the
    group's means in up to six bins of about equal size, with intervals. Each person's trials are
    binned about that person's own mean, since the slope is one within people. The line holds any
    other covariates at their means, and the points do not.

    Parameters
    ----------
    study, measure, covariate, where
        As in [`slope`][sdtref.Study.slope].
    ax
        The axes to draw on.
    """
    require_kind(study, Study, "a study, as from analyze_trials()")
    outcome, counts = study._outcome(measure), study._counts
    index = outcome.slope_on(covariate).slope
    summary = Summary([outcome], where, None)
    (means,), covariates = summary.means, counts.covariates
    assert isinstance(means, ModelMeans)
    assert covariates is not None
    assert counts.rows is not None

    cells, condition = means.selection.cells, means.selection.condition
    cell, row = counts.rows_of(cells)
    is_used = covariates.applies[counts.rows.kind[row] * counts.has_classes, index]
    x, n = covariates.values[row, index], counts.rows.n[row] * is_used
    own = np.bincount(cell, n * x) / np.bincount(cell, n)
    # A few values, such as a previous answer's two, are their own bins.
    if covariates.is_of_trial[index] and len(np.unique(x[is_used])) > _BINS:
        x = x - own[cell] + (np.bincount(condition, own) / np.bincount(condition))[condition[cell]]
    mean, sd, ax = covariates.mean[index], covariates.sd[index], axes_or_new(ax)
    for series, name in enumerate(summary.labels()):
        colour, marker, line = palette.style(series)
        colour, rows = colour if name else ink(ax), condition[cell] == series
        if not np.any(rows & is_used):
            continue
        grid = np.linspace(x[rows & is_used].min(), x[rows & is_used].max(), 25)
        with unreported():
            at = np.outer(grid, means.strata.fit.predictors.order == index)
            fitted = means.strata.at(np.array([means.strata.fit.means(point) for point in at]))
        ax.plot(mean + sd * grid, fitted[:, series], color=colour, ls=line, label=legend_text(name))
        if covariates.is_of_trial[index]:
            points = cell[rows], row[rows], np.where(is_used, x, np.nan)[rows]
            centre, value, low, high = _binned(outcome, cells, *points, study.confidence_level)
            ax.plot(mean + sd * centre, value, marker, color=colour, ms=5)
            ax.vlines(mean + sd * centre, low, high, colour, linewidth=1)
        else:
            values, people = outcome.own_values()[0][cells], condition == series
            ax.plot(mean + sd * own[people], values[people], marker, color=colour, **palette.PERSON)
    ax.set(xlabel=as_text(covariate), ylabel=axis_label(outcome.measure))
    if summary.factors:
        title = as_text(", ".join(own.title() for own in counts.cells.namings(summary.factors)))
        ax.legend(title=title, frameon=False, loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3)
    Absent.from_summary(summary).say(ax)
    return ax


@unreported()
def _binned(
    outcome: Outcome, cells: IntArray, cell: IntArray, row: IntArray, x: FloatArray, level: float
) -> FloatArray:
    """Each bin's centre, mean and limits. A row whose `x` is NaN counts in every bin."""
    counts = outcome.counts
    assert counts.rows is not None
    _, _, kind, category, n = (column[row] for column in counts.rows)
    known = ~np.isnan(x)
    edges = np.quantile(np.repeat(x[known], n[known]), np.arange(1, _BINS) / _BINS)
    edges = values if len(values := np.unique(x[known])) <= _BINS else edges
    of_bin, points = np.searchsorted(edges, x), []
    for index in np.unique(of_bin[known]):
        rows, table = ~known | (of_bin == index), np.zeros_like(counts.table)
        np.add.at(table, (cells[cell[rows]], kind[rows], category[rows]), n[rows])
        plain = counts._replace(table=table, rows=None, covariates=None)
        binned = outcome._replace(counts=plain, measure=outcome.measure._replace(unbiased=False))
        used = np.unique(cells[cell])
        estimate = means_of(binned._replace(fits={}), separate(plain, used, 0 * used), None).mean(0)
        interval = estimate.interval(level)
        centre = np.average(x[rows & known], weights=n[rows & known])
        points.append((centre, estimate.value, interval.low, interval.high))
    return np.array(points, dtype=float).T
