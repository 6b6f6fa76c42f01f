"""Rows as a PNG chart."""

import io
import math
import textwrap
import threading
from collections.abc import Sequence
from datetime import date
from decimal import Decimal
from typing import Any, Literal

from toolglass.core.errors import ToolError, require_extra
from toolglass.core.language import has_chinese, say

Kind = Literal["bar", "line", "pie", "scatter", "histogram"]
MOST_ROWS: dict[Kind, int] = {"bar": 100, "pie": 20, "line": 100_000, "scatter": 100_000, "histogram": 1_000_000}
_MOST_SERIES = 10
_MOST_TICKS = 30
_LABEL_LENGTH = 30
_BASE_FONT = "DejaVu Sans"
_CHINESE_FONTS = ("Microsoft YaHei", "PingFang SC", "Hiragino Sans GB", "Noto Sans CJK", "Source Han Sans", "SimHei")
# Matplotlib's settings and font cache belong to the whole process.
_drawing = threading.Lock()

type Series = dict[str, list[float]]


def draw(kind: Kind, title: str, columns: list[str], rows: Sequence[Sequence[Any]]) -> bytes:
    require_extra("data", "matplotlib")
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    series = _series(kind, columns, rows)
    labels = [row[0] for row in rows]
    words = title + "".join(columns) + "".join({label for label in labels if isinstance(label, str)})
    with _drawing:
        # Between two dollar signs, text would be taken for a formula.
        style: Any = {"font.family": _fonts_for(words), "text.parse_math": False, "axes.formatter.limits": (-6, 12)}
        with rc_context({**style, "axes.formatter.useoffset": False, "date.converter": "concise"}):
            figure = Figure(figsize=(8, 4.8), dpi=150, layout="constrained")
            axes = figure.add_subplot()
            axes.set_title(textwrap.fill(title, 40 if has_chinese(title) else 80))
            if kind == "pie":
                _pie(axes, labels, series)
            else:
                _on_axes(axes, kind, columns[0], labels, series)
            figure.savefig(data := io.BytesIO(), format="png")
    return data.getvalue()


def _is_number(value: Any) -> bool:
    return isinstance(value, int | float | Decimal)


def _series(kind: Kind, columns: list[str], rows: Sequence[Sequence[Any]]) -> Series:
    first = 0 if kind == "histogram" else 1
    most = 1 if kind == "pie" else _MOST_SERIES
    if not rows:
        raise ToolError(say("The query gave no rows.", "查询没有返回任何行。"))
    if len(rows) > MOST_ROWS[kind]:
        raise ToolError(
            say(
                f"A {kind} chart takes at most {MOST_ROWS[kind]} rows. Use GROUP BY or LIMIT.",
                f"{kind} 图最多 {MOST_ROWS[kind]} 行。请使用 GROUP BY 或 LIMIT。",
            )
        )
    if not 1 <= len(columns) - first <= most or len(set(columns)) < len(columns):
        raise ToolError(
            say(
                f"Select {first} column of labels, then at least 1 and at most {most} of numbers, with distinct names.",
                f"请先选 {first} 列标签，再选至少 1 列、至多 {most} 列数字，列名不能重复。",
            )
        )
    series = {}
    for place, name in enumerate(columns[first:], first):
        values = [row[place] for row in rows]
        if not all(value is None or _is_number(value) for value in values):
            raise ToolError(
                say(f"{name} is not numeric. Only the first column is labels.", f"{name} 不是数字。只有第一列是标签。")
            )
        series[name] = [float(value) if value is not None and math.isfinite(value) else math.nan for value in values]
        if all(map(math.isnan, series[name])):
            raise ToolError(say(f"{name} has no values.", f"{name} 没有数值。"))
    return series


def _label(value: Any) -> str:
    text = "NULL" if value is None else " ".join(str(value).split())
    return text if len(text) <= _LABEL_LENGTH else f"{text[:_LABEL_LENGTH]}…"


def _pie(axes: Any, labels: list[Any], series: Series) -> None:
    (values,) = series.values()
    if not (all(value >= 0 for value in values) and any(values)):
        raise ToolError(say("A pie needs positive values. Use a bar chart.", "饼图需要正数。请改用柱状图。"))
    axes.pie(values, labels=list(map(_label, labels)), autopct="%.1f%%", startangle=90, counterclock=False)


def _on_axes(axes: Any, kind: Kind, across: str, labels: list[Any], series: Series) -> None:
    places: Sequence[Any] = range(len(labels))
    if kind == "histogram":
        axes.hist([[v for v in values if not math.isnan(v)] for values in series.values()], "sturges", rwidth=0.95)
        axes.set_ylabel("频数" if has_chinese(across) else "count")
    elif kind != "bar" and all(label is None or _is_number(label) or isinstance(label, date) for label in labels):
        order = sorted((place for place in places if labels[place] is not None), key=labels.__getitem__)
        places = [labels[place] for place in order]
        series = {name: [values[place] for place in order] for name, values in series.items()}
        if all(isinstance(place, int) for place in places):
            axes.locator_params("x", integer=True)
    else:
        step = math.ceil(len(labels) / (MOST_ROWS["bar"] if kind == "bar" else _MOST_TICKS))
        ticks = list(map(_label, labels[::step]))
        crowded = max(len(tick.encode("gb18030")) for tick in ticks) * len(ticks) > 80
        axes.set_xticks(places[::step], ticks, **({"rotation": 45, "ha": "right"} if crowded else {}))
        axes.figure.set_figwidth(max(8, len(ticks) * 0.22))
    width = 0.8 / len(series)
    for index, values in enumerate(series.values()):
        if kind == "bar":
            bars = axes.bar([place - 0.4 + width * (index + 0.5) for place in places], values, width)
            if len(values) * len(series) <= 12:
                axes.bar_label(
                    bars,
                    fmt=lambda value: f"{value:,.2f}".removesuffix(".00") if abs(value) >= 1 else f"{value:.3g}",
                    fontsize=8,
                )
        elif kind == "line":
            axes.plot(places, values, marker="o" if len(values) <= 40 else "")
        elif kind == "scatter":
            axes.scatter(places, values, s=14, alpha=0.7)
    if len(series) > 1:
        axes.legend(axes.containers or axes.lines or axes.collections, list(series))
    elif kind != "histogram":
        axes.set_ylabel(next(iter(series)))
    axes.set_xlabel("" if kind == "histogram" and len(series) > 1 else across)
    axes.set_axisbelow(True)
    axes.grid(axis="y", alpha=0.3)
    axes.spines[["top", "right"]].set_visible(False)


def _fonts_for(words: str) -> list[str]:
    """Installed fonts that between them have every character. Raises rather than draw letters as boxes."""
    from matplotlib import font_manager, ft2font

    def preference(font: Any) -> tuple[bool, bool, bool]:
        return font.name != _BASE_FONT, not font.name.startswith(_CHINESE_FONTS), not font.name.endswith(" SC")

    needed = {character for character in words if character.isprintable() and not character.isspace()}
    chosen = [_BASE_FONT]
    fonts = [
        font for font in font_manager.fontManager.ttflist if font.style == "normal" and font.weight in (300, 400, 500)
    ]
    for font in sorted(fonts, key=preference):
        if not needed:
            break
        try:
            face = ft2font.FT2Font(font.fname)
        except OSError, RuntimeError:  # removed since matplotlib listed it
            continue
        covered = {character for character in needed if face.get_char_index(ord(character))}
        if covered and not font.name.lower().replace(" ", "").lstrip(".").startswith("lastresort"):
            chosen.append(font.name)
            needed -= covered
    if letters := "".join(sorted(filter(str.isalpha, needed)))[:10]:
        raise ToolError(
            say(
                f"No installed font can draw {letters}. Use English labels, or install a font such as Noto Sans CJK "
                "(apt install fonts-noto-cjk) and delete matplotlib's cache folder.",
                f"没有能显示“{letters}”的字体。请改用英文标签，或安装 Noto Sans CJK 等字体"
                "（apt install fonts-noto-cjk）并删除 matplotlib 的缓存文件夹。",
            )
        )
    return list(dict.fromkeys(chosen))
