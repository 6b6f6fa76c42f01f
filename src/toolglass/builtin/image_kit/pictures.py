"""Opening, changing and saving pictures, within a limit on pixels."""

import io
import math
import struct
from pathlib import Path, PurePath
from typing import Any, NamedTuple

from PIL import Image, ImageOps, UnidentifiedImageError

from toolglass.core.errors import ToolError
from toolglass.core.language import say
from toolglass.core.steps import Artifact

MAX_PIXELS = 80_000_000
_PREVIEW_SIDE = 1024
_FORMATS = {"png": "PNG", "jpg": "JPEG", "jpeg": "JPEG", "webp": "WEBP", "gif": "GIF", "bmp": "BMP"}
_FORMATS |= {"tif": "TIFF", "tiff": "TIFF"}
# Pillow knows more formats, and hands one of them to another program.
_READ = list(dict.fromkeys(_FORMATS.values()))
_OPAQUE = ("JPEG", "BMP")


class Picture(NamedTuple):
    image: Image.Image
    """Upright, as a viewer shows it, and in mode L, RGB or RGBA."""
    format: str
    frames: int

    @property
    def frames_note(self) -> str:
        return say(
            f"\nOnly the first of its {self.frames} frames was used.", f"\n原图共 {self.frames} 帧，只用了第一帧。"
        ) * (self.frames > 1)


def _too_large() -> ToolError:
    limit = MAX_PIXELS // 1_000_000
    return ToolError(say(f"An image can have at most {limit} megapixels.", f"图片最多 {limit * 100} 万像素。"))


def _check_size(width: float, height: float) -> None:
    if width * height > MAX_PIXELS:
        raise _too_large()


def load(source: Path | bytes, name: str) -> Picture:
    try:
        with Image.open(io.BytesIO(source) if isinstance(source, bytes) else source, formats=_READ) as opened:
            _check_size(*opened.size)
            # A phone's JPEG may carry a depth map as a second frame.
            kind, frames = ("JPEG", 1) if opened.format == "MPO" else (opened.format, getattr(opened, "n_frames", 1))
            return Picture(_in_plain_mode(ImageOps.exif_transpose(opened)), kind or "", frames)
    except Image.DecompressionBombError:
        raise _too_large() from None
    except UnidentifiedImageError:
        kinds = ", ".join(_READ)
        raise ToolError(
            say(f"{name} is not an image in one of these formats: {kinds}.", f"{name} 不是以下格式的图片：{kinds}。")
        ) from None
    except (OSError, SyntaxError, ValueError, EOFError) as error:
        raise ToolError(say(f"Cannot read the image {name}: {error}", f"无法读取图片 {name}：{error}")) from None


def _in_plain_mode(image: Image.Image) -> Image.Image:
    if image.mode.startswith("I;16"):  # converting would clip it to white
        return image.convert("I").point(lambda value: value / 257).convert("L")
    if image.mode in ("CMYK", "LA"):
        image.info.pop("icc_profile", None)  # it does not describe RGB
    grey = image.mode in ("1", "L")
    mode = "RGBA" if image.has_transparency_data else "L" if grey else "RGB"
    return image if image.mode == mode else image.convert(mode)


def flattened(image: Image.Image, background: str = "white") -> Image.Image:
    if image.mode != "RGBA":
        return image
    paper = Image.new("RGB", image.size, background)
    paper.paste(image, mask=image)
    return paper


def cropped(image: Image.Image, box: list[int]) -> Image.Image:
    if len(box) != 4 or not (0 <= box[0] < box[2] <= image.width and 0 <= box[1] < box[3] <= image.height):
        size = f"{image.width}×{image.height}"
        raise ToolError(
            say(
                f"crop must be [left, top, right, bottom] inside the {size} image.",
                f"crop 应为 [左, 上, 右, 下]，且在 {size} 的图片范围内。",
            )
        )
    return image.crop((box[0], box[1], box[2], box[3]))


def rotated(image: Image.Image, clockwise: float) -> Image.Image:
    if clockwise % 90 == 0:
        return image.rotate(-clockwise, expand=True)
    along, across = abs(math.cos(math.radians(clockwise))), abs(math.sin(math.radians(clockwise)))
    _check_size(image.width * along + image.height * across, image.width * across + image.height * along)
    corners = None if image.mode == "RGBA" else "white"
    return image.rotate(-clockwise, Image.Resampling.BICUBIC, expand=True, fillcolor=corners)


def resized(image: Image.Image, width: int | None, height: int | None) -> Image.Image:
    if any(side is not None and not 1 <= side <= MAX_PIXELS for side in (width, height)):
        raise ToolError(say("width and height must be positive pixel counts.", "width 和 height 应为正的像素数。"))
    scale = width / image.width if width else (height or image.height) / image.height
    size = width or max(1, round(image.width * scale)), height or max(1, round(image.height * scale))
    _check_size(*size)
    _check_size(size[0], image.height)  # Pillow resizes the rows first
    return image.resize(size, Image.Resampling.LANCZOS)


def format_for(path: str) -> str:
    if kind := _FORMATS.get(PurePath(path).suffix.lower().lstrip(".")):
        return kind
    endings = ", ".join(f".{ending}" for ending in _FORMATS)
    raise ToolError(say(f"output must end in one of: {endings}.", f"output 的扩展名应为：{endings}。"))


def encoded(image: Image.Image, kind: str) -> bytes:
    """Without EXIF data, which can hold where a photo was taken."""
    options: dict[str, Any] = {name: image.info[name] for name in ("icc_profile", "dpi") if name in image.info}
    if kind in ("JPEG", "WEBP"):
        options["quality"] = 90
    plain = flattened(image) if kind in _OPAQUE else image
    plain.info = {}
    buffer = io.BytesIO()
    try:
        plain.save(buffer, kind, **options)
    except (OSError, ValueError, OverflowError, struct.error) as error:
        raise ToolError(say(f"Cannot save this image as {kind}: {error}", f"无法保存为 {kind}：{error}")) from None
    return buffer.getvalue()


def preview(image: Image.Image, name: str) -> Artifact:
    """A copy small enough for the page and for saved runs."""
    if (scale := _PREVIEW_SIDE / max(image.size)) < 1:
        size = max(1, round(image.width * scale)), max(1, round(image.height * scale))
        image = image.resize(size, reducing_gap=2)
    kind = "PNG" if image.mode == "RGBA" else "JPEG"
    return Artifact("image", name, f"image/{kind.lower()}", encoded(image, kind))
