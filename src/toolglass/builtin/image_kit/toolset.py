"""The image tools of one workspace. None of them replaces a file."""

from PIL import Image

from toolglass.builtin.image_kit import pictures
from toolglass.builtin.image_kit.generation import SECONDS, Generator
from toolglass.builtin.image_kit.ocr import recognise
from toolglass.builtin.workspace import Workspace
from toolglass.core.errors import ToolError
from toolglass.core.language import say
from toolglass.core.threads import in_thread
from toolglass.tools.context import Result
from toolglass.tools.decorator import tool


class ImageTools:
    def __init__(self, workspace: Workspace, generator: Generator | None) -> None:
        self._workspace, self._generator = workspace, generator

    def _load(self, path: str) -> pictures.Picture:
        return pictures.load(self._workspace.existing(path), path)

    def _format_of_new(self, output: str) -> str:
        """Checked before any work is done or paid for."""
        if self._workspace.resolve(output).exists():
            raise ToolError(
                say(
                    f"{output} already exists, and originals are kept. Choose another name.",
                    f"{output} 已存在，原文件不会被覆盖。请换一个文件名。",
                )
            )
        return pictures.format_for(output)

    def _save(self, image: Image.Image, output: str, data: bytes, note: str = "") -> Result:
        name = self._workspace.relative(self._workspace.write(output, data, overwrite=False))
        size = f"{image.width}×{image.height}"
        text = say(f"Saved {name}: {size}, {len(data)} bytes.", f"已保存 {name}：{size}，{len(data)} 字节。")
        return Result(text + note, artifacts=[pictures.preview(image, name)])

    @tool(
        read_only=True,
        label={"en": "Image details", "zh": "查看图片信息"},
        reason={"en": "An image's size and format are read from its file.", "zh": "图片的尺寸和格式要从文件中读取。"},
        examples=["photo.jpg 的尺寸是多少？"],
    )
    def image_info(self, path: str) -> Result:
        """Get an image's size in pixels (图片尺寸), format and file size.

        Args:
            path: In the workspace.
        """
        image, kind, frames = self._load(path)
        size, length = f"{image.width}×{image.height}", self._workspace.existing(path).stat().st_size
        facts = [
            kind,
            say(f"{size} pixels (width×height)", f"{size} 像素（宽×高）"),
            say(f"{length} bytes", f"{length} 字节"),
        ]
        if image.mode == "RGBA":
            facts.append(say("with transparency", "带透明通道"))
        if frames > 1:
            facts.append(say(f"{frames} frames", f"{frames} 帧"))
        text = f"{path}{say(': ', '：')}{say(', ', '，').join(facts)}"
        return Result(text, artifacts=[pictures.preview(image, path)])

    @tool(
        read_only=True,
        timeout=180,
        label={"en": "Read text in an image", "zh": "识别图片文字"},
        reason={"en": "Text in a picture has to be recognised first.", "zh": "图片里的文字要先识别出来才能使用。"},
        examples=["receipt.png 这张小票的总金额是多少？", "What does the notice in notice.jpg say?"],
    )
    def read_image_text(self, path: str) -> str:
        """Read the Chinese and English text in an image (OCR, 识别文字). [?] marks doubtful text.

        Args:
            path: In the workspace.
        """
        picture = self._load(path)
        text = recognise(picture.image) or say(f"No text was recognised in {path}.", f"{path} 中没有识别出文字。")
        return text + picture.frames_note

    @tool(
        sequential=True,
        timeout=120,
        label={"en": "Edit an image", "zh": "编辑图片"},
        reason={"en": "Changing a picture means writing a new file.", "zh": "修改图片需要生成一个新文件。"},
        examples=["把 photo.jpg 缩小到 800 像素宽，另存为 PNG。", "Turn scan.png a quarter turn clockwise."],
    )
    def edit_image(
        self,
        path: str,
        output: str,
        crop: list[int] | None = None,
        rotate: float = 0,
        width: int | None = None,
        height: int | None = None,
    ) -> Result:
        """Crop, then rotate, then resize an image (裁剪, 旋转, 缩放图片), and save it as a new file.

        Args:
            path: In the workspace.
            output: A new path. Its extension sets the format.
            crop: [left, top, right, bottom] in pixels.
            rotate: Degrees clockwise.
            width: Pixels.
            height: Pixels. Give only one of the two to keep the proportions.
        """
        kind, picture = self._format_of_new(output), self._load(path)
        image = picture.image if crop is None else pictures.cropped(picture.image, crop)
        if rotate:
            image = pictures.rotated(image, rotate)
        if width is not None or height is not None:
            image = pictures.resized(image, width, height)
        return self._save(image, output, pictures.encoded(image, kind), picture.frames_note)

    @tool(
        sequential=True,
        timeout=SECONDS + 60,
        label={"en": "Generate an image", "zh": "生成图片"},
        reason={"en": "Drawing takes an image model.", "zh": "画图需要调用图像模型。"},
        examples=["画一幅水墨风格的山间小屋。", "Draw a lighthouse at dusk."],
    )
    async def generate_image(self, prompt: str, output: str, size: str | None = None) -> Result:
        """Generate an image (画图) from a description.

        Args:
            prompt: What it shows.
            output: A new path, such as cat.png.
            size: Such as 1024x1024.
        """
        assert self._generator
        kind = self._format_of_new(output)
        if not prompt.strip():
            raise ToolError(say("Describe the image in prompt.", "请在 prompt 中描述图片。"))
        data = await self._generator.draw(prompt, size)

        def keep() -> Result:
            image, drawn_as, _ = pictures.load(data, say("The reply", "返回的内容"))
            # Where they fit the name, the service's own bytes are kept, with any mark of origin in them.
            return self._save(image, output, data if drawn_as == kind else pictures.encoded(image, kind))

        return await in_thread(keep)
