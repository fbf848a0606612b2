"""docs/api.md is whole and true, and the examples in docstrings run."""

import doctest
import inspect
import re
from pathlib import Path

import numpy as np
import pytest

import eigenregions as er
from tests.pretrained import need_dinov2

PAGE = (Path(__file__).parents[3] / "docs/api.md").read_text("utf-8")
NAMES = [name for name in er.__all__ if not name.startswith("_")]


def signature(function):
    found = inspect.signature(function)
    bare = [p.replace(annotation=p.empty) for p in found.parameters.values() if p.name != "self"]
    return str(inspect.Signature(bare)).replace("'", '"')


def test_the_reference_gives_every_public_name_with_its_signature():
    expected = []
    for name in NAMES:
        public = getattr(er, name)
        if inspect.isfunction(public):
            expected.append(f"`{name}{signature(public)}`")
            continue
        expected.append(f"`{name}{signature(public)}`" if f"`{name}(" in PAGE else f"`{name}`")
        for method, function in vars(public).items():
            if inspect.isfunction(function) and method[0] != "_" and ".api." in public.__module__:
                expected.append(f"`{name}.{method}{signature(function)}`")
    assert [entry for entry in expected if entry not in PAGE] == []


def test_the_reference_gives_nothing_that_is_gone():
    listed = re.findall(r"^\| `(\w+)(?:\.(\w+))?\(", PAGE, re.M)
    assert len(listed) > 30
    for name, method in listed:
        assert name in NAMES
        assert not method or hasattr(getattr(er, name), method)


def test_the_references_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    exec("".join(re.findall(r"^```python\n(.*?)^```", PAGE, re.M | re.S)), defined := {})
    assert set(defined["scores"]["segmenter"]) == {"human", "kmeans", "mine"}


@pytest.mark.parametrize("name", NAMES)
def test_a_docstrings_example_runs(name, request, tmp_path, monkeypatch):
    public = getattr(er, name)
    tests = [t for t in doctest.DocTestFinder().find(public, name, globs={}) if t.examples]
    assert tests or inspect.isclass(public), "a public function needs an example"
    if name == "Audit":
        need_dinov2()
    monkeypatch.chdir(tmp_path)
    for test in tests:
        test.globs |= {"er": er, "np": np}
        if ">>> workspace =" not in test.docstring and "workspace." in test.docstring:
            test.globs["workspace"] = request.getfixturevalue("library")
        assert doctest.DocTestRunner().run(test).failed == 0
