"""Each section's default intervals and tests on fixed data, and a record of their numbers.

The record is written when a section is measured, so a test can tell that its figures are stale.
"""

import json
import warnings

import numpy as np
from sitekit.error_rates import RESULTS

import sdtref as sdt
from tests.batches import BATCHES
from tests.error_rates.row import rows_of
from tests.groups.simulated import DESIGNS, trials, yes_no
from tests.workloads import call

RECORD = RESULTS / "defaults.json"
_FRAME = trials(people=10, items=36).assign(x=lambda frame: frame["item"] % 5)


def _of_batches(section):
    covered = {name for row in rows_of(section) for name in row.covers}
    for name, batch in BATCHES.items():
        for measure in batch._measures:
            if f"{type(batch).__name__}.{measure.name}" in covered:
                null = 0.5 if measure.chance is None else None
                yield f"{name}: {measure.name}", batch[0].test(null, measure=measure.name)


def _drawn_groups():
    for name, analyze in DESIGNS.items():
        yield name, analyze(_FRAME, by="a").compare(within="a")
    yield "items", yes_no(_FRAME, by="a", item="item").compare(within="a")


def _groups():
    study = yes_no(_FRAME, by="a", covariates="x")
    yield "mean", yes_no(_FRAME, by="a").test(where={"a": 0})
    yield "slope", study.slope("d_prime", "x", within="a")
    yield "adjusted", study.compare(within="a")
    yield "equivalence", study.compare(within="a").equivalence_test(0.3)


def _individuals():
    study, scores = yes_no(_FRAME, by="a"), dict(enumerate(np.arange(10) % 7))
    for rank in (False, True):
        yield f"rank={rank}", study.correlate(scores, where={"a": 0}, rank=rank)
    yield "halves", study.reliability()
    yield "sessions", study.reliability(sessions="a")
    yield "each", study.test_each()
    yield "Bayes factor", study.compare(within="a").bayes_factor(prior_sd=0.3)


def _split_halves():
    for name, analyze in DESIGNS.items():
        yield name, analyze(_FRAME).reliability()


def _pooled(function):
    yield "difference", call(function, 4, np.random.default_rng(1))().compare()


def _two_areas():
    yield "paired areas", call("compare_auc", 1, np.random.default_rng(1))()


def _two_observers():
    yield "two observers", sdt.compare_observers(*(BATCHES["yes_no"][i] for i in (0, 1)))
    yield "three observers", sdt.compare_several([BATCHES["yes_no"][i] for i in range(3)])


_OTHERS = {
    "counts": _two_observers,
    "drawn_groups": _drawn_groups,
    "groups": _groups,
    "individuals": _individuals,
    "lineups": lambda: _pooled("analyze_lineups"),
    "ratings": _two_areas,
    "readers": lambda: _pooled("analyze_readers"),
    "split_halves": _split_halves,
}


def defaults(section):
    """Results by name."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", sdt.EstimateWarning)
        own = {} if section == "drawn_groups" else dict(_of_batches(section))
        return own | dict(_OTHERS.get(section, tuple)())


def numbers(result):
    """The real numbers in a result's table, with None for those that are not finite."""
    table = {"value": result.value} if isinstance(result, sdt.BayesFactor) else result.table
    columns = [column for name in table if (column := np.ravel(table[name])).dtype.kind == "f"]
    return [float(f"{x:.6g}") if np.isfinite(x) else None for x in np.concatenate(columns)]


def recorded():
    return json.loads(RECORD.read_text("utf-8"))


def record(section):
    new = {section: {name: numbers(result) for name, result in defaults(section).items()}}
    lines = [f"{json.dumps(k)}: {json.dumps(v)}" for k, v in sorted((recorded() | new).items())]
    RECORD.write_text("{\n" + ",\n".join(lines) + "\n}\n", "utf-8")
