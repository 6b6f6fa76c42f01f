"""MCP's content blocks to and from our results."""

import base64
import mimetypes
from typing import TYPE_CHECKING
from urllib.parse import quote, unquote

from toolglass.core.errors import ToolError
from toolglass.core.jsonio import to_json
from toolglass.core.language import say
from toolglass.core.secrets import clean_text
from toolglass.core.steps import Artifact, Link
from toolglass.tools.context import Result
from toolglass.tools.outcome import Outcome

if TYPE_CHECKING:
    from mcp import types


def from_mcp(reply: types.CallToolResult) -> str | Result:
    """Text goes to the model; images, audio and files go to the display, and the model is told of them."""
    texts: list[str] = []
    artifacts: list[Artifact] = []
    links: list[Link] = []
    for block in reply.content:
        if block.type == "text":
            texts.append(block.text)
        elif block.type == "resource_link":
            texts.append(" ".join(filter(None, [f"{block.name}: {block.uri}", block.description])))
            if block.uri.startswith(("http://", "https://")):
                links.append(Link(block.title or block.name, block.uri))
        elif block.type != "resource":
            name = f"{block.type}-{len(artifacts) + 1}{mimetypes.guess_extension(block.mime_type) or ''}"
            artifacts.append(_artifact(name, block.mime_type, block.data))
        elif hasattr(resource := block.resource, "text"):
            texts.append(resource.text)
        else:
            name = unquote(resource.uri).replace("\\", "/").rpartition("/")[2] or "resource"
            artifacts.append(_artifact(name, resource.mime_type or "application/octet-stream", resource.blob))
    # Structured content usually repeats the text.
    if reply.structured_content is not None and not any(block.type == "text" for block in reply.content):
        texts.insert(0, to_json(reply.structured_content))
    if names := ", ".join(artifact.name for artifact in artifacts):
        texts.append(say(f"[Shown to the user, not to you: {names}]", f"[已展示给用户，你看不到：{names}]"))
    text = "\n".join(texts)
    if reply.is_error:
        raise ToolError(clean_text(text) or say("The server reported a failure.", "服务器报告调用失败。"))
    return Result(text, artifacts, links) if artifacts or links else text


def _artifact(name: str, media_type: str, encoded: str) -> Artifact:
    return Artifact("image" if media_type.startswith("image/") else "file", name, media_type, base64.b64decode(encoded))


def to_mcp(outcome: Outcome) -> types.CallToolResult:
    from mcp import types

    result = outcome.result
    blocks: list[types.ContentBlock] = [types.TextContent(text=result.text)]
    for artifact in result.artifacts:
        if not artifact.data:  # a table, which the text already describes
            continue
        encoded = base64.b64encode(artifact.data).decode()
        if artifact.kind == "image":
            blocks.append(types.ImageContent(data=encoded, mime_type=artifact.media_type or "image/png"))
        else:
            uri = f"artifact:///{quote(artifact.name)}"
            file = types.BlobResourceContents(uri=uri, mime_type=artifact.media_type or None, blob=encoded)
            blocks.append(types.EmbeddedResource(resource=file))
    blocks += [types.ResourceLink(name=link.title, uri=link.url) for link in result.links]
    return types.CallToolResult(content=blocks, is_error=not outcome.ok)
