"""Real image files and the real OCR models. The images endpoint is a loopback stand-in."""

import base64
import io
import os
import socket
import sys

import pytest
from aiohttp import web
from PIL import Image, ImageDraw, ImageFont
from support.loopback import Loopback

from toolglass import ConfigError, ToolError
from toolglass.builtin import image
from toolglass.builtin.image_kit.ocr import _engine

RED, BLUE, WHITE = (255, 0, 0), (0, 0, 255), (255, 255, 255)
KEY = "sk-image-0123456789"


@pytest.fixture
def kit(tmp_path):
    flag = Image.new("RGB", (40, 20), RED)
    flag.paste(BLUE, (20, 0, 40, 20))
    flag.save(tmp_path / "旗.png")
    return image(tmp_path)


@pytest.fixture
def edit(kit, tmp_path):
    def edited(path="旗.png", output="out.png", **changes):
        kit["edit_image"].invoke({"path": path, "output": output, **changes})
        return Image.open(io.BytesIO((tmp_path / output).read_bytes()))

    return edited


@pytest.mark.parametrize(
    ("changes", "size", "corner"),
    [
        ({"crop": [20, 0, 30, 5]}, (10, 5), BLUE),
        ({"rotate": 90}, (20, 40), RED),
        ({"rotate": -90}, (20, 40), BLUE),
        ({"rotate": 45}, (44, 44), WHITE),
        ({"width": 80}, (80, 40), RED),
        ({"rotate": 90, "height": 10}, (5, 10), RED),
        ({"width": 8, "height": 8, "output": "new/out.BMP"}, (8, 8), RED),
    ],
)
def test_edits(edit, changes, size, corner):
    result = edit(**changes)
    assert (result.size, result.getpixel((0, 0))) == (size, corner)


@pytest.mark.parametrize("mode", ["1", "L", "LA", "P", "RGBA", "CMYK", "I;16"])
@pytest.mark.parametrize("output", ["a.png", "a.jpg", "a.webp", "a.gif", "a.bmp", "a.tiff"])
def test_every_mode_converts_to_every_format(edit, tmp_path, mode, output):
    grey = Image.new(mode, (8, 8), 128 * 257) if mode == "I;16" else Image.new("L", (8, 8), 128).convert(mode)
    grey.save(tmp_path / "in.tif")
    shade = edit("in.tif", output).convert("L").resize((1, 1), Image.Resampling.BOX).getpixel((0, 0))
    assert shade == pytest.approx(128, abs=10)


def test_transparency_becomes_white_only_where_it_must(edit, tmp_path):
    Image.new("RGBA", (8, 8)).save(tmp_path / "clear.png")
    assert edit("clear.png", "a.jpg").getpixel((0, 0)) == WHITE
    assert edit("clear.png", "a.webp").getpixel((0, 0))[3] == 0


def test_a_phone_photo_is_upright_and_loses_its_location(kit, edit, tmp_path):
    exif = Image.Exif()
    exif[0x0112], exif[0x8825] = 6, {1: "N"}
    Image.new("RGB", (40, 20)).save(tmp_path / "photo.jpg", exif=exif, dpi=(300, 300))

    details, copy = kit["image_info"]("photo.jpg"), edit("photo.jpg", "copy.jpg")

    assert "JPEG, 20×40" in details.text and details.artifacts[0].kind == "image"
    assert copy.size == (20, 40) and copy.info["dpi"] == (300, 300) and not copy.getexif()


def test_dropped_frames_are_reported(kit, tmp_path):
    Image.new("RGB", (8, 8), RED).save(tmp_path / "a.gif", append_images=[Image.new("RGB", (8, 8), BLUE)])
    assert "first of its 2 frames" in kit["edit_image"]("a.gif", "b.gif").text


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"output": "旗.png"}, "originals are kept"),
        ({"output": "../out.png"}, "outside"),
        ({"output": "out.txt"}, "must end in"),
        ({"crop": [0, 0, 41, 20]}, "40×20"),
        ({"crop": [1, 2]}, "left, top"),
        ({"width": 0}, "positive"),
        ({"width": 10**400}, "positive"),
        ({"width": 50_000}, "80 megapixels"),
        ({"width": 70_000, "height": 1, "output": "out.gif"}, "Cannot save"),
        ({"path": "huge.png"}, "80 megapixels"),
        ({"path": "cut.png"}, "Cannot read"),
        ({"path": "text.png"}, "not an image"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_refusal_changes_nothing(edit, tmp_path, changes, cause):
    (tmp_path / "cut.png").write_bytes((tmp_path / "旗.png").read_bytes()[:60])
    (tmp_path / "text.png").write_text("words")
    if changes.get("path") == "huge.png":
        Image.new("1", (9000, 9000)).save(tmp_path / "huge.png")
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    with pytest.raises(ToolError, match=cause):
        edit(**changes)
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before


@pytest.fixture
def recognised(ocr, kit, tmp_path, monkeypatch):
    def forbidden(*_, **__):
        raise AssertionError("OCR must not use the network")

    monkeypatch.setattr(socket.socket, "connect", forbidden)
    monkeypatch.setattr(socket, "getaddrinfo", forbidden)

    def read(size, texts, font=None, paper="white", ink="black"):
        sheet = Image.new("RGBA", size, paper)
        for place, text in texts.items():
            ImageDraw.Draw(sheet).text(place, text, ink, font or ImageFont.load_default(28))
        sheet.save(tmp_path / "sheet.png")
        return kit["read_image_text"]("sheet.png")

    return read


def chinese_font():
    for name in ("NotoSansCJK-Regular.ttc", "NotoSerifCJK-Bold.ttc", "msyh.ttc", "Hiragino Sans GB.ttc"):
        try:
            return ImageFont.truetype(name, 32)
        except OSError:
            continue
    pytest.skip("no Chinese font is installed to draw the sample with")


def test_a_chinese_receipt_keeps_its_rows(recognised):
    texts = {(20, 20): "龙井茶", (400, 23): "128.50", (20, 90): "合计金额", (400, 87): "Total"}
    assert recognised((600, 160), texts, chinese_font()) == "龙井茶\t128.50\n合计金额\tTotal"
    assert os.environ["ORT_DISABLE_TELEMETRY"] == "1"


def test_a_long_screenshot_gives_each_line_once(recognised):
    heights = [10, 1785, 1885, 1985, 2500]
    text = recognised((300, 2600), {(20, top): f"Line {top}" for top in heights})
    assert text.splitlines() == [f"Line {top}" for top in heights]


def test_white_text_on_a_clear_background(recognised):
    assert recognised((300, 60), {(10, 10): "Open at nine"}, paper=(0, 0, 0, 0), ink="white") == "Open at nine"


def test_a_blank_sliver(recognised):
    assert recognised((3000, 1), {}) == "No text was recognised in sheet.png."


def test_without_onnx_runtime_the_way_out_is_named(kit, tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    _engine.cache_clear()
    Image.new("RGB", (8, 8)).save(tmp_path / "sheet.png")
    with pytest.raises(ConfigError, match="Python 3.14" if sys.version_info >= (3, 15) else "pip install"):
        kit["read_image_text"]("sheet.png")


class Studio(Loopback):
    def __init__(self):
        Image.new("RGB", (16, 8), BLUE).save(drawn := io.BytesIO(), "PNG")
        self.png, self.status, self.seen = drawn.getvalue(), 200, []
        self.reply = {"data": [{"b64_json": base64.b64encode(self.png).decode()}]}
        app = web.Application()
        app.router.add_post("/v1/images/generations", self._generate)
        app.router.add_get("/made.png", self._file)
        super().__init__(app)

    async def _generate(self, request):
        self.seen.append((await request.json(), request.headers.get("Authorization")))
        return web.json_response(self.reply, status=self.status)

    async def _file(self, request):
        self.seen.append((request.raw_path, request.headers.get("Authorization")))
        return web.Response(body=self.png, content_type="image/png")


@pytest.fixture
def studio(monkeypatch):
    with Studio() as running:
        for name, value in {"URL": f"{running.origin}/v1", "MODEL": "painter", "API_KEY": KEY}.items():
            monkeypatch.setenv(f"TOOLGLASS_IMAGE_{name}", value)
        yield running


def test_generation_is_offered_only_when_configured(kit):
    assert kit.names == ["image_info", "read_image_text", "edit_image"]


async def test_a_generated_image_is_saved_once(studio, tmp_path):
    generate = image(tmp_path)["generate_image"]
    result = await generate("一只猫", "cat.png", "16x8")
    with pytest.raises(ToolError, match="already exists"):
        await generate("一只狗", "cat.png")

    assert (tmp_path / "cat.png").read_bytes() == studio.png and result.artifacts[0].name == "cat.png"
    assert studio.seen == [({"model": "painter", "prompt": "一只猫", "size": "16x8"}, f"Bearer {KEY}")]


async def test_a_signed_link_is_fetched_as_written_and_without_the_key(studio, tmp_path):
    signed = "/made.png?credential=a%2Fb%3A&signature=c%2B%3D"
    studio.reply = {"data": [{"url": studio.origin + signed}]}
    await image(tmp_path)["generate_image"]("A cat", "cat.jpg")
    assert (tmp_path / "cat.jpg").read_bytes().startswith(b"\xff\xd8") and studio.seen[1] == (signed, None)


async def test_another_endpoint_gets_no_key_and_cannot_point_elsewhere_on_this_computer(studio, tmp_path):
    with Studio() as other:
        other.reply = {"data": [{"url": f"{studio.origin}/made.png"}]}
        with pytest.raises(ToolError, match="private or local"):
            await image(tmp_path, base_url=f"{other.origin}/v1")["generate_image"]("A cat", "cat.png")
    assert other.seen[0][1] is None and not studio.seen


@pytest.mark.parametrize(
    ("status", "reply", "cause"),
    [
        (401, {"error": {"message": f"bad key {KEY}"}}, r"HTTP 401.*bad key \[hidden\]"),
        (200, {"data": []}, "holds no image"),
        (200, {"data": [{"b64_json": "d29yZHM="}]}, "not an image"),
    ],
)
async def test_a_failed_generation_writes_nothing(studio, tmp_path, status, reply, cause):
    studio.status, studio.reply = status, reply
    with pytest.raises(ToolError, match=cause):
        await image(tmp_path)["generate_image"]("A cat", "cat.png")
    assert not list(tmp_path.iterdir())
