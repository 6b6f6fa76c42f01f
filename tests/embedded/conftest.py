import pytest

from toolglass.models.embedded import engine


@pytest.fixture(autouse=True)
def engines_stopped():
    yield
    while engine._engines:
        engine._engines.popitem()[1].stop()


@pytest.fixture(scope="session")
def tiny_model(tmp_path_factory):
    """A real GGUF file of random weights: the engine runs it at once, and it writes nonsense."""
    pytest.importorskip("xllamacpp")
    from support.hub import tiny_model_files

    from toolglass.models.embedded.convert import convert

    folder = tmp_path_factory.mktemp("模型")
    for name, content in tiny_model_files().items():
        (folder / name).write_bytes(content)
    convert({file.name: file for file in folder.iterdir()}, folder / "tiny.gguf", lambda *_: None)
    return folder / "tiny.gguf"
