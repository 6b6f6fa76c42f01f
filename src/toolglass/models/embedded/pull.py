"""Fetching weights. A file gets its final name only once it is whole."""

import io
import shutil
from collections.abc import Callable
from pathlib import Path
from typing import Any

from toolglass.core.errors import ModelError
from toolglass.core.language import say
from toolglass.models.embedded.catalog import Weights, models_folder

type Report = Callable[[str, str, int, int], None]
"""Called with the stage, the model's name, and bytes done of the total."""
_PROBE_SECONDS = 6


def pull(choices: list[Weights], report: Report) -> Weights:
    """The first of the choices that is already here, or else the first that the hub does not refuse."""
    if cached := _cached(choices):
        return cached
    from filelock import FileLock

    models_folder().mkdir(parents=True, exist_ok=True)
    with FileLock(models_folder() / ".lock"):
        if cached := _cached(choices):  # another process was fetching it
            return cached
        for weights in choices:
            if _is_offered(weights):
                _fetch(weights, report)
                return weights
    names = ", ".join(weights.repository for weights in choices)
    raise _unavailable(say(f"it refuses or does not have {names}", f"它拒绝提供或没有 {names}"))


def _cached(choices: list[Weights]) -> Weights | None:
    return next((weights for weights in choices if weights.path.is_file()), None)


def _unavailable(why: object) -> ModelError:
    from huggingface_hub.constants import ENDPOINT

    return ModelError(
        say(
            f"Cannot fetch the embedded model from {ENDPOINT}: {why}. In mainland China, set HF_ENDPOINT to a mirror "
            "such as https://hf-mirror.com. Or run `toolglass model pull` on another machine, copy the file that it "
            "names, and choose the model local:PATH.gguf.",
            f"无法从 {ENDPOINT} 获取内置模型：{why}。在中国大陆，请把 HF_ENDPOINT 设为镜像，例如 https://hf-mirror.com。"
            "也可以在另一台电脑上运行 `toolglass model pull`，复制它给出的文件，再选择模型 local:PATH.gguf。",
        ),
        "engine",
    )


def _is_offered(weights: Weights) -> bool:
    from huggingface_hub import get_hf_file_metadata, hf_hub_url

    try:
        get_hf_file_metadata(hf_hub_url(weights.repository, weights.file or "config.json"), timeout=_PROBE_SECONDS)
    except Exception as error:
        if getattr(getattr(error, "response", None), "status_code", None) in (401, 403, 404):
            return False
        raise _unavailable(str(error) or type(error).__name__) from None
    return True


def _fetch(weights: Weights, report: Report) -> None:
    from toolglass.models.embedded.convert import SOURCE_FILES, convert

    # Always the same folder, emptied first: what an interrupted attempt left behind takes no further room.
    scratch = models_folder() / ".partial"
    shutil.rmtree(scratch, ignore_errors=True)
    scratch.mkdir()
    try:
        if weights.file:
            whole = _download(weights, weights.file, scratch, report)
        else:
            files = {name: _download(weights, name, scratch, report) for name in SOURCE_FILES}
            whole = scratch / weights.path.name
            convert(files, whole, lambda done, total: report("converting", weights.name, done, total))
        weights.path.parent.mkdir(parents=True, exist_ok=True)
        whole.replace(weights.path)
    finally:
        shutil.rmtree(scratch, ignore_errors=True)


def _download(weights: Weights, file: str, folder: Path, report: Report) -> Path:
    from huggingface_hub import hf_hub_download
    from huggingface_hub.utils.tqdm import tqdm

    class Reporting(tqdm):
        def __init__(self, *args: Any, **options: Any) -> None:
            silent = {"disable": False, "file": io.StringIO()}  # a bar that closes writes a line break
            super().__init__(*args, **(options | silent))  # type: ignore[no-untyped-call]

        def display(self, *_: Any, **__: Any) -> None:
            report("downloading", weights.name, int(self.n), int(self.total or 0))

    try:
        return Path(hf_hub_download(weights.repository, file, local_dir=folder, tqdm_class=Reporting))
    except Exception as error:
        raise _unavailable(error) from None
