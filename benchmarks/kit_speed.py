"""Time the web, python, shell and image kits on a small and a large input: python benchmarks/kit_speed.py"""

import statistics
import sys
import tempfile
import threading
import time
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from PIL import Image, ImageDraw, ImageFont

from toolglass import Toolkit
from toolglass.builtin import image, python, shell, web


class QuietHandler(SimpleHTTPRequestHandler):
    def log_message(self, *_):
        pass


def write_samples(folder):
    for count in (100, 10_000, 100_000):
        paragraphs = "".join(f"<p>Paragraph {n} of a long report on the tea trade.</p>" for n in range(count))
        (folder / f"{count}.html").write_text(f"<html><body><article>{paragraphs}</article></body></html>")
    for count in (5, 100):
        sheet = Image.new("RGB", (1080, 80 * count), "white")
        for n in range(count):
            ImageDraw.Draw(sheet).text((40, 80 * n + 20), f"Order {n} costs 12.50", "black", ImageFont.load_default(32))
        sheet.save(folder / f"{count}.png")
    for side in (1000, 7000):
        Image.radial_gradient("L").resize((side, side)).convert("RGB").save(folder / f"{side}.jpg")


def cases(origin):
    for count in (100, 10_000, 100_000):
        yield f"a page of {count:,} paragraphs", "fetch_page", {"url": f"{origin}/{count}.html"}
    yield "`1 + 1`", "run_python", {"code": "1 + 1"}
    yield "printing 1,000,000 lines", "run_python", {"code": "for n in range(10**6): print(n)"}
    yield "`echo`", "run_command", {"command": "echo"}
    flood = f'"{sys.executable}" -c "for _ in range(500): print(\'x\' * 10**6)"'
    yield "500 MB of output", "run_command", {"command": flood}
    for count in (5, 100):
        yield f"{count} lines, 1080×{80 * count}", "read_image_text", {"path": f"{count}.png"}
    for side in (1000, 7000):
        resize = {"path": f"{side}.jpg", "output": "out.jpg", "width": 800}
        yield f"{side**2 // 10**6} megapixels to 800 wide", "edit_image", resize


def main(folder):
    write_samples(folder)
    server = ThreadingHTTPServer(("127.0.0.1", 0), partial(QuietHandler, directory=folder))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    origin = f"http://127.0.0.1:{server.server_port}"
    tools = Toolkit([web(origin), python(), shell(folder), image(folder)])
    print("| Tool | Input | First call (s) | Median of 3 (s) |\n|---|---|---|---|")
    for label, name, arguments in cases(origin):
        seconds = []
        for _ in range(3):
            (folder / "out.jpg").unlink(missing_ok=True)
            began = time.perf_counter()
            tools[name].invoke(arguments)
            seconds.append(time.perf_counter() - began)
        print(f"| `{name}` | {label} | {seconds[0]:.3f} | {statistics.median(seconds):.3f} |", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        main(Path(temporary))
