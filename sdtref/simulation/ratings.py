"""Simulated observers who give ratings or confidence."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.special import ndtr

from sdtref.core import check
from sdtref.core.arrays import FloatArray, Integers, Seed, as_counts
from sdtref.core.guard import guarded
from sdtref.designs.meta_d import models
from sdtref.formulas.model import predicted_fa_rate, predicted_hit_rate
from sdtref.simulation.yes_no import Simulated, per_participant, repeated, shuffled_trials


class SimulatedRatings(Simulated):
    """Simulated rating counts. `**` unpacks them into the analysis that takes them.

    Attributes
    ----------
    signal, noise
        Counts from "sure noise" to "sure signal", along the last axis.
    """

    signal: Integers
    noise: Integers


@guarded
def simulate_ratings(
    mean: ArrayLike,
    criteria: ArrayLike,
    *,
    n_signal: ArrayLike,
    n_noise: ArrayLike,
    sd: ArrayLike = 1.0,
    recollection: ArrayLike = 0.0,
    size: int | None = None,
    rng: Seed = None,
) -> SimulatedRatings:
    r"""The rating counts of a simulated observer, under any model of `fit_ratings`.

    $$
    F_k = \Phi(-c_k), \qquad H_k = R + (1 - R)\,\Phi\left(\frac{\mu - c_k}{\sigma}\right)
    $$

    Each class's counts are one multinomial draw, so they add up to its number of trials.

    Parameters
    ----------
    mean, sd, recollection
        $\mu$, $\sigma$ and $R$. Arrays give one table for each element.
    criteria
        The rising cuts $c_k$ along the last axis, measured from the noise mean.
    n_signal, n_noise
        The numbers of trials.
    size, rng
        As in [`simulate`][sdtref.simulate].

    Examples
    --------
    ```python
    import sdtref as sdt

    counts = sdt.simulate_ratings(
        1.5, [-0.5, 0.3, 1, 1.8], sd=1.3, n_signal=500_000, n_noise=500_000, rng=1
    )
    fit = sdt.fit_ratings(**counts)
    print(f"from simulated counts: mean = {fit.mean:.1f}, sd = {fit.sd:.1f}")
    ```

    ```text
    from simulated counts: mean = 1.5, sd = 1.3
    ```

    References
    ----------
    @green1966; @yonelinas1994.
    """
    cuts = _rising(criteria, "criteria")
    model = check.real(mean, "mean"), check.positive(sd, "sd")
    share = check.proportion(recollection, "recollection")
    mu, sigma, r = (np.expand_dims(x, -1) for x in (*model, share))
    below = np.stack(np.broadcast_arrays(ndtr(cuts), (1 - r) * ndtr((cuts - mu) / sigma)), axis=-2)
    return _drawn(np.diff(below, prepend=0, append=1), n_signal, n_noise, size, rng)


@guarded
def simulate_meta_d(
    d_prime: ArrayLike,
    meta_d: ArrayLike,
    *,
    offsets: ArrayLike,
    n_signal: ArrayLike,
    n_noise: ArrayLike,
    criterion: ArrayLike = 0.0,
    size: int | None = None,
    rng: Seed = None,
) -> SimulatedRatings:
    r"""The counts of a simulated observer whose answers follow d′ and confidence follows meta-d′.

    $$
    P(\text{answer, confidence}) =
    P(\text{answer};\ d', c)\ P(\text{confidence} \mid \text{answer};\ m, c')
    $$

    This is the model that [`fit_meta_d`][sdtref.fit_meta_d] fits.

    Parameters
    ----------
    d_prime, meta_d, criterion
        The true values. d′ must not be 0. Arrays give one table for each element.
    offsets
        The rising distances of the confidence cuts from the criterion, used on both sides of it.
        Two give three levels of confidence.
    n_signal, n_noise
        The numbers of trials.
    size, rng
        As in [`simulate`][sdtref.simulate].

    Examples
    --------
    ```python
    import sdtref as sdt

    counts = sdt.simulate_meta_d(
        2, 1.2, offsets=[0.5, 1], n_signal=500_000, n_noise=500_000, rng=1
    )
    print(f"simulated M-ratio = {sdt.fit_meta_d(**counts).m_ratio:.1f}")
    ```

    ```text
    simulated M-ratio = 0.6
    ```

    References
    ----------
    @maniscalco2012.
    """
    steps = _rising(check.positive(offsets, "offsets"), "offsets")
    d = check.real(d_prime, "d_prime")
    check.require("d_prime", d, d == 0, "other than 0", "At 0 the relative criterion is undefined.")
    d, m, c, _ = np.broadcast_arrays(
        d, check.real(meta_d, "meta_d"), check.real(criterion, "criterion"), steps[..., 0]
    )
    half = steps.shape[-1] + 1
    steps = np.broadcast_to(steps, (*d.shape, half - 1)).reshape(-1, half - 1).T
    cuts = np.concatenate([-steps[::-1], 0 * steps[:1], steps])
    yes = np.reshape([predicted_fa_rate(d, c), predicted_hit_rate(d, c)], (2, 1, -1))
    answers = np.repeat(np.concatenate([1 - yes, yes], axis=1), half, axis=1)
    p = models.meta_d(np.reshape([m, c / d], (2, -1)), cuts, answers).probabilities
    return _drawn(
        np.moveaxis(p, -1, 0).reshape(*d.shape, 2, 2 * half), n_signal, n_noise, size, rng
    )


@guarded
def simulate_rating_trials(
    mean: ArrayLike,
    criteria: ArrayLike,
    *,
    n_signal: int,
    n_noise: int,
    sd: ArrayLike = 1.0,
    rng: Seed = None,
) -> dict[str, NDArray[Any]]:
    r"""A simulated table of rating trials, as columns that any data frame accepts.

    $$
    \text{rating} = 1 + \#\{k : x > c_k\}
    $$

    The evidence $x$ is standard normal on noise trials, and has the given mean and SD on signal
    trials. The columns are `participant`, `trial`, `stimulus` and `rating` (1 is "sure noise").

    Parameters
    ----------
    mean, sd
        The true values: one for each participant, or one for all.
    criteria
        Everyone's rising cuts $c_k$, measured from the noise mean.
    n_signal, n_noise, rng
        As in [`simulate_trials`][sdtref.simulate_trials].

    Examples
    --------
    ```python
    import pandas as pd
    import sdtref as sdt

    simulated = sdt.simulate_rating_trials([1, 2], [0, 1], n_signal=50, n_noise=50, rng=1)
    frame = pd.DataFrame(simulated)
    print(len(frame), sorted(frame["rating"].unique().tolist()))
    ```

    ```text
    200 [1, 2, 3]
    ```

    References
    ----------
    @green1966.
    """
    cuts = _rising(criteria, "criteria")
    if cuts.ndim > 1 or np.isnan(cuts).any():
        raise ValueError(f"criteria must be one list of numbers, but got {cuts}.")
    mu, sigma = np.broadcast_arrays(
        per_participant(mean, "mean"), per_participant(check.positive(sd, "sd"), "sd")
    )
    generator = np.random.default_rng(rng)
    is_signal, columns = shuffled_trials(mu.shape[:1], n_signal, n_noise, generator)
    x = generator.standard_normal(is_signal.shape)
    evidence = np.where(is_signal, mu + sigma * x, x)
    return {**columns, "rating": 1 + np.searchsorted(cuts, evidence.ravel())}


def _rising(value: ArrayLike, name: str) -> FloatArray:
    cuts = np.atleast_1d(check.real(value, name))
    check.require(name, cuts, np.diff(cuts, prepend=-np.inf) < 0, "in rising order", "Sort them.")
    return cuts


def _drawn(
    probabilities: FloatArray, n_signal: ArrayLike, n_noise: ArrayLike, size: int | None, rng: Seed
) -> SimulatedRatings:
    n_s, n_n = check.trials(n_signal, n_noise)
    n_trials = np.stack(np.broadcast_arrays(n_n, n_s), axis=-1)
    p, n = repeated(size, probabilities, n_trials[..., None])
    unknown = np.isnan(p + n).any((-2, -1), keepdims=True)
    draws = np.random.default_rng(rng).multinomial(
        np.nan_to_num(n[..., 0]).astype(int), np.where(unknown, 0, np.clip(p, 0, 1))
    )
    counts = as_counts(np.where(unknown, np.nan, draws))
    return SimulatedRatings(signal=counts[..., 1, :], noise=counts[..., 0, :])
