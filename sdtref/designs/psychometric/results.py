"""What a fitted curve offers, whichever family it is from."""

from __future__ import annotations

import dataclasses
from abc import abstractmethod
from collections.abc import Sequence
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike

from sdtref.core import check
from sdtref.core.arrays import Flags, FloatArray, Integers, Values, as_counts, plain
from sdtref.core.guard import guarded, undefined, unreported, warn
from sdtref.core.result import Display
from sdtref.designs.psychometric.derivatives import log_likelihood
from sdtref.designs.psychometric.dispersion import deviance
from sdtref.designs.psychometric.fitting import (
    Axis,
    Status,
    estimate,
    merged,
    standardised,
)
from sdtref.designs.psychometric.intervals import CurveProfile, FittedTables
from sdtref.designs.psychometric.measures import CurveMeasure, measures_of
from sdtref.designs.psychometric.models import BIAS, LAPSE, POSITION, STEEPNESS, Curve, Tables
from sdtref.inference.analysis import Analysis, Computed
from sdtref.inference.estimates import Estimate
from sdtref.inference.measures import Measure
from sdtref.inference.profile import ProfileEstimate
from sdtref.text import apa
from sdtref.text.entries import see_entry

_NAMES = np.array([status.name.lower() for status in Status])
_STILL = " confidence_interval() still bounds it."
# Each status as a clause for a paper, and what to do about it.
_PROBLEMS = {
    "outside": ("the threshold lay outside the levels tested", _STILL),
    "separated": ("the data were separated, so that a step fitted as well as any curve", _STILL),
    "flat": ("the data were flat, with no reliable change across the levels tested", ""),
    "falling": (
        "the data were falling as the level rose",
        " Check which response was counted. If higher levels are harder, fit_psychometric() and "
        "analyze_levels() take falling=True.",
    ),
    "rising": ("the data were rising with the level", " If they should, leave out falling=True."),
    "misfit": (
        "the curve did not fit the data, by more than drift could explain",
        " Look at the plot: the data may rise and then fall, or need their lapses estimated.",
    ),
    "too_few_levels": (
        "there were too few levels to fit a curve",
        " It takes 3, or 2 if lapse= is fixed.",
    ),
    "no_catch_trials": ("there were no catch trials", ""),
    "not_converged": ("the fit did not converge", ""),
}
# The same for a fit that has a threshold.
_DOUBTS = {
    "scattered": (
        "the counts strayed from the curve more than a steady observer’s would",
        " The interval allows for that, but look at the plot.",
    ),
    "lapse_at_cap": (
        "a lapse rate reached its upper bound, which may bias the threshold and the slope",
        " Raise max_lapse, or test easier levels.",
    ),
}
_LAPSE_PRIOR = "with a Beta(1, 10) prior on lapses [@schutt2016] as a penalty"
_POSTERIOR = (
    "the likelihood did not fix the slope, so by sdtref’s own rule the estimate was the posterior "
    "mean under the priors of @schutt2016"
)
_DRIFT = (
    "The test allowed for drift by sdtref’s own approximation to the beta-binomial model of "
    f"@schutt2016. {see_entry('Intervals that allow for drift')}"
)


class CurveFit(Analysis):
    """A curve fitted to counts at stimulus levels, which run along the last axis."""

    _details: ClassVar[tuple[str, ...]] = ("lapse", "log_likelihood", "deviance", "df", "status")
    _padding: ClassVar = {"level": np.nan, "successes": 0, "n_trials": 0}
    _entry: ClassVar[str]
    """The title of the fit's entry on the site."""

    level: FloatArray
    successes: Integers
    n_trials: Integers
    _curve: Curve
    _theta: FloatArray
    """The parameters along the last axis, with the threshold at the curve's usual point."""
    _log_likelihood: Values
    _step_log_likelihood: Values
    """Of the best curve and of the best step, with the prior on lapses."""
    _guess: Values
    _needed_prior: Flags
    _code: Any

    @classmethod
    def _of(
        cls,
        curve: Curve,
        level: FloatArray,
        successes: FloatArray,
        n: FloatArray,
        guess: Values = 0.0,
    ) -> Self:
        """Fit checked arrays of one shape. `guess` broadcasts against the batch."""
        batch, width = level.shape[:-1], level.shape[-1]
        n = np.where(np.isnan(level + successes) & (n != 0), np.nan, n)
        rows = merged(*(a.reshape(-1, width) for a in (level, np.where(n == 0, 0, successes), n)))
        guess = np.broadcast_to(guess, batch).astype(float)
        tables, axis = _on_axis(curve, *rows, guess)
        found = estimate(curve.aimed(None), tables)
        level, successes, n = (row.reshape(*batch, row.shape[1]) for row in rows)
        return cls(
            level=level,
            successes=as_counts(successes),
            n_trials=as_counts(n),
            _curve=curve,
            _theta=axis.original(found.theta).T.reshape(*batch, 4),
            _log_likelihood=found.log_likelihood.reshape(batch),
            _step_log_likelihood=found.step_log_likelihood.reshape(batch),
            _guess=guess,
            _needed_prior=found.needed_prior.reshape(batch),
            _code=found.status.reshape(batch),
        )._announced()

    def _announced(self) -> Self:
        if np.all((status := np.asarray(self.status)) == "ok"):
            return self
        for name, (clause, advice) in _PROBLEMS.items():
            reason = undefined("The threshold", status == name, clause)
            warn(reason and reason + advice)
        for name, (clause, advice) in _DOUBTS.items():
            doubt = apa.how_often(status == name, "fit", clause)
            warn(doubt and doubt + advice)
        return self

    def _aimed(self, target: float) -> Self:
        return dataclasses.replace(self, _curve=self._curve.aimed(target))._announced()

    @property
    def shape(self) -> tuple[int, ...]:
        return self._theta.shape[:-1]

    @property
    @abstractmethod
    def _measure_names(self) -> tuple[str, ...]:
        """The measures that this curve has, the main one first."""

    @property
    @unreported()
    def _measures(self) -> tuple[Measure, ...]:
        known = self.level[np.isfinite(self.level) & ((self.level > 0) | (not self._curve.log))]
        ends = np.array([known.min(), known.max()] if known.size else [1.0, 1.0])
        sizes = float(ends[0]), float(np.ptp(self._curve.axis(ends))) or 1.0
        return tuple(measures_of(self._curve)[name].measure(*sizes) for name in self._measure_names)

    def _parameters(self, curve: Curve) -> FloatArray:
        """[parameter, ...], with the threshold where `curve` has it."""
        return self._curve.aimed(None).moved(np.moveaxis(self._theta, -1, 0), curve)

    def _is_outside(self, position: FloatArray) -> Any:
        """Whether points of the axis lie beyond the levels tested."""
        x = self._curve.axis(np.where((self.level == 0) & self._curve.log, np.nan, self.level))
        return (position < np.fmin.reduce(x, -1)) | (position > np.fmax.reduce(x, -1))

    def _quantity(self, name: str) -> CurveMeasure:
        if name == "log_threshold" and not self._curve.log:
            raise AttributeError("log_threshold is for a fit with log=True. Read .threshold.")
        return measures_of(self._curve)[name]

    @unreported()
    def _value(self, name: str) -> Values:
        quantity = self._quantity(name)
        parameter = self._parameters(quantity.curve)[quantity.parameter]
        is_outside = quantity.parameter == POSITION and self._is_outside(parameter)
        usable = self.converged & np.logical_not(is_outside)
        return plain(np.where(usable, quantity.of(parameter), np.nan))

    threshold = Computed()
    threshold_se = Computed()
    log_threshold = Computed()
    log_threshold_se = Computed()

    @property
    def converged(self) -> Flags:
        return plain(np.less(self._code, Status.SEPARATED))  # type: ignore[no-any-return]

    @property
    def status(self) -> Any:
        is_outside = self.converged & np.isnan(self.threshold)
        names = np.where((_NAMES == "falling") & self._curve.falling, "rising", _NAMES)
        return plain(np.where(is_outside, "outside", names[self._code]))

    @property
    def lapse(self) -> Values:
        return plain(np.where(self.converged, self._theta[..., LAPSE], np.nan))

    @property
    @unreported()
    def log_likelihood(self) -> Values:
        tables, p = self._fitted_rates()
        return self._if_converged(log_likelihood(tables, p, 1 - p))

    @property
    def df(self) -> Integers:
        return plain(np.maximum(np.count_nonzero(self.n_trials, -1) - len(self._curve.free), 0))  # type: ignore[no-any-return]

    @property
    @unreported()
    def deviance(self) -> Values:
        tables, p = self._fitted_rates()
        return self._if_converged(deviance(tables.successes, tables.trials, tables.trials * p))

    def _if_converged(self, values: FloatArray) -> Values:
        return plain(np.where(self.converged, values.reshape(self.shape), np.nan))

    def _tables(self) -> tuple[Tables, Axis]:
        rows = (self.level, self.successes, self.n_trials)
        flat = (np.reshape(row, (-1, self.level.shape[-1])) for row in rows)
        return _on_axis(self._curve, *flat, self._guess)

    def _fitted_rates(self) -> tuple[Tables, FloatArray]:
        tables, axis = self._tables()
        theta = axis.standard(self._theta.reshape(-1, 4).T)
        return tables, self._curve.aimed(None).rate_at(theta, tables.x)

    @guarded
    def predict(self, level: ArrayLike) -> Values:
        """The fitted probability of a success at `level`, which broadcasts against a batch."""
        curve, x = self._curve, check.real(level, "level")
        check.require("level", x, (x < 0) & curve.log, "0 or more on a log axis")
        theta = np.where(self.converged, np.moveaxis(self._theta, -1, 0), np.nan)
        return plain(curve.aimed(None).rate_at(theta, curve.axis(x)))

    def _level_at(self, anchor: Any) -> Values:
        """Where the linear predictor has this value, unless that is beyond the levels tested."""
        theta, usual = np.moveaxis(self._theta, -1, 0), self._curve.aimed(None)
        x = theta[POSITION] + (anchor - usual.anchor(theta)) * np.exp(-theta[STEEPNESS])
        is_outside = self._is_outside(x) & self.converged
        warn(undefined("The threshold", is_outside, "it lies outside the levels tested"))
        return plain(np.where(self.converged & ~is_outside, self._curve.level(x), np.nan))

    def _fitted_tables(self, quantity: CurveMeasure) -> FittedTables:
        tables, axis = self._tables()
        # A step says where the threshold is, and nothing that holds about the other parameters.
        is_known = self.converged | (quantity.parameter == POSITION)
        theta = np.where(is_known, self._parameters(quantity.curve), np.nan)
        theta = axis.standard(theta.reshape(4, -1))
        return FittedTables(
            quantity,
            tables,
            axis,
            theta,
            np.ravel(self._log_likelihood),
            np.ravel(self._step_log_likelihood),
        )

    @unreported()
    def _estimate(self, measure: Measure, method: str) -> Estimate:
        fitted = self._fitted_tables(self._quantity(measure.name))
        fitted = fitted.centred(np.flatnonzero(self._needed_prior))
        return ProfileEstimate(
            measure=measure,
            value=self._value(measure.name),
            profile=CurveProfile.of(fitted.drifting() if method == "profile" else fitted),
            method=method,
            note=_DRIFT if method == "profile" else "",
        )

    @unreported()
    def _se(self, name: str) -> Values:
        quantity = self._quantity(name)
        fitted, value = self._fitted_tables(quantity), self._value(quantity.name)
        se = fitted.standard_error()
        se = se * fitted.axis.unit if quantity.parameter == POSITION else se
        slope = quantity.rate * value if quantity.rate else quantity.factor + 0 * value
        return plain(np.abs(slope) * se.reshape(self.shape))

    def _procedure(self, unit: str = "") -> str:
        each = f" per {unit or 'table'}" if self.shape else ""
        penalty = f", {_LAPSE_PRIOR}" if self._curve.prior_trials else ""
        article = "An" if self._curve.wording[0] in "aeiou" else "A"
        return apa.sentences(
            f"{article} {self._curve.wording}, was fitted by maximum likelihood to "
            f"{_trials_at_levels(self._curve, self.level, self.n_trials)}{each}{penalty}.",
            self._curve.definitions,
            *(self._measure(name).definition for name in set(self._in_sentence) - set(self._main)),
            *self._notes(unit),
            see_entry(self._entry),
        )

    def _notes(self, unit: str) -> list[str]:
        status = np.asarray(self.status)
        return [
            apa.how_often(self._needed_prior, unit, _POSTERIOR),
            *(apa.how_often(status == name, unit, doubt) for name, (doubt, _) in _DOUBTS.items()),
            *(
                apa.how_often(status == name, unit, f"no threshold was estimated because {clause}")
                for name, (clause, _) in _PROBLEMS.items()
            ),
        ]

    def _findings(self, confidence_level: float, method: str | None = None) -> str:
        if self.status not in _PROBLEMS:
            return super()._findings(confidence_level, method)
        bounds = ""
        if self._code <= Status.SEPARATED and method != "wald":
            bounds = f"; {self._estimate_of().written_interval(confidence_level)}"
        return f"The threshold had no estimate, because {_PROBLEMS[self.status][0]}{bounds}."

    def _sentence(self, estimates: str) -> str:
        lapse = f"; lapse rate = {apa.proportion(self.lapse, 3)}"
        if len(self._curve.lapse_rates) == 2:
            lower = apa.proportion(self._theta[BIAS], 3)
            lapse = f"{lapse.replace('rate', 'rates')} at the top and {lower} at the bottom"
        misfit = f"deviance = {apa.number(self.deviance)} (*df* = {self.df})"
        return f"The fit gave {estimates}{lapse if self._curve.lapses.estimated else ''}; {misfit}."

    def _shown_as(self, title: str, measures: Sequence[str], others: Sequence[str]) -> Display:
        status = np.asarray(self.status)
        notes = [
            f"No threshold{f' for {n:,}' if self.shape else ''}: {clause}."
            for name, (clause, _) in _PROBLEMS.items()
            if (n := np.count_nonzero(status == name))
        ]
        notes += [apa.how_often(status == name, "fit", own) for name, (own, _) in _DOUBTS.items()]
        title = f"{title}, from {_trials_at_levels(self._curve, self.level, self.n_trials)}"
        others = [*others, "lapse", "deviance", "df"]
        shown = self._shown(title, measures, others, "\n".join(filter(None, notes)))
        return shown.to_digits(self._measure().digits)


def _on_axis(curve: Curve, *columns: Any) -> tuple[Tables, Axis]:
    """From rows [table, level] of levels, successes and trials, and each table's guess rate."""
    level, successes, n, guess = columns
    rows = [curve.axis(level), curve.used(level, successes, n), n]
    if curve.falling:
        rows = [np.take_along_axis(row, np.argsort(rows[0]), 1) for row in rows]
    return standardised(rows[0], rows[1], rows[2], np.ravel(guess))


def _trials_at_levels(curve: Curve, level: FloatArray, n_trials: Any) -> str:
    """For example "960 trials at 6 levels"."""
    is_catch = (level == 0) & curve.log
    n = np.where(is_catch, 0, n_trials)
    catch = f" and {apa.span(np.where(is_catch, n_trials, 0).sum(-1))} catch trials"
    catch, levels = catch if is_catch.any() else "", np.count_nonzero(n, -1)
    noun = "level" if np.all(levels == 1) else "levels"
    return f"{apa.span(n.sum(-1))} trials at {apa.span(levels)} {noun}{catch}"


def checked_counts(
    level: FloatArray, successes: ArrayLike, n_trials: ArrayLike, names: tuple[str, str]
) -> tuple[FloatArray, ...]:
    """Levels and counts of one shape, which has an axis of levels."""
    arrays = np.broadcast_arrays(level, *map(check.count, (successes, n_trials), names))
    if not arrays[0].ndim or not arrays[0].shape[-1]:
        raise ValueError(f"level and {names[0]} must be lists, with one entry for each level.")
    fix = f"{names[1]} counts every trial at a level."
    check.require(names[0], arrays[1], arrays[1] > arrays[2], f"at most {names[1]}", fix)
    return arrays
