"""Every public name has one entry, and every formula a source, an example and an outside check."""

import inspect
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from sitekit import DOCS

import sdtref as sdt
from sdtref.text import markup
from tests.accuracy.all_cases import CASES
from tests.workloads import COMPUTING, FORMULAS, FUNCTIONS, call

ENTRIES = re.findall(
    r"^::: sdtref\.(\w+)$",
    "\n".join(page.read_text("utf-8") for page in DOCS.rglob("*.md")),
    re.MULTILINE,
)


def test_every_public_name_has_exactly_one_entry():
    public = {name for name in dir(sdt) if callable(getattr(sdt, name)) and name[0] != "_"}
    assert public == set(sdt.__all__) - {"__version__"}
    assert public ^ set(ENTRIES) == set()
    assert sorted(ENTRIES) == sorted(public)


@pytest.mark.parametrize("name", COMPUTING)
def test_entry_has_its_parts_in_order(name):
    text = inspect.getdoc(FUNCTIONS[name])
    parts = ["\n$$\n", "\nParameters\n", "\nExamples\n", "```python", f"sdt.{name}(", "```text"]
    assert re.search(".*".join(map(re.escape, [*parts, "\nReferences\n"])), text, re.DOTALL)
    assert markup.source_keys(FUNCTIONS[name])


@pytest.mark.parametrize("name", FUNCTIONS)
def test_every_parameter_is_explained(name):
    section = inspect.getdoc(FUNCTIONS[name]).split("Parameters\n----------\n")[1].split("\n\n")[0]
    explained = re.findall(r"\w+", " ".join(re.findall(r"^\S.*", section, re.MULTILINE)))
    assert sorted(explained) == sorted(inspect.signature(FUNCTIONS[name]).parameters)


def test_every_formula_is_checked_against_mpmath():
    assert {case.function.__name__ for case in CASES} == set(FORMULAS)
    assert max(case.tolerance for case in CASES) <= 1e-8


@pytest.mark.parametrize("name", [name for name in COMPUTING if name not in FORMULAS])
def test_every_analysis_gives_numbers_for_ordinary_data(name):
    shown = repr(call(name, 3, np.random.default_rng(0))())
    assert re.search(r"\d", shown)
    assert not re.search(r"\bnan\b", shown)


@pytest.mark.parametrize("name", FUNCTIONS)
def test_arguments_follow_the_conventions(name):
    parameters = inspect.signature(FUNCTIONS[name]).parameters
    if "hit_rate" in parameters:
        assert list(parameters)[:2] == ["hit_rate", "fa_rate"]
    counts = ["hits", "misses", "false_alarms", "correct_rejections", "signal", "noise"]
    for key in {*counts, "n_signal", "n_noise", "n_trials", "rule", "correction", "rng"} & {
        *parameters
    }:
        assert parameters[key].kind is inspect.Parameter.KEYWORD_ONLY, key


def test_importing_loads_nothing_heavy():
    code = "import sys, sdtref; sdtref.d_prime, sdtref.yes_no; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"scipy.stats", "scipy.optimize", "narwhals", "matplotlib", "pandas"} & {*loaded}


def test_no_test_module_imports_another():
    modules = list(Path(__file__).parent.rglob("*.py"))
    imports = re.compile(r"(?m)^\s*(?:from|import) tests\b.*\btest_")
    assert len(modules) > 100
    assert [path.name for path in modules if imports.search(path.read_text("utf-8"))] == []
