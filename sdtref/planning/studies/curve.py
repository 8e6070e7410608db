"""Simulated power at some numbers of people, and the search for a number that is enough."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from sdtref.core.arrays import FloatArray
from sdtref.core.progress import Progress
from sdtref.planning.studies.repeats import Repeats

FEWEST = 3
# The rungs of the search's ladder are √2 apart, and each gets a part of the simulations.
_FIRST_RUNG, _PART, _FEWEST_ON_RUNG = 4, 8, 50
_LAST_RUNG_IF_HOPELESS = 128
_FLATTEST = 0.3


class Point(NamedTuple):
    """What became of some simulated studies."""

    n_simulations: int = 0
    significant: int = 0
    untested: int = 0

    @property
    def power(self) -> float:
        return self.significant / self.n_simulations

    @property
    def probit(self) -> float:
        """The power's, kept finite."""
        return float(ndtri((self.significant + 0.5) / (self.n_simulations + 1)))


class PowerCurve:
    """Points by the number of people in a group. More studies at one number add to its point."""

    def __init__(
        self, repeats: Repeats, alpha: float, rng: np.random.Generator, progress: Progress
    ) -> None:
        self._repeats, self._alpha, self._rng, self._progress = repeats, alpha, rng, progress
        self.points: dict[int, Point] = {}

    def at(self, n: int, n_simulations: int) -> Point:
        """The point for `n` people a group, from at least this many studies."""
        self.points[n] = self._filled(
            self.points.get(n, Point()),
            n_simulations,
            self._repeats.batch_size(n),
            lambda size: self._repeats.p_values(size, n, self._rng),
            f"{n:,} people a group",
        )
        return self.points[n]

    def limit(self, n_simulations: int) -> float:
        """The power that more and more people would approach."""
        if not self._repeats.plan.spreads.item_sd > 0:
            return 1.0
        return self._filled(
            Point(),
            n_simulations,
            self._repeats.batch_size(self._repeats.plan.n_lists),
            lambda size: self._repeats.limiting_p_values(size, self._rng),
            "items alone",
        ).power

    def _filled(
        self, point: Point, total: int, batch: int, run: Callable[[int], FloatArray], what: str
    ) -> Point:
        while (done := point.n_simulations) < total:
            self._progress.say(f"Simulating {what}: {done:,} of {total:,} studies")
            p = run(min(batch, total - done))
            new = len(p), int(np.sum(p < self._alpha)), int(np.sum(np.isnan(p)))
            point = Point(*(a + b for a, b in zip(point, new, strict=True)))
        return point

    def needed(self, power: float, limit: float, n_simulations: int, most: int) -> int | None:
        """A number of people, up to `most`, whose simulated power just reaches `power`."""
        is_hopeless = limit < power
        last = min(most, _LAST_RUNG_IF_HOPELESS) if is_hopeless else most
        self._bracket(power, last, min(max(n_simulations // _PART, _FEWEST_ON_RUNG), n_simulations))
        if is_hopeless:
            return None
        se = math.sqrt(power * (1 - power) / n_simulations)
        aim, rungs = ndtri(min(power + se, (1 + power) / 2)), sorted(self.points)[-4:]
        x, y = np.log(rungs), np.array([self.points[n].probit for n in rungs])
        slope = max(np.polyfit(x, y, 1)[0], _FLATTEST)
        too_few, enough, log_n = FEWEST - 1, most + 1, x.mean() + (aim - y.mean()) / slope
        while enough - too_few > 1:
            n = int(np.clip(round(math.exp(log_n)), too_few + 1, enough - 1))
            point = self.at(n, n_simulations)
            if power <= point.power <= power + 2 * se:
                return n
            too_few, enough = (n, enough) if point.power < power else (too_few, n)
            log_n = math.log(n) + (aim - point.probit) / slope
        return enough if enough <= most else None

    def _bracket(self, power: float, last: int, n_simulations: int) -> None:
        """Up the ladder, until two rungs have reached `power`."""
        step, reached, n = 0, 0, 0
        while reached < 2 and n < last:
            n = min(round(_FIRST_RUNG * 2 ** (step / 2)), last)
            step, reached = step + 1, reached + (self.at(n, n_simulations).power >= power)
