"""Which weights `local` means, and where they are kept."""

from pathlib import Path
from typing import NamedTuple

from toolglass.core.errors import ConfigError
from toolglass.core.language import say
from toolglass.core.settings import home


class Weights(NamedTuple):
    path: Path
    repository: str = ""
    file: str = ""
    """The GGUF file in the repository. Without one, the repository's safetensors are converted."""

    @property
    def name(self) -> str:
        return self.path.stem


def models_folder() -> Path:
    return home() / "models"


def candidates(name: str) -> list[Weights]:
    """The weights that a model name may mean, best first."""
    folder, chosen = models_folder(), name.partition(":")[2]
    if not chosen:
        return [
            Weights(folder / "Qwen3-1.7B-Q8_0.gguf", "Qwen/Qwen3-1.7B-GGUF", "Qwen3-1.7B-Q8_0.gguf"),
            Weights(folder / "SmolLM2-1.7B-Instruct-Q4_0.gguf", "HuggingFaceTB/SmolLM2-1.7B-Instruct"),
        ]
    path, parts = Path(chosen).expanduser(), chosen.split("/")
    if path.is_file():
        return [Weights(path.absolute())]
    if len(parts) >= 3 and chosen.endswith(".gguf") and all(_is_hub_name(part) for part in parts):
        return [Weights(folder.joinpath(*parts), "/".join(parts[:2]), "/".join(parts[2:]))]
    raise ConfigError(
        say(
            f"There is no model file {chosen}. Use local, local:PATH.gguf or local:OWNER/REPO/FILE.gguf.",
            f"找不到模型文件 {chosen}。请使用 local、local:路径.gguf 或 local:OWNER/REPO/FILE.gguf。",
        )
    )


def _is_hub_name(part: str) -> bool:
    return part[:1].isalnum() and all(c.isascii() and (c.isalnum() or c in "._-") for c in part)
