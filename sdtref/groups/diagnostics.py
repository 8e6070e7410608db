"""Signs in the counts that a file does not mean what it seems to. Displays show most of them."""

import re

import numpy as np

from sdtref.core.arrays import BoolArray, IntArray
from sdtref.core.guard import unreported
from sdtref.designs.area.analysis import Area
from sdtref.designs.design import Design
from sdtref.designs.discrimination.design import DiscriminationDesign
from sdtref.designs.psychometric.design import LevelsDesign
from sdtref.designs.yes_no.design import FormulaDesign, YesNoDesign
from sdtref.groups.outcomes import Outcome
from sdtref.text import apa
from sdtref.trials.cells import CLASSES
from sdtref.trials.counts import Counts
from sdtref.trials.labels import folded, listed

# Strict, so that among many people who only guess, few are named.
_RELIABLY = 0.998
_FEWEST_COPIES = 4
_SAME, _DIFFERENT = {"same", "identical"}, {"different", "diff"}
_NEGATIONS = {"not", "non", "no"}


def require_different_as_signal(counts: Counts, design: Design) -> None:
    """Refuse labels that run against a same-different model, which is not symmetric in them."""
    if not isinstance(design, DiscriminationDesign) or design.task.design != "same_different":
        return
    roles = {"signal": _SAME, "“yes”": _SAME, "noise": _DIFFERENT, "“no”": _DIFFERENT}
    for role, wrong in roles.items():
        for label in counts.coding.get(role, ()):
            words = set(re.findall("[a-z]+", folded(label))) & (_SAME | _DIFFERENT | _NEGATIONS)
            if words and words <= wrong:
                raise ValueError(
                    "In a same-different design, signal and yes both mean different, but "
                    f"{label!r} was read as {role}. Pass the labels for a different pair and a "
                    "“different” answer as signal= and yes=."
                )


def swapped_keys(outcome: Outcome, cells: IntArray) -> str:
    """A line on those who are reliably below chance in some cell, if anyone is."""
    counts, name = outcome.counts, outcome.design.sensitivity
    if isinstance(outcome.design, LevelsDesign):
        backwards = cells[outcome.design.of_cells(cells).runs_backwards(counts.table[cells])]
        return _naming("Reliably opposite to the curve", counts, backwards, cells)
    if name is None:
        return ""
    # The study's own design, since a user's function has no interval.
    design = outcome.design
    if isinstance(design, FormulaDesign):
        design = YesNoDesign(correction=design.correction)
    results = design.analyze(counts.table[cells])
    estimate = results._estimate_of(name)
    below = cells[estimate.interval(_RELIABLY).high < estimate.measure.null(None)]
    return _naming("Reliably below chance", counts, below, cells)


def _naming(sign: str, counts: Counts, below: IntArray, cells: IntArray) -> str:
    if not below.size:
        return ""
    who = f"{len(below):,} of {apa.counted(len(cells), 'cell')}"
    if counts.grouping.participant:
        people = counts.people()
        codes, everyone = np.unique(people.codes[below]), np.unique(people.codes[cells])
        who = f"{len(codes):,} of {apa.counted(len(everyone), 'participant')}"
        who += f" ({listed(people.names(codes))})"
    return (
        f"{sign}: {who}.\nIf the response keys were swapped, recode them: see “Keys "
        "that differ between people” in the guide to trial files."
    )


@unreported()
def runs_backwards(areas: Area) -> BoolArray:
    """Which of some areas under the ROC are reliably below a half."""
    return np.asarray(areas._estimate_of().interval(_RELIABLY).high < 0.5)


def copied_trials(counts: Counts) -> str:
    """A line on a condition across which everyone's counts of one class are the same."""
    cells, both = counts.cells, counts.grouping.having("both")
    if not counts.grouping.participant or counts.table.shape[1] != len(CLASSES):
        return ""
    for name in set(both) - {counts.grouping.participant}:
        first, unit = cells.combinations(
            [n for n in cells.keys if n != name], np.arange(cells.size)
        )
        repeated = np.bincount(unit) > 1
        for index, (shared, own) in enumerate((CLASSES, CLASSES[::-1])):
            table = counts.table[:, index]
            n_different = len(np.unique(table[first[repeated]], axis=0))
            if n_different >= _FEWEST_COPIES and np.array_equal(table, table[first[unit]]):
                return (
                    f"Everyone’s {shared} counts are the same at each level of {name!r}.\nIf they "
                    f"are the same trials, pass {own}_by={name!r} in place of by, with one copy of "
                    "each."
                )
    return ""
