"""A test of one contrast on the condition means."""

from __future__ import annotations

import dataclasses
from typing import Any

import numpy as np

from sdtref.core import check
from sdtref.core.guard import guarded, unreported, warn
from sdtref.core.result import Display, cell
from sdtref.groups.contrasts import Contrast
from sdtref.groups.corrections import CorrectionCheck, correction_check
from sdtref.groups.diagnostics import swapped_keys
from sdtref.groups.participant_means import ParticipantMeans
from sdtref.groups.wording import ParticipantWording, kind_of, wording_of
from sdtref.inference.estimates import Alternative, WaldEstimate
from sdtref.inference.hypotheses import (
    TAILS,
    EquivalenceTest,
    HypothesisTest,
    single_test,
    two_one_sided_tests,
)
from sdtref.text import apa, markup


class GroupTest(HypothesisTest):
    """A [`HypothesisTest`][sdtref.HypothesisTest] of a mean or a contrast across people.

    Attributes
    ----------
    estimate, se
        The first level's mean minus the second's, the weighted sum, or the mean of one sample; and
        its standard error. Where the model tests a measure on another scale, such as a log, a
        contrast or trend is on that scale, and its text says so.
    statistic, df, p_value
        The value of *t*, its degrees of freedom and its *p* value.
    effect_size
        [Cohen's *d*](../methods/groups.md#effect-sizes), with no small-sample correction.
    method
        `"hierarchical"`. For each person's own values it is `"one_sample"`, `"paired"` or
        `"welch"`, or with items `"clustered"`.
    classical
        The classical test of the same question, beside any other.
    measure, levels, n, means, sds
        What was compared, and each condition's size, mean and standard deviation. The model's
        standard deviations leave out the noise of the trials.
    left_out
        How many participants lacked a condition or, in a classical test, a usable estimate.
    """

    _words: ParticipantWording
    _contrast: Contrast

    @property
    def se(self) -> float:
        source = self._estimated()
        if not isinstance(source, WaldEstimate):
            return np.nan
        return float(source.se * source.scale.slope(source.scale.to(source.value)))

    @property
    @unreported()
    def effect_size(self) -> float:
        return self._words.means.effect_size(self._contrast.weights, self.null)

    @property
    def levels(self) -> tuple[str, ...]:
        return tuple(", ".join(labels) for labels in self._words.means.layout.labels() if labels)

    @property
    def n(self) -> tuple[int, ...]:
        return tuple(self._words.means.n.tolist())

    @property
    def means(self) -> tuple[float, ...]:
        return tuple(self._words.means.values.tolist())

    @property
    def sds(self) -> tuple[float, ...]:
        return tuple(self._words.means.sds.tolist())

    @property
    def left_out(self) -> int:
        return self._words.means.selection.n_lost

    @property
    @unreported()
    def classical(self) -> GroupTest | None:
        words = self._words.classical()
        if not words or _is_at_boundary(words.means, self._contrast, self.null):
            return None
        return contrast_test(words, self._contrast, self.null, self.alternative)

    @guarded
    def equivalence_test(self, bound: float, *, alpha: float = 0.05) -> EquivalenceTest:
        """Test whether the estimate lies within `bound` of the null value."""
        asked = f"{self._words.subject} were {self._contrast.question}."
        procedure = apa.sentences(self._procedure, asked)
        test = two_one_sided_tests(self._estimated(), procedure, bound, alpha, self.null)
        return dataclasses.replace(test, _closing=f"{self._words.listed()}.")

    @guarded
    def by_correction(self, alpha: float = 0.05) -> CorrectionCheck:
        """Repeat the classical test under each correction. The hierarchical one uses none."""

        if classical := self.classical:
            return classical.by_correction(alpha)
        level = 1 - check.alpha(alpha)

        def tested(words: ParticipantWording) -> dict[str, Any]:
            test = contrast_test(words, self._contrast, self.null, self.alternative)
            numbers = test._estimate_rows(level, "low", "high")
            numbers |= {name: getattr(test, name) for name in ("statistic", "df", "p_value")}
            return {"n": [int(words.means.sizes.sum())]} | {k: [x] for k, x in numbers.items()}

        return correction_check(self._words, tested, alpha, self.methods(level))

    def _effect_symbol(self) -> str:
        return "Cohen’s *d*_{z}" if kind_of(self._contrast.weights) == "paired" else "Cohen’s *d*"

    def _how(self, level: float) -> str:
        words, weights = self._words, self._contrast.weights
        if np.isnan(self.p_value):
            return ""
        if self.distribution != "t":
            return super()._how(level)
        side = TAILS[self.alternative]
        effect = f"The effect size, {self._effect_symbol()} [@cohen1988], is"
        return apa.sentences(
            f"{words.subject} were {self._contrast.question} by {'an' if side[0] == 'u' else 'a'} "
            f"{side} {words.test(weights)}, with the corresponding {apa.percent(level)} "
            "confidence interval.",
            "" if np.isnan(self.effect_size) else f"{effect} {words.effect_size(weights)}.",
        )

    def _findings(self, level: float) -> str:
        if self.distribution != "t" or np.isnan(self.p_value):
            return super()._findings(level)
        source, unit = self._estimated(), self._words.unit(self._contrast.weights)
        quantity, value = self._contrast.quantity, source.measure.written(self.estimate)
        effect = f"{self._effect_symbol()} = {apa.number(self.effect_size)}"
        means, symbol = self._words.listed(), self._words.means.measure.symbol
        subject = (
            f"The {quantity.removeprefix('a ')} {'of' if self._contrast.unit else 'in'} {symbol}"
        )
        opening = f"{subject}{self._contrast.between} was {value}{self._contrast.unit}{unit}"
        parts = [
            opening if quantity else means,
            source.written_interval(level, self.alternative),
            self._reported(),
            "" if np.isnan(self.effect_size) else effect,
        ]
        return apa.sentences(", ".join(filter(None, parts)) + ".", quantity and f"{means}.")

    def _numbers(self, estimate: dict[str, Any]) -> dict[str, Any]:
        effect = {} if np.isnan(self.effect_size) else {"effect_size": self.effect_size}
        return super()._numbers(estimate) | effect

    def _summary_line(self, n_left_out: int) -> str:
        """The test's name and result, beside one that left out this many people."""
        name = self._words.test_name(self._contrast.weights)
        if np.isnan(self.p_value):
            return f"{name}, no result"
        more = self.left_out - n_left_out
        left_out = f", leaving out {more:,}{' more' if n_left_out else ''}" if more else ""
        value = cell(self.estimate, max(3, self._digits()))
        return f"{name}, {value}, {self._reported()}{left_out}"

    def _display(self) -> Display:
        words, weights, classical = self._words, self._contrast.weights, self.classical
        name = words.test_name(weights) if self.distribution == "t" else "exact binomial test"
        side = "" if self.alternative == "two-sided" else f", {self.alternative}"
        title = f"{name}{side}, n = {' and '.join(map(str, words.means.sizes))}"
        notes = [
            f"Classical: {classical._summary_line(self.left_out)}." if classical else "",
            words.averaged(),
            words.left_out,
            words.failure("The test") if np.isnan(self.p_value) else "",
        ]
        diagnosis = swapped_keys(words.means.outcome, words.means.selection.cells)
        heading = f"{self.measure}, {self._contrast.title}"
        return Display(
            heading + markup.render(f"{words.unit(weights)}: {title}"),
            self._rows(),
            note="\n".join(filter(None, [*map(markup.render, notes), diagnosis])),
        ).to_digits(self._digits())


def _is_at_boundary(means: ParticipantMeans, contrast: Contrast, null: float) -> bool:
    return not contrast.quantity and null == means.measure.lowest


def group_test(
    means: ParticipantMeans, contrast: Contrast, null: float, alternative: Alternative
) -> GroupTest:
    """The test of a contrast, with a warning if it is NaN or left anyone out."""
    measure, words = means.measure, wording_of(means)
    if _is_at_boundary(means, contrast, null):
        raise ValueError(
            f"No one's own {measure.name} is below {measure.lowest:g}, so a t test against that "
            "would reject even when it is true. For recollection, leave out method=. For another "
            "measure, give a null inside its range."
        )
    test = contrast_test(words, contrast, null, alternative)
    failure = words.failure("The test") if np.isnan(test.p_value) else ""
    warn(*map(markup.render, (words.left_out, failure)))
    return test


def contrast_test(
    words: ParticipantWording, contrast: Contrast, null: float, alternative: Alternative
) -> GroupTest:
    """The test alone, with no warning."""
    with unreported():
        test = single_test(words.estimate(contrast), words.procedure, null, alternative)
    level = words.means.outcome.confidence_level
    fields = vars(dataclasses.replace(test, measure=words.means.measure.name, _level=level))
    return GroupTest(**fields, _words=words, _contrast=contrast)
