"""What a model sees of skills: the list, the text that activation brings, and the two tools for them."""

import re
from collections.abc import Callable, Mapping, Sequence
from html import escape, unescape
from pathlib import Path, PurePosixPath
from typing import Annotated, Any, Literal

from toolglass.core.errors import ToolError
from toolglass.core.language import say
from toolglass.skills.folder import cause_of, is_shown, read_text
from toolglass.skills.skill import Skill
from toolglass.tools.context import Result
from toolglass.tools.tool import AnyTool, Tool

ACTIVATE, READ_FILE = "activate_skill", "read_skill_file"
_LISTED = 50
_OPENING = re.compile(r'^<skill name="([^"]*)">$', re.MULTILINE)


def catalog(skills: Sequence[Skill], activator: str) -> str:
    lines = "\n".join(f"- {skill.name}: {skill.description}" for skill in skills)
    return (
        f"Skills bring instructions and tools for a kind of task. When the task fits one, first call {activator} "
        f"with its name, then follow what it says.\n{lines}"
    )


def _listed(names: Sequence[str]) -> str:
    return ", ".join(names[:_LISTED]) + (f" and {len(names) - _LISTED} more" if len(names) > _LISTED else "")


def briefing(skill: Skill, reader: str) -> str:
    """Our notes come first, so that they survive where long instructions are cut."""
    notes = []
    if tools := [tool.name for toolkit in skill.toolkits for tool in toolkit]:
        notes.append(say("Tools: ", "工具：") + _listed(tools))
    if kits := ", ".join(skill.withheld):
        notes.append(
            say(
                f"Kits that this skill was not given: {kits}. If the task needs a tool that you lack, say so.",
                f"此技能未获得的工具包：{kits}。如果任务需要你没有的工具，请如实说明。",
            )
        )
    if skill.files:
        notes.append(say(f"Files, for {reader}: ", f"文件（用 {reader} 读取）：") + _listed(list(skill.files)))
    return "\n".join([f'<skill name="{escape(skill.name)}">', *notes, "", skill.instructions, "</skill>"])


def briefed_in(result: str) -> str | None:
    """The name of the skill whose briefing this is."""
    return unescape(found[1]) if (found := _OPENING.search(result)) else None


def activator(name: str, skills: Sequence[str], activate: Callable[[str], str]) -> AnyTool:
    from pydantic import WithJsonSchema

    async def activate_skill(name: str) -> Result:
        text = activate(name)
        return Result(text, pinned=briefed_in(text) is not None)

    # A lone literal would become `const`, which fewer servers and models know than `enum`.
    choices: Any = Literal
    listed = WithJsonSchema({"type": "string", "enum": list(skills)})
    activate_skill.__annotations__["name"] = Annotated[choices[tuple(skills)], listed]
    return Tool(
        activate_skill,
        name=name,
        description="Load a skill's instructions and tools.",
        read_only=True,
        sequential=True,  # so that it never starts during a reply that may yet be withdrawn
        label={"en": "Activate a skill", "zh": "启用技能"},
        reason={
            "en": "So far the model has seen only the skill's description. This brings its instructions and tools.",
            "zh": "模型此前只看到技能的简介，启用后才得到它的说明和工具。",
        },
    )


def file_reader(name: str, active: Mapping[str, Skill]) -> AnyTool:
    def read_skill_file(skill: str, path: str) -> str:
        """Read a reference file of an active skill.

        Args:
            skill: The skill's name.
            path: The file, as the skill lists it.
        """
        if skill not in active:
            names = ", ".join(active)
            raise ToolError(say(f"The active skills are: {names}.", f"已启用的技能有：{names}。"))
        return _read(active[skill], path)

    return Tool(read_skill_file, name=name, read_only=True, label={"en": "Read a skill's file", "zh": "阅读技能资料"})


def _read(skill: Skill, path: str) -> str:
    file = skill.files.get(path, skill.files.get(PurePosixPath(path.replace("\\", "/")).as_posix()))
    # Checked again, since the folder may have changed after it was listed.
    if file is None or (isinstance(file, Path) and skill.path and not is_shown(file, skill.path)):
        names = _listed(list(skill.files)) or say("none", "无")
        raise ToolError(
            say(
                f"{skill.name} has no file {path!r}. It has: {names}.", f"{skill.name} 中没有 {path!r}。现有：{names}。"
            )
        )
    try:
        return file if isinstance(file, str) else read_text(file)
    except (OSError, ValueError) as error:
        why = cause_of(error)
        raise ToolError(say(f"Cannot read {path}: {why}", f"无法读取 {path}：{why}")) from None
