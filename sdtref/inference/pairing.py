"""Results that are measures of the same trials, and tests that several values are equal."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from sdtref.core.arrays import Values
from sdtref.core.result import Frozen
from sdtref.inference.estimates import Estimate
from sdtref.inference.measures import Measure


class Equality(NamedTuple):
    """A test that several values are equal."""

    chi_square: Values
    measure: Measure
    method: str
    how: str
    """Completes "... was tested with"."""
    note: str = ""
    entries: tuple[str, ...] = ()

    @classmethod
    def of_two(cls, difference: Estimate, measure: Measure) -> Self:
        """The test of a difference against 0."""
        how = (
            f"the squared *z* of the difference. The intervals behind it were {difference.wording}"
        )
        chi_square = np.square(difference.statistic(0.0))
        return cls(chi_square, measure, difference.method, how, difference.note, difference.entries)


class Pairing(Frozen, ABC):
    """Several results from the same trials, with what is needed to compare their main measure."""

    @property
    @abstractmethod
    def procedure(self) -> str:
        """How the estimates were made."""

    @abstractmethod
    def difference(self, method: str | None) -> Estimate:
        """The first minus the second."""

    @abstractmethod
    def equality(self, method: str | None) -> Equality:
        """The test that all are equal."""


class Pairable(ABC):
    """A result that keeps its trials, so that several can be measures of the same ones."""

    @classmethod
    @abstractmethod
    def _pairing(cls, results: Sequence[Self], paired: bool | None) -> Pairing | None:
        """The results as measures of the same trials, or None if they are independent."""
