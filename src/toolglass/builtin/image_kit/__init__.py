"""Read, edit and generate the images of a workspace."""

from toolglass.builtin.image_kit.generation import configured_generator
from toolglass.builtin.workspace import PathLike, Workspace
from toolglass.core.errors import require_extra
from toolglass.tools.toolkit import Toolkit


def image(
    root: PathLike, *, base_url: str | None = None, model: str | None = None, api_key: str | None = None
) -> Toolkit:
    """`generate_image` is there only with an images endpoint: `base_url`, or `TOOLGLASS_IMAGE_URL`."""
    require_extra("image", "PIL")
    from toolglass.builtin.image_kit.toolset import ImageTools

    generator = configured_generator(base_url, model, api_key)
    tools = ImageTools(Workspace(root), generator)
    kit = Toolkit([tools.image_info, tools.read_image_text, tools.edit_image], name="image")
    if generator:
        kit.add(tools.generate_image)
    return kit
