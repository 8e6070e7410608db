"""Reading a frame whose rows are the successes and trials at a stimulus level."""

from typing import Any

import numpy as np

from sdtref.core import check
from sdtref.trials.cells import Grouping, require_one_role
from sdtref.trials.counts import Coded, Counts
from sdtref.trials.levels import Levels
from sdtref.trials.tally import Tally


def read_level_counts(
    frame: Any, grouping: Grouping, levels: Levels, successes: str, n_trials: str | int
) -> Counts:
    """Rows of one cell and level, such as those of two blocks, are added up."""
    names = [successes, *([n_trials] if isinstance(n_trials, str) else [])]
    require_one_role([*grouping.columns(), levels.column, *names])
    tally = Tally(frame, [*grouping.columns(), *levels.columns, *names])
    yes = tally.column(successes).whole_numbers()
    if isinstance(n_trials, str):
        n = tally.column(n_trials).whole_numbers()
    else:
        fixed = check.single(check.count(n_trials, "n_trials"), "n_trials")
        n = np.where(np.isnan(yes) & tally.column(levels.column).looks_blank(), np.nan, fixed)
    if np.any(np.isnan(yes) != np.isnan(n)):
        raise ValueError(
            f"A row has a blank count in {' or '.join(map(repr, names))}. Write 0 if there were "
            "none, or take the row out if it is not known."
        )
    for bad in yes[yes > n][:1]:
        check.refuse(f"Column {successes!r}", bad, True, "at most n_trials")
    table = np.nan_to_num(np.stack([n - yes, yes], 1)).astype(np.int64) * tally.counts[:, None]
    row, outcome = np.nonzero(table)
    if not row.size:
        raise ValueError(f"The frame holds no trials: columns {names} are empty or 0.")
    tally, everywhere = tally.rows(row, table[row, outcome]), np.ones(len(row), dtype=bool)
    kind, orphans = levels.read(tally, grouping, everywhere)
    gaps = (orphans,) if orphans.trials.any() else ()
    return Counts.of(tally, grouping, kind, Coded(outcome, 2, {}), everywhere, gaps)
