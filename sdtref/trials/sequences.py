"""Reading a frame whose order matters, because its rows are the trials of staircases."""

from typing import Any, NamedTuple

import numpy as np

from sdtref.core.arrays import FloatArray, IntArray
from sdtref.trials.cells import Grouping, require_one_role
from sdtref.trials.columns import BLANK
from sdtref.trials.counts import Coded, Counts
from sdtref.trials.keys import distinct_rows, key_of
from sdtref.trials.levels import require_finite
from sdtref.trials.tally import ROW, Tally


class Sequences(NamedTuple):
    """Each trial's level and staircase, in the frame's order, and each staircase's cell."""

    levels: FloatArray
    staircase: IntArray
    cell: IntArray


def read_sequences(
    frame: Any, grouping: Grouping, level: str, staircase: list[str]
) -> tuple[Counts, Sequences]:
    """A row with no level is not a trial."""
    own = [name for name in staircase if name not in grouping.roles]
    require_one_role([*grouping.columns(), *own, level])
    tally = Tally(frame, [*grouping.columns(), *own, level], numbered=True)
    column = tally.column(level)
    x = column.numbers(advice="A row with no level must be blank.")
    require_finite(column, x)
    if not (is_trial := ~np.isnan(x)).any():
        raise ValueError(f"The frame holds no trials: column {column.name!r} is empty.")
    one_class = Coded(np.where(is_trial, 0, BLANK), 1, {}, are_levels=True)
    counts = Counts.of(tally, grouping, one_class, one_class, is_trial)
    rows = np.argsort(tally.column(ROW).numbers(is_trial))
    rows = rows[is_trial[rows]]
    cell = counts.cells.pool_of_row[rows]
    labels = [key_of(tally.column(name), is_trial).codes[rows] for name in own]
    first, run = distinct_rows([cell, *labels], len(rows))
    return counts, Sequences(x[rows], run, cell[first])
