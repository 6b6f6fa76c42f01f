"""Lazy packages name their exports twice, for type checkers and for run time. The two must agree."""

import ast
import importlib
import subprocess
import sys
from pathlib import Path

import pytest


@pytest.mark.parametrize("name", ["toolglass", "toolglass.builtin"])
def test_every_export_loads_and_is_typed(name):
    package = importlib.import_module(name)
    tree = ast.parse(Path(package.__file__).read_text(encoding="utf-8"))
    typed = {alias.asname for node in ast.walk(tree) if isinstance(node, ast.ImportFrom) for alias in node.names}

    assert sorted(typed - {None}) == package.__all__
    assert not any(isinstance(getattr(package, export), type(package)) for export in package.__all__)


def test_importing_loads_no_heavy_library():
    code = "import sys; from toolglass import Agent, tool; from toolglass.builtin import calculate; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout.split()

    assert not {"aiohttp", "pydantic", "jsonschema", "numpy", "click"} & set(loaded)
