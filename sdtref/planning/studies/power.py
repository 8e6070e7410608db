"""The power of a planned study, and the people that it needs."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Literal

import numpy as np

from sdtref.core import check
from sdtref.core.arrays import Seed, Values, plain
from sdtref.core.guard import guarded, warn
from sdtref.core.progress import Progress
from sdtref.core.result import Display
from sdtref.designs.discrimination.design import TableName
from sdtref.designs.forced_choice.models import ChoiceName
from sdtref.formulas.designs.arguments import Rule
from sdtref.groups.group_table import GroupTable
from sdtref.groups.study import Study
from sdtref.planning.studies import wording
from sdtref.planning.studies.curve import FEWEST, Point, PowerCurve
from sdtref.planning.studies.repeats import Repeats
from sdtref.simulation.studies.description import CellMeans, Factors, Ways, description_of
from sdtref.simulation.studies.plan import Plan
from sdtref.text import apa, markup
from sdtref.text.methods import Methods

MOST_PEOPLE = 1_000
MOST_ROWS = 2_000_000
MOST_SIMULATIONS = 100_000
MOST_POINTS = 50
_FEWEST_SIMULATIONS = 100
_OFTEN = 0.05


class StudyPower(GroupTable):
    """The simulated power of a planned study. `methods()` gives its paragraph.

    Attributes
    ----------
    n_participants
        In each group: the number or numbers that you gave, or else the number needed. It is `None`
        if no number is enough, or none up to the limit of the search.
    power
        At `n_participants`. NaN if that is `None`.
    target
        The power that was searched for, or `None`.
    limit
        The power that more and more people would approach with these items. With no items it is 1.
    assumed
        The SDs and correlations that were used, by the names of their arguments.
    table
        The curve, as a dict of columns: `n_participants`, `power`, its Monte Carlo standard error
        `se`, `n_simulations`, and `no_estimate`, the share of studies that allowed no test.
    """

    n_participants: int | tuple[int, ...] | None
    power: Values
    target: float | None
    limit: float
    assumed: dict[str, float]
    _n_groups: int

    def __len__(self) -> int:
        return len(self.table["power"])


@guarded
def study_power(
    d_prime: CellMeans,
    criterion: CellMeans | None = None,
    *,
    effect: str | None = None,
    measure: Literal["d_prime", "criterion"] = "d_prime",
    n_participants: int | Sequence[int] | None = None,
    power: float | None = None,
    alpha: float = 0.05,
    within: Factors = None,
    between: Factors = None,
    n_signal: int | None = None,
    n_noise: int | None = None,
    n_trials: int | None = None,
    design: TableName | ChoiceName | None = None,
    m: int | None = None,
    rule: Rule | None = None,
    pilot: Study | None = None,
    sd_between: float | None = None,
    correlation: float | None = None,
    criterion_sd: float | None = None,
    criterion_correlation: float | None = None,
    items: Ways = None,
    item_sd: float | None = None,
    item_correlation: float | None = None,
    item_class_correlation: float | None = None,
    n_simulations: int = 2000,
    progress: bool = True,
    rng: Seed = 0,
) -> StudyPower:
    r"""The power of the default test of a main effect or interaction, or the people that it needs.

    $$
    \text{power} = \frac{\text{simulated studies with } p < \alpha}{\text{simulated studies}}
    $$

    Studies are drawn as by [`simulate_study`][sdtref.simulate_study], and each gets the test of
    [`anova`][sdtref.Study.anova], with `item=` if there are items. One that allows no test counts
    as not significant. The simulation and the search are ours: see
    [Power by simulation](../methods/power.md#power-by-simulation). The sources give the model.

    Parameters
    ----------
    d_prime, criterion
        The true means, as in [`simulate_study`][sdtref.simulate_study].
    effect
        A factor's name, or `"a:b"` for an interaction. With no factors, leave it out: the test is
        then of the mean against 0.
    measure
        `"d_prime"` or `"criterion"`.
    n_participants
        In each group, from 3 to 1,000: one number, or up to 50 for a curve. Leave it out to find
        the number needed. A study with items may have 2 million trials.
    power
        The power to search for, by default 0.8.
    alpha
        The level of the two-sided test.
    within, between, n_signal, n_noise, n_trials, design, m, rule, pilot
        The design, as in [`simulate_study`][sdtref.simulate_study].
    sd_between, correlation, criterion_sd, criterion_correlation
        How people vary, as there. A test of the criterion needs `criterion_sd` or a pilot.
    items, item_sd, item_correlation, item_class_correlation
        How items are used and vary, as there.
    n_simulations
        Studies for each power, from 100 to 100,000. The default gives a standard error of at most
        .011.
    progress
        Whether a run of more than three seconds says how far it is, on standard error.
    rng
        A seed or a NumPy generator. The default gives the same answer each time.

    Examples
    --------
    ```python
    import sdtref as sdt

    planned = sdt.study_power(
        d_prime={"low": 1.5, "high": 1.1},
        within={"load": ["low", "high"]},
        effect="load",
        n_participants=12,
        n_signal=30,
        n_noise=30,
        sd_between=0.4,
        correlation=0.8,
    )
    print(planned.methods().results)
    ```

    ```text
    Simulated power was .61 with 12 participants, Monte Carlo SE = .011.
    ```

    References
    ----------
    @rouder2005; @rouder2007.
    """
    description = description_of(locals())
    plan, level = description.plan, check.alpha(alpha)
    check.choice(measure, "measure", ["d_prime", "criterion"][: plan.link.n_classes])
    repeats, most = Repeats(plan, effect, measure), _most_people(plan)
    total = check.size(
        n_simulations, "n_simulations", limit=MOST_SIMULATIONS, minimum=_FEWEST_SIMULATIONS
    )
    sizes = _sizes(n_participants, power, most)
    target = None if sizes else _target(power, level, repeats)
    with Progress(shown=progress) as line:
        curve = PowerCurve(repeats, level, np.random.default_rng(rng), line)
        limit = curve.limit(total)
        if target and (needed := curve.needed(target, limit, total, most)):
            sizes = [needed]
        points = [curve.at(n, total) for n in sizes]

    untested = max((point.untested / total for point in points), default=0)
    if untested > _OFTEN:
        warn(
            f"In {untested:.0%} of the simulated studies the data allowed no test, and those count "
            "as not significant. More trials, or a harder task, would help."
        )
    findings = _findings(plan, sizes, points, target, limit, most)
    table = _table(curve.points)
    title = f"Simulated power for {markup.render(wording.question(repeats))}"
    shown = {name: column for name, column in table.items() if any(column) or name == "power"}
    powers, is_curve = [point.power for point in points], np.ndim(n_participants) > 0  # type: ignore[arg-type]
    return StudyPower(
        n_participants=tuple(sizes) if is_curve else next(iter(sizes), None),
        power=plain(np.array(powers)) if is_curve else next(iter(powers), np.nan),
        target=target,
        limit=limit,
        assumed={k: v for k, v in plan.spreads._asdict().items() if not np.isnan(v)},
        table=table,
        _n_groups=plan.layout.shape[0],
        _shown=Display.of_table(title, shown, markup.render(findings)),
        _methods=Methods(
            procedure=wording.procedure(description, repeats, level, total), findings=findings
        ),
    )


def _most_people(plan: Plan) -> int:
    most = min(MOST_PEOPLE, MOST_ROWS // plan.n_rows(1)) if plan.ways else MOST_PEOPLE
    if plan.ways and most < max(2 * FEWEST, plan.n_lists):
        raise ValueError(
            f"A planned study with items may have {MOST_ROWS:,} trials, but one person in each "
            f"group already makes {plan.n_rows(1):,}."
        )
    return most


def _sizes(n_participants: int | Sequence[int] | None, power: float | None, most: int) -> list[int]:
    if n_participants is None:
        return []
    if power is not None:
        raise ValueError("Give n_participants to find the power, or power to find them: not both.")
    sizes = check.real(n_participants, "n_participants")
    if sizes.ndim > 1 or not 0 < sizes.size <= MOST_POINTS:
        raise ValueError(
            f"n_participants must be one number or a list of up to {MOST_POINTS}, but has shape "
            f"{sizes.shape}."
        )
    return [check.size(n, "n_participants", limit=most, minimum=FEWEST) for n in sizes.ravel()]


def _target(power: float | None, alpha: float, repeats: Repeats) -> float:
    target = check.level(0.8 if power is None else power, "power")
    if target <= alpha:
        raise ValueError(f"power must be above alpha, {alpha:g}, but got {target:g}.")
    if repeats.is_null:
        raise ValueError(
            f"The means in {repeats.measure.name}= leave nothing for a test of "
            f"{markup.render(wording.question(repeats))} to find. Give them that effect."
        )
    return target


def _table(points: dict[int, Point]) -> dict[str, list[float]]:
    sizes = sorted(points)
    total, significant, untested = np.array([points[n] for n in sizes]).T
    power = significant / total
    return {
        "n_participants": [*sizes],
        "power": power.tolist(),
        "se": np.sqrt(power * (1 - power) / total).tolist(),
        "n_simulations": total.tolist(),
        "no_estimate": (untested / total).tolist(),
    }


def _findings(
    plan: Plan, sizes: list[int], points: list[Point], target: float | None, limit: float, most: int
) -> str:
    ceiling = f"more participants would bring power no higher than about {apa.proportion(limit)}"
    each = [
        f"{apa.proportion(point.power)} with {wording.people(plan, n)}"
        for n, point in zip(sizes, points, strict=True)
    ]
    if each:
        se = max(np.sqrt(point.power * (1 - point.power) / point.n_simulations) for point in points)
        error = f"Monte Carlo *SE* {'≤' if each[1:] else '='} {apa.proportion(se, 3)}"
        found = f"Simulated power was {apa.series(each)}, {error}."
    if target:
        goal = f"a power of {apa.proportion(target)}"
        if limit < target:
            return f"With these items no number of participants is enough for {goal}: {ceiling}."
        found = (
            f"For {goal}, about {wording.people(plan, sizes[0])} are needed (simulated power "
            f"{apa.proportion(points[0].power)}, {error})."
            if each
            else f"For {goal}, more than {wording.people(plan, most)} are needed."
        )
    return apa.sentences(found, f"With these items, {ceiling}." if limit < 0.99 else "")
