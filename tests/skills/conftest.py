import pytest


@pytest.fixture
def write_skill(tmp_path):
    def write(name, front="description: Does a thing.", body="Do it well.", encoding="utf-8", newline="\n"):
        folder = tmp_path / "skills" / name
        folder.mkdir(parents=True)
        (folder / "SKILL.md").write_text(f"---\nname: {name}\n{front}\n---\n{body}\n", encoding, newline=newline)
        return folder

    return write
