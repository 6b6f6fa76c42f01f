"""Install a wheel, and from a git URL, with no extras. Then use each from another folder, as a new user would."""

import json
import os
import re
import subprocess
import sys
import tempfile
import urllib.request
from pathlib import Path

PROJECT = Path(__file__).resolve().parents[1]
sys.path.insert(0, str(PROJECT / "tests"))

from support.model_server import ModelServer, one_round  # noqa: E402


def check(source, folder, model_url):
    subprocess.run([sys.executable, "-m", "venv", folder / "venv"], check=True)
    programs = folder / "venv" / ("Scripts" if os.name == "nt" else "bin")
    subprocess.run([programs / "pip", "install", "--quiet", source], check=True)
    settings = {"TOOLGLASS_HOME": str(folder), "TOOLGLASS_BASE_URL": model_url, "TOOLGLASS_MODEL": "scripted"}
    place = {"cwd": folder, "env": os.environ | settings, "text": True}

    def toolglass(*arguments):
        return subprocess.run([programs / "toolglass", *arguments], capture_output=True, **place)

    assert "83810205" in json.loads(toolglass("compare", "12345 * 6789?", "--json").stdout)["react"]["answer"]
    assert "research" in toolglass("skills", "list").stdout
    assert json.loads(toolglass("eval", "basic", "--limit", "2", "--json").stdout)["total"] == 2
    assert 'pip install ".[local]"' in toolglass("model", "pull").stderr

    command = [programs / "toolglass", "serve", "--port", "0", "--no-browser"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, **place) as server:
        try:
            origin = re.search(r"http://[\d.:]+", server.stdout.readline())[0]
            direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            for path in ("/", "/static/main.js", "/static/run.css", "/api/health", "/api/tools"):
                assert direct.open(origin + path).read()
        finally:
            server.terminate()
    print(f"works: {source}")


with tempfile.TemporaryDirectory() as scratch, ModelServer() as model:
    model.otherwise = one_round("calculate", {"expression": "12345 * 6789"})
    subprocess.run([sys.executable, "-m", "pip", "wheel", "--quiet", "--no-deps", "-w", scratch, PROJECT], check=True)
    [wheel] = Path(scratch).glob("*.whl")
    for number, source in enumerate([wheel, f"git+{PROJECT.as_uri()}"]):
        check(source, Path(scratch) / str(number), model.url)
