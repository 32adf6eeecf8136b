"""Every public name is documented, and the examples in the docstrings run."""

import doctest
import inspect
import re
import shutil
from importlib import import_module
from pathlib import Path

import matplotlib.pyplot as plt
import pytest

import howmanyk

EXAMPLES = Path(__file__).parents[1] / "examples"
PACKAGE = Path(howmanyk.__file__).parent
MODULES = [
    ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(".__init__")
    for path in sorted(PACKAGE.rglob("*.py"))
    if ">>> " in path.read_text("utf-8")
]
PUBLIC = {name: getattr(howmanyk, name) for name in howmanyk.__all__}
CLASSES = {name: value for name, value in PUBLIC.items() if inspect.isclass(value)}
METHODS = {
    f"{owner}.{name}": method
    for owner, cls in CLASSES.items()
    for name, method in inspect.getmembers(cls, lambda member: inspect.isfunction(member) or inspect.ismethod(member))
    if name in vars(cls) and not name.startswith("_") and method.__module__.startswith("howmanyk")
}
FUNCTIONS = {name: value for name, value in PUBLIC.items() if name not in CLASSES}
CALLED = FUNCTIONS | METHODS | {"AutoCluster": howmanyk.AutoCluster}


def section(value, heading):
    """The text under a numpydoc heading, or nothing. A docstring that is only inherited does not count."""
    found = re.search(rf"^{heading}\n-+\n(.*?)(?=^\w+\n-+$|\Z)", inspect.cleandoc(value.__doc__ or ""), re.M | re.S)
    return found[1] if found else ""


@pytest.mark.parametrize("module", MODULES)
def test_the_examples_of_a_module_run(module, tmp_path, monkeypatch):
    shutil.copytree(EXAMPLES, tmp_path / "examples")
    monkeypatch.chdir(tmp_path)
    plt.switch_backend("agg")
    try:
        failed, attempted = doctest.testmod(import_module(module), verbose=False, optionflags=doctest.ELLIPSIS)
    finally:
        plt.close("all")
    assert attempted > 0
    assert failed == 0


@pytest.mark.parametrize("name", PUBLIC)
def test_a_public_name_has_an_example(name):
    assert ">>> " in section(PUBLIC[name], "Examples")


@pytest.mark.parametrize("name", CALLED)
def test_every_parameter_is_listed(name):
    entries = re.findall(r"^\S[^:\n]*", section(CALLED[name], "Parameters"), re.M)
    listed = set(re.findall(r"\w+", " ".join(entries)))
    assert listed == set(inspect.signature(CALLED[name]).parameters) - {"self"}


@pytest.mark.parametrize("name", CLASSES)
def test_a_class_lists_its_attributes(name):
    assert section(CLASSES[name], "Attributes")
