"""Measure toolglass beside its peers. From the checkout: python -m benchmarks.peers"""

import argparse
import os
import platform
import sys
import time
from contextlib import ExitStack
from datetime import date
from functools import cache
from pathlib import Path

from platformdirs import user_cache_path

from . import report
from .environments import FLOOR, OURS, REQUIREMENTS, ContenderError, Environment, Worker
from .mock_model import ROOT, serving
from .rows import ROWS, Row, Subject
from .work import Script


def _options() -> argparse.Namespace:
    parser = argparse.ArgumentParser(prog="python -m benchmarks.peers", description=__doc__)
    add = parser.add_argument
    add("--rows", nargs="+", choices=ROWS, default=list(ROWS), metavar="ROW", help=", ".join(ROWS))
    names = list(REQUIREMENTS)
    add("--contenders", nargs="+", choices=names, default=names, metavar="NAME", help=", ".join(names))
    add("--quick", action="store_true", help="one small sample of each, to check the set-up")
    add("--table", type=Path, help="write the Markdown here as well as to stdout")
    add("--chart", type=Path, help="where to write the chart (default for a full run: docs/images/peers.svg)")
    add("--environments", type=Path, default=user_cache_path("toolglass-benchmarks"), help="default: %(default)s")
    add("--source", type=Path, default=ROOT, help="the toolglass checkout or wheel to install (default: this one)")
    return parser.parse_args()


def _subject(environment: Environment, base_url: str, quick: bool, processes: ExitStack) -> Subject:
    @cache
    def worker() -> Worker:
        started = processes.enter_context(environment.worker(base_url))
        for way in ("whole", "streamed"):
            started.order(Script(), way, runs=1 if quick else 10)
        return started

    return Subject(environment, base_url, worker, quick)


def _measure(row: Row, subjects: dict[str, Subject], quick: bool) -> report.Samples:
    """The contenders take turns, and each pass begins with another, so that a slow spell falls on all alike."""
    samples: dict[str, list[float]] = {name: [] for name in subjects}
    order = list(subjects)
    for taken in range(1 if quick else row.samples):
        for name in list(order):
            if name not in (OURS, FLOOR) and taken >= (row.peer_samples or row.samples):
                continue
            try:
                samples[name].append(row.sample(subjects[name]))
            except ContenderError as error:
                print(f"{name} failed:\n{error}", file=sys.stderr)
                samples[name].clear()
                order.remove(name)
        order = order[1:] + order[:1]
    return samples


def _setting(environments: list[Environment], load: float | None) -> str:
    versions = []
    for environment in environments:
        installed = environment.versions()
        package = (REQUIREMENTS[environment.name] or [OURS])[0].partition("==")[0].partition("[")[0]
        versions.append(f"{package} {installed[package]} ({len(installed)} packages)")
    machine = f"{platform.system()} {platform.machine()}, {os.cpu_count()} cores"
    machine += "" if load is None else f", load average {load:.1f} at the start"
    return f"Measured on {date.today()}: Python {platform.python_version()}, {machine}.\n{', '.join(versions)}."


def main() -> int:
    options = _options()
    load = os.getloadavg()[0] if hasattr(os, "getloadavg") else None
    chosen = [name for name in REQUIREMENTS if name in options.contenders]
    environments = [Environment(name, options.environments.resolve() / name) for name in chosen]
    for environment in environments:
        environment.install(options.source.resolve())

    results: dict[Row, report.Samples] = {}
    with serving() as base_url, ExitStack() as processes:
        subjects = {each.name: _subject(each, base_url, options.quick, processes) for each in environments}
        for name in options.rows:
            began, row = time.monotonic(), ROWS[name]
            results[row] = _measure(row, subjects, options.quick)
            print(f"{name} ({time.monotonic() - began:.0f} s): {report.verdict(row, results[row])}", file=sys.stderr)

    narrowed = ["--quick"] if options.quick else []
    narrowed += ["--rows", *options.rows] if len(results) < len(ROWS) else []
    narrowed += ["--contenders", *chosen] if len(chosen) < len(REQUIREMENTS) else []
    chart = options.chart or (None if narrowed else ROOT / "docs/images/peers.svg")
    setting = _setting(environments, load)
    if options.quick:
        setting = f"**A quick run only checks the set-up: it has 10 streams for 200, and one sample.** {setting}"
    command = " ".join(["python -m benchmarks.peers", *narrowed])
    table = report.markdown(results, setting, command, f"{chart.parent.name}/{chart.name}" if chart else None)
    for path, text in ((chart, report.svg(results)), (options.table, table)):
        if path:
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(text, encoding="utf-8")
    print(table)
    return 0 if all(all(samples.values()) for samples in results.values()) else 1


if __name__ == "__main__":
    sys.exit(main())
