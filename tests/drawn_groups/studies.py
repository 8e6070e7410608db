"""Many simulated studies of one drawn design, and how often each test rejects."""

import zlib

import numpy as np
import pandas as pd
from scipy.special import fdtrc

from sdtref.core.guard import unreported
from sdtref.groups.contrasts import effects
from sdtref.groups.participant_means import means_of
from sdtref.groups.selection import select
from sdtref.trials.counts import TrialRows
from tests.drawn_groups.families import FAMILIES

PUBLISHED_SEED = 2027
# In standard errors of a difference, for a power near the middle of its range.
EFFECT = 2.4


class Drawn:
    """The calls are those of `Study.anova`, without its frames, text and single-row intervals."""

    def __init__(self, family, index, seed):
        self.rng = np.random.default_rng([seed, zlib.crc32(family.encode()), index])
        self.truth = truth = FAMILIES[family][0](self.rng)
        s = truth.sampling
        self.factors = {"between": "group" if s.shape[0] > 1 else None}
        self.factors["within"] = "condition" if s.shape[1] > 1 else None
        shape = truth.probabilities(self.rng, np.full(len(s.person), truth.mean)).shape
        cell, kind, response = np.indices(shape).reshape(3, -1)
        frame = pd.DataFrame({"kind": kind, "response": response, "person": s.person[cell]})
        frame = frame.assign(group=s.group[cell], condition=s.level[cell])
        if truth.levels is not None:
            frame["level"] = truth.levels[kind]
        study = truth.analyze(
            frame, **truth.options, participant="person", by=["group", "condition"]
        )
        self.outcome = study._outcome(truth.measure)

    def study(self, effect=0.0):
        truth, s = self.truth, self.truth.sampling
        own = truth.mean + s.deviations(self.rng, truth.sd, skewed=s.skewed)
        true = own + effect * (s.condition == s.condition.max())
        probabilities = truth.probabilities(self.rng, true)
        table, items = s.counts(self.rng, probabilities, own)
        if truth.down:  # With half as many trials as its 13 levels would have had.
            n_trials = table.sum((1, 2)) // 2
            table = staircase_counts(self.rng, probabilities[..., 1], n_trials, truth.down)
        counts = self.outcome.counts._replace(table=table, rows=items and TrialRows(*items))
        return self.outcome._replace(counts=counts, fits={})

    def tested(self, outcome, method):
        """The p value of the one effect or of the interaction, and the means."""
        if method == "classical":
            outcome = outcome.under(outcome.design, outcome.measure.name)
        means = means_of(outcome, select(outcome.counts, None, **self.factors), method)
        f, df1, df2 = means.joint(*list(effects(means.layout))[-1][1:])
        return fdtrc(df1, df2, f), means


def staircase_counts(rng, success, n_trials, down):
    """[cell, level, response], from the top level, and staying within the levels."""
    table, cell = np.zeros((*success.shape, 2), dtype=np.int64), np.arange(len(success))
    top = success.shape[1] - 1
    rung, run = np.full(len(cell), top), np.zeros(len(cell), dtype=int)
    for trial in range(n_trials.max()):
        right = rng.random(len(cell)) < success[cell, rung]
        table[cell, rung, 1 * right] += trial < n_trials
        run = (run + 1) * right
        rung, run = (rung + ~right - (run == down)).clip(0, top), run % down
    return table


def rate(p_values):
    p = np.asarray(p_values)
    return np.sum(p < 0.05) / np.sum(~np.isnan(p))


def rarer_answers(counts):
    """A typical person's count of the rarer half of the responses, in the sparsest class."""
    table = counts.table[counts.table.any((1, 2))]
    table = table if counts.has_classes else table.sum(1, keepdims=True)
    return np.add.reduceat(table, [0, table.shape[-1] // 2], axis=-1).mean(0).min()


@unreported()
def measured(family, index, studies, seed=PUBLISHED_SEED):
    """One line of the results. The classical test is run on the first half of the studies."""
    drawn, ours, classical, gaps, fewest = Drawn(family, index, seed), [], [], [], []
    truth, width = drawn.truth, drawn.truth.sampling.shape[1]
    for run in range(studies):
        outcome = drawn.study()
        p, means = drawn.tested(outcome, None)
        ours.append(p)
        fewest.append(rarer_answers(outcome.counts))
        if run < studies / 2:
            p, means = drawn.tested(outcome, "classical")
            classical.append(p)
            table = means.values.reshape(-1, width)
            own = table[:, -1] - table[:, 0] if width > 1 else table[:, 0]
            gaps.append(own[-1] - own[0] if len(own) > 1 else own[0])
    line = {
        "family": family,
        "index": index,
        "design": ", ".join(filter(None, [truth.label, f"{truth.measure} {truth.mean:.2f}"]))
        + f": {truth.sampling}",
        "has_items": truth.sampling.item_share is not None,
        "errors": np.median(fewest),
        "studies": studies,
        "no_estimate": np.mean(np.isnan(ours)),
        "false_positives": rate(ours),
        "classical": rate(classical),
        "power": np.nan,
        "classical_power": np.nan,
    }
    if truth.sampling.matched:
        outcomes = [drawn.study(EFFECT * np.nanstd(gaps)) for _ in range(studies // 2)]
        for name, method in (("power", None), ("classical_power", "classical")):
            line[name] = np.mean([drawn.tested(outcome, method)[0] < 0.05 for outcome in outcomes])
    return line
