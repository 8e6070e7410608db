"""Factors, other measures and other designs, against formulas worked out reading by reading."""

import itertools

import numpy as np
import pandas as pd
import polars as pl
import pytest
from matplotlib import pyplot
from scipy import special, stats

import sdtref as sdt
from sdtref.analyze.readers import rows
from sdtref.designs.readers.power import PilotVariances
from tests.readers.simulated import OPTIONS, frame_of, simulated

STUDY = simulated(np.random.default_rng(5), [1.0, 1.3, 1.6, 1.1, 1.7, 1.4], 6, 24, 36)
SIX = frame_of(np.round(STUDY.scores), STUDY.is_signal)
SIX["aid"] = np.where(SIX["condition"] < "d", "off", "on")
SIX["dose"] = SIX["condition"].map(dict(zip("abcdef", [1, 2, 4] * 2, strict=True)))
TWO, THREE = SIX[SIX["condition"] < "c"], SIX[SIX["condition"] < "d"]
FACTORS = {"condition": ["aid", "dose"]}


def analyze(frame=TWO, **options):
    return sdt.analyze_readers(frame, **OPTIONS | options)


def placements(sheet, cutoff=None):
    """A sheet's accuracy, and for each class every case's own, by its ID."""
    signal, noise = (sheet[sheet["truth"] == x].set_index("case")["score"] for x in (1, 0))
    if cutoff is not None:
        return (signal >= cutoff).mean(), [1.0 * (signal >= cutoff)]
    wins = (np.sign(np.subtract.outer(signal.to_numpy(), noise.to_numpy())) + 1) / 2
    wins = pd.DataFrame(wins, signal.index, noise.index)
    return wins.to_numpy().mean(), [wins.mean(axis=1), wins.mean(axis=0)]


def delong(first, second):
    """The covariance of two sheets that have the same cases, or none in common."""
    pairs = zip(first[1], second[1], strict=True)
    return sum(a.cov(b) / len(a) for a, b in pairs if a.index[0] in b.index)


def sheets_of(frame, covariance=delong, **options):
    """The accuracies [condition, reader], and the covariance of every two."""
    own = [placements(sheet, **options) for _, sheet in frame.groupby(["condition", "reader"])]
    values = np.reshape([value for value, _ in own], (frame["condition"].nunique(), -1))
    matrix = np.array([[covariance(a, b) for a in own] for b in own])
    return values, matrix.reshape(values.shape * 2)


def one_way(values, matrix, own_readers=False):
    """F and its second df, from mean squares and mean covariances (Hillis, 2014)."""
    (t, r), (i, j, k, m) = values.shape, np.indices(matrix.shape)
    cov2 = matrix[(i == k) & (j != m)].mean()
    cov3 = matrix[(i != k) & ((j != m) | own_readers)].mean()
    residuals = values - values.mean(1, keepdims=True)
    residuals -= 0 if own_readers else residuals.mean(0)
    df = (t if own_readers else t - 1) * (r - 1)
    error = np.sum(residuals**2) / df
    denominator = error + r * max(cov2 - cov3, 0)
    return r * values.mean(1).var(ddof=1) / denominator, denominator**2 / error**2 * df


def ratio(test):
    return test.statistic ** (2 if test.df1 == 1 else 1), test.df2


@pytest.fixture(scope="module")
def six():
    return sheets_of(SIX)


def combined(weights, values, matrix):
    """New conditions that are weighted sums of the old."""
    return weights @ values, np.einsum("ai,bk,ijkm->ajbm", weights, weights, matrix)


def test_a_main_effect_is_a_one_way_test_of_each_readers_averages(six):
    study = analyze(SIX, **FACTORS)
    table = study.anova().table.set_index("effect")
    for effect, weights in {
        "aid": np.kron(np.eye(2), np.full(3, 1 / 3)),
        "dose": np.kron([0.5, 0.5], np.eye(3)),
        "aid:dose": np.kron([1, -1], np.eye(3)),
    }.items():
        f, df2 = one_way(*combined(weights, *six))
        expected = [f, len(weights) - 1, df2, stats.f.sf(f, len(weights) - 1, df2)]
        assert table.loc[effect].tolist() == pytest.approx(expected)
        if ":" not in effect:
            assert ratio(study.compare(by=effect)) == pytest.approx((f, df2))
    assert "averaged with equal weights" in str(study.compare(by="aid").methods())


def test_fixed_readers_give_chi_square_in_an_anova(six):
    values, matrix = combined(np.kron([0.5, 0.5], np.eye(3)), *six)
    of_means = matrix.mean((1, 3))
    error = np.trace(of_means) / 3 - of_means[np.triu_indices(3, 1)].mean()
    chi_square = 2 * values.mean(1).var(ddof=1) / error
    row = analyze(SIX, **FACTORS, fixed="readers").anova().table.iloc[1]
    assert row.tolist()[1:] == pytest.approx([chi_square, 2, np.inf, stats.chi2.sf(chi_square, 2)])


def test_where_is_the_same_as_filtering_first():
    study, alone = analyze(SIX, **FACTORS), analyze(SIX[SIX["aid"] == "on"], condition="dose")
    on = {"where": {"aid": "on"}}
    assert ratio(study.compare(**on)) == pytest.approx(ratio(alone.compare()))
    assert ratio(study.compare(by="dose", levels=(4, 1), **on)) == pytest.approx(
        ratio(alone.compare(levels=(4, 1)))
    )
    np.testing.assert_allclose(
        *(x.table["p_holm"] for x in (study.pairwise(**on), alone.pairwise()))
    )


def test_a_trend_with_fixed_cases_is_a_t_test_of_readers_slopes(six):
    slopes = np.polyfit([1, 2, 4], (six[0][:3] + six[0][3:]) / 2, 1)[0]
    test = analyze(SIX, **FACTORS, fixed="cases").contrast(by="dose", weights="linear")
    expected = slopes.mean(), *stats.ttest_1samp(slopes, 0)
    assert (test.estimate, test.statistic, test.p_value) == pytest.approx(expected)


def test_a_planned_contrast(six):
    test = analyze(SIX).contrast(weights={"e": 1, "a": -0.5, "b": -0.5})
    sides = combined(np.array([[0, 0, 0, 0, 1, 0], [0.5, 0.5, 0, 0, 0, 0]]), *six)
    assert ratio(test) == pytest.approx(one_way(*sides))
    assert test.estimate == pytest.approx(-np.diff(sides[0].mean(1))[0])


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"by": "reader"}, "different columns of conditions"),
        ({"by": ["aid", "aid"]}, "different columns of conditions"),
        ({"by": ["aid", "dose"], "levels": ("on", "off")}, "one column in by"),
        ({"where": {"aid": "on"}, "levels": [("off", 1), ("off", 2)]}, "levels must name two"),
        ({"where": {"aid": "on", "dose": 1}}, "leaves one condition"),
        ({"where": {"reader": 1}}, "pools over 'reader'"),
    ],
)
def test_a_question_that_does_not_fit_is_refused(options, message):
    with pytest.raises(ValueError, match=message):
        analyze(SIX, **FACTORS).compare(**options)


def test_a_test_keeps_the_studys_level_and_gives_the_effect_first():
    study = analyze(confidence_level=0.9)
    test, row = study.compare(), study.pairwise().table.iloc[0]
    assert test.confidence_interval().low == test.table["low"] == pytest.approx(row["low"])
    assert "90% low" in repr(test)
    assert test.methods().results.startswith("The difference, “a” minus “b”, was ΔAUC = ")
    assert "90% CI" in test.methods().results
    assert "99% CI" in test.methods(0.99).results


def test_a_reversed_scale_is_described_and_a_reversed_reader_named():
    flipped = TWO.assign(score=-TWO["score"].clip(-1, 2).astype(int) + 3)
    text = str(analyze(flipped, scale=[4, 3, 2, 1]).methods())
    assert "from “4” (surest noise) to “1” (surest signal)" in text
    assert "Higher" not in text
    one = TWO.assign(score=np.where(TWO["reader"] == 3, -TWO["score"], TWO["score"]))
    assert "Reliably below chance: reader 3." in repr(analyze(one))
    assert "below chance" not in repr(analyze())


def test_sensitivity_and_specificity():
    values, matrix = sheets_of(THREE, cutoff=1)
    study = analyze(THREE, measure="sensitivity", cutoff=1)
    assert ratio(study.compare()) == pytest.approx(one_way(values, matrix))
    np.testing.assert_allclose(study.table["sensitivity"], values.ravel())
    mean, spread = values[0].mean(), values[0].var(ddof=1) / 6
    variance = spread + matrix[0, :, 0][np.triu_indices(6, 1)].mean()
    df = 5 * variance**2 / spread**2
    limits = stats.t.interval(0.95, df, special.logit(mean), variance**0.5 / mean / (1 - mean))
    expected = [mean, *special.expit(limits)]
    mirrored = THREE.assign(truth=1 - THREE["truth"], score=-THREE["score"])
    words = {x: f"w{x:z.0f}" for x in np.unique(THREE["score"])}
    worded = THREE.assign(score=THREE["score"].map(words))
    for same in (
        study,
        analyze(THREE[THREE["truth"] == 1], measure="sensitivity", cutoff=0.5),
        analyze(mirrored, measure="specificity", cutoff=0),
        analyze(worded, measure="sensitivity", cutoff="w1", scale=list(words.values())),
    ):
        assert same.summary().table.iloc[0].tolist()[1:] == pytest.approx(expected)


def test_readers_who_miss_nothing_are_not_certain():
    row = analyze(measure="sensitivity", cutoff=-9).summary().table.iloc[0]
    n = 24 + 1.959964**2
    p = (24 + 1.959964**2 / 2) / n
    assert row.tolist()[1:] == pytest.approx([1, p - 1.959964 * np.sqrt(p * (1 - p) / n), 1])


NUMBER = THREE["condition"].map({"a": 0, "b": 1, "c": 2})
UNCROSSED = {
    "cases by condition": THREE[THREE["case"] % 3 == NUMBER],
    "one condition apart": THREE[THREE["case"] % 2 == (NUMBER == 0)],
    "cases by reader": THREE[THREE["case"] % 6 == THREE["reader"] - 1],
    "blocks": THREE[THREE["case"] % 2 == THREE["reader"] % 2],
    "own readers": THREE.assign(reader=THREE["reader"] + 10 * NUMBER),
    "own readers and cases": THREE.assign(
        reader=THREE["reader"] + 10 * NUMBER, case=THREE["case"] + 100 * NUMBER
    ),
}


@pytest.mark.parametrize("design", UNCROSSED)
def test_a_design_that_is_not_crossed(design):
    frame, own = UNCROSSED[design], design.startswith("own")
    (values, matrix), study = sheets_of(frame), analyze(pl.from_pandas(frame), crossed=False)
    assert ratio(study.compare()) == pytest.approx(one_way(values, matrix, own))
    pair = one_way(values[1:], matrix[1:, :, 1:], own)
    assert ratio(study.compare(levels=("b", "c"))) == pytest.approx(pair)
    np.testing.assert_allclose(study.table["area"], values.ravel())
    np.testing.assert_allclose(study.table["area_se"] ** 2, np.einsum("ijij->ij", matrix).ravel())
    lines = sdt.plot_roc(study).get_legend_handles_labels()[0]
    areas = [np.trapezoid(line.get_ydata(), line.get_xdata()) for line in lines]
    assert areas == pytest.approx(values.mean(1))
    assert len(sdt.plot_readers(study).collections) == 3
    pyplot.close("all")
    with pytest.raises(ValueError, match="pass crossed=False"):
        analyze(frame)


def test_a_blank_score_costs_only_that_reading_if_not_crossed():
    frame = TWO.assign(score=TWO["score"].mask(TWO.index == 7))
    with pytest.raises(ValueError, match="blank for 1 reading:\n  reader 1, condition 'a', case 8"):
        analyze(frame, crossed=False)
    study = analyze(frame, crossed=False, missing="exclude")
    assert study.areas[0, 0] == pytest.approx(placements(frame.iloc[:60].dropna())[0])
    assert (study.n_counted, study.n_excluded) == (719, 1)
    assert "left out 1 reading" in str(study.methods())


def patient_of(case):
    """Patients have one to three cases, and some have both kinds."""
    return case * 7 % 26


def obuchowski(first, second):
    """The covariance of two areas in Obuchowski (1997), from her sums of squares and products."""
    (a, b), (c, d) = (
        [(x - value).groupby(patient_of).sum() for x in own] for value, own in (first, second)
    )
    m, n = map(len, first[1])
    s10, s01 = (len(x) / (len(x) - 1) / k * (x @ y) for x, y, k in [(a, c, m), (b, d, n)])
    s11 = 26 / 25 * ((a * d).sum() + (b * c).sum())
    return s10 / m + s01 / n + s11 / (m * n)


def test_several_lesions_in_a_patient():
    frame = TWO.assign(patient=patient_of(TWO["case"]))
    values, matrix = sheets_of(frame, obuchowski)
    renumbered = frame.assign(case=frame.groupby("patient")["case"].rank(method="dense"))
    for own in frame, renumbered:
        study = analyze(own, patient="patient")
        assert ratio(study.compare()) == pytest.approx(one_way(values, matrix))
        np.testing.assert_allclose(study.table["area_se"] ** 2, np.diag(matrix.reshape(12, 12)))
    with pytest.raises(ValueError, match="add patient="):
        analyze(frame.assign(case=frame["patient"]))


@pytest.mark.parametrize("options", [{}, {"measure": "specificity", "cutoff": 1}])
def test_copies_of_a_lesion_add_no_precision(options):
    copies = pd.concat([TWO.assign(lesion=i) for i in range(3)])
    plain, copied = analyze(**options), analyze(copies, case="lesion", patient="case", **options)
    assert ratio(copied.compare()) == pytest.approx(ratio(plain.compare()))
    pd.testing.assert_frame_equal(copied.summary().table, plain.summary().table)


@pytest.mark.parametrize(
    ("frame", "options", "message"),
    [
        (TWO, {"measure": "sensitivity"}, "need cutoff="),
        (TWO, {"cutoff": 1}, "takes none"),
        (TWO, {"measure": "specificity", "cutoff": np.nan}, "one number"),
        (TWO, {"measure": "specificity", "cutoff": 9, "scale": [1, 2]}, "a point of scale"),
        (TWO, {"crossed": "no"}, "True or False"),
        (TWO.iloc[60:], {"crossed": False}, "none in common. These lack some condition: reader 1"),
        (TWO.iloc[23:], {"crossed": False}, "are 1 and 36 for condition a, reader 1"),
        (SIX[SIX["condition"] != "f"], FACTORS | {"crossed": False}, "has no readings"),
        (TWO.assign(who=TWO["truth"]), {"patient": "who"}, "2 signal and 2 noise patients"),
    ],
)
def test_bad_input_is_named(frame, options, message):
    with pytest.raises(ValueError, match=message):
        analyze(frame, **options)


def test_a_vast_design_is_refused(monkeypatch):
    monkeypatch.setattr(rows, "MOST_GRID_CELLS", 719)
    with pytest.raises(ValueError, match="may be 719, but is 720"):
        analyze()


def test_van_dykes_study_needs_251_cases_with_6_readers():
    """The jackknife variances and the answer are in RJafroc's help for SsPowerGivenJK."""
    shared = 0.00034407483 - 0.00023902837
    private = 0.00080228827 - 0.00034661371 - shared
    pilot = PilotVariances(2 * 0.00020040252, 2 * private, 2 * shared)
    power = pilot.power(0.0438003, 6, np.array([250, 251]) / 114, 0.05, "two-sided")
    assert power[0] < 0.8 < power[1]


@pytest.mark.parametrize("fixed", [None, "readers", "cases"])
def test_power_is_that_of_hillis_obuchowski_and_berbaum(fixed):
    values, matrix = sheets_of(TWO)
    i, j, k, m = np.indices(matrix.shape)
    var, cov2, cov1, cov3 = (
        matrix[((i == k) == a) & ((j == m) == b)].mean()
        for a, b in itertools.product([True, False], repeat=2)
    )
    shared = max(cov2 - cov3, 0)
    private = var - cov1 - shared
    of_readers = max(np.diff(values, axis=0).var(ddof=1) / 2 - private, 0) * (fixed != "readers")
    error = of_readers + private * 60 / 90
    total = error + 8 * shared * 60 / 90 * (fixed != "cases")
    df = 1e7 if fixed == "readers" else 7 * total**2 / error**2
    expected = stats.ncf.sf(stats.f.isf(0.05, 1, df), 1, df, 0.1**2 * 8 / 2 / total)
    study = analyze(THREE, fixed=fixed)
    power = study.power(0.1, n_readers=8, n_cases=90, levels=("b", "a"))
    assert power == pytest.approx(expected, abs=1e-6)


def test_the_cases_needed_are_the_fewest():
    study = analyze()
    n = study.cases_for_power(0.1, n_readers=[6, 12], power=0.9)
    below, at = study.power(0.1, n_readers=[6, 12], n_cases=[n - 1, n])
    assert np.all((below < 0.9) & (at >= 0.9))
    with pytest.warns(sdt.EstimateWarning, match="add readers"):
        assert np.isnan(study.cases_for_power(1e-4, n_readers=3))
    with pytest.raises(ValueError, match="who all score every case"):
        analyze(UNCROSSED["blocks"], crossed=False).power(0.1, n_readers=5, n_cases=50)
    with pytest.raises(ValueError, match="pass levels="):
        analyze(THREE).power(0.1, n_readers=5, n_cases=50)
