"""Which cells a group analysis uses, and the condition of each among the named factors."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

import numpy as np

from sdtref.core.arrays import BoolArray, IntArray
from sdtref.groups.factors import Factor, Layout, Where, factor_of, listing, restriction
from sdtref.text import apa
from sdtref.trials.cells import Names, chosen_cells, require_one_role
from sdtref.trials.counts import Counts
from sdtref.trials.keys import Key, distinct_rows
from sdtref.trials.labels import typed

_PATTERNS_AT_ONCE = 1_000


class Selection(NamedTuple):
    """Some cells of a study. The arrays have an entry for each."""

    cells: IntArray
    person: IntArray
    """From 0."""
    condition: IntArray
    stratum: IntArray
    """The condition crossed with any columns that are averaged over. Each is estimated alone."""
    layout: Layout
    scope: str = ""
    """The sentences on what the analysis was restricted to and averaged over."""
    lost: tuple[str, ...] = ()
    """Who or what was left out, in words."""
    n_lost: int = 0
    """The participants among that."""
    averaged: Sequence[str] = ()
    """The columns that were taken to vary within people, and averaged over."""

    def keeping(self, people: BoolArray, reason: str) -> "Selection":
        """Some of these people. `reason` follows "3 participants", for the rest."""
        if people.all():
            return self
        kept, n = people[self.person], int(np.sum(~people))
        return self._replace(
            cells=self.cells[kept],
            person=np.cumsum(people)[self.person[kept]] - 1,
            condition=self.condition[kept],
            stratum=np.unique(self.stratum[kept], return_inverse=True)[1],
            lost=(*self.lost, f"{apa.counted(n, 'participant')} {reason}"),
            n_lost=self.n_lost + n,
        )

    def groups(self) -> IntArray:
        """Each person's group."""
        group = np.zeros(self.person.max(initial=-1) + 1, dtype=np.int64)
        group[self.person] = self.condition // self.layout.shape[1]
        return group

    def lacking(self) -> str:
        """The reason for leaving out people who lack a condition."""
        if self.stratum.max(initial=0) < self.layout.shape[0]:
            return "with no trials of some kind"
        is_pair = self.layout.shape[1] == 2 and self.stratum.max() < 2 * self.layout.shape[0]
        return f"with only {'one of the two' if is_pair else 'some of the'} conditions"

    def left_out(self) -> str:
        """The sentence on `lost`."""
        lost = apa.series(self.lost or [""])
        return lost and f"Besides those analysed, the test left out {lost}."

    def comparable(self, has_trials: BoolArray) -> "Selection":
        """Without anyone who has only part of what someone in their group has.

        `has_trials` is indexed [cell, class]. Whoever dropped out may differ from whoever stayed,
        and would otherwise move some means and not others.
        """
        cell, kind = np.nonzero(has_trials[self.cells])
        person, key = self.person[cell], self.stratum[cell] * has_trials.shape[1] + kind
        group = self.groups()
        n_own = np.bincount(person, minlength=len(group))
        group_of_key = np.full((self.stratum.max() + 1) * has_trials.shape[1], -1)
        group_of_key[key] = group[person]
        n_keys = np.bincount(group_of_key[group_of_key >= 0], minlength=group.max() + 1)
        is_kept = n_own == n_keys[group]
        for index in np.setdiff1d(group, group[is_kept]):
            own = group[person] == index
            people, row = np.unique(person[own], return_inverse=True)
            has = np.zeros((len(people), n_keys[index]), dtype=np.float32)
            has[row, np.unique(key[own], return_inverse=True)[1]] = 1
            is_kept[people] = _is_maximal(has)
        return self.keeping(is_kept, self.lacking())


def _is_maximal(has: np.ndarray) -> BoolArray:
    """Which rows of 0s and 1s lie within no larger row."""
    patterns, pattern = np.unique(has, axis=0, return_inverse=True)
    size = patterns.sum(1)
    is_part = [
        np.any((some @ patterns.T == some.sum(1)[:, None]) & (size > some.sum(1)[:, None]), 1)
        for some in np.array_split(patterns, len(patterns) // _PATTERNS_AT_ONCE + 1)
    ]
    return np.asarray(~np.concatenate(is_part)[pattern.ravel()])


def select(
    counts: Counts,
    where: Where,
    within: Names = None,
    between: Names = None,
    levels: Mapping[str, Sequence[Any]] | None = None,
) -> Selection:
    """The cells that match `where`, at the `levels` of the named factors, or at all of theirs."""
    people, cells = counts.people(), counts.cells
    chosen, unnamed = cells.matching(where), people.blank()
    named = [(name, False) for name in listing(between)]
    named += [(name, True) for name in listing(within)]
    require_one_role([people.name, *(name for name, _ in named)])
    layout = Layout.of(
        factor_of(cells.key(name), (levels or {}).get(name), chosen, is_within)
        for name, is_within in named
    )
    for factor in layout.factors:
        key = cells.keys[factor.name]
        is_in = np.isin(key.codes, factor.codes)
        chosen, unnamed = chosen & (is_in | key.blank()), unnamed | ~is_in
    others = [n for n in counts.grouping.conditions() if n not in dict(named)]
    averaged = _varying(counts, np.flatnonzero(chosen & ~unnamed), layout.names, others)
    for name in set(averaged) - set(where or ()):
        unnamed = unnamed | cells.keys[name].blank()
    lost: tuple[str, ...] = ()
    if n := cells.once(counts.trials, np.flatnonzero(chosen & unnamed)):
        lost = (f"{apa.counted(n, 'trial')} with no participant or condition recorded",)
    used = chosen_cells(chosen & ~unnamed)
    for factor in layout.factors:
        _require_stated_kind(people, cells.keys[factor.name], used, factor)
    selection = Selection(
        used,
        np.unique(people.codes[used], return_inverse=True)[1],
        layout.condition_of(cells, used),
        cells.combinations([*layout.names, *averaged], used)[1],
        layout,
        lost=lost,
    )
    layout.require_each(selection.condition)
    selection = selection.comparable(counts.has_trials())
    level = cells.combinations(averaged, selection.cells)[1]
    layout.require_crossed(averaged, selection.condition, level)
    for name in averaged:
        if problem := restarted(people, cells.keys[name], used):
            raise ValueError(
                f"{problem} If they are the same people, take those who lack a level out of the "
                "frame, or choose one level with where={...}."
            )
    varying = _varying(counts, selection.cells, [], others)
    pooled = [n for n in others if n not in varying and _mixes(cells.keys[n], selection)]
    return selection._replace(scope=restriction(where, averaged, pooled, cells), averaged=averaged)


def separate(counts: Counts, cells: IntArray, condition: IntArray) -> Selection:
    """Some cells, with each condition as a sample of its own."""
    layout, person = Layout((), (condition.max() + 1, 1)), np.arange(len(cells))
    return Selection(cells, person, condition, condition, layout).comparable(counts.has_trials())


def restarted(people: Key, key: Key, used: IntArray) -> str:
    """What to say if groups of different sizes seem to be numbered from the same start."""
    person = np.unique(people.codes[used], return_inverse=True)[1]
    level = np.unique(key.codes[used], return_inverse=True)[1]
    first = distinct_rows([level, person], len(used))[0]
    sizes, last = np.bincount(level[first]), np.zeros(level.max() + 1, dtype=np.int64)
    np.maximum.at(last, level, person)
    if not np.array_equal(last + 1, sizes) or np.ptp(sizes) < 2:
        return ""
    return (
        f"The IDs in {people.name!r} seem to start again at each level of {key.name!r}: one level "
        f"has {sizes.max():,} participants, and another just the first {sizes.min():,} of them. If "
        "they are different people, give each their own ID in the frame."
    )


def _mixes(key: Key, selection: Selection) -> bool:
    """Whether some condition holds people from several levels of `key`."""
    columns = [selection.condition, key.codes[selection.cells]]
    return len(distinct_rows(columns, len(selection.cells))[0]) > selection.layout.size


def _varying(counts: Counts, used: IntArray, fixed: list[str], others: list[str]) -> list[str]:
    """Those of `others` in which one person's cells differ, at one level of each of `fixed`."""
    if not others:
        return []
    first, unit = counts.cells.combinations([counts.people().name, *fixed], used)
    codes = {name: counts.cells.keys[name].codes for name in others}
    return [name for name in others if np.any(codes[name][used] != codes[name][first[unit]])]


def _require_stated_kind(people: Key, key: Key, used: IntArray, factor: Factor) -> None:
    first = distinct_rows([people.codes[used], key.codes[used]], len(used))[0]
    in_several = np.flatnonzero(np.bincount(people.codes[used][first]) > 1)
    levels = "both levels" if len(factor.codes) == 2 else "several levels"
    if len(in_several) and not factor.is_within:
        raise ValueError(
            f"{apa.counted(len(in_several), 'participant')} appear in {levels} of {key.name!r}, "
            f"such as {typed(people.levels[in_several[0]])}. If the same people did each, pass "
            f"within={key.name!r}. If different people share a number, give each their own in the "
            "frame."
        )
    if factor.is_within and not len(in_several):
        raise ValueError(
            f"No participant has {levels} of {key.name!r}. If the levels are different people, "
            f"pass between={key.name!r}."
        )
