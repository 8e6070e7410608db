"""Reader studies, from a model like Roe and Metz's.

The ranges were fixed before any result was seen, and the page on reader methods lists them.
Reading a frame takes most of the time of `analyze_readers`, so these rows give the scores straight
to the `Panel` that it builds.
"""

import dataclasses

import numpy as np

from sdtref.designs.readers.analysis import Panel
from sdtref.designs.readers.sheets import Cases, reader_areas, reader_rates
from sdtref.groups.contrasts import among
from tests.error_rates.drawn import Family, covers, holds, rejects
from tests.error_rates.row import Row
from tests.readers.drawn import Setting, true_area

THREE = np.pad(among(3), [(0, 0), (0, 2)])
TWO, WORSE, MACHINE = np.eye(5)[0] - np.eye(5)[[1, 3, 4]]


def of_mean(panel, truth, name):
    return {
        f"mean {name}": covers(panel.mean(0), truth),
        f"usual mean {name}": covers(panel.mean(0, "wald"), truth),
    }


def of_panel(panel, truths, name):
    n = len(panel.values)
    return of_mean(panel, truths[0], name) | {
        f"difference {name}": holds(panel, WORSE[:n], truths[0] - truths[3]),
        f"two {name}": 1 - holds(panel, TWO[:n], 0),
        f"three {name}": rejects(panel, THREE[:, :n]),
    }


def crossed(setting, rng):
    study, cuts, spread = setting.study(rng), setting.cuts, setting.spread
    ill, variances = study.is_signal, setting.variances
    # The algorithm has the area of the readers in the first condition.
    machine = rng.normal(setting.d_primes[0] * ill, np.sqrt(1 - variances[0] + 2 * spread**2 * ill))
    machine = np.broadcast_to(machine + study.common, study.scores[:1].shape)
    scores = np.digitize(np.concatenate([study.scores, machine]), cuts) * 1.0
    panel = Panel.of(*reader_areas(scores, Cases(ill)), has_algorithm=True)
    results = of_panel(panel, setting.areas, "area") | {"algorithm": 1 - holds(panel, MACHINE, 0)}

    sd, own = np.sqrt(variances[2:].sum() + np.array([2 * spread**2, 0])), study.expected[[0, 3]]
    for fixed, (first, last) in {
        "readers": true_area(cuts, study.separation[[0, 3]], 1.0),
        "cases": true_area(cuts, own[:, ill], sd[0], own[:, ~ill], sd[1]),
    }.items():
        held = dataclasses.replace(panel, fixed=fixed)
        results |= of_mean(held, first, fixed)
        results[f"difference {fixed}"] = holds(held, WORSE, first - last)
    rates = Panel.of(*reader_rates(study.scores, Cases(ill), "sensitivity", setting.cutoff))
    return results | of_panel(rates, setting.sensitivities, "sensitivity")


def uncrossed(setting, rng):
    study = setting.study(rng)
    scores = np.where(setting.is_read, np.digitize(study.scores, setting.cuts), np.nan)
    return of_panel(Panel.of(*reader_areas(scores, Cases(study.is_signal))), setting.areas, "area")


def with_lesions(setting, rng):
    study, cases = setting.with_lesions(rng)
    cases = Cases(*cases)
    panel = Panel.of(*reader_areas(np.digitize(study.scores, setting.cuts) * 1.0, cases))
    rates = Panel.of(*reader_rates(study.scores, cases, "sensitivity", setting.cutoff))
    truth = true_area(setting.cuts, study.separation[0, :1], 1.0)
    return (
        of_panel(panel, setting.areas, "area")
        | of_mean(rates, setting.sensitivities[0], "sensitivity")
        | {"one": covers(panel.sheets.estimate((0, 0)), truth)}
        | {"usual one": covers(panel.sheets.wald((0, 0)), truth)}
    )


CROSSED = Family("crossed", 24, Setting.drawn, crossed)
UNCROSSED = Family("uncrossed", 20, Setting.uncrossed, uncrossed)
LESIONS = Family("lesions", 12, Setting.drawn, with_lesions)
WORDS = {
    CROSSED: "Drawn: 3 to 15 readers, 15 to 100 signal cases, *d*′ 0.7 to 2.6",
    UNCROSSED: "Drawn: 3 to 10 readers, 12 to 40 signal cases each, five designs",
    LESIONS: "Drawn: 3 to 15 readers, 15 to 100 ill patients, 1 to 4 cases a patient",
}
OR, LOGIT = "Obuchowski–Rockette", "Obuchowski–Rockette, logit scale"


def row(name, outcome, method=OR, family=CROSSED, usual=None):
    kind = outcome.split()[0]
    key = "false_positives" if kind in ("two", "three", "algorithm") else "coverage"
    run = family.run(key, outcome, usual or (f"usual {outcome}" if kind in ("mean", "one") else ""))
    covered = "ReaderStudy.summary" if kind == "mean" else "ReaderStudy.compare"
    return Row(f"Readers: {name}", method, WORDS[family], run, (covered,), studies=1000)


def rows(words, measure="area", family=CROSSED):
    return [
        row(f"mean {words}", f"mean {measure}", LOGIT, family),
        row(f"difference in mean {words}", f"difference {measure}", OR, family),
        row(f"two conditions, {words}", f"two {measure}", OR, family),
        row(f"three conditions, {words}", f"three {measure}", OR, family),
    ]


ROWS = [
    *rows("area"),
    row("panel against an algorithm", "algorithm"),
    row("mean area, readers fixed", "mean readers", LOGIT),
    row("difference, readers fixed", "difference readers"),
    row("mean area, cases fixed", "mean cases", "*t*, logit scale"),
    row("difference, cases fixed", "difference cases", "Paired *t*"),
    *rows("sensitivity", "sensitivity"),
    *rows("area, not crossed", family=UNCROSSED),
    *rows("area, several lesions", family=LESIONS),
    row("mean sensitivity, several lesions", "mean sensitivity", LOGIT, LESIONS),
    row("one reader’s area, several lesions", "one", "Score interval", LESIONS),
]
