"""One measure of a study, and the method by which its group results are found."""

from collections.abc import Callable
from typing import Any, Literal, NamedTuple, TypeAlias, get_args

import numpy as np

from sdtref.core import check
from sdtref.core.arrays import FloatArray, IntArray, Values
from sdtref.designs.design import Design
from sdtref.inference.analysis import Analysis
from sdtref.inference.measures import Measure
from sdtref.text import apa
from sdtref.trials.counts import Counts

MeasureName: TypeAlias = str | Callable[[Any, Any], Values]
Method = Literal["hierarchical", "classical"]


class Outcome(NamedTuple):
    """A measure, with the counts and each cell's own result."""

    counts: Counts
    design: Design
    results: Analysis
    measure: Measure
    fits: dict[Any, Any]
    """The study's hierarchical fits so far, since one serves every measure."""
    confidence_level: float = 0.95
    slope: int | None = None
    """The covariate, if what is wanted is the measure's slope on one."""

    def under(self, design: Design, name: str | None) -> "Outcome":
        """A measure of the same counts, analysed as another design."""
        results = design.analyze(self.counts.table)
        return self._replace(design=design, results=results, measure=results._measure(name))

    def slope_on(self, covariate: str | None) -> "Outcome":
        """The measure's slope on a covariate, if one is named."""
        if covariate is None:
            return self
        if self.counts.covariates is None:
            raise ValueError(f"Pass covariates=[{covariate!r}] when you analyse the trials.")
        return self._replace(slope=self.counts.covariates.position(covariate))

    def own_values(self) -> tuple[FloatArray, str]:
        """Each cell's value, NaN where it has none fit to average, and why that is."""
        values, because = self.results._usable(self.measure.name)
        return np.asarray(values, dtype=float), because

    def procedure(self, cells: IntArray) -> str:
        """The sentences on some cells' data, and on how their own values were estimated."""
        own = self.results[cells if self.counts.cells.keys else 0]

        each = "In those figures for cells, shared trials count in every cell that uses them."
        unit = self.counts.unit()
        return apa.sentences(
            self.counts.described(cells),
            own._procedure(unit),
            each if self.counts.grouping.shared else "",
        )

    def method(self, asked: Method | None) -> Method:
        """The method asked for, or else the one whose tests hold for this measure."""
        if asked is not None and check.choice(asked, "method", get_args(Method)) == "classical":
            if self.slope is not None:
                raise ValueError("A slope comes from the hierarchical model. Leave out method=.")
            return asked
        if self.counts.covariates or not self.measure.unbiased:
            return "hierarchical"
        if asked:
            raise ValueError(
                f"{self.measure.name} is not a measure of the hierarchical model. Each person's "
                "value is unbiased, so leave out method= to use those."
            )
        return "classical"
