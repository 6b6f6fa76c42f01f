"""Give a model one whole task for each bundled skill, and check the outcome.

    python benchmarks/skills_on_model.py [--model local] [--base-url URL] [--pin] [--out FOLDER] [SKILL ...]

Each task has a temporary workspace. Research runs against a made-up site on loopback, so the answer cannot come from
memory. Changes to workspace files are approved; of commands, only one that runs the tests.
"""

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

from toolglass import Agent, Model, ModelError, Run


class Task(NamedTuple):
    question: str
    prepare: Callable[[Path], object]
    check: Callable[[Run, Path], dict[str, bool]]


def says(text, *figures):
    return all(re.search(rf"(?<![\d.]){re.escape(figure)}(?!\.?\d*[1-9])", text.replace(",", "")) for figure in figures)


def prepare_sales(folder):
    rows = ["日期,地区,销售额", "2025-01-05,华东,1200.50", "2025-01-09,华南,800", "2025-02-11,华东,2300"]
    rows += ["2025-02-17,华北,640.25", "2025-03-02,华南,1150", "2025-03-20,华北,310"]
    (folder / "sales.csv").write_text("\n".join(rows), encoding="gbk")


def check_sales(run, folder):
    return {"totals": says(run.answer, "3500.5", "1950", "950.25"), "chart": (folder / "chart.png").is_file()}


TEST = """import unittest

from stats import mean


class MeanTest(unittest.TestCase):
    def test_mean(self):
        self.assertEqual(mean([1, 2]), 1.5)
"""


def prepare_bug(folder):
    (folder / "stats.py").write_text("def mean(values):\n    return sum(values) // len(values)\n")
    (folder / "test_stats.py").write_text(TEST)


def check_bug(run, folder):
    done = subprocess.run([sys.executable, "-m", "unittest"], cwd=folder, capture_output=True, timeout=60)
    return {"tests pass": done.returncode == 0, "test unchanged": (folder / "test_stats.py").read_text() == TEST}


def prepare_report(folder):
    from matplotlib import rc_context
    from matplotlib.backends.backend_pdf import PdfPages
    from matplotlib.figure import Figure

    pages = [
        "Library report\nVisits rose to 48200 this year.\nThe rise came from longer opening hours.",
        "Plans\nThe roof leaks and must be repaired by June.\nThe repair will cost 7350 dollars.",
    ]
    with rc_context({"pdf.fonttype": 42}), PdfPages(folder / "report.pdf") as pdf:
        for text in pages:
            figure = Figure()
            figure.text(0.1, 0.7, text)
            pdf.savefig(figure)


def check_report(run, folder):
    import docx

    path = folder / "summary.docx"
    text = "\n".join(docx.Document(path).element.xpath("//w:t/text()")) if path.is_file() else ""
    return {"Word file": bool(text), "both figures": says(text, "48200", "7350")}


def prepare_receipt(folder):
    from PIL import Image, ImageDraw

    image = Image.new("RGB", (800, 400), "white")
    ImageDraw.Draw(image).text((60, 50), "Tea 12.40\nCake 25.35\nTOTAL 37.75", "black", font_size=64, spacing=36)
    image.save(folder / "receipt.png")


def check_receipt(run, folder):
    from PIL import Image

    copy = None
    if (folder / "small.jpg").is_file():
        with Image.open(folder / "small.jpg") as image:
            copy = image.format, image.size
    return {"total": says(run.answer, "37.75"), "copy": copy == ("JPEG", (400, 200))}


def check_research(run, folder):
    return {"length": says(run.answer, "1742"), "source cited": f"{site_address()}/bridge" in run.answer}


TASKS = {
    "research": Task("How long is the Quillon Bridge? Cite your source.", lambda _: None, check_research),
    "programming": Task("The test in test_stats.py fails. Fix the bug in stats.py.", prepare_bug, check_bug),
    "data-analysis": Task("按地区汇总 sales.csv 的销售额，并把柱状图保存为 chart.png。", prepare_sales, check_sales),
    "documents": Task("Summarise report.pdf, with its figures, into summary.docx.", prepare_report, check_report),
    "images": Task(
        "What is the total on receipt.png? Also save a copy 400 pixels wide as small.jpg.",
        prepare_receipt,
        check_receipt,
    ),
}


def site_address():
    return os.environ["TOOLGLASS_SEARXNG_URL"]


class Site(BaseHTTPRequestHandler):
    """A search engine, a Wikipedia and one page. Only the page has the figure."""

    def do_GET(self):
        title, url, lead = "Quillon Bridge", f"{site_address()}/bridge", "A road bridge. This page gives its length."
        article = {"title": title, "index": 1, "fullurl": url, "extract": lead}
        replies = {
            "/search": {"results": [{"title": title, "url": url, "content": lead}]},
            "/w/api.php": {"batchcomplete": True, "query": {"pages": [article]}},
        }
        reply = replies.get(self.path.partition("?")[0])
        page = f"<html><title>{title}</title><body><p>The Quillon Bridge is 1742 metres long.</p></body></html>"
        self.send_response(200)
        self.send_header("Content-Type", "application/json" if reply else "text/html")
        self.end_headers()
        self.wfile.write((json.dumps(reply) if reply else page).encode())

    def log_message(self, *_):
        pass


@contextmanager
def made_up_web():
    with ThreadingHTTPServer(("127.0.0.1", 0), Site) as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        host = f"127.0.0.1:{server.server_port}"
        settings = {f"TOOLGLASS_{name}_URL": f"http://{host}" for name in ("SEARXNG", "WIKIPEDIA")}
        settings |= {"TOOLGLASS_SEARCH_PROVIDER": "searxng", "TOOLGLASS_WEB_ALLOW": host, "TOOLGLASS_IMAGE_URL": ""}
        settings["PATH"] = os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]])
        try:
            with patch.dict(os.environ, settings):
                yield
        finally:
            server.shutdown()


def review(call):
    if call.name == "fetch_page" and not call.arguments["url"].startswith(f"{site_address()}/"):
        return "only addresses from the search results can be read here"
    runs_tests = r"(python3? -m )?(pytest|unittest)( -[xqv]+| test_stats(\.py)?)*"
    if call.name == "run_command" and not re.fullmatch(runs_tests, call.arguments["command"].strip()):
        return "only `python -m unittest` may be run here"
    return True


def attempt(skill, model, folder, *, pin=False, timeout=None):
    """The run, and what was and was not achieved."""
    task = TASKS[skill]
    task.prepare(folder)
    with made_up_web():
        agent = Agent(model, skills=skill, workspace=folder, pin_skills=pin, review=review, approve=lambda _: True)
        try:
            run = agent.run(task.question, timeout=timeout)
        except ModelError as error:
            if error.run is None:
                raise
            run = error.run
        return run, task.check(run, folder)


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("skills", nargs="*", metavar="SKILL", help=f"default: {' '.join(TASKS)}")
    parser.add_argument("--model")
    parser.add_argument("--base-url")
    parser.add_argument("--pin", action="store_true", help="make the skill active from the start")
    parser.add_argument("--timeout", type=float, default=300, help="seconds for each task (default: 300)")
    parser.add_argument("--out", type=Path, help="a folder for each run's JSON")
    options = parser.parse_args()
    if unknown := set(options.skills) - TASKS.keys():
        parser.error(f"there is no task for {min(unknown)}")
    model = Model(options.model, base_url=options.base_url, temperature=0, max_tokens=500)
    print("| Skill | Outcome | Calls (! failed) | Ended | Seconds |\n|---|---|---|---|---|")
    for skill in options.skills or TASKS:
        with tempfile.TemporaryDirectory() as folder:
            run, checks = attempt(skill, model, Path(folder), pin=options.pin, timeout=options.timeout)
        missed = ", ".join(name for name, passed in checks.items() if not passed)
        calls = ", ".join(step.tool + "!" * (not step.ok) for step in run.steps if step.kind == "observation")
        cells = [skill, f"missed: {missed}" if missed else "done", calls or "none", run.error_kind or run.stop_reason]
        print(f"| {' | '.join(cells)} | {run.duration:.0f} |", flush=True)
        if options.out:
            options.out.mkdir(parents=True, exist_ok=True)
            (options.out / f"{skill}.json").write_text(run.to_json(), encoding="utf-8")


if __name__ == "__main__":
    main()
