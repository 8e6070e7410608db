"""Fitted curves against stimulus level, with their data and thresholds."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

import numpy as np

from sdtref.core.arrays import FloatArray
from sdtref.core.guard import guarded, unreported
from sdtref.designs.psychometric.results import CurveFit
from sdtref.groups.factors import Where
from sdtref.groups.study import Study
from sdtref.inference.rocs import require_one_table
from sdtref.plots import palette
from sdtref.plots.axes import axes_or_new, ink, legend_text, level_of, plain_log_ticks
from sdtref.plots.group_fits import GroupCurve, group_curves
from sdtref.plots.people import Absent
from sdtref.trials.cells import chosen_cells

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_POINTS, _BINS = 25, 10


@guarded
def plot_psychometric(
    result: Any,
    *,
    label: str | None = None,
    group_fit: bool = False,
    where: Where = None,
    confidence_level: float | None = None,
    ax: Axes | None = None,
) -> Axes:
    """The proportion at each level, the fitted curve, and the threshold with its interval.

    A point’s area shows its share of the trials. More than 25 levels are pooled into 10 points, for
    the picture only. Call it again with the same `ax` to add another fit.

    Parameters
    ----------
    result
        One fit from [`fit_psychometric`][sdtref.fit_psychometric] or
        [`fit_detection`][sdtref.fit_detection], whose false-alarm rate is a dotted line. Or a study
        of them: each condition then has its pooled points and a thin curve for each participant.
    label
        For the legend. A study’s conditions have their own.
    group_fit
        For a study, whether to add the average participant’s curve from the hierarchical model,
        with the interval of the mean threshold. Pooled points rise less steeply than that curve
        if people’s thresholds differ.
    where
        The part of a study to draw, as in `{"participant": 3}`.
    confidence_level
        Of the bar, which is drawn where a condition has one curve. By default 95%, or a study's.
    ax
        The axes to draw on.

    Examples
    --------
    ```python
    import matplotlib.pyplot as plt
    import sdtref as sdt

    fit = sdt.fit_psychometric(
        level=[1, 2, 3, 4, 5, 6], successes=[21, 22, 28, 35, 39, 39], n_trials=40, guess=0.5
    )
    ax = sdt.plot_psychometric(fit)
    print(ax.get_xlabel())
    plt.show()
    ```

    ```text
    Stimulus level
    ```
    """
    confidence_level = level_of(result, confidence_level)
    series, absent = _series(result, where), Absent()
    curve, groups = series[0][1]._curve, dict[str, GroupCurve]()
    if group_fit:
        if not isinstance(result, Study):
            raise ValueError("group_fit is for a study with participants, not for one fit.")
        summary = result._summarized("threshold", where, "hierarchical")
        groups = dict(
            zip(summary.labels(), group_curves(summary, curve, confidence_level), strict=True)
        )
        absent = Absent.from_summary(summary)
    if isinstance(result, Study):
        absent = _without_curves(absent, result, where)
    ax = axes_or_new(ax)
    for name, fits in series:
        index = sum(points.get_gid() == "levels" for points in ax.collections)
        with unreported():
            _draw(
                ax,
                fits,
                legend_text(label, name),
                index,
                confidence_level,
                is_behind=name in groups,
            )
        if name in groups:
            _draw_group(ax, groups[name], index)
    if curve.log:
        ax.set_xscale("log")
        plain_log_ticks(ax.xaxis)
    ax.set(xlabel="Stimulus level", ylabel=f"Proportion {curve.counted}")
    ax.set_ylim(top=1.03)
    if ax.get_legend_handles_labels()[1]:
        ax.legend(frameon=False, loc="lower left" if curve.falling else "lower right")
    absent.say(ax)
    return ax


def _without_curves(absent: Absent, study: Study, where: Where) -> Absent:
    """With the people whose trials are among the points, but whose own fit gave no curve."""
    counts, fits = study._counts, study.results
    if counts.grouping.participant is None or not isinstance(fits, CurveFit):
        return absent
    lacking = counts.cells.matching(where) & counts.table.any((1, 2)) & ~np.asarray(fits.converged)
    return absent._replace(n_undrawn=len(np.unique(counts.people().codes[lacking])))


def _draw_group(ax: Axes, group: GroupCurve, index: int) -> None:
    colour, _, line = palette.style(index)
    ax.plot(group.levels, group.rates, color=colour, ls=line, lw=2.4, zorder=2.5, gid="group")
    heights = np.full(len(group.limits), group.height)
    ax.plot(group.limits, heights, color=ink(ax), lw=1.5, marker="|", zorder=4, gid="threshold")


def _series(result: Any, where: Where) -> list[tuple[str, CurveFit]]:
    """Each condition, with its batch of fits."""
    fits = result.results if isinstance(result, Study) else result
    if not isinstance(fits, CurveFit):
        raise ValueError(
            "Pass a result of fit_psychometric(), fit_detection(), analyze_levels() or "
            f"analyze_detection(), not a {type(fits).__name__}."
        )
    if not isinstance(result, Study):
        if where:
            raise ValueError("where= is for a study. Pick one fit by position, as in result[0].")
        require_one_table(fits.threshold)
        return [("", fits._together([fits]))]
    cells, factors = result._counts.cells, result._counts.grouping.conditions()
    chosen = chosen_cells(cells.matching(where))
    first, condition = cells.combinations(factors, chosen)
    names = enumerate(cells.labels(factors, first))
    return [(name, fits[chosen[condition == index]]) for index, name in names]


def _draw(
    ax: Axes,
    fits: CurveFit,
    label: str | None,
    index: int,
    confidence_level: float,
    *,
    is_behind: bool,
) -> None:
    (colour, marker, line), curve, alone = palette.style(index), fits._curve, len(fits) == 1
    alone &= not is_behind
    yes, n = np.asarray(fits.successes), np.asarray(fits.n_trials)
    is_catch = (fits.level == 0) & curve.log
    shown = (n > 0) & ~is_catch
    x, p, size = _pooled(curve.axis(fits.level[shown]), yes[shown], n[shown])
    area = 8 + 32 * size / size.max(initial=1)

    dots: dict[str, Any] = {
        "edgecolors": colour if alone else ink(ax),
        "gid": "levels",
        "zorder": 3,
    }
    ax.scatter(curve.level(x), p, area, colour, marker=marker, label=label, **dots)
    if is_catch.any():
        ax.axhline(yes[is_catch].sum() / n[is_catch].sum(), color=colour, ls=":", lw=1)
    if not shown.any():
        return
    own = curve.axis(np.where(shown, fits.level, np.nan))
    grid = curve.level(np.linspace(np.fmin.reduce(own, 1), np.fmax.reduce(own, 1), 150))
    width, dashes = (1.8, line) if alone else (0.35 if is_behind else 0.6, "-")
    ax.plot(grid, fits.predict(grid), color=colour, ls=dashes, lw=width)
    if alone and not np.isnan(threshold := fits[0].threshold):
        interval, height = fits[0].confidence_interval(confidence_level), fits[0].predict(threshold)
        ends = np.clip([interval.low, interval.high], grid[0, 0], grid[-1, 0])
        ax.plot(ends, np.full(2, height), color=colour, lw=1.5, marker="|", gid="threshold")


def _pooled(x: FloatArray, yes: Any, n: Any) -> tuple[FloatArray, FloatArray, FloatArray]:
    """The place, proportion and trials of each level, or of runs of levels with like totals."""
    levels, point = np.unique(x, return_inverse=True)
    if len(levels) > _MOST_POINTS:
        trials = np.bincount(point, n)
        run = _BINS * (np.cumsum(trials) - trials / 2) // trials.sum()
        point = np.unique(run, return_inverse=True)[1][point]
    total = np.bincount(point, n).astype(float)
    return np.bincount(point, x * n) / total, np.bincount(point, yes) / total, total
