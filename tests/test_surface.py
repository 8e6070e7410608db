"""Tab completion and `help()` show what the reference documents, and nothing else."""

import inspect
import pydoc
import re

import numpy as np
import pytest
from sitekit import DOCS

import sdtref as sdt
from tests.batches import BATCHES
from tests.groups.simulated import trials, yes_no
from tests.workloads import call

PAGES = "\n".join(page.read_text("utf-8") for page in DOCS.rglob("*.md"))
ONE = BATCHES["yes_no"][0]
STUDY = yes_no(trials(), by="a")
TEST = STUDY.compare(within="a")
RESULTS = {
    **BATCHES,
    "interval": ONE.confidence_interval(),
    "test": ONE.test(),
    "equivalence_test": ONE.equivalence_test(1),
    "methods": ONE.methods(),
    "roc": BATCHES["auc"].roc,
    "study": STUDY,
    "group_test": TEST,
    "bayes_factor": TEST.bayes_factor(prior_sd=0.3),
    "by_correction": TEST.by_correction(),
    "anova": STUDY.anova(within="a"),
    "hierarchical": STUDY.hierarchical(),
    **{
        name: call(name, 4, np.random.default_rng(1))()
        for name in ("analyze_readers", "analyze_lineups")
    },
}


def documented(kind):
    """The attributes in a class's entry, and the members that its page lists."""
    section = (inspect.getdoc(kind) or "").partition("Attributes\n----------\n")[2]
    listed = re.findall(r"^\w.*", section.partition("\n\n")[0], re.MULTILINE)
    listed += re.findall(
        rf"::: sdtref\.{kind.__name__}\n +options:\n(?: +inherited.*\n)? +members:\s*\[([^]]*)",
        PAGES,
    )
    return set(re.findall(r"\w+", " ".join(listed)))


@pytest.mark.parametrize("result", RESULTS.values(), ids=RESULTS)
def test_public_names_are_the_documented_ones(result):
    entries = [kind for kind in type(result).__mro__ if kind.__name__ in sdt.__all__]
    public = {name for name in dir(result) if not name.startswith("_")}
    assert public == set().union(*map(documented, entries))


@pytest.mark.parametrize("name", [name for name in sdt.__all__ if name != "__version__"])
def test_help_has_no_citation_keys_or_site_links(name):
    assert not re.findall(r"@[a-z]+\d{4}|\]\[sdtref", inspect.getdoc(getattr(sdt, name)))


@pytest.mark.parametrize("name", [name for name in sdt.__all__ if name != "__version__"])
def test_a_signature_does_not_spell_out_modules(name):
    public = getattr(sdt, name)
    methods = [f for n, f in inspect.getmembers(public, inspect.isfunction) if n[0] != "_"]
    for function in methods if inspect.isclass(public) else [public]:
        assert not re.search(r"numpy\.|sdtref\.", str(inspect.signature(function)))


def test_help_gives_sources_in_full():
    shown = pydoc.render_doc(sdt.d_prime, renderer=pydoc.plaintext)
    assert "Macmillan and Creelman (2005), eq. 1.5" in shown
    assert "Green, D. M., & Swets, J. A. (1966). Signal detection theory and psychophysics" in shown


@pytest.mark.parametrize("batch", BATCHES.values(), ids=BATCHES)
def test_a_method_comes_back_under_its_own_name(batch):
    one, other = batch[0], batch[1]
    for method in one._measure().methods:
        results = [
            one.confidence_interval(method=method),
            one.test(0.4, method=method),
            one.test(0.4, method=method, alternative="greater"),
            sdt.compare_observers(one, other, paired=False, method=method, alternative="less"),
            sdt.compare_several(batch, paired=False, method=method),
        ]
        assert {result.method for result in results} == {method}


@pytest.mark.parametrize("batch", BATCHES.values(), ids=BATCHES)
def test_each_measure_with_an_interval_has_its_standard_error_as_an_attribute(batch):
    names = {f"{measure.name}_se" for measure in batch._measures if measure.methods}
    assert names <= documented(type(batch))
