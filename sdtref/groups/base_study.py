"""What every kind of study has: a confidence level, and an account of the frame's rows."""

from sdtref.core import check
from sdtref.core.result import Frozen
from sdtref.trials.counts import Counts


class BaseStudy(Frozen):
    """The rows that were counted, excluded or not trials add up to `n_rows`."""

    confidence_level: float
    _counts: Counts

    @property
    def n_rows(self) -> int:
        return self._counts.n_rows

    @property
    def n_counted(self) -> int:
        return self._counts.fates()[0]

    @property
    def n_excluded(self) -> int:
        return self._counts.fates()[1]

    @property
    def n_not_trials(self) -> int:
        return self._counts.fates()[2]

    def _level(self, confidence_level: float | None) -> float:
        return self.confidence_level if confidence_level is None else check.level(confidence_level)
