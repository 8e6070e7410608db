"""Each measure's mean across participants, in each condition."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from sdtref.core.arrays import IntArray
from sdtref.core.guard import unreported, warn
from sdtref.core.result import Display
from sdtref.groups.factors import Where, restriction
from sdtref.groups.group_table import GroupTable, columns_of
from sdtref.groups.outcomes import Method, Outcome
from sdtref.groups.participant_means import ModelMeans, ParticipantMeans, means_of
from sdtref.groups.selection import restarted, separate
from sdtref.groups.wording import headings, stubs, wording_of
from sdtref.text import apa, markup
from sdtref.text.methods import Methods
from sdtref.text.tables import MOST_IN_A_SENTENCE, Table
from sdtref.trials.cells import chosen_cells
from sdtref.trials.naming import after_value

_PLAIN = "Means were taken across participants, with confidence intervals from Student’s *t*."
_MODELLED = (
    "The model’s means have *t* intervals, and its *SD*s are between people, without the noise of "
    "the trials."
)


class GroupSummary(GroupTable):
    """Each measure's mean across participants, in each condition.

    Attributes
    ----------
    table
        One row for each condition and measure: `n` participants, those `left_out` for having no
        trials of some kind or no usable estimate, `mean`, `sd`, the interval for the mean as `low`
        and `high`, and `estimated_by`: `"hierarchical"`, or `"classical"` for a plain mean. The
        model's `sd` is the true spread between people, without the noise of the trials, and may
        be 0.
    """


class HierarchicalModel(GroupSummary):
    """The hierarchical model of a study.

    Attributes
    ----------
    table
        As in [`GroupSummary`][sdtref.GroupSummary].
    participants
        A frame with each person's estimate in each condition, shrunken towards the mean. It is the
        best guess at that person. Do not run a t test on these values.
    converged
        Whether every mean has an estimate. If not, a warning says why.
    """

    participants: Any
    converged: bool


class Summary:
    """The means of some measures in every condition of `where`. Each condition stands alone."""

    def __init__(self, outcomes: Sequence[Outcome], where: Where, method: Method | None) -> None:
        self.counts = counts = outcomes[0].counts
        is_matching, is_complete = counts.cells.matching(where), counts.complete()
        is_used = is_matching & ~counts.people().blank()
        # A few trials with no condition can have a plain mean, but would leave no model to fit.
        if any(outcome.method(method) == "hierarchical" for outcome in outcomes):
            is_used &= is_complete | ~np.any(is_used & is_complete)
        self.all_cells, self.cells = np.flatnonzero(is_matching), chosen_cells(is_used)
        self.scope = restriction(where, cells=counts.cells)
        self.factors = counts.grouping.conditions()
        self.first, self.condition = counts.cells.combinations(self.factors, self.cells)
        selection = separate(counts, self.cells, self.condition)
        self.means = [means_of(outcome, selection, method) for outcome in outcomes]

    def left_out(self, means: ParticipantMeans) -> IntArray:
        """The people in each condition who are not in its mean."""
        return np.bincount(self.condition) - means.n

    def labels(self) -> list[str]:
        """Each condition, for a legend."""
        return self.counts.cells.labels(self.factors, self.first)

    def fields(self, confidence_level: float, opening: str = "") -> dict[str, Any]:
        """Those of a `GroupSummary`. An `opening` describes the data and each row's own values."""
        rows, clauses, printed, cells = [], [], [], self.counts.cells
        namings = cells.namings(self.factors)
        left_out = [self.left_out(means) for means in self.means]
        for index, levels in enumerate(cells.levels(self.factors, self.first)):
            parts = []
            for means, absent in zip(self.means, left_out, strict=True):
                measure, n, sd = means.measure, int(means.n[index]), means.sds[index]
                with unreported():
                    estimate = means.mean(index)
                    interval = estimate.interval(confidence_level)
                mean, low, high = estimate.value, interval.low, interval.high
                method = "hierarchical" if isinstance(means, ModelMeans) else "classical"
                rows.append((measure.name, n, absent[index], mean, sd, low, high, method))
                numbers = map(measure.written, (mean, sd))
                limits = measure.written_limits(low, high)
                printed.append(
                    [*stubs(namings, levels), measure.symbol, *numbers, limits, f"{n:,}"]
                )
                parts.append(
                    f"mean {measure.symbol} was {measure.written(mean)} (*SD* = "
                    f"{measure.written(sd)}, *n* = {n:,}), "
                    f"{measure.written_interval(low, high, confidence_level)}"
                )
            whose = after_value(namings, levels).strip() or "across participants"
            clauses.append(f"{whose[0].upper()}{whose[1:]}, {'; '.join(parts)}.")
        if len(rows) > MOST_IN_A_SENTENCE:
            interval_of_mean = f"{apa.percent(confidence_level)} CI"
            header = [*headings(namings), "Measure", "*M*", "*SD*", interval_of_mean, "*n*"]
            table = Table("Means in Each Condition", header, printed, len(namings) + 1)
            symbols = apa.series(means.measure.symbol for means in self.means)
            clauses = [f"The means of {symbols} are in {table.reference()}."]
        columns = columns_of("measure n left_out mean sd low high estimated_by", rows)
        lost, key_rows = self.lost(), np.repeat(self.first, len(self.means))
        words = [wording_of(means) for means in self.means]
        has_nan = np.isnan(columns["low"]).reshape(-1, len(words)).any(0)
        failures = [words[i].failure("A mean or its interval") for i in np.flatnonzero(has_nan)]
        warn(*map(markup.render, lost + failures))
        warn(*(restarted(self.counts.people(), cells.keys[n], self.cells) for n in self.factors))
        shown = cells.names(self.factors, key_rows) | columns
        del shown["estimated_by"]
        plain = [means.measure.name for means in self.means if not isinstance(means, ModelMeans)]
        is_mixed = 0 < len(plain) < len(words)
        title = "Means across participants" if len(plain) == len(words) else "Hierarchical model"
        procedure = apa.without_repeats(
            *([opening] if opening else [own.data(self.all_cells) for own in words]),
            *(own.estimation() for own in words),
            _MODELLED if len(plain) < len(words) else "",
            _PLAIN if plain else "",
        )
        return {
            "table": cells.frame(columns, self.factors, key_rows),
            "_shown": Display.of_table(
                f"{title}, with {apa.percent(confidence_level)} intervals",
                shown,
                f"Plain means across participants: {apa.series(plain)}." if is_mixed else "",
            ).to_digits(max(means.measure.digits for means in self.means)),
            "_methods": Methods(
                procedure=apa.sentences(procedure, self.scope, *lost),
                findings=apa.sentences(*clauses),
            ),
        }

    def lost(self) -> list[str]:
        """The sentences on whoever is not in the means."""
        unit, lost = self.counts.unit(), []
        whom = "whom" if unit == "participant" else "which"
        for means in self.means:
            because = "some kind of trial was missing"
            if not isinstance(means, ModelMeans):
                because = means.outcome.own_values()[1]
            if absent := self.left_out(means).sum():
                lost.append(
                    f"The means of {means.measure.symbol} leave out {apa.counted(absent, unit)} "
                    f"for {whom} {because}."
                )
        if (others := np.setdiff1d(self.all_cells, self.cells)).size:
            what = "" if self.counts.people().blank()[others].all() else " or condition"
            lost.append(f"The means leave out the trials with no participant{what} recorded.")
        return lost

    def shrunken(self) -> Any:
        """Each cell's estimates under the model, as a frame."""
        columns = {
            means.measure.name: means.strata.shrunken()
            for means in self.means
            if isinstance(means, ModelMeans)
        }
        cells = self.counts.cells
        return cells.frame(columns, list(cells.keys), self.means[0].selection.cells)
