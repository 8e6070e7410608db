"""The rating models, meta-d′ and the area as designs of a study."""

from collections.abc import Mapping
from typing import Literal, get_args

import numpy as np

from sdtref.core import check
from sdtref.core.arrays import FloatArray, IntArray
from sdtref.designs.design import Design, RateDesign
from sdtref.designs.ratings.analysis import MODELS, RatingModel, fit_ratings, fit_tables
from sdtref.designs.ratings.area import area_of, auc_from_ratings
from sdtref.designs.ratings.fitting import UNBOUNDED_DUAL_PROCESS
from sdtref.designs.ratings.meta_d import Answer, Padding, fit_confidence, fit_meta_d
from sdtref.designs.ratings.type_2_area import Type2AreaDesign
from sdtref.designs.yes_no import wording
from sdtref.inference.analysis import Analysis
from sdtref.text import apa

TrialModel = Literal[RatingModel, "meta_d", "area", "type_2_area"]


class RatingDesign(RateDesign):
    """A model of the ratings' two distributions."""

    model: RatingModel

    @property
    def title(self) -> str:
        return f"Rating analysis of trials ({self.model})"

    @property
    def shown(self) -> tuple[str, ...]:
        first, *others = MODELS[self.model].in_sentence
        return (first, f"{first}_low", f"{first}_high", *others)

    @property
    def sensitivity(self) -> str:
        return next(m.name for m in MODELS[self.model].measures if m.lowest < 0)

    def analyze(self, counts: IntArray) -> Analysis:
        fit: Analysis = fit_ratings(signal=counts[:, 1], noise=counts[:, 0], model=self.model)
        return fit

    def uncorrected(self, counts: FloatArray, measure: str) -> FloatArray:
        model = MODELS[self.model]
        if self.model == "dual_process":
            model = model._replace(fitter=UNBOUNDED_DUAL_PROCESS)
        return np.asarray(fit_tables(counts, model)._value_of(measure))

    def setting(self, counts: IntArray, unit: str) -> str:
        trials = f"{wording.there_were(counts, unit)}, rated in {counts.shape[-1]} categories."
        model = MODELS[self.model]
        free = "So that its tests hold, the group’s *R* was allowed to fall below 0."
        return apa.sentences(
            f"{trials} {model.title} was used. {model.definitions}",
            free if self.model == "dual_process" else "",
        )


class MetaDDesign(RateDesign):
    """An answer, and confidence in it."""

    padding: Padding
    answer: Answer | None = None

    @property
    def title(self) -> str:
        answers = f", “{self.answer}” answers" if self.answer else ""
        return f"Rating analysis of trials (meta_d{answers})"

    shown = ("meta_d", "meta_d_low", "meta_d_high", "m_ratio", "d_prime", "unstable")

    def analyze(self, counts: IntArray) -> Analysis:
        return fit_meta_d(
            signal=counts[:, 1], noise=counts[:, 0], padding=self.padding, answer=self.answer
        )

    def uncorrected(self, counts: FloatArray, measure: str) -> FloatArray:
        return np.asarray(fit_confidence(counts, 0, self.answer)._value_of(measure))

    def setting(self, counts: IntArray, unit: str) -> str:
        only = f" Only confidence in “{self.answer}” answers was fitted [@maniscalco2014]."
        return (
            f"{wording.there_were(counts, unit)}, with {counts.shape[-1] // 2} levels of "
            "confidence. Metacognitive efficiency is the M-ratio [@fleming2014], here the "
            "average participant’s meta-*d*′ [@maniscalco2012] over their *d*′."
        ) + (only if self.answer else "")


class AreaDesign(RateDesign):
    """Ratings with no model."""

    title = "Rating analysis of trials (area)"
    shown = ("area", "area_low", "area_high")
    sensitivity = "area"

    def analyze(self, counts: IntArray) -> Analysis:
        return auc_from_ratings(signal=counts[:, 1], noise=counts[:, 0])

    def uncorrected(self, counts: FloatArray, measure: str) -> FloatArray:
        return np.asarray(area_of(counts).area)

    def setting(self, counts: IntArray, unit: str) -> str:
        return f"{wording.there_were(counts, unit)}."


_RIVALS: Mapping[str, Design] = {name: RatingDesign(model=name) for name in get_args(RatingModel)}


def rival_designs(design: Design, asked: str = "compare_models()") -> Mapping[str, Design]:
    """The models of the same counts whose likelihoods can be compared."""
    if not isinstance(design, RatingDesign | MetaDDesign | AreaDesign | Type2AreaDesign):
        raise ValueError(f"{asked} is for a study from analyze_ratings().")
    return _RIVALS


def rating_design(model: TrialModel, padding: Padding, answer: Answer | None) -> Design:
    """The design that the three arguments describe."""
    designs = {
        **_RIVALS,
        "meta_d": MetaDDesign(padding=padding, answer=answer),
        "area": AreaDesign(),
        "type_2_area": Type2AreaDesign(),
    }
    design = designs[check.choice(model, "model", designs)]
    if (padding != "if_empty" or answer) and not isinstance(design, MetaDDesign):
        raise ValueError(f'padding and answer are for model="meta_d" only, not model="{model}".')
    return design
