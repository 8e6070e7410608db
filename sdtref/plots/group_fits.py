"""The curves that the hierarchical model gives a study's conditions."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from sdtref.core import check
from sdtref.core.arrays import FloatArray
from sdtref.core.guard import unreported, warn
from sdtref.designs.design import RateDesign
from sdtref.designs.psychometric.models import CATCH, Curve
from sdtref.designs.ratings.analysis import MODELS, fit_tables
from sdtref.designs.ratings.design import equal_variance_design
from sdtref.groups.average_participant import AverageParticipant
from sdtref.groups.participant_means import ModelMeans
from sdtref.groups.study import Study
from sdtref.groups.summaries import Summary
from sdtref.inference.rocs import HasRoc, RocShapes
from sdtref.plots.people import Absent
from sdtref.text import markup
from sdtref.trials.labels import as_list

# So many that rounding to whole counts, and any correction, move nothing that can be seen.
_TRIALS = 1e7
_POINTS = 150


def group_rocs(
    study: Study, group_fit: bool | str | Sequence[str], where: Any, fa_rates: FloatArray
) -> tuple[list[tuple[str, RocShapes]], Absent]:
    """With the design's own curve, or with those that `compare_models` compares."""
    outcome, names = study._outcome(), [] if group_fit is True else as_list(group_fit)
    if not isinstance(outcome.results, HasRoc) or not isinstance(outcome.design, RateDesign):
        raise ValueError("This design has no ROC. Use plot_study() for its means.")
    if names:
        outcome = outcome.under(
            equal_variance_design(outcome.design, "Naming models in group_fit"), None
        )
        names = [check.choice(name, "group_fit", MODELS) for name in names]
    elif outcome.measure.unbiased:
        raise ValueError(
            "An empirical area has no fitted curve. Leave out group_fit, or name a model, as in "
            'group_fit="unequal_variance".'
        )
    summary = Summary([outcome], where, None)
    cells, found = summary.means[0].selection.cells, []
    with unreported():
        average = AverageParticipant.of(outcome, cells)
        own = outcome.design.analyze(
            np.nan_to_num(average.proportions * _TRIALS).round().astype(int)
        )
        fits = {name: fit_tables(average.counts, MODELS[name]) for name in names}
        for index, condition in enumerate(np.unique(summary.means[0].selection.condition)):
            one = own[index]
            assert isinstance(one, HasRoc)
            curves = {name: fit[index]._roc_shapes(fa_rates).curve for name, fit in fits.items()}
            shapes = one._roc_shapes(fa_rates)
            if names or np.isnan(summary.means[0].values[condition]):
                shapes = shapes._replace(curve=np.empty((2, 0)))
            found.append((summary.labels()[condition], shapes._replace(rivals=curves)))
    for name in (name for name in names if not np.all(fits[name].converged)):
        warn(f"The {markup.render(name)} model has no estimate in some condition, so no curve.")
    return found, Absent.from_summary(summary)


class GroupCurve(NamedTuple):
    """One condition's average participant: rates at some levels, and the threshold's limits."""

    levels: FloatArray
    rates: FloatArray
    limits: FloatArray
    height: float
    """Of the curve at the threshold."""


def group_curves(summary: Summary, curve: Curve, confidence_level: float) -> Iterator[GroupCurve]:
    """From a summary of thresholds. A condition with no mean has NaN rates."""
    (means,) = summary.means
    assert isinstance(means, ModelMeans)
    model, selection = means.strata.model, means.selection
    axis = curve.axis(np.asarray(means.outcome.results[selection.cells].level))  # type: ignore[attr-defined]
    is_tested = (model.counts.sum(-1) > 0) & (axis > CATCH)
    for condition in range(len(summary.first)):
        own = is_tested & (selection.condition == condition)[:, None]
        if np.isnan(means.values[condition]):
            yield GroupCurve(np.empty(0), np.empty(0), np.empty(0), np.nan)
            continue
        # The model has its own axis, which is a linear function of the curve's.
        x, standard = (
            np.linspace(a.min(), a.max(), _POINTS) for a in (axis[own], model.level[:, 0][own])
        )
        theta = means.strata.fit.means()[selection.stratum[own.any(1)][0], 0]
        rates, interval = model.rates(list(theta), standard)[0], means.mean(condition)
        limits = interval.interval(confidence_level)
        height = np.interp(curve.axis(interval.value), x, rates, np.nan, np.nan)
        ends = np.clip([limits.low, limits.high], *curve.level(x[[0, -1]]))
        yield GroupCurve(curve.level(x), rates, ends, float(height))
