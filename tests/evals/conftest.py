import textwrap

import pytest

from toolglass.evals import load_suite


@pytest.fixture
def suite_of(tmp_path):
    def load(text, encoding="utf-8"):
        path = tmp_path / "suite.yaml"
        path.write_bytes(textwrap.dedent(text).encode(encoding))
        return load_suite(path)

    return load
