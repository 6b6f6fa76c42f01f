"""Public test data, which is kept outside the project."""

import os
from pathlib import Path

import pytest

PROJECT = Path(__file__).parents[2]
_DATA = Path(os.environ.get("TOOLGLASS_TEST_DATA", PROJECT.parent / "shared" / "data"))


def data_folder(name):
    """A folder of the test data. Skips the test where it is absent."""
    if not (_DATA / name).exists():
        pytest.skip(f"the test data folder {name} is absent; set TOOLGLASS_TEST_DATA", allow_module_level=True)
    return _DATA / name
