"""Every test gets a home of its own, no keys, and outside services that point at a closed loopback port."""

import os
from contextlib import ExitStack
from importlib.util import find_spec

import pytest
from hypothesis import settings
from support.loopback import closed_port
from support.model_server import ModelServer
from support.services import Services

from toolglass.core import fetch, secrets
from toolglass.core.secrets import is_secret_name, rescan_environment

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=150, database=None)
settings.load_profile("seeded")

OUTSIDE_SERVICES = ["GEOCODING", "FORECAST", "RATES", "WIKIPEDIA", "SEARXNG", "TAVILY", "BOCHA"]
OUTSIDE_ADDRESSES = ["HF_ENDPOINT", *(f"TOOLGLASS_{name}_URL" for name in OUTSIDE_SERVICES)]


def pytest_addoption(parser):
    parser.addoption("--no-skips", action="store_true", help="count a skipped test as a failure")


def pytest_sessionfinish(session):
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if session.config.getoption("--no-skips") and reporter and reporter.stats.get("skipped"):
        session.exitstatus = pytest.ExitCode.TESTS_FAILED


@pytest.fixture(autouse=True)
def isolated(monkeypatch, tmp_path_factory):
    for name in list(os.environ):
        if is_secret_name(name) or (name.startswith("TOOLGLASS_") and not name.startswith("TOOLGLASS_TEST_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("TOOLGLASS_HOME", str(tmp_path_factory.mktemp("home")))
    nowhere = f"http://127.0.0.1:{closed_port()}"
    for name in OUTSIDE_ADDRESSES:
        monkeypatch.setenv(name, nowhere)
    # The machine's own language must not decide what a test reads.
    monkeypatch.setattr("locale.getlocale", lambda *_: ("en_US", "UTF-8"))
    fetch._cache.clear()
    rescan_environment()
    earlier = set(secrets._living)
    yield
    # Otherwise this test's keys are masked in later tests, until the collector happens to run.
    with secrets._lock:
        secrets._living.intersection_update(earlier)
        secrets._spellings.cache_clear()


@pytest.fixture
def ocr():
    if not find_spec("onnxruntime"):  # importorskip would load it before its telemetry is switched off
        pytest.skip("ONNX Runtime is not installed; it has no build for Python 3.15")


@pytest.fixture
def server():
    with ModelServer() as running:
        yield running


@pytest.fixture
def services(monkeypatch):
    with Services() as running:
        for name, value in running.environment.items():
            monkeypatch.setenv(name, value)
        yield running


@pytest.fixture
def serve(server):
    """Starts the web application, on the scripted model unless another is given."""
    from support.site import RunningSite

    with ExitStack() as running:
        yield lambda model=None, **config: running.enter_context(RunningSite(model or server.model(), **config))
