"""The default test of one effect, on many simulated studies at once."""

from typing import Any, NamedTuple

import numpy as np
from scipy.special import fdtrc, ndtr, ndtri

from sdtref.core.arrays import BoolArray, FloatArray, IntArray
from sdtref.core.guard import unreported
from sdtref.groups.contrasts import effects
from sdtref.groups.factors import Layout
from sdtref.groups.outcomes import Outcome
from sdtref.groups.participant_means import means_of
from sdtref.groups.selection import Selection
from sdtref.inference.contrasts import ClusteredEstimates, JointEstimates, VarianceComponent
from sdtref.inference.delta import linearized
from sdtref.simulation.studies.plan import Plan
from sdtref.trials.cells import Grouping
from sdtref.trials.counts import Counts, TrialRows
from sdtref.trials.labels import listed

# Larger batches no longer fit the processor's cache.
_CELLS_AT_ONCE, _ROWS_AT_ONCE, _CONDITIONS_AT_ONCE = 3_000, 100_000, 256


class _Unlabelled(NamedTuple):
    """All that a group test asks of cells that came from no frame."""

    pools: IntArray
    grouping: Grouping


class Repeats:
    """The studies of a batch are fitted as the groups of one study, and share no item."""

    def __init__(self, plan: Plan, effect: str | None, measure: str) -> None:
        self.plan, design = plan, plan.link.design
        self.factors, self._rows = _effect(plan.layout, effect)
        self._results = design.analyze(np.ones((1, plan.link.n_classes, 2), dtype=np.int64))
        self.measure = self._results._measure(measure)
        self._scale = design.group_scale(self.measure)
        self._null = 0.0 if self.factors else float(self._scale.to(0.0))

    @property
    def is_null(self) -> bool:
        """Whether the planned means have none of the effect, on the scale of the test."""
        means = self._scale.to(self.plan.means[self.measure.name])
        return bool(np.abs(self._rows @ means - self._null).max() < 1e-9)

    def batch_size(self, n: int) -> int:
        """How many studies of `n` people a group to simulate at once."""
        size = self.plan.layout.size
        most = min(_CELLS_AT_ONCE // (n * size), _CONDITIONS_AT_ONCE // size)
        return max(min(most, _ROWS_AT_ONCE // self.plan.n_rows(n)) if self.plan.ways else most, 1)

    def p_values(self, n_studies: int, n: int, rng: np.random.Generator) -> FloatArray:
        """Of new studies with `n` people a group. NaN where there is no test."""
        z = self.plan.people(n_studies, n, rng)
        if self.plan.ways:
            return self.of_trials(self.plan.responses(z, rng))
        return self._of_counts(rng.binomial(self.plan.trials, ndtr(z)), None)

    def of_trials(self, said: BoolArray) -> FloatArray:
        """The p values of the plan's `responses`."""
        plan, items = self.plan, None
        if plan.ways:
            item = plan.items(said.shape[2]).ravel()
            item = (np.arange(len(said))[:, None] * (item.max() + 1) + item).ravel()
            cell, trial = np.divmod(np.arange(said.size), said.shape[-1])
            items = TrialRows(cell, item, plan.kind[trial], said.ravel().astype(int), 0 * cell + 1)
        firsts = np.cumsum([0, *plan.trials[:-1]])
        return self._of_counts(np.add.reduceat(said, firsts, axis=-1, dtype=np.int64), items)

    @unreported()
    def _of_counts(self, yes: IntArray, items: TrialRows | None) -> FloatArray:
        n_studies, groups, n, width, n_classes = yes.shape
        table = np.stack([self.plan.trials - yes, yes], -1).reshape(-1, n_classes, 2)
        cell = np.arange(len(table))
        cells: Any = _Unlabelled(np.repeat(cell[:, None], n_classes + 1, 1), Grouping({}))
        counts = Counts(cells, table, table.sum(-1), (), {}, "", int(table.sum()), items)
        condition = cell // (n * width) * width + cell % width
        layout = Layout((), (n_studies * groups, width))
        selection = Selection(cell, cell // width, condition, condition, layout)
        outcome = Outcome(counts, self.plan.link.design, self._results, self.measure, {})
        estimates = means_of(outcome, selection, None).estimates
        rows = np.kron(np.eye(n_studies), self._rows).reshape(n_studies, len(self._rows), -1)
        return np.array([self._p_value(estimates, own) for own in rows])

    def _p_value(self, estimates: JointEstimates, rows: FloatArray) -> float:
        if self.factors:
            f, df1, df2 = estimates.f_test(rows)
            return float(fdtrc(df1, df2, f))
        value, se, df = estimates.contrast(rows[0])
        return float(fdtrc(1, df, ((value - self._null) / se) ** 2)) if se else np.nan

    @unreported()
    def limiting_p_values(self, n_studies: int, rng: np.random.Generator) -> FloatArray:
        """Of new studies with endless people, in which each item's rate is known."""
        plan, total = self.plan, (1 + self.plan.variance)[..., None]
        spread = np.sqrt(total - plan.spreads.item_sd**2)
        rates = ndtr((plan.z[..., None] + plan.item_effects(n_studies, rng)) / spread)
        length = plan.n_lists * np.array(plan.trials)[:, None]
        is_used = np.arange(rates.shape[-1]) < length
        mean = rates.mean(-1, where=is_used, keepdims=True)
        z = (ndtri(mean) * np.sqrt(total))[..., 0]
        by_rate = np.sqrt(2 * np.pi * total) * np.exp(ndtri(mean) ** 2 / 2)

        values, slopes = linearized(
            lambda z: self._scale.to(plan.link.value(z, self.measure.name)), z
        )
        influence = is_used * (rates - mean) * by_rate * slopes[..., None]
        influence /= np.sqrt(length * (length - 1))
        components = []
        for index in np.unique(plan.item_set):
            has = plan.item_set == index
            columns, df = np.flatnonzero(has.any(1)), length[has.any(0)].min() - 1.0
            own = (influence[:, columns] * has[columns, :, None]).sum(2)
            components.append((columns, own @ own.mT, np.full(len(columns), df)))
        studies = (
            ClusteredEstimates(own, [VarianceComponent(c, v[i], df) for c, v, df in components])
            for i, own in enumerate(values)
        )
        return np.array([self._p_value(study, self._rows) for study in studies])


def _effect(layout: Layout, effect: str | None) -> tuple[list[str], FloatArray]:
    """An effect's factors and its contrasts. With no factors, that is the mean itself."""
    if not layout.factors and effect is None:
        return [], np.ones((1, 1))
    known = list(effects(layout))
    for names, between, within in known:
        if isinstance(effect, str) and sorted(names) == sorted(effect.split(":")):
            return names, np.asarray(np.kron(between, within), dtype=float)
    if not known:
        raise ValueError(f"effect={effect!r} needs its factors in within= or between=.")
    options = listed([":".join(names) for names, *_ in known], repr)
    raise ValueError(f"effect must be one of {options}, but got {effect!r}.")
