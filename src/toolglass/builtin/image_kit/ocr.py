"""The text in a picture, read on this computer by the models inside the rapidocr package."""

import os
import sys
import threading
from collections.abc import Iterator
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any, NamedTuple

from PIL import Image, ImageStat

from toolglass.builtin.image_kit.pictures import flattened
from toolglass.core.errors import ConfigError, ToolError, require_extra
from toolglass.core.language import say

_LONGEST_SIDE = 2000  # the engine shrinks anything larger
_SHORTEST_SIDE = 736  # and enlarges anything smaller, which for a sliver takes gigabytes
_OVERLAP = 200
_MAX_STRIPS = 30
_SURE = 0.8
_one_at_a_time = threading.Lock()


class _Phrase(NamedTuple):
    text: str
    left: float
    middle: float
    height: float


def bundled_models() -> dict[str, str]:
    """Naming each file keeps rapidocr from downloading one."""
    if sys.version_info >= (3, 15) and not (find_spec("onnxruntime") and find_spec("rapidocr")):
        raise ConfigError(
            say(
                "Reading text from images needs ONNX Runtime, which has no build for this Python. "
                "Install toolglass with Python 3.14.",
                "识别图片中的文字需要 ONNX Runtime，而它还不支持这个版本的 Python。请改用 Python 3.14 安装 toolglass。",
            )
        )
    require_extra("image", "rapidocr", "onnxruntime")
    spec = find_spec("rapidocr")
    assert spec and spec.origin
    folder = Path(spec.origin).with_name("models")
    found = {stage: sorted(folder.glob(f"*_{stage.lower()}_*.onnx")) for stage in ("Det", "Cls", "Rec")}
    if not all(found.values()):
        raise ToolError(
            say(
                f"The OCR models are missing from {folder}. Reinstall rapidocr.",
                f"{folder} 中缺少 OCR 模型，请重新安装 rapidocr。",
            )
        )
    return {f"{stage}.model_path": str(files[0]) for stage, files in found.items()}


@cache
def _engine() -> Any:
    models = bundled_models()
    os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")  # ONNX Runtime reports its use unless told before it loads
    from rapidocr import RapidOCR

    return RapidOCR(params={**models, "Global.log_level": "error"})


def _opaque(image: Image.Image) -> Image.Image:
    light = image.mode == "RGBA" and ImageStat.Stat(image.convert("L"), image.getchannel("A")).median[0] > 200
    see_through = light and ImageStat.Stat(image.getchannel("A")).mean[0] < 128
    return flattened(image, "black" if see_through else "white").convert("RGB")


def _phrases(image: Image.Image) -> Iterator[_Phrase]:
    """A long screenshot is read in overlapping strips, since shrunk to fit it would be illegible."""
    tall = image.height > 2 * image.width
    if (scale := _LONGEST_SIDE / (image.width if tall else max(image.size))) < 1:
        image = image.resize((max(1, round(image.width * scale)), max(1, round(image.height * scale))))
    tops = range(0, max(1, image.height - _OVERLAP), _LONGEST_SIDE - _OVERLAP)
    if len(tops) > _MAX_STRIPS:
        raise ToolError(say("This image is too long. Crop it into parts.", "图片过长，请先裁剪成几段。"))
    for top in tops:
        strip = image.crop((0, top, image.width, min(top + _LONGEST_SIDE, image.height)))
        size = max(strip.width, _SHORTEST_SIDE), max(strip.height, _SHORTEST_SIDE)
        sheet = Image.new("RGB", size, strip.getpixel((0, 0)))
        sheet.paste(strip, ((size[0] - strip.width) // 2, margin := (size[1] - strip.height) // 2))
        with _one_at_a_time:
            found = _engine()(sheet)
        # Each strip owns up to the middle of its overlaps.
        first = _OVERLAP / 2 if top else -margin
        last = _LONGEST_SIDE - _OVERLAP / 2 if top != tops[-1] else size[1]
        for box, text, score in zip(found.boxes, found.txts, found.scores, strict=True) if len(found) else ():
            if first <= (middle := float(box[:, 1].mean()) - margin) < last:
                marked = text if score >= _SURE else f"{text}[?]"
                yield _Phrase(marked, float(box[:, 0].min()), top + middle, float(box[3, 1] - box[0, 1]))


def recognise(image: Image.Image) -> str:
    """Phrases that stand side by side share a line, so a table keeps its rows."""
    rows: list[list[_Phrase]] = []
    for phrase in sorted(_phrases(_opaque(image)), key=lambda phrase: phrase.middle):
        if rows and phrase.middle - rows[-1][0].middle < min(phrase.height, rows[-1][0].height) / 2:
            rows[-1].append(phrase)
        else:
            rows.append([phrase])
    return "\n".join("\t".join(phrase.text for phrase in sorted(row, key=lambda phrase: phrase.left)) for row in rows)
