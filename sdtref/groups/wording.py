"""The words for condition means and for the tests on them."""

import dataclasses
import math
from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np

from sdtref.core.arrays import FloatArray, IntArray
from sdtref.core.guard import unreported
from sdtref.groups.contrasts import Contrast
from sdtref.groups.covariate_wording import UNADJUSTED, covariates_in_model
from sdtref.groups.factors import Factor
from sdtref.groups.means import Means
from sdtref.groups.participant_means import ModelMeans, OwnMeans, ParticipantMeans
from sdtref.inference.estimates import Estimate, WaldEstimate
from sdtref.text import apa, markup
from sdtref.text.entries import see_entry
from sdtref.text.tables import MOST_IN_A_SENTENCE, Table
from sdtref.trials.cells import Cells
from sdtref.trials.naming import Naming, phrase

# Each classical test's name in a paper, and the meaning of its effect size.
_TESTS = {
    "one_sample": ("one-sample", "distance of the mean from that value divided by the *SD*"),
    "paired": ("paired", "mean difference divided by the *SD* of the differences"),
    "weighted": ("one-sample", "mean of the participants’ weighted sums divided by their *SD*"),
    "welch": ("Welch", "difference in means divided by the root mean square of the *SD*s"),
    "groups": (
        "Welch",
        "contrast, with its positive weights scaled to sum to 1, divided by the root mean square "
        "of the *SD*s",
    ),
}
_FITTED = (
    "Estimates were by maximum likelihood with adaptive quadrature [@liu1994], with nothing added "
    "to the counts, and standard errors by a jackknife over participants. This combination is "
    f"sdtref’s own. {see_entry('The group method')}"
)
_CLASSICAL = see_entry("Classical group tests")
_ITEMS = (
    "Standard errors also allowed for the sample of items, by two-way clustering [@cameron2011], "
    "which leaves the estimates as they are."
)
_INCOMPLETE = (
    "No participant had every condition, so each mean rests on those who had it, which assumes "
    "that conditions were assigned at random."
)
_BINOMIAL = "Each participant gave one trial, so the trials were pooled as independent."
_SATTERTHWAITE = "*t* test with the degrees of freedom of @satterthwaite1946"
_MOST_MORE_DIGITS = 10
_NO_SPREAD = "it needs at least 2 participants in each sample, whose values differ"


def kind_of(weights: FloatArray) -> str:
    """The classical test that these weights call for."""
    if np.count_nonzero(weights.any(1)) > 1:
        return "welch"
    return "paired" if weights.size > 1 else "one_sample"


class Wording(ABC):
    """How a paper describes some means."""

    means: Means
    procedure: str
    """The sentences on the data and on how the means were estimated."""
    subject: str
    """What a paper calls these means."""
    title: str
    """The method and the size of the sample, for a display."""
    cells: Cells
    basis: str = "Student’s *t*"
    """Completes "Confidence intervals were based on"."""
    left_out: str = ""
    """The sentences on whoever was left out."""
    eta_squared: str = ""
    """The sentence on an analysis of variance's effect size."""

    @abstractmethod
    def failure(self, what: str) -> str:
        """What to say if `what`, such as "The test", is NaN."""

    @abstractmethod
    def method(self, weights: FloatArray) -> str:
        """A test's `method`."""

    @abstractmethod
    def test(self, weights: FloatArray) -> str:
        """Completes "... by a two-sided"."""

    @abstractmethod
    def joint_test(self) -> str:
        """Completes "The effects were tested by"."""

    def spread(self, condition: int) -> dict[str, str]:
        """The numbers that go with one mean, by their symbols."""
        return {}

    def mean(self, condition: int) -> str:
        """One mean, with its spread."""
        value = self.means.measure.written(self.means.values[condition])
        spread = ", ".join(map(" = ".join, self.spread(condition).items()))
        return f"{value} ({spread})" if spread else value

    def classical(self) -> "Wording | None":
        """For the plain means that a display shows beside these."""
        return None

    def averaged(self) -> str:
        """A display's line on the columns that were averaged over."""
        return ""

    def factors(self) -> str:
        """Completes "The effects of"."""
        return apa.series(map(self._factor, self.means.layout.factors))

    def _factor(self, factor: Factor) -> str:
        return f"{factor.naming.factor()} ({len(factor.codes)} levels)"

    def estimate(self, contrast: Contrast) -> Estimate:
        """A contrast, with enough digits for its unit."""
        estimate = self.means.contrast(contrast.weights, contrast.measure(self.means.measure))
        if not isinstance(estimate, WaldEstimate):
            return estimate
        measure, method = estimate.measure, self.method(contrast.weights)
        if contrast.quantity and 0 < estimate.se < np.inf:
            needed = -math.floor(math.log10(estimate.se))
            digits = max(measure.digits, needed) if contrast.is_difference else max(2, needed + 1)
            measure = measure._replace(digits=min(digits, measure.digits + _MOST_MORE_DIGITS))
        wording = f"based on {self.basis}"
        return dataclasses.replace(estimate, measure=measure, method=method, wording=wording)

    def unit(self, weights: FloatArray) -> str:
        """What must follow a contrast's value, if that is not in the measure's own unit."""
        return f" on {self.means.scale.name} scale" if self.means.is_rescaled(weights) else ""

    def listed(self) -> str:
        """Every mean, or a reference to their table: a sentence without its full stop."""
        layout, measure = self.means.layout, self.means.measure
        if layout.size <= MOST_IN_A_SENTENCE:
            *first, last = (self.mean(i) + where for i, where in enumerate(layout.after_values()))
            # A condition of several factors has an "and" of its own.
            is_crossed = len(layout.factors) > 1
            means = f"{'; '.join(first)}; and {last}" if is_crossed else apa.series([*first, last])
            return f"Mean {measure.symbol} was {means}"
        rows = [
            [*stubs(layout.namings, levels), measure.written(value), *self.spread(i).values()]
            for i, (levels, value) in enumerate(
                zip(layout.labels(), self.means.values, strict=True)
            )
        ]
        header = [*headings(layout.namings), "*M*", *self.spread(0)]
        table = Table(f"Mean {measure.symbol} in Each Condition", header, rows, len(layout.factors))
        return f"The means of {measure.symbol} are in {table.reference()}"


class ParticipantWording(Wording):
    """What the two methods for participants share."""

    means: ParticipantMeans
    name: str
    """Of the method, for a display."""
    scores: str
    """What each person's score is."""

    def __init__(self, means: ParticipantMeans) -> None:
        self.means, self.left_out = means, means.selection.left_out()
        self.title, self.cells = (
            f"{self.name}, n = {means.sizes.sum():,}",
            means.outcome.counts.cells,
        )
        self.eta_squared = (
            "The effect size is partial eta squared, η²_{p}: an effect’s sum of squares divided by "
            f"that plus its error’s, for {self.scores}."
        )

    @unreported()
    def classical(self) -> "OwnWording | None":
        # People's own values are not adjusted for covariates, so they answer another question.
        is_plain = isinstance(self.means, OwnMeans) and not self.means.has_items
        if is_plain or self.means.outcome.counts.covariates:
            return None
        return OwnWording(OwnMeans(self.means.outcome, self.means.selection))

    def averaged(self) -> str:
        names = list(map(markup.literal, self.means.selection.averaged))
        return f"Averaged within each participant over {apa.series(names)}." if names else ""

    def _factor(self, factor: Factor) -> str:
        kind = "within" if factor.is_within else "between"
        return f"{super()._factor(factor)[:-1]}, {kind} participants)"

    @property
    def procedure(self) -> str:  # type: ignore[override]
        means = self.means
        is_incomplete = means.n.max() and np.isnan(means.scores).any(1).all()
        return apa.sentences(
            self.data(means.selection.cells) if means.selection.cells.size else "",
            self.estimation(),
            means.selection.scope,
            _INCOMPLETE if is_incomplete and np.isfinite(means.values).all() else "",
            self.left_out,
        )

    @abstractmethod
    def data(self, cells: IntArray) -> str:
        """The sentences on the trials of some cells."""

    @abstractmethod
    def estimation(self) -> str:
        """The sentences on the measure and its means."""

    def test_name(self, weights: FloatArray) -> str:
        """For a display."""
        return self.name

    def effect_size(self, weights: FloatArray) -> str:
        """Completes "The effect size is"."""
        return f"the {_classical(weights)[1]}"

    def _items(self) -> str:
        return _ITEMS if self.means.has_items else ""

    def _too_few(self) -> str:
        return _NO_SPREAD + (", and 2 items for each kind of trial" if self.means.has_items else "")

    def _clustered_f(self) -> str:
        factors = self.means.layout.factors
        special = []
        if any(f.is_within and len(f.codes) > 2 for f in factors):
            special.append("the correction of @greenhouse1959 within participants")
        if not all(f.is_within for f in factors):
            special.append("the test of @brown1974, as modified by @mehrotra1997, between groups")
        which = f", which gives {apa.series(special)}" if special else ""
        return f"*F* tests with the approximation of @box1954{which}"


class ModelWording(ParticipantWording):
    """For the hierarchical model."""

    means: ModelMeans
    name = "hierarchical model"
    scores = "the participants’ jackknife pseudo-values"

    @property
    def subject(self) -> str:  # type: ignore[override]
        article = "" if self.means.outcome.slope is None else "the "
        return f"The model’s estimates of {article}{self.means.measure.symbol}"

    def data(self, cells: IntArray) -> str:
        outcome = self.means.outcome
        setting = outcome.design.setting(outcome.counts.table[cells], outcome.counts.unit())
        return apa.sentences(outcome.counts.described(cells), setting)

    def estimation(self) -> str:
        means = self.means
        if all(map(means.is_binomial, range(means.layout.size))) and not means.layout.factors:
            return f"{_BINOMIAL} {see_entry('The group method')}"
        problem = self._problem()
        rescaled = f"Averages and tests of {means.measure.symbol} were on {means.scale.name} scale."
        return apa.sentences(
            means.strata.model.wording,
            _FITTED,
            covariates_in_model(means.outcome, means.strata.scale),
            self._items(),
            means.outcome.measure.definition,
            rescaled if means.scale.name else "",
            problem and f"There was no estimate of {means.measure.symbol} where {problem}.",
        )

    def _problem(self) -> str:
        """The first stratum that has no value, and why."""
        counts, selection = self.means.outcome.counts, self.means.selection
        for stratum, reason in self.means.strata.problems.items():
            cells = selection.cells[selection.stratum == stratum]
            keys = counts.cells.keys
            names = [n for n in counts.grouping.conditions() if np.ptp(keys[n].codes[cells]) == 0]
            where = phrase(counts.cells.namings(names), counts.cells.levels(names, cells[:1])[0])
            return f"{reason} ({where})" if where else reason
        return ""

    def failure(self, what: str) -> str:
        if not (problem := self._problem()):
            return f"{what} is NaN: {self._too_few()}."
        return (
            f"{what} is NaN: the hierarchical model gives no estimate, because {problem}. If one "
            "condition is the cause, choose the others with where={...}. Each participant’s own "
            'values are in .table, and method="classical" uses those.'
        )

    def method(self, weights: FloatArray) -> str:
        return "hierarchical"

    def test(self, weights: FloatArray) -> str:
        is_plain = kind_of(weights) != "welch" and not self.means.has_items
        return "*t* test" if is_plain else _SATTERTHWAITE

    def effect_size(self, weights: FloatArray) -> str:
        return f"{super().effect_size(weights)}, for {self.scores}"

    def joint_test(self) -> str:
        return self._clustered_f()

    def spread(self, condition: int) -> dict[str, str]:
        means = self.means
        # A test made on another scale is not the estimate divided by any standard error.
        se = means.estimates.contrast(1.0 * (np.arange(means.layout.size) == condition))[1]
        own = {} if means.scale.name else {"*SE*": means.measure.written(se)}
        return own | {"*n*": f"{means.n[condition]:,}"}


class OwnWording(ParticipantWording):
    """For plain means."""

    name = "classical"
    scores = "the participants’ own values"

    def __init__(self, means: ParticipantMeans) -> None:
        self.name = "people and items" if means.has_items else self.name
        self.subject = f"Participants’ values of {means.measure.symbol}"
        super().__init__(means)

    def data(self, cells: IntArray) -> str:
        return self.means.outcome.procedure(cells)

    def estimation(self) -> str:
        is_binomial = self.means.is_binomial(0) and not self.means.layout.factors
        return apa.sentences(
            self.means.measure.definition,
            _BINOMIAL if is_binomial else self._items(),
            UNADJUSTED if self.means.outcome.counts.covariates else "",
            see_entry("The group method") if self.means.has_items else _CLASSICAL,
        )

    def failure(self, what: str) -> str:
        return (
            f'{what} is NaN: {self._too_few()}, all finite. With correction="none", a rate of 0 or '
            "1 makes them infinite."
        )

    def method(self, weights: FloatArray) -> str:
        return "clustered" if self.means.has_items else kind_of(weights)

    def test_name(self, weights: FloatArray) -> str:
        return self.name if self.means.has_items else f"{_classical(weights)[0]} *t* test"

    def test(self, weights: FloatArray) -> str:
        if self.means.has_items:
            return _SATTERTHWAITE
        return self.test_name(weights) + (" [@welch1947]" if kind_of(weights) == "welch" else "")

    def joint_test(self) -> str:
        if self.means.has_items:
            return self._clustered_f()
        anova = "analysis of variance with type III sums of squares"
        if any(f.is_within and len(f.codes) > 2 for f in self.means.layout.factors):
            return f"{anova}, with degrees of freedom corrected by the method of @greenhouse1959"
        return anova

    def spread(self, condition: int) -> dict[str, str]:
        means = self.means
        return {
            "*SD*": means.measure.written(means.sds[condition]),
            "*n*": f"{means.n[condition]:,}",
        }


def headings(namings: Sequence[Naming]) -> list[str]:
    """Those of a table's columns of levels."""
    return [markup.literal(naming.title() or "Condition") for naming in namings]


def stubs(namings: Sequence[Naming], levels: Sequence[str]) -> list[str]:
    """The cells that name one row of a table."""
    return [markup.literal(own.label(level)) for own, level in zip(namings, levels, strict=True)]


def _classical(weights: FloatArray) -> tuple[str, str]:
    kind = kind_of(weights)
    if kind != "one_sample" and sorted(weights[weights != 0]) != [-1, 1]:
        kind = "weighted" if kind == "paired" else "groups"
    return _TESTS[kind]


def wording_of(means: ParticipantMeans) -> ParticipantWording:
    """The words for these means."""
    return OwnWording(means) if isinstance(means, OwnMeans) else ModelWording(means)
