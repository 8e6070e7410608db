"""Several tests at once: the effects of a factorial design, and every pair of conditions."""

from __future__ import annotations

import functools
import itertools
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from sdtref.core import check
from sdtref.core.arrays import FloatArray
from sdtref.core.guard import guarded, unreported, warn
from sdtref.core.result import Display
from sdtref.groups import contrasts
from sdtref.groups.corrections import CorrectionCheck, correction_check
from sdtref.groups.group_table import GroupTable, columns_of
from sdtref.groups.wording import Wording, stubs
from sdtref.inference.hypotheses import HypothesisTest, joint_test, single_test
from sdtref.text import apa, markup
from sdtref.text.methods import Methods
from sdtref.text.tables import MOST_IN_A_SENTENCE, Table
from sdtref.trials.labels import listed

MOST_PAIRED = 30


class GroupTests(GroupTable):
    """The [table][sdtref.GroupTable] of an `anova` or a `pairwise`."""

    _words: Wording
    _columns: dict[str, list[Any]]
    _repeat: Callable[[Wording], GroupTests]

    @guarded
    def by_correction(self, alpha: float = 0.05) -> CorrectionCheck:
        """Repeat the classical tests under each correction. The hierarchical ones use none."""
        words, level = self._words.classical() or self._words, check.alpha(alpha)
        with unreported():
            text = self._repeat(words).methods()
        return correction_check(words, lambda own: self._repeat(own)._columns, level, text)


def anova(words: Wording) -> GroupTests:
    """Every main effect and interaction."""
    means, classical = words.means, words.classical()
    effects, measure = list(contrasts.effects(means.layout)), means.measure

    def tests(own: Wording) -> list[HypothesisTest]:
        unnamed: dict[str, Any] = {"measure": measure.name, "method": "", "procedure": ""}
        return [joint_test(*own.means.joint(*rows), **unnamed) for _, *rows in effects]

    rows, clauses = [], []
    titles = {factor.name: factor.naming.factor() for factor in means.layout.factors}
    for (names, *weights), test in zip(effects, tests(words), strict=True):
        eta = means.eta_squared(*weights)
        rows.append((":".join(names), test.statistic, test.df1, test.df2, test.p_value, eta))
        kind = "effect of" if len(names) == 1 else "interaction"
        size = "" if np.isnan(eta) else f", η²_{{p}} = {apa.proportion(eta)}"
        clauses.append(
            f"the {kind} {' × '.join(titles[name] for name in names)} {_gave(test)}{size}"
        )
    columns = columns_of("effect statistic df1 df2 p_value partial_eta_squared", rows)
    has_sizes = not np.isnan(columns["partial_eta_squared"]).all()
    if not means.has_effect_sizes:
        del columns["partial_eta_squared"]
    shown, notes = dict(columns), []
    if classical:
        beside = tests(classical)
        columns["classical_p"] = [test.p_value for test in beside]
        for name, test in zip(columns["effect"], beside, strict=True):
            notes.append(f"Classical, {name}: {markup.render(_gave(test).removeprefix('gave '))}.")
    how = apa.sentences(
        f"The effects of {words.factors()} on {measure.symbol} were tested by "
        f"{words.joint_test()}.",
        words.eta_squared if has_sizes else "",
    )
    findings = f"For {measure.symbol}, {'; '.join(clauses)}. {words.listed()}."
    return _table(words, classical, "Effects on", columns, shown, notes, how, findings, anova)


def _gave(test: HypothesisTest) -> str:
    return "could not be tested" if np.isnan(test.p_value) else f"gave {test._reported()}"


def require_few(n_conditions: int, columns: Sequence[str]) -> None:
    """Refuse more conditions than can be compared in pairs."""
    if n_conditions > MOST_PAIRED:
        raise ValueError(
            f"This may have {MOST_PAIRED} conditions at most, but {listed(columns, repr)} gives "
            f"{n_conditions:,}. Choose some of its levels, or test a trend with contrast()."
        )


def pairwise(words: Wording, confidence_level: float) -> GroupTests:
    """Every difference between two conditions, with Holm's adjustment."""
    means, classical = words.means, words.classical()
    labels, names = means.layout.labels(), means.layout.in_words()
    pairs = list(itertools.combinations(range(len(labels)), 2))
    questions = [contrasts.difference(means.layout, *pair) for pair in pairs]

    @unreported()
    def tests(own: Wording) -> list[HypothesisTest]:
        return [single_test(own.estimate(question), "") for question in questions]

    own, rows, clauses, printed = tests(words), [], [], []
    change = max((test._estimated().measure for test in own), key=lambda measure: measure.digits)
    conditions = [", ".join(stubs(means.layout.namings, levels)) for levels in labels]
    adjusted, kind = holm([test.p_value for test in own]), "adjusted " if pairs[1:] else ""
    for (i, j), question, test, p in zip(pairs, questions, own, adjusted, strict=True):
        with unreported():
            interval = test.confidence_interval(confidence_level)
        numbers = test.estimate, interval.low, interval.high, test.statistic, test.df, test.p_value
        size = means.effect_size(question.weights, 0.0)
        rows.append((", ".join(labels[i]), ", ".join(labels[j]), *numbers, p, size))
        result = (
            f"was {change.written(test.estimate)}, "
            f"{change.written_interval(interval.low, interval.high, confidence_level)}, "
            f"{test._reported().partition(', *p*')[0]}, {kind}{apa.p_value(p)}"
        )
        clauses.append(f"{names[i]} minus {names[j]} {_gave(test) if np.isnan(p) else result}")
        printed.append(
            [
                conditions[i],
                conditions[j],
                change.written(test.estimate),
                change.written_limits(interval.low, interval.high),
                apa.number(test.statistic),
                apa.degrees(test.df),
                apa.p_value(p).removeprefix("*p* ").removeprefix("= "),
            ]
        )
    columns = columns_of(
        "first second estimate low high statistic df p_value p_holm effect_size", rows
    )
    if not means.has_effect_sizes:
        del columns["effect_size"]
    if classical:
        columns["classical_p"] = holm([test.p_value for test in tests(classical)]).tolist()
    kinds = dict.fromkeys(words.test(question.weights) for question in questions)
    how = (
        f"{words.subject} were compared between each pair of conditions by a two-sided "
        f"{apa.series(kinds, 'or')}."
    )
    level = apa.percent(confidence_level)
    if len(pairs) > 1:
        how += (
            f" The {len(pairs)} *p* values were adjusted by the method of @holm1979; the {level} "
            "confidence intervals were not adjusted."
        )
    findings = f"For {means.measure.symbol}, {'; '.join(clauses)}."
    if len(pairs) > MOST_IN_A_SENTENCE:
        statistic = "*z*" if all(test.distribution == "z" for test in own) else "*t*"
        table = Table(
            f"Pairwise Differences in {means.measure.symbol}",
            ["First", "Second", "Difference", f"{level} CI", statistic, "*df*", "*p*"],
            printed,
            2,
            "Differences are first minus second. The *p* values are adjusted by Holm’s method.",
        )
        findings = f"The differences in {means.measure.symbol} are in {table.reference()}."
    shown = {n: c for n, c in columns.items() if n not in ("df", "p_value", "effect_size")}

    notes = ["classical_p is the classical test’s, also adjusted."] if classical else []
    repeat = functools.partial(pairwise, confidence_level=confidence_level)
    title = "Pairwise differences in"
    return _table(
        words, classical, title, columns, shown, notes, how, findings, repeat, change.digits
    )


def holm(p_values: list[Any]) -> FloatArray:
    """Holm's adjusted p values. A test that could not be made still counts as one of the family."""
    p = np.asarray(p_values, dtype=float)
    order, adjusted = np.argsort(p), np.empty(len(p))
    adjusted[order] = np.minimum(np.maximum.accumulate(p[order] * np.arange(len(p), 0, -1)), 1)
    return adjusted


def _table(
    words: Wording,
    classical: Wording | None,
    title: str,
    columns: dict[str, list[Any]],
    shown: dict[str, list[Any]],
    notes: list[str],
    how: str,
    findings: str,
    repeat: Callable[[Wording], GroupTests],
    digits: int = 0,
) -> GroupTests:
    failed, total = np.isnan(np.array(columns["p_value"], dtype=float)), words.means.sizes.sum()
    warn(*map(markup.render, (words.left_out, words.failure("A test") if failed.any() else "")))
    if classical and (n := classical.means.sizes.sum()) < total:
        notes.append(f"The classical tests use {n:,} of these {total:,} participants.")
    title = f"{title} {words.means.measure.name}: {words.title}"
    notes += map(markup.render, (words.averaged(), words.left_out))
    return GroupTests(
        _words=words,
        _columns=columns,
        _repeat=repeat,
        table=words.cells.frame(columns),
        _shown=Display.of_table(title, shown, *notes).to_digits(
            digits or words.means.measure.digits
        ),
        _methods=Methods(
            procedure=apa.sentences(words.procedure, "" if failed.all() else how),
            findings="The data did not allow the tests." if failed.all() else findings,
        ),
    )
