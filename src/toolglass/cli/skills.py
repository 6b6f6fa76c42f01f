"""`skills`: see what skills there are."""

import sys

import click

from toolglass.cli import console
from toolglass.cli.options import Choices, shared_options
from toolglass.core.errors import ConfigError
from toolglass.core.language import localize, say


@click.group()
def skills() -> None:
    """See skills."""


@skills.command("list")
@shared_options
def list_skills(choices: Choices) -> None:
    """List the skills of --skills, or else the bundled ones. Exits 1 if one of them cannot be loaded."""
    from toolglass.skills.loading import bundled_names, read_skills

    problems: list[ConfigError] = []
    found = read_skills(choices.skills or bundled_names(), problems.append)
    if choices.json:
        fields = ("name", "description", "kits")
        console.print_json(
            [
                {f: getattr(skill, f) for f in fields} | {"files": [*skill.files], "path": str(skill.path)}
                for skill in found
            ]
        )
    for skill in () if choices.json else found:
        label = localize(skill.label)
        console.line(
            console.styled(skill.name, bold=True),
            console.styled("" if label == skill.name else f"  {label}", fg="cyan"),
        )
        console.out(f"    {skill.description}")
        if skill.kits:
            console.out("    " + say("Kits: ", "工具包：") + ", ".join(skill.kits), dim=True)
    for problem in problems:
        console.error(str(problem))
    if problems:
        sys.exit(1)
