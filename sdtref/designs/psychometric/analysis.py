"""A psychometric function, from the successes at each stimulus level."""

from __future__ import annotations

import dataclasses
from typing import Any, ClassVar, Self

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import betainc

from sdtref.core import check
from sdtref.core.arrays import Values, plain
from sdtref.core.guard import guarded, undefined, warn
from sdtref.core.result import Display
from sdtref.designs.psychometric.models import Guess, Lapse, Psychometric
from sdtref.designs.psychometric.results import CurveFit, checked_counts
from sdtref.formulas.psychometric import Shape
from sdtref.inference.analysis import Computed

# Strict, so that a large batch with the right guess rate draws no warning.
_RELIABLY = 1e-6


class PsychometricFit(CurveFit):
    """A fitted psychometric function, or a batch of them.

    Each measure, from `threshold` to `exponent`, has a profile-likelihood interval and test that
    allow for drift; `method="binomial"` assumes that there is none. No measure has a chance value,
    so a test needs its null, as in `fit.test(0)`.

    Attributes
    ----------
    threshold
        The midpoint, halfway between the asymptotes, unless `performance` chose another point. It
        is in the units of `level`, on a log axis too.
    log_threshold
        With `log=True`, its logarithm to base 10.
    spread, slope
        The scale, which for the normal shape is the standard deviation, and the
        [slope][sdtref.psychometric_slope] at the midpoint. With `log=True`, in log₁₀ units.
    pse, jnd
        For a “which way?” task: the point of subjective equality, which is the midpoint, and the
        [just-noticeable difference][sdtref.just_noticeable_difference].
    location, exponent
        For the Weibull shape: α, 63% of the way up, and β. For the other shapes `location` is the
        midpoint. β needs `log=True`.
    threshold_se, log_threshold_se, spread_se, slope_se, pse_se, jnd_se, location_se, exponent_se
        Standard errors, from the expected information. They assume no drift, and the default
        intervals do not rest on them.
    guess, lapse
        The curve runs from `guess` to 1 − `lapse`. In a “which way?” task, `guess` is the lapse
        rate at the bottom of the curve.
    log_likelihood
        Without the binomial coefficients.
    deviance, df
        The misfit, and the levels less the parameters. With many trials at every level, a good fit
        has a deviance near `df`. With few, as after a staircase, it need not.
    status, converged
        `"ok"`, or [why not](../reference/thresholds.md#when-there-is-no-threshold); and
        whether there is a
        curve.
    level, successes, n_trials
        The data, sorted, with equal levels pooled.
    """

    _main: ClassVar = ("threshold", "spread")

    _details: ClassVar = ("guess", *CurveFit._details)
    _entry: ClassVar = "Fitting a psychometric function"

    _curve: Psychometric

    def __getitem__(self, index: Any) -> Self:
        part = super().__getitem__(index)
        if self._curve.which_way or len(self._curve.guess) == 1:
            return part
        own = dataclasses.replace(self._curve, guess=tuple(np.unique(part._guess).tolist()))
        return dataclasses.replace(part, _curve=own)

    def _announced(self) -> Self:
        if np.any(self._guess):
            counts = np.array([self.successes, self.n_trials])[..., :: self._curve.direction]
            yes, n = np.cumsum(counts, -1)
            at_most = betainc(n - yes, yes + 1, 1 - np.expand_dims(self._guess, -1))
            if below := np.count_nonzero(np.any((at_most < _RELIABLY) & (yes < n), -1)):
                cases = f" in {below:,} cases" if self.shape else ""
                guess = " or ".join(f"{rate:g}" for rate in np.unique(self._guess))
                warn(
                    f"Performance at the hardest levels is reliably below guess={guess}{cases}, "
                    'so this curve cannot describe it. In a “which way?” task, pass guess="lapse".'
                )
        return super()._announced()

    @property
    def _measure_names(self) -> tuple[str, ...]:
        curve, is_weibull = self._curve, self._curve.shape == "weibull"
        applies = {
            "log_threshold": curve.log,
            "slope": True,
            **dict.fromkeys(["pse", "jnd"], curve.which_way or curve.guess == (0,)),
            "location": is_weibull,
            "exponent": is_weibull and curve.log,
        }
        return (*self._main, *(name for name in applies if applies[name]))

    @property
    def _in_sentence(self) -> tuple[str, ...]:
        return ("threshold", "jnd") if self._curve.which_way else self._main

    @property
    def guess(self) -> Values:
        if not self._curve.which_way:
            return self._guess
        floor = self._curve.floor(np.moveaxis(self._theta, -1, 0))
        return plain(np.where(self.converged, floor, np.nan))

    @property
    @guarded
    def exponent(self) -> Values:
        return self._if_weibull(self._value("exponent"))

    @property
    @guarded
    def exponent_se(self) -> Values:
        return self._if_weibull(self._se("exponent"))

    def _if_weibull(self, value: Values) -> Values:
        if "exponent" in self._measure_names:
            return value
        warn(
            'The exponent is NaN: it needs shape="weibull" and log=True, with levels such as '
            "contrasts. Pass 10**level for logarithms, or 10**(level / 20) for decibels."
        )
        return value * np.nan

    spread = Computed()
    spread_se = Computed()
    slope = Computed()
    slope_se = Computed()
    pse = Computed()
    pse_se = Computed()
    jnd = Computed()
    jnd_se = Computed()
    location = Computed()
    location_se = Computed()

    @guarded
    def threshold_at(self, performance: ArrayLike) -> Values:
        """The level at which the fitted proportion of successes is `performance`.

        That is the proportion as observed, guesses and lapses included. For its interval, use
        [`at`][sdtref.PsychometricFit.at].
        """
        p, floor = check.proportion(performance, "performance"), self.guess
        share = (p - floor) / (1 - floor - self.lapse)
        never = ((share <= 0) | (share >= 1)) & self.converged
        warn(undefined("The threshold", never, "the curve stays between guess and 1 − lapse"))
        return self._level_at(self._curve.sigmoid.quantile(np.where(never, np.nan, share)))

    @guarded
    def at(self, performance: float) -> Self:
        """The same fit with its `threshold`, and so its interval and text, at `performance`."""
        return self._aimed(performance)

    def _display(self) -> Display:
        curve, shown = self._curve, ["pse", "jnd"] if self._curve.which_way else []
        if curve.target is not None or not curve.which_way:
            shown.insert(0, "threshold")
        ends = ["guess"] if len(curve.lapse_rates) == 2 else []
        return self._shown_as(f"Psychometric function ({curve.label})", [*shown, "spread"], ends)


@guarded
def fit_psychometric(
    *,
    level: ArrayLike,
    successes: ArrayLike,
    n_trials: ArrayLike,
    guess: Guess,
    lapse: Lapse = "estimate",
    shape: Shape = "normal",
    log: bool = False,
    performance: float | None = None,
    max_lapse: float | None = None,
    falling: bool = False,
    prior: bool = True,
) -> PsychometricFit:
    r"""The threshold and spread of a psychometric function, with intervals and methods text.

    $$
    \psi(x) = \gamma + (1 - \gamma - \lambda)\, F\!\left(\frac{x - m}{s} + F^{-1}(0.5)\right)
    $$

    Fits the [function][sdtref.psychometric_function] by
    [maximum likelihood, with weak priors](../methods/thresholds.md#fit). Its intervals
    [allow for an observer who drifts](../methods/thresholds.md#drift). Data that
    [determine no threshold](../reference/thresholds.md#when-there-is-no-threshold) give NaN and a
    warning that says why.

    Parameters
    ----------
    level, successes, n_trials
        The stimulus levels, in any order, along the last axis, and the counts at each. A success is
        a correct response, or the response that higher levels draw. Leading axes are a batch; pad a
        short row with `n_trials` of 0. For single trials, pass 0s and 1s with `n_trials=1`.
    guess
        $\gamma$, the rate of success at the weakest levels: 1/*m* in *m*AFC, as one number or one
        for each table of a batch. For a “which way?” task pass `"lapse"`: each end then has a lapse
        rate of its own. `"same_lapse"` gives both ends one rate. For yes-no detection,
        [`fit_detection`][sdtref.fit_detection] separates the threshold from bias.
    lapse, max_lapse
        $\lambda$, the rate of errors at the strongest levels: a number, or by default estimated
        up to `max_lapse`. Unless you set it, that is 0.4 or half of 1 − $\gamma$, whichever is
        less. Fixing the rate at 0 lets one slip flatten the curve.
    shape
        `"normal"`, `"logistic"` or `"weibull"`. The last is the usual Weibull function only on a
        log axis, so pass `log=True`.
    log
        Whether to fit on log₁₀ of the level, as is usual for contrast or intensity.
    performance
        The proportion of successes at which to read `threshold`, in place of the midpoint.
    falling
        Whether successes get rarer as the level rises, as with speed or noise. The curve is then
        the mirror image, and `spread` and `slope` stay positive.
    prior
        `False` gives plain maximum likelihood, which has no estimate for many short runs.

    Examples
    --------
    ```python
    import sdtref as sdt

    fit = sdt.fit_psychometric(
        level=[1, 2, 3, 4, 5, 6], successes=[21, 22, 28, 35, 39, 39], n_trials=40, guess=0.5
    )
    print(fit)
    print(f"{fit.threshold_at(0.9):.2f}")
    ```

    ```text
    Psychometric function (normal), from 240 trials at 6 levels
                 estimate  95% low  95% high
      threshold     3.219    2.542     3.823
      spread        0.959    0.343     2.065
      lapse         0.017
      deviance      0.263
      df                3
    4.13
    ```

    References
    ----------
    @wichmann2001; @schutt2016; @klein2001.
    """
    switches = {"log": log, "falling": falling, "prior": prior}
    curve = Psychometric.of(guess, lapse, max_lapse, shape, **switches).aimed(performance)
    counts = checked_counts(curve.checked(level), successes, n_trials, ("successes", "n_trials"))
    rates = np.asarray(0.0 if curve.which_way else guess, dtype=float)
    if rates.ndim and rates.shape != counts[0].shape[:-1]:
        raise ValueError(
            f"guess must be one number, or one for each table, but has shape {rates.shape} for a "
            f"batch of shape {counts[0].shape[:-1]}."
        )
    return PsychometricFit._of(curve, counts[0], counts[1], counts[2], rates)
