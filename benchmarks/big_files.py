"""Time and peak memory for a large CSV file and a long PDF. Linux and macOS.

Usage: python benchmarks/big_files.py [MEGABYTES]
"""

import random
import resource
import subprocess
import sys
import tempfile
import time
from decimal import Decimal
from pathlib import Path

CITIES = ["北京", "上海", "深圳", "成都", "Boston", "Berlin"]
QUERY = "SELECT city, sum(amount) FROM 'big.csv' GROUP BY ROLLUP (city) ORDER BY city NULLS LAST"


def write_csv(path: Path, megabytes: int) -> tuple[int, Decimal]:
    """Returns the number of rows and the exact total."""
    chance = random.Random(1)
    cents = [chance.randrange(1_000_000) for _ in range(50_000)]
    tails = [
        f"{n:05},{chance.choice(CITIES)},2024-{n % 12 + 1:02}-{n % 28 + 1:02},{n % 50},{c // 100}.{c % 100:02}\n"
        for n, c in enumerate(cents)
    ]
    blocks = 0
    with path.open("wb") as file:
        file.write(b"id,city,day,quantity,amount\n")
        while file.tell() < megabytes * 1_000_000:
            prefix = str(1101011990000 + blocks)
            file.write((prefix + prefix.join(tails)).encode())
            blocks += 1
    return blocks * len(tails), Decimal(sum(cents) * blocks) / 100


def write_pdf(path: Path, pages: int) -> None:
    import matplotlib
    from matplotlib.backends.backend_pdf import PdfPages
    from matplotlib.figure import Figure

    with matplotlib.rc_context({"pdf.use14corefonts": True, "font.weight": "medium"}), PdfPages(path) as document:
        figure = Figure(figsize=(8.3, 11.7))
        text = figure.text(0.1, 0.1, "")
        for page in range(1, pages + 1):
            text.set_text("\n".join(f"Page {page}, line {line}: of no consequence whatever." for line in range(45)))
            document.savefig(figure)


def measure(job: str, folder: str) -> None:
    """Runs in a process of its own, so that the peak is this job's. Imports are part of the time."""
    started = time.perf_counter()
    from toolglass.builtin.data_kit import data
    from toolglass.builtin.files_kit import files

    def report(label: str, detail: str) -> None:
        nonlocal started
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (1e6 if sys.platform == "darwin" else 1e3)
        if (status := Path("/proc/self/status")).exists():  # on Linux, ru_maxrss starts from the parent's peak
            peak = int(status.read_text().split("VmHWM:")[1].split()[0]) / 1e3
        print(f"{label}: {time.perf_counter() - started:.2f} s, peak {peak:.0f} MB; {detail}", flush=True)
        started = time.perf_counter()

    if job == "pdf":
        report("page 400 of 500", files(folder)["read_file"]("long.pdf", page=400).splitlines()[1])
        return
    kit = data(folder)
    for label in ("first query", "second query"):
        report(label, kit["query_data"](QUERY).text.splitlines()[-1])
    report("describe_data", kit["describe_data"]("big.csv").text.splitlines()[0])


def main(megabytes: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        rows, total = write_csv(Path(folder, "big.csv"), megabytes)
        write_pdf(Path(folder, "long.pdf"), 500)
        print(f"{megabytes} MB, {rows} rows, true total {total}", flush=True)
        for job in ("csv", "pdf"):
            subprocess.run([sys.executable, __file__, job, folder], check=True)


if __name__ == "__main__":
    if len(sys.argv) == 3:
        measure(*sys.argv[1:])
    else:
        main(int(sys.argv[1]) if sys.argv[1:] else 1000)
