"""The power of a crossed reader study, from the variances of a pilot."""

from typing import NamedTuple

import numpy as np

from sdtref.core.arrays import FloatArray, Values
from sdtref.designs.readers.analysis import Fixed, Panel
from sdtref.formulas.readers import hillis_df, obuchowski_rockette_se
from sdtref.inference.estimates import Alternative
from sdtref.inference.power import t_power

# With more, t is normal to six decimals.
_MOST_DF = 1e7


class PilotVariances(NamedTuple):
    """The parts of the variance of one reader's difference between two conditions."""

    of_readers: float
    """It stays however many cases there are."""
    private: float
    shared: float
    """From the pilot's cases: what each reader has alone, and what all have."""
    fixed: Fixed | None = None

    @classmethod
    def of(cls, panel: Panel, weights: FloatArray) -> "PilotVariances":
        """For one contrast of a crossed study."""
        (readers, cases, twice), r = panel.variances(weights[None]), panel.groups[0][1]
        shared = max(cases - twice, 0.0)
        private = cases + (r - 1) * twice - shared
        return cls(max(r * readers - private, 0.0), private, shared, panel.fixed)

    def power(
        self,
        effect: Values,
        n_readers: Values,
        growth: Values,
        alpha: float,
        alternative: Alternative,
    ) -> FloatArray:
        """With `growth` times the pilot's cases."""
        parts = {
            "variance": self.of_readers * (self.fixed != "readers") + self.private / growth,
            "covariance": self.shared * (self.fixed != "cases") / growth,
            "n_readers": n_readers,
        }
        df = _MOST_DF if self.fixed == "readers" else np.minimum(hillis_df(**parts), _MOST_DF)
        return t_power(np.divide(effect, obuchowski_rockette_se(**parts)), df, alpha, alternative)
