"""`model`: the embedded model's file."""

import click

from toolglass.cli import console
from toolglass.cli.options import Choices, shared_options
from toolglass.core.errors import require_extra
from toolglass.core.language import say


@click.group()
def model() -> None:
    """Look after the embedded model."""


@model.command()
@shared_options
def pull(choices: Choices) -> None:
    """Fetch the embedded model now, into one file that can be copied to other machines."""
    require_extra("local", "huggingface_hub", "gguf")
    from toolglass.models.embedded.catalog import candidates
    from toolglass.models.embedded.engine import Status
    from toolglass.models.embedded.pull import pull as fetch_weights
    from toolglass.models.endpoint import is_embedded

    def report(stage: str, name: str, done: int, total: int) -> None:
        console.progress(Status("converting" if stage == "converting" else "downloading", name).describe(), done, total)

    wanted = choices.model_name if choices.model_name and is_embedded(choices.model_name) else "local"
    weights = fetch_weights(candidates(wanted), report)
    if choices.json:
        console.print_json({"name": weights.name, "path": str(weights.path)})
        return
    console.out(str(weights.path))
    hint = f"--model local:{weights.path.name}"
    console.out(
        say(f"On another machine, copy this file and use {hint}", f"在其他电脑上，复制此文件并使用 {hint}"), err=True
    )
