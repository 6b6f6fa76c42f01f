"""Editors, documentation tools and `create_autospec` read signatures, which evaluates their annotations."""

import inspect
from importlib import import_module

import pytest


@pytest.mark.parametrize("package", ["toolglass", "toolglass.bridges.mcp", "toolglass.builtin", "toolglass.evals"])
def test_public_signatures_can_be_read(package):
    module = import_module(package)
    public = [getattr(module, name) for name in module.__all__]
    members = [member for kind in filter(inspect.isclass, public) for member in vars(kind).values()]

    assert [inspect.signature(function) for function in filter(inspect.isfunction, public + members)]
