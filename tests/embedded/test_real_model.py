import os
from pathlib import Path

import pytest

from toolglass import Agent
from toolglass.builtin import basic
from toolglass.models.embedded.catalog import candidates


@pytest.fixture
def weights(monkeypatch):
    pytest.importorskip("xllamacpp")
    if named := os.environ.get("TOOLGLASS_TEST_MODEL"):
        return Path(named)
    with monkeypatch.context() as outside:
        outside.delenv("TOOLGLASS_HOME")
        found = [choice.path for choice in candidates("local") if choice.path.is_file()]
    return found[0] if found else pytest.skip("no model: run `toolglass model pull`, or set TOOLGLASS_TEST_MODEL")


def test_the_real_model_calculates_and_answers(weights):
    run = Agent(f"local:{weights}", basic()).run("请计算 12345 × 6789 等于多少？")
    assert [action.tool for action in run.actions] == ["calculate"]
    assert run.stop_reason == "answered"
    assert "83810205" in run.answer
