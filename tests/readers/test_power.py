"""The power that a very large pilot predicts is that of simulated studies."""

import dataclasses

import numpy as np
import pytest

from sdtref.designs.readers.analysis import Panel
from sdtref.designs.readers.power import PilotVariances
from sdtref.designs.readers.sheets import Cases, reader_areas
from tests.error_rates.drawn import holds
from tests.readers.drawn import Setting


def panel(setting, rng):
    study = setting.study(rng)
    scores = np.digitize(study.scores[[0, 3]], setting.cuts) * 1.0
    return Panel.of(*reader_areas(scores, Cases(study.is_signal)))


@pytest.mark.parametrize("seed", range(6))
def test_predicted_power(seed):
    rng = np.random.default_rng([2011, seed])
    own = Setting.drawn(rng)
    sizes = {"n_readers": 200, "n_signal": 10 * own.n_signal, "n_noise": 10 * own.n_noise}
    pilot = PilotVariances.of(panel(dataclasses.replace(own, **sizes), rng), np.array([1.0, -1.0]))
    predicted = pilot.power(own.areas[0] - own.areas[3], own.n_readers, 0.1, 0.05, "two-sided")
    simulated = 1 - np.mean([holds(panel(own, rng), [1, -1], 0) for _ in range(300)])
    assert predicted == pytest.approx(simulated, abs=0.1)
