"""Covariates of a trial and of a person."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from matplotlib import pyplot
from scipy import optimize, special, stats

import sdtref as sdt
from tests.groups.simulated import DESIGNS, YES_NO, trials, yes_no

pytestmark = pytest.mark.filterwarnings("ignore:.* is NaN in .* cases:sdtref.EstimateWarning")
RNG = np.random.default_rng(5)
FRAME = trials(people=14, items=40)
FRAME = FRAME.assign(
    x=RNG.normal(3 + FRAME["who"] % 3, 2), age=RNG.uniform(20, 70, 14)[FRAME["who"]]
)
ONE = FRAME[FRAME["a"] == 0]


def test_fallows_words_lose_sensitivity_as_glmer_finds():
    """For 100 trials, lme4 1.1.31 gives −0.169 (0.055), and this model −0.174 (0.056)."""
    frame = pd.DataFrame(sdt.example_data("fallow")).query("material == 'words'")
    frame["position"] = frame.groupby("participant").cumcount() / 100
    coding = {"stimulus": "stimulus", "signal": "old", "response": "response", "yes": "old"}
    study = sdt.analyze_trials(frame, **coding, participant="participant", covariates="position")
    test = study.slope("d_prime", "position")
    assert (test.estimate, test.se, test.df) == pytest.approx((-0.174, 0.056, 47), abs=2e-3)


def by_equations(frame):
    """For one class: z at the covariates' means, and its slopes on x and age."""
    u = np.linspace(-6, 6, 121)
    x = frame["x"] - frame.groupby("who")["x"].transform("mean")
    design = np.column_stack([0 * x + 1, x, (frame["age"] - ONE["age"].mean()) / 10])
    sign, member = 2 * frame["r"].to_numpy()[:, None] - 1, pd.get_dummies(frame["who"]).T.to_numpy()

    def minus_log_likelihood(t):
        logs = member @ special.log_ndtr(sign * ((design @ t[:3])[:, None] + t[3] * u))
        return -special.logsumexp(logs, 1, stats.norm.pdf(u)).sum()

    mu, on_x, on_age, _ = optimize.minimize(minus_log_likelihood, [0, 0, 0, 0.3]).x
    return np.array([mu + on_x * (ONE["x"].mean() - frame["x"].mean()), on_x, on_age / 10])


def test_the_estimates_are_those_of_the_equations():
    expected = by_equations(ONE[ONE["s"] == 1]) - by_equations(ONE[ONE["s"] == 0])
    study = yes_no(ONE, covariates=["age", "x"])
    tests = study.test(), study.slope("d_prime", "x"), study.slope("d_prime", "age")
    assert [test.estimate for test in tests] == pytest.approx(expected, rel=2e-3, abs=1e-5)
    assert [test.df for test in tests] == [12] * 3
    lazy = yes_no(pl.from_pandas(ONE).lazy(), covariates=["x", "age"])
    assert lazy.slope("d_prime", "x").p_value == pytest.approx(tests[1].p_value, rel=1e-4)


@pytest.mark.parametrize("name", ["x", "age"])
def test_a_slopes_standard_error_is_the_jackknifes(name):
    def slope(frame):
        return yes_no(frame, covariates=["x", "age"]).slope("d_prime", name)

    without = [slope(ONE[ONE["who"] != who]).estimate for who in range(14)]
    assert slope(ONE).se == pytest.approx(np.sqrt(13 * np.var(without)), rel=0.03)


def test_a_difference_between_people_is_not_an_effect_within_them():
    shifted = ONE.assign(x=ONE["x"] + 50 * ONE.groupby("who")["r"].transform("mean"))
    first, second = (yes_no(f, covariates="x").slope("criterion", "x") for f in (ONE, shifted))
    assert second.estimate == pytest.approx(first.estimate, rel=1e-3)


@pytest.mark.filterwarnings("ignore:For 1 of 28 fits, the counts strayed")
@pytest.mark.parametrize("analyze", DESIGNS.values(), ids=DESIGNS)
def test_every_design_has_slopes_in_any_unit(analyze):
    study = analyze(FRAME, by="a", covariates="x")
    rescaled = analyze(FRAME.assign(x=1000 * FRAME["x"] - 7), by="a", item="item", covariates="x")
    each = [study.slope(None, "x", where={"a": level}).estimate for level in (0, 1)]
    gap, wider = (s.slope(None, "x", within="a") for s in (study, rescaled))
    assert [gap.estimate, 1000 * wider.estimate] == pytest.approx([each[0] - each[1]] * 2, rel=1e-3)
    assert 1000 * wider.se > gap.se * 0.999
    assert study.anova(within="a", slope="x").table["p_value"][0] == pytest.approx(gap.p_value)
    assert "“x” (mean" in str(gap.methods())


def test_a_factors_test_is_adjusted():
    rng = np.random.default_rng(0)
    who, a, s, _ = np.indices((30, 2, 2, 100)).reshape(4, -1)
    x = rng.normal(a)
    frame = pd.DataFrame({"who": who, "a": a, "s": s, "x": x})
    study = yes_no(
        frame.assign(r=1 * (rng.normal((s - 0.5) * (1 + 0.5 * x)) > 0)), by="a", covariates="x"
    )
    adjusted, raw = (study.compare(within="a", method=m) for m in (None, "classical"))
    assert (adjusted.estimate, raw.estimate) == pytest.approx((0, -0.5), abs=0.12)
    assert "not adjusted" in str(raw.methods())


def test_a_covariate_of_one_class_moves_that_class_alone():
    study = yes_no(ONE.assign(x=ONE["x"].where(ONE["s"] == 1)), covariates="x")
    on_d_prime, on_c = (study.slope(name, "x") for name in ("d_prime", "criterion"))
    assert on_c.estimate == pytest.approx(-on_d_prime.estimate / 2)
    assert (study.n_excluded, "signal trials only" in str(on_c.methods())) == (0, True)


def test_blanks_are_counted_out_if_asked():
    frame = ONE.assign(x=ONE["x"].where(ONE["item"] % 40 > 0))
    with pytest.raises(ValueError, match='missing_covariate="exclude"'):
        yes_no(frame, covariates="x")
    study = yes_no(frame, covariates="x", missing_covariate="exclude")
    test = study.slope("d_prime", "x")
    assert test.p_value == pytest.approx(
        yes_no(frame.dropna(), covariates="x").slope(None, "x").p_value
    )
    assert (study.n_excluded, study.table["blank_responses"].sum()) == (28, 0)
    assert "a blank covariate (28; 2.5%) were excluded" in str(test.methods())


def test_counts_take_a_persons_covariate():
    table = yes_no(ONE).table.assign(age=ONE.groupby("who")["age"].first())
    coding = {"hits": "hits", "false_alarms": "false_alarms", "n_signal": 40, "n_noise": 40}
    study = sdt.analyze_counts(table, **coding, participant="who", covariates="age")
    expected = yes_no(ONE, covariates="age").slope(None, "age").p_value
    assert study.slope(None, "age").p_value == pytest.approx(expected)
    assert "No response was missing" not in str(study.methods())


@pytest.mark.parametrize(
    ("column", "message"),
    [("high", "must hold numbers"), (np.inf, "finite"), (2, "one value"), (np.nan, "one value")],
)
def test_a_bad_covariate_is_refused(column, message):
    with pytest.raises(ValueError, match=message):
        yes_no(ONE.assign(x=column), covariates="x")


def test_a_bad_question_is_refused():
    with pytest.raises(ValueError, match=r"Pass covariates=\['x'\]"):
        yes_no(ONE).slope("d_prime", "x")
    with pytest.raises(ValueError, match="and not 'lag'"):
        yes_no(ONE, covariates="x").slope("d_prime", "lag")
    with pytest.raises(ValueError, match="group of people"):
        sdt.analyze_trials(ONE, **YES_NO | {"participant": None}, covariates="x")


@pytest.mark.parametrize("other", [2 * FRAME["x"], FRAME["a"]], ids=["collinear", "confounded"])
def test_a_slope_that_the_data_leave_open_is_nan(other):
    study = yes_no(FRAME.assign(y=other), by="a", covariates=["x", "y"])
    with pytest.warns(sdt.EstimateWarning, match="does not vary within the condition"):
        assert np.isnan(study.slope("d_prime", "y").estimate)


@pytest.mark.parametrize(("name", "n_points"), [("x", 6), ("age", 14)])
def test_the_figures_line_has_the_tested_slope(name, n_points):
    study = yes_no(ONE, covariates=["x", "age"])
    line, points = sdt.plot_slope(study, "d_prime", name).lines
    assert np.polyfit(*line.get_data(), 1)[0] == pytest.approx(
        study.slope("d_prime", name).estimate
    )
    assert np.interp(ONE[name].mean(), *line.get_data()) == pytest.approx(study.test().estimate)
    assert len(points.get_xdata()) == n_points
    assert np.mean(points.get_ydata()) == pytest.approx(study.test().estimate, abs=0.1)
    pyplot.close("all")


@pytest.mark.parametrize("name", ["compare", "anova", "pairwise"])
def test_no_test_with_covariates_is_repeated_without_them_under_each_correction(name):
    frame = trials().assign(x=lambda frame: frame["item"] % 5)
    result = getattr(yes_no(frame, by="a", covariates="x"), name)(within="a")
    with pytest.raises(ValueError, match="with covariates, nothing is corrected"):
        result.by_correction()
