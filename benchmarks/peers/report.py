"""The results as a Markdown section with a verdict for each target, and as a chart."""

from collections.abc import Mapping
from html import escape
from math import floor, log10
from statistics import median

from .environments import FLOOR, OURS
from .rows import Row

Samples = Mapping[str, list[float]]
"""One row's samples by contender. The list is empty for a contender that failed."""
Results = Mapping[Row, Samples]

_METHOD = """\
Each contender runs in its own environment and process, with telemetry off and the same four plain functions as tools,
against one mock of the chat-completions API on loopback. No real model takes part, so these figures are the runtimes'
own costs. Contenders take turns within each row, and a cell is the median of its samples. Every answer and every tool
call is checked. Figures move from run to run: compare only within one table. The floor is a bare loop on aiohttp and
msgspec, with no checks, events or limits. `benchmarks/README.md` describes each row and each peer's set-up."""

_PANEL_WIDTH, _LABEL_WIDTH, _BAR_WIDTH, _BAR_STEP, _TOP = 440, 110, 250, 19, 60
_COLOURS = {OURS: "#0b6bcb", FLOOR: "#d3d8de"}
_PEER_COLOUR = "#8a94a0"


def figure(value: float) -> str:
    """Three significant digits, without an exponent."""
    return f"{value:,.{max(0, 2 - floor(log10(abs(value))))}f}" if value else "0"


def _medians(samples: Samples) -> dict[str, float]:
    return {name: median(values) for name, values in samples.items() if values}


def verdict(row: Row, samples: Samples) -> str:
    medians, target = _medians(samples), row.target
    rivals = [name for name in samples if name != OURS and (name == FLOOR) == (target.against == "floor")]
    needed = [OURS, *(rivals or [""])] if target.against else [OURS]
    if not medians.keys() >= set(needed):
        return "not judged"
    ours, best = medians[OURS], min(needed[1:], key=medians.__getitem__, default="")
    word = "met" if ours <= target.factor * medians.get(best, 1.0) else "**missed**"
    if target.against == "peer":
        return f"{word}: {figure(medians[best] / ours)}× against {best}"
    return f"{word}: {figure(ours / medians[best])}× the floor" if best else word


def _table(lines: list[list[str]], alignments: list[str]) -> str:
    return "\n".join(f"| {' | '.join(cells)} |" for cells in [lines[0], alignments, *lines[1:]])


def markdown(results: Results, setting: str, command: str, chart: str | None) -> str:
    names = list(next(iter(results.values())))
    figures = [["Work (lower is better)", *names]]
    targets = [["Work", "Target", "toolglass (range of samples)", "Verdict"]]
    for row, samples in results.items():
        cells = {name: figure(value) for name, value in _medians(samples).items()}
        figures.append([f"{row.title} ({row.unit})", *(cells.get(name, "failed") for name in names)])
        ours = samples.get(OURS, [])
        spread = f" ({figure(min(ours))} to {figure(max(ours))})" if len(ours) > 1 else ""
        shown = f"{cells[OURS]} {row.unit}{spread}" if ours else ""
        targets.append([row.title, row.target.text, shown, verdict(row, samples)])
    parts = [
        "## Beside other agent frameworks",
        f"![The table below as bar charts]({chart})" if chart else "",
        _table(figures, ["---", *["--:"] * len(names)]),
        _table(targets, ["---"] * 4),
        f"Command: `{command}`. {setting}",
        _METHOD,
    ]
    return "\n\n".join(filter(None, parts)) + "\n"


def _text(x: float, y: float, text: str, style: str = "") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" {style}>{escape(text)}</text>'


def _panel(row: Row, samples: Samples, left: int, top: int) -> list[str]:
    medians = _medians(samples)
    shapes = [_text(left, top, f"{row.title} ({row.unit})", 'font-weight="600" font-size="13"')]
    for place, name in enumerate(samples):
        x, y = left + _LABEL_WIDTH, top + 10 + place * _BAR_STEP
        width = max(1.5, _BAR_WIDTH * medians[name] / max(medians.values())) if name in medians else 0
        weight = 'font-weight="700"' if name == OURS else ""
        shapes += [
            _text(x - 8, y + 11, "bare loop (floor)" if name == FLOOR else name, f'text-anchor="end" {weight}'),
            f'<rect x="{x}" y="{y}" width="{width:.1f}" height="14" fill="{_COLOURS.get(name, _PEER_COLOUR)}"/>',
            _text(x + width + 6, y + 11, figure(medians[name]) if name in medians else "failed", weight),
        ]
    return shapes


def svg(results: Results) -> str:
    panel_height = 44 + _BAR_STEP * len(next(iter(results.values())))
    width, height = 2 * _PANEL_WIDTH, _TOP + panel_height * ((len(results) + 1) // 2) - 10
    title = "toolglass beside other agent frameworks, against one mock model. Shorter is better."
    shapes = [f"<title>{title}</title>", f'<rect width="{width}" height="{height}" fill="#fff"/>']
    shapes.append(_text(20, 28, title, 'font-size="15"'))
    for place, (row, samples) in enumerate(results.items()):
        shapes += _panel(row, samples, 20 + place % 2 * _PANEL_WIDTH, _TOP + place // 2 * panel_height)
    size = f'width="{width}" height="{height}" viewBox="0 0 {width} {height}"'
    style = 'font-family="system-ui, sans-serif" font-size="12" fill="#1c2430"'
    return "\n".join([f'<svg xmlns="http://www.w3.org/2000/svg" role="img" {size} {style}>', *shapes, "</svg>\n"])
