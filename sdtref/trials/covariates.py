"""Numeric columns, of a trial or of a person, on which a study's measures may depend."""

from typing import NamedTuple

import numpy as np

from sdtref.core import check
from sdtref.core.arrays import BoolArray, FloatArray, IntArray
from sdtref.trials.columns import Column
from sdtref.trials.labels import listed

MOST_COVARIATES = 20


class Covariates(NamedTuple):
    """The arrays have a last axis for the covariate."""

    names: tuple[str, ...]
    values: FloatArray
    """For each counted row, in SDs from the mean, and 0 in a class to which it does not apply."""
    mean: FloatArray
    sd: FloatArray
    is_of_trial: BoolArray
    """Whether it varies within one person's trials of one class in one condition."""
    applies: BoolArray
    """For each class: whether it varies there. Lag, for one, belongs to old items alone."""

    @classmethod
    def of(
        cls, names: tuple[str, ...], x: FloatArray, pool: IntArray, kind: IntArray, n: IntArray
    ) -> "Covariates":
        """From the counted rows' numbers, which are NaN in a class that has none."""
        n_kinds = int(kind.max()) + 1
        _, first, unit = np.unique(pool * n_kinds + kind, return_index=True, return_inverse=True)
        first_of_kind, columns = np.zeros(n_kinds, dtype=np.int64), []
        first_of_kind[kind] = np.arange(len(kind))
        for name, own in zip(names, np.nan_to_num(x).T, strict=True):
            is_of_trial = bool(np.any(own != own[first][unit]))
            # A trial's covariate must vary within a unit, and a person's within a class.
            differs = own != own[first[unit] if is_of_trial else first_of_kind[kind]]
            applies = np.bincount(kind, differs, n_kinds) > 0
            if not applies.any():
                raise ValueError(
                    f"Covariate {name!r} has one value for each class of trial, so it has no slope."
                )
            used = applies[kind]
            mean = np.mean(
                (np.bincount(unit, n * own) / np.bincount(unit, n))[applies[kind[first]]]
            )
            sd = np.sqrt(np.average((own[used] - mean) ** 2, weights=n[used]))
            columns.append((used * (own - mean) / sd, mean, sd, is_of_trial, applies))
        return cls(names, *(np.array(each).T for each in zip(*columns, strict=True)))

    def position(self, name: str) -> int:
        """That of the covariate called `name`."""
        if not isinstance(name, str) or name not in self.names:
            raise ValueError(
                f"The covariates are {listed(self.names, repr)}, and not {name!r}. Add it to "
                "covariates=[...] when you analyse the trials."
            )
        return self.names.index(name)


def read_covariates(
    columns: list[Column], kind: IntArray, counted: BoolArray, policy: str | None
) -> tuple[FloatArray, BoolArray]:
    """Each row's numbers, and the `counted` rows that lack one which others of their class have."""
    check.optional(policy, "missing_covariate")
    if len(columns) > MOST_COVARIATES:
        raise ValueError(f"A study may have {MOST_COVARIATES} covariates, but got {len(columns)}.")
    advice = "For a category, use by=, or code two categories as 0 and 1."
    x = np.transpose([column.numbers(counted, advice) for column in columns])
    lacking = np.zeros(len(counted), dtype=bool)
    for column, own in zip(columns, x.T, strict=True):
        check.require(f"Covariate {column.name!r}", own, counted & np.isinf(own), "finite")
        blank = counted & np.isnan(own) & np.isin(kind, kind[counted & ~np.isnan(own)])
        if blank.any() and policy is None:
            raise ValueError(
                f"Covariate {column.name!r} is blank on some trials: {column.contents(blank)}. "
                'Fill them in, or leave those trials out with missing_covariate="exclude".'
            )
        lacking |= blank
    if not np.any(counted & ~lacking):
        raise ValueError("No trial has a response and every covariate.")
    return x, lacking
