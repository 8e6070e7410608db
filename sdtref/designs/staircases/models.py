"""The levels at which staircases turn round, and the mean of those that count."""

from typing import Any, NamedTuple, Self

import numpy as np

from sdtref.core import check
from sdtref.core.arrays import FloatArray, IntArray
from sdtref.text import apa

# A staircase that adds and subtracts its step comes back to a level with rounding error.
_ROUNDING = 1e-12


class ReversalRule(NamedTuple):
    """Which reversals count, and how they are averaged."""

    last: int | None
    skip: int
    log: bool
    ends_at_reversal: bool

    @classmethod
    def of(cls, last: Any, skip: Any, log: Any, ends_at_reversal: Any) -> Self:
        """From a user's arguments."""
        if last is None and skip is None:
            skip = 2
        for name, value, least in (("last", last, 1), ("skip", skip, 0)):
            is_whole = isinstance(value, int | np.integer) and not isinstance(value, bool)
            if value is not None and not (is_whole and value >= least):
                raise ValueError(
                    f"{name} must be a number of reversals, {least} or more, but got {value!r}."
                )
        log, ends = check.flag(log, "log"), check.flag(ends_at_reversal, "ends_at_reversal")
        return cls(last, skip or 0, log, ends)

    @property
    def fewest(self) -> int:
        """The reversals that a staircase needs."""
        return self.skip + (self.last or 2)

    @property
    def wording(self) -> str:
        mean = "geometric mean" if self.log else "mean"
        which = f"last {apa.counted(self.last, 'reversal')}" if self.last else "reversals"
        if self.skip:
            which += f" after the first {self.skip}" if self.skip > 1 else " after the first"
        return apa.sentences(
            f"Each staircase was scored by the {mean} level at its {which} [@levitt1971].",
            "" if self.last else "If their number was odd, the earliest was left out.",
            "A staircase’s last trial counted as a reversal." if self.ends_at_reversal else "",
            f"The threshold is the {mean} of the staircases’ scores.",
        )

    def counted(self, levels: FloatArray) -> FloatArray:
        """The reversals that count, of one staircase's levels in order. None, if it has too few."""
        step = np.diff(levels)
        moves = np.flatnonzero(np.abs(step) > _ROUNDING * np.median(np.abs(levels)))
        turns = levels[moves[1:][np.diff(step[moves] > 0)]]
        if self.ends_at_reversal and moves.size:
            turns = np.append(turns, levels[-1])
        if len(turns) < self.fewest:
            return turns[:0]
        return turns[-(self.last or (len(turns) - self.skip) // 2 * 2) :]


def scored(
    rule: ReversalRule, levels: FloatArray, staircase: IntArray
) -> tuple[FloatArray, IntArray]:
    """Each staircase's mean (NaN if it is too short) on the rule's axis, and its reversals."""
    order = np.argsort(staircase, kind="stable")
    runs = np.split(levels[order], np.cumsum(np.bincount(staircase))[:-1])
    turns = [rule.counted(run) for run in runs]
    sizes = np.array([len(own) for own in turns])
    return np.array([np.sum(np.log10(own) if rule.log else own) for own in turns]) / sizes, sizes
