"""Reading skills, and what the host lets them have."""

import json
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.material import data_folder

from toolglass import Agent, ConfigError, Toolkit
from toolglass.builtin import calculate
from toolglass.skills import Skill, SkillError, bundled_names, load_skills
from toolglass.skills.folder import _front_matter
from toolglass.testing import ScriptedModel


def granted(skill):
    return [toolkit.name for toolkit in skill.toolkits[1:]]


def test_published_skills_load():
    skills = load_skills(data_folder("skills"), on_problem=pytest.fail)
    assert [skill.name for skill in skills] == ["brand-guidelines", "internal-comms", "mcp-builder", "theme-factory"]
    assert all(len(skill.description) > 100 and skill.instructions and not skill.files for skill in skills)


@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("gbk", "\r\n"), ("utf-16", "\r\n")]
)
def test_a_file_as_people_save_it(write_skill, encoding, newline):
    folder = write_skill("周报", "description: 撰写每周工作总结。", "先列出成果。\n---\n再写计划。", encoding, newline)
    [skill] = load_skills(folder)
    assert (skill.name, skill.description) == ("周报", "撰写每周工作总结。")
    assert skill.instructions == "先列出成果。\n---\n再写计划。"


@pytest.mark.parametrize(
    ("front", "description"),
    [
        ("description: Use when: it's late", "Use when: it's late"),
        ("description: First line\n  use when: second\nlicense: MIT", "First line use when: second"),
        ("description:\n  Below the key,\n  use when: needed", "Below the key, use when: needed"),
        ("description: Fixes issue #12 in C#", "Fixes issue #12 in C#"),
        ("description: [Beta] *new*", "[Beta] *new*"),
        ('description: "Quoted: yes"', "Quoted: yes"),
        ('description: "PDF" tools: all of them', '"PDF" tools: all of them'),
        ("description: >-\n  One: a\n\n  two", "One: a two"),
        ("description: |\n" + "  Long line.\n" * 300, " ".join(["Long line."] * 300)),
        ("description: no\nargument-hint: [file] [line]\nmetadata:\n  deep:\n    a: [1]\nx: Needs: git", "no"),
    ],
    ids=range(10),
)
def test_descriptions_as_people_write_them(write_skill, front, description):
    assert load_skills(write_skill("a", front))[0].description == description


@given(st.from_regex(r"[a-zA-Z中\[*&@][ -~中文：]{0,60}", fullmatch=True))
def test_any_unquoted_description_is_read_as_written(prose):
    assert _front_matter(f"name: a\ndescription: {prose}\n")["description"].strip() == prose.strip()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("# Title\n", "front matter"),
        ("---\nname: a\n", "front matter"),
        ("---\nname: a\n---\n", "no description"),
        ("---\nname: a\ndescription: b\nmetadata:\n  x: [1\n  y: 2\n---\n", "line 6"),
        ("---\n- a\n---\n", "key: value"),
        ("---\nname:\n  - a\ndescription: b\n---\n", "name must be text"),
        ("---\ndescription: b\nmetadata:\n  kits:\n    a: b\n---\n", "metadata.kits"),
        ("---\ndescription: " + "b" * 40_000 + "\n---\n", "32,000"),
        ("x" * 2_000_001, "2 MB"),
    ],
    ids=range(9),
)
def test_a_faulty_skill_is_reported_with_its_path_and_cause(tmp_path, text, cause):
    (tmp_path / "SKILL.md").write_text(text)
    with pytest.raises(SkillError, match=cause) as raised:
        load_skills(tmp_path)
    assert str(tmp_path / "SKILL.md") in str(raised.value)


def test_one_faulty_skill_in_a_folder_does_not_spoil_the_rest(write_skill):
    write_skill("bad", "license: MIT")
    folder = write_skill("good").parent
    with pytest.warns(UserWarning, match=r"bad.SKILL.md: .*no description"):
        assert [skill.name for skill in load_skills(folder)] == ["good"]


def test_sources_that_cannot_be_used(tmp_path, write_skill):
    with pytest.raises(SkillError, match=r"reserch.*research"):
        load_skills("reserch")
    with pytest.raises(SkillError, match=r"no SKILL.md"):
        load_skills(tmp_path)
    folder = write_skill("a")
    assert len(load_skills([folder, str(folder), folder.parent])) == 1
    with pytest.raises(ConfigError, match="Two skills are named 'a'"):
        load_skills([folder, Skill("a", "Another.")])
    with pytest.raises(ConfigError, match="Cannot pin 'b'"):
        load_skills(folder, pin="b")


def test_loading_runs_no_code(write_skill, tmp_path):
    mark = tmp_path / "ran"
    folder = write_skill("a", f"description: b\nmetadata:\n  x: !!python/object/apply:os.mkdir [{mark.as_posix()}]")
    (folder / "__init__.py").write_text(f"open({str(mark)!r}, 'w')")
    assert not load_skills(folder)[0].tools and not mark.exists()


def test_a_skill_gets_only_the_kits_that_the_host_allows(write_skill, tmp_path):
    folder = write_skill("a", "description: b\nallowed-tools: shell\nmetadata:\n  kits: shell, basic crm")
    crm = Toolkit([calculate], name="crm")

    [bare] = load_skills(folder, workspace=tmp_path)
    assert (bare.kits, granted(bare), list(bare.withheld)) == (("shell", "basic", "crm"), [], list(bare.kits))
    assert granted(load_skills(folder, allow_kits=["basic", "web", crm])[0]) == ["basic", "crm"]
    assert granted(Agent(ScriptedModel(), [crm], skills=folder).skills[0]) == ["crm"]
    with pytest.raises(ConfigError, match="'shel'"):
        load_skills(folder, allow_kits="shel")


def test_naming_a_bundled_skill_allows_its_kits_for_itself_alone(write_skill, tmp_path):
    other = write_skill("other", "description: b\nmetadata:\n  kits: shell")
    programming, other = load_skills(["programming", other], workspace=tmp_path)
    assert "shell" in granted(programming) and granted(other) == []
    namesake = write_skill("programming", "description: b\nmetadata:\n  kits: shell")
    assert granted(load_skills(namesake, workspace=tmp_path)[0]) == []


def test_a_missing_workspace_is_named():
    with pytest.raises(ConfigError, match=r"data-analysis.*--workspace"):
        load_skills("data-analysis")
    with pytest.warns(UserWarning, match=r"programming.*--workspace"):
        assert granted(load_skills("programming")[0]) == ["python"]


def test_loaded_skills_are_reused_unless_the_workspace_differs(tmp_path):
    for name in "ab":
        (tmp_path / name).mkdir()
        (tmp_path / name / "note.txt").write_text(f"in {name}")
    [loaded] = load_skills("documents", workspace=tmp_path / "a")

    assert Agent(ScriptedModel(), skills=[loaded]).skills == [loaded]
    [moved] = Agent(ScriptedModel(), skills=[loaded], workspace=tmp_path / "b").skills
    for skill, text in ((loaded, "in a"), (moved, "in b")):
        assert text in str(skill.grant.kits["files"]["read_file"].invoke({"path": "note.txt"}))


def test_the_list_command(write_skill):
    def listed(*arguments):
        command = [sys.executable, "-c", "from toolglass.cli import main; main()", "skills", "list", *arguments]
        return subprocess.run(command, capture_output=True, text=True)

    assert [skill["name"] for skill in json.loads(listed("--json").stdout)] == bundled_names()
    write_skill("bad", "license: MIT")
    done = listed("--skills", str(write_skill("good").parent))
    assert (done.returncode, done.stdout) == (1, "good\n    Does a thing.\n")
    assert "bad" in done.stderr and "no description" in done.stderr
