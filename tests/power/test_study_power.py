"""`study_power` runs the test that the public calls run, and reports it truly."""

import numpy as np
import pandas as pd
import pytest
from matplotlib import pyplot
from scipy import stats
from sitekit.error_rates import saved

import sdtref as sdt
from sdtref.core import progress
from sdtref.planning.studies.repeats import Repeats
from sdtref.simulation.studies.description import description_of
from sdtref.simulation.studies.rows import rows_of
from tests.power.drawn import N_DESIGNS, drawn
from tests.power.public import p_value

UNSTATED = dict.fromkeys(["criterion", *sdt.simulate_study.__wrapped__.__kwdefaults__])
PAIRED = {
    "d_prime": {"low": 1.3, "high": 1.0},
    "within": {"load": ["low", "high"]},
    "effect": "load",
    "n_signal": 10_000,
    "n_noise": 10_000,
    "sd_between": 0.5,
    "correlation": 0.68,
}
FEW_ITEMS = PAIRED | {"n_signal": 12, "n_noise": 12, "items": "different", "item_sd": 0.3}
ALONE = {"d_prime": 0.6, "sd_between": 0.3, "n_participants": 8}
ROTATED = {"items": {"stimulus": "counterbalanced"}, "item_sd": 0.3, "item_class_correlation": 0.5}
CASES = [
    *map(drawn, range(N_DESIGNS)),
    (ALONE | {"design": "triangle", "n_trials": 30}, None, "d_prime"),
    (ALONE | ROTATED | {"n_signal": 20, "n_noise": 20}, None, "d_prime"),
    (ALONE | {"n_signal": 9, "n_noise": 20, "item_sd": 0.3}, None, "criterion"),
]


def t_power(n, effect_size):
    critical = stats.t.isf(0.025, n - 1)
    return stats.nct.sf(critical, n - 1, effect_size * n**0.5)


@pytest.mark.filterwarnings("ignore::sdtref.EstimateWarning")
@pytest.mark.parametrize(("study", "effect", "measure"), CASES)
def test_a_batch_gives_the_p_values_of_the_public_calls(study, effect, measure):
    plan, rng = description_of(UNSTATED | study).plan, np.random.default_rng(1)
    said = plan.responses(plan.people(3, study["n_participants"], rng), rng)
    public = [p_value(rows_of(plan, one, rng), study, effect, measure) for one in said]
    assert Repeats(plan, effect, measure).of_trials(said) == pytest.approx(public, abs=1e-4)


def test_with_endless_trials_it_is_the_power_of_a_t_test():
    # The differences have an SD of 0.5 × √(2 × 0.32) = 0.4.
    planned = sdt.study_power(**PAIRED, n_participants=[10, 20], n_simulations=1500)
    assert planned.power == pytest.approx(t_power(np.array([10, 20]), 0.3 / 0.4), abs=0.04)
    assert planned.n_participants == (10, 20)
    assert (planned.limit, planned.target, len(planned)) == (1, None, 2)


def test_the_people_needed_are_those_of_a_t_test():
    planned = sdt.study_power(**PAIRED, n_simulations=1000)
    assert t_power(15, 0.75) < 0.8 < t_power(16, 0.75)
    assert 15 <= planned.n_participants <= 18
    assert planned.power >= planned.target == 0.8
    assert f"about {planned.n_participants} participants are needed" in planned.methods().results
    ax = sdt.plot_power(planned)
    assert list(ax.lines[0].get_xdata()) == planned.table["n_participants"]
    assert list(ax.lines[0].get_ydata()) == planned.table["power"]
    pyplot.close("all")


def test_too_few_items_set_a_limit_that_no_number_of_people_passes(monkeypatch):
    """The difference has the variance of four lists of 12, and about 44 degrees of freedom."""
    monkeypatch.setattr("sdtref.planning.studies.power.MOST_PEOPLE", 6)  # For a short curve.
    planned = sdt.study_power(**FEW_ITEMS, n_simulations=1500)
    by_t_test = stats.nct.sf(stats.t.isf(0.025, 44), 44, 0.3 / (4 * 0.3**2 / 12) ** 0.5)
    assert planned.limit == pytest.approx(by_t_test, abs=0.04)
    assert planned.n_participants is None
    assert np.isnan(planned.power)
    assert "no number of participants is enough" in repr(planned)


def test_an_effect_too_small_for_the_search_is_reported(monkeypatch):
    monkeypatch.setattr("sdtref.planning.studies.power.MOST_PEOPLE", 8)
    planned = sdt.study_power(**PAIRED, n_simulations=100)
    assert planned.n_participants is None
    assert "more than 8 participants are needed" in planned.methods().results


def test_studies_with_no_test_count_as_not_significant():
    study = {"n_signal": 2, "n_noise": 2, "sd_between": 0, "n_participants": 3}
    with pytest.warns(sdt.EstimateWarning, match="allowed no test"):
        planned = sdt.study_power(3, **study, n_simulations=400)
    # All six trials of a class go one way at least this often.
    assert planned.table["no_estimate"][0] > 1 - (1 - stats.norm.cdf(1.5) ** 6) ** 2 - 0.05
    assert planned.power <= 1 - planned.table["no_estimate"][0] + 1e-9


def test_a_real_pilot_gives_its_means_and_is_named_in_the_paragraph():
    frame = pd.DataFrame(sdt.example_data("fallow")).query("material == 'faces'")
    columns = {"stimulus": "stimulus", "response": "response", "participant": "participant"}
    pilot = sdt.analyze_trials(frame, **columns, signal="old", yes="old", by="half")
    options = {"within": "half", "effect": "half", "n_participants": 5, "n_simulations": 100}
    planned = sdt.study_power("pilot", pilot=pilot, correlation=0.5, **options)
    first, second = pilot.summary("d_prime").table["mean"]
    text = str(planned.methods())
    assert f"{first:.2f} for half 1 and {second:.2f} for half 2" in text
    assert "A pilot study of 46 participants gave the SD of d′, the SD of c, the corr" in text
    assert "48 signal and 48 noise trials" in text
    assert planned.assumed["correlation"] == 0.5


def test_a_pilot_that_shows_no_differences_between_people_warns():
    alike = pd.DataFrame({"who": range(5), "h": 15, "m": 5, "f": 6, "r": 14})
    counts = {"hits": "h", "misses": "m", "false_alarms": "f", "correct_rejections": "r"}
    pilot = sdt.analyze_counts(alike, **counts, participant="who")
    with pytest.warns(sdt.EstimateWarning, match="sd_between at 0"):
        sdt.simulate_study(1, n_participants=3, pilot=pilot)


def test_progress_is_shown_only_when_a_run_is_long_and_changes_nothing(monkeypatch, capsys):
    def run(quiet_seconds, **options):
        monkeypatch.setattr(progress, "QUIET_SECONDS", quiet_seconds)
        planned = sdt.study_power(**PAIRED, n_participants=6, n_simulations=100, **options)
        return planned.power, *capsys.readouterr()

    power, out, err = run(0)
    assert out == ""
    assert "6 people a group: 0 of 100 studies" in err
    assert run(1e9) == run(0, progress=False) == (power, "", "")


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"effect": None}, "effect must be one of 'load'"),
        ({"effect": "load:age"}, "effect must be one of 'load'"),
        ({"measure": "beta"}, "measure must be one of"),
        ({"measure": "criterion"}, "Give criterion_sd"),
        ({"d_prime": 1}, "leave nothing for a test"),
        ({"power": 80}, "between 0 and 1"),
        ({"power": 0.01}, "above alpha"),
        ({"power": 0.8, "n_participants": 10}, "not both"),
        ({"n_participants": [10, 1001]}, "at most 1,000"),
        ({"n_participants": 2}, "3 or more"),
        ({"n_participants": []}, "one number or a list"),
        ({"n_participants": 51, "items": "different", "item_sd": 0.3}, "at most 50"),
        ({"n_simulations": 10**6}, "at most 100,000"),
    ],
)
def test_a_question_that_cannot_be_answered_is_refused(change, message):
    with pytest.raises(ValueError, match=message):
        sdt.study_power(**PAIRED | change)


def test_every_drawn_design_is_published_and_agrees_within_sampling_error():
    lines = saved("drawn_power")
    assert [int(line["index"]) for line in lines] == list(range(N_DESIGNS))
    for line in lines:
        planned, analysed = float(line["planned"]), float(line["analysed"])
        se = (planned * (1 - planned) * (1 / 2000 + 1 / int(line["studies"]))) ** 0.5
        assert abs(planned - analysed) <= 3 * se
