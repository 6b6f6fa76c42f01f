"""From names, folders and objects to skills that hold the kits which the host allows."""

import os
import warnings
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path

from toolglass.builtin.kits import KIT_NAMES, load_kit
from toolglass.core.errors import ConfigError
from toolglass.core.language import say
from toolglass.skills.folder import SkillError, manifest_in, read_skill
from toolglass.skills.skill import Grant, Skill
from toolglass.tools.toolkit import Toolkit

BUNDLED = Path(__file__).with_name("bundled")
type SkillSource = str | os.PathLike[str] | Skill
type SkillSources = SkillSource | Iterable[SkillSource]
type Kits = str | Toolkit | Iterable[str | Toolkit]
type OnProblem = Callable[[ConfigError], object]


def bundled_names() -> list[str]:
    return sorted(folder.name for folder in BUNDLED.iterdir() if manifest_in(folder))


def _warn(problem: ConfigError) -> None:
    warnings.warn(str(problem), stacklevel=2)


def load_skills(
    sources: SkillSources,
    *,
    workspace: str | os.PathLike[str] | None = None,
    allow_kits: Kits = (),
    pin: bool | str | Iterable[str] = False,
    on_problem: OnProblem = _warn,
) -> list[Skill]:
    """Load bundled names, folders (one skill, or a folder of them) and `Skill` objects. Loading again is cheap.

    A skill gets the kits that it asks for among `allow_kits`; one named as a bundled skill gets all of its own.
    `pin` makes all skills, or the named ones, active from the start.

    Raises if a source gives nothing usable. Where only a part is lost, such as one skill in a folder or one kit of
    a skill, `on_problem` is told, which by default is a warning.
    """
    root = None if workspace is None else Path(workspace).expanduser().resolve()
    allowed = _by_name(allow_kits)
    opened: dict[str, Toolkit] = {}
    skills = [_granted(skill, root, allowed, opened, on_problem) for skill in read_skills(sources, on_problem)]
    names = {skill.name for skill in skills}
    pinned = names if pin is True else {pin} if isinstance(pin, str) else set(pin or ())
    if unknown := pinned - names:
        name = min(unknown)
        raise ConfigError(say(f"Cannot pin {name!r}: no such skill is loaded.", f"无法固定 {name!r}：没有这个技能。"))
    return [replace(skill, pinned=True) if skill.name in pinned else skill for skill in skills]


def read_skills(sources: SkillSources, on_problem: OnProblem) -> list[Skill]:
    """The skills as they are written. No kit is loaded."""
    found: dict[str, Skill] = {}
    for source in [sources] if isinstance(sources, str | os.PathLike | Skill) else sources:
        for skill in _skills_of(source, on_problem):
            first = found.setdefault(skill.name, skill)
            if first is not skill and (skill.path is None or skill.path != first.path):
                places = ", ".join(str(each.path or "Python") for each in (first, skill))
                raise ConfigError(
                    say(f"Two skills are named {skill.name!r}: {places}.", f"有两个技能都叫 {skill.name!r}：{places}。")
                )
    return list(found.values())


def _skills_of(source: SkillSource, on_problem: OnProblem) -> list[Skill]:
    if isinstance(source, Skill):
        return [source]
    if not isinstance(source, str | os.PathLike) or not source:
        raise ConfigError(f"A skill is a bundled name, a folder or a Skill, not {source!r:.80}.")
    if source in bundled_names():
        skill = read_skill(BUNDLED / source / "SKILL.md")
        return [replace(skill, grant=Grant(allowed={kit: kit for kit in skill.kits}))]
    path = Path(source).expanduser()
    if manifest := path if path.is_file() else manifest_in(path):
        return [read_skill(manifest)]
    if not path.is_dir():
        names = ", ".join(bundled_names())
        raise SkillError(
            path,
            say(f"it is neither a folder nor a bundled skill ({names}).", f"它不是文件夹，也不是内置技能（{names}）。"),
        )
    skills, problems = [], []
    for manifest in _manifests_under(path):
        try:
            skills.append(read_skill(manifest))
        except SkillError as problem:
            problems.append(problem)
    if not (skills or problems):
        raise SkillError(path, say("there is no SKILL.md in it or in its folders.", "它及其子文件夹中没有 SKILL.md。"))
    for each in problems if skills else problems[:-1]:
        on_problem(each)
    if not skills:
        raise problems[-1]
    return skills


def _manifests_under(folder: Path, depth: int = 3) -> Iterator[Path]:
    try:
        children = sorted(child for child in folder.iterdir() if child.is_dir() and not child.name.startswith("."))
        found = [(child, manifest_in(child)) for child in children if child.name != "node_modules"]
    except OSError as error:
        raise SkillError(Path(error.filename or folder), error.strerror or str(error)) from None
    for child, manifest in found:
        if manifest:
            yield manifest
        elif depth > 1:
            yield from _manifests_under(child, depth - 1)


def _by_name(kits: Kits) -> dict[str, str | Toolkit]:
    named: dict[str, str | Toolkit] = {}
    for kit in [kits] if isinstance(kits, str | Toolkit) else kits:
        name = kit.name if isinstance(kit, Toolkit) else str(kit).partition(":")[0]
        if not (name in KIT_NAMES or (name and isinstance(kit, Toolkit))):
            raise ConfigError(
                f"allow_kits takes a Toolkit with a name, or one of {', '.join(KIT_NAMES)}; not {name!r}."
            )
        named[name] = kit
    return named


def _granted(
    skill: Skill,
    workspace: Path | None,
    allowed: dict[str, str | Toolkit],
    opened: dict[str, Toolkit],
    on_problem: OnProblem,
) -> Skill:
    """An earlier grant stands, unless this host allows more or names another workspace."""
    before = skill.grant or Grant()
    workspace = workspace or before.workspace
    allowed = {name: kit for name, kit in {**before.allowed, **allowed}.items() if name in skill.kits}
    is_settled = len(before.kits) + len(before.withheld) == len(skill.kits)
    if not skill.kits or (is_settled and (workspace, allowed) == (before.workspace, before.allowed)):
        return skill
    kits, withheld, failures = {}, {}, []
    for name in skill.kits:
        kit = allowed.get(name)
        if kit is None:
            withheld[name] = say("not allowed here", "未获允许")
        elif isinstance(kit, Toolkit):
            kits[name] = kit
        elif name in before.kits and (workspace, kit) == (before.workspace, before.allowed[name]):
            kits[name] = before.kits[name]
        else:
            try:
                key = f"{kit} {workspace}"
                kits[name] = opened[key] = opened.get(key) or load_kit(kit, workspace)
            except ConfigError as error:
                withheld[name] = str(error)
                failures.append(f"{name}: {error}")
    if failures:
        why = " ".join(failures)
        problem = ConfigError(say(f"The skill {skill.name} lacks kits. {why}", f"技能 {skill.name} 缺少工具包。{why}"))
        if not (kits or skill.tools):
            raise problem
        on_problem(problem)
    return replace(skill, grant=Grant(workspace, allowed, kits, withheld))
