from support.docs import code_blocks, run_examples


def test_the_skills_page(server, monkeypatch, tmp_path):
    monkeypatch.setenv("TOOLGLASS_BASE_URL", server.url)
    monkeypatch.chdir(tmp_path)
    (tmp_path / "reports").mkdir()
    (folder := tmp_path / "my-skills" / "weekly-report").mkdir(parents=True)
    (folder / "SKILL.md").write_text(code_blocks("docs/skills.md", "markdown")[0], encoding="utf-8")
    server.otherwise = "Yes."

    names = run_examples("docs/skills.md")
    assert list(names["agent"].skills[0].grant.kits) == ["files"]
    assert list(names["run"].setups[0].names) == ["find_tools", "stock"]
