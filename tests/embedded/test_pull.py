"""Each pull is a process of its own, since the hub's client reads its address once."""

import os
import subprocess
import sys

import pytest

from toolglass import ConfigError, Model
from toolglass.models.embedded.catalog import models_folder

gguf = pytest.importorskip("gguf")
from support.hub import HEADS, WIDTH, Hub, tiny_model_files, tiny_weights  # noqa: E402

QWEN, SMOL = "Qwen/Qwen3-1.7B-GGUF", "HuggingFaceTB/SmolLM2-1.7B-Instruct"
QWEN_FILE = f"{QWEN}/Qwen3-1.7B-Q8_0.gguf"
PULL = """
from toolglass import ModelError
from toolglass.models.embedded.catalog import candidates
from toolglass.models.embedded.pull import pull
stages = {}
try:
    print(pull(candidates("local"), lambda stage, *_: stages.setdefault(stage)).name, *stages)
except ModelError as error:
    print(error)
"""


@pytest.fixture
def hub(monkeypatch):
    with Hub() as running:
        monkeypatch.setenv("HF_ENDPOINT", running.origin)
        yield running


def pull():
    environment = os.environ | {"HF_HOME": str(models_folder().parent / "hub"), "HF_HUB_DISABLE_TELEMETRY": "1"}
    return subprocess.run([sys.executable, "-c", PULL], env=environment, capture_output=True, text=True, check=True)


def kept():
    return sorted(file.name for file in models_folder().iterdir() if file.name != ".lock")


def test_a_refused_model_gives_way_to_the_next_which_is_converted(hub):
    hub.refused.add(QWEN)
    hub.files = {f"{SMOL}/{name}": content for name, content in tiny_model_files().items()}
    done = pull()
    assert (done.stdout, done.stderr) == ("SmolLM2-1.7B-Instruct-Q4_0 downloading converting\n", "")
    assert kept() == ["SmolLM2-1.7B-Instruct-Q4_0.gguf"]


def test_a_broken_download_leaves_nothing_and_the_next_one_is_kept(hub):
    hub.files[QWEN_FILE] = b"weights" * 1000
    hub.broken.add(QWEN_FILE)
    assert "Cannot fetch" in pull().stdout
    assert kept() == []

    hub.broken.clear()
    (models_folder() / ".partial").mkdir()
    (models_folder() / ".partial" / "Qwen3-1.7B-Q8_0.gguf").write_bytes(b"left by a killed process")
    pull()
    assert kept() == ["Qwen3-1.7B-Q8_0.gguf"]
    assert (models_folder() / kept()[0]).read_bytes() == hub.files[QWEN_FILE]

    hub.close()
    assert pull().stdout == "Qwen3-1.7B-Q8_0\n"


def test_an_unreachable_hub_is_explained():
    said = pull().stdout
    assert all(advice in said for advice in ("HF_ENDPOINT", "toolglass model pull", "local:PATH.gguf"))


@pytest.mark.parametrize("name", ["local:missing.gguf", "local:../../x.gguf", "local:owner/repo"])
def test_a_name_that_means_no_file_is_refused_at_once(name):
    with pytest.raises(ConfigError, match="no model file"):
        Model(name)


def test_conversion_keeps_the_weights_and_interleaves_the_rotary_rows(tiny_model):
    stored = {t.name: gguf.dequantize(t.data, t.tensor_type) for t in gguf.GGUFReader(tiny_model).tensors}
    given, half = tiny_weights(), WIDTH // HEADS // 2
    assert (stored["output_norm.weight"] == given["model.norm.weight"]).all()
    values, queries = (given[f"model.layers.0.self_attn.{name}_proj.weight"] for name in "vq")
    assert stored["blk.0.attn_v.weight"] == pytest.approx(values, abs=0.04)
    assert stored["blk.0.attn_q.weight"][:4] == pytest.approx(queries[[0, half, 1, half + 1]], abs=0.04)
