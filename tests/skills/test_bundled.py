"""Each bundled skill does one whole task: a scripted model, real tools. Answers are built from the tools' results."""

import re
import runpy

import pytest
import yaml
from support.material import PROJECT

from toolglass.skills import bundled_names, load_skills
from toolglass.testing import ScriptedModel, call

TRIAL = runpy.run_path(str(PROJECT / "benchmarks" / "skills_on_model.py"))


def last(request):
    return request.messages[-1].content


def carry_out(skill, folder, *replies):
    with ScriptedModel(call("activate_skill", name=skill), *replies) as model:
        run, checks = TRIAL["attempt"](skill, model, folder)
    assert all(checks.values()), (checks, run.messages[3:])
    assert model.requests[0].tools == ["activate_skill"]
    return [step for step in run.steps if step.kind == "observation"][1:]


def test_research_follows_a_search_to_a_page_and_cites_it(tmp_path):
    found, read = carry_out(
        "research",
        tmp_path,
        call("search_web", query="Quillon Bridge length"),
        lambda request: call("fetch_page", url=re.search(r"http://\S+/bridge", last(request))[0]),
        last,
    )
    assert "1742" not in found.text and "1742 metres" in read.text


def test_programming_debugs_a_failing_test(tmp_path):
    tests = call("run_command", command="python -m unittest")
    fix = call("edit_file", path="stats.py", old="//", new="/")
    before, code, _, after = carry_out(
        "programming", tmp_path, tests, call("read_file", path="stats.py"), fix, tests, last
    )
    assert "1 != 1.5" in before.text and "//" in code.text and "OK" in after.text


def test_data_analysis_turns_a_gbk_file_into_totals_and_a_chart(tmp_path):
    sql = """SELECT "地区", sum("销售额") AS "销售额" FROM 'sales.csv' GROUP BY 1 ORDER BY 2 DESC"""
    described, chart, totals = carry_out(
        "data-analysis",
        tmp_path,
        call("describe_data", path="sales.csv"),
        [call("draw_chart", sql=sql, path="chart.png", title="各地区销售额"), call("query_data", sql=sql)],
        last,
    )
    assert "地区" in described.text and chart.artifacts[0].data.startswith(b"\x89PNG")
    rows = [(region, float(total)) for region, total in totals.artifacts[0].rows]
    assert rows == [("华东", 3500.5), ("华南", 1950), ("华北", 950.25)]


def test_documents_summarises_a_pdf_into_word(tmp_path):
    def write(request):
        read = "\n".join(message.content for message in request.messages[-2:])
        points = dict.fromkeys(re.findall(r"^.*\d{4}.*$", read, re.MULTILINE))
        return call("write_file", path="summary.docx", content="# Summary\n\n" + "\n".join(f"- {p}" for p in points))

    *_, guide, _, _, _, read_back = carry_out(
        "documents",
        tmp_path,
        call("read_skill_file", skill="documents", path="references/summarising.md"),
        [call("read_file", path="report.pdf", page=page) for page in (1, 2)],
        write,
        call("read_file", path="summary.docx"),
        "I wrote summary.docx.",
    )
    assert guide.text.startswith("# Summarising") and "Visits rose to 48200" in read_back.text


def test_images_reads_a_receipt_and_makes_a_small_copy(ocr, tmp_path):
    shrink = call("edit_image", path="receipt.png", output="small.jpg", width=400)
    carry_out("images", tmp_path, shrink, call("read_image_text", path="receipt.png"), last)


@pytest.mark.parametrize("skill", ["research", "programming", "data-analysis", "documents", "images"])
def test_a_model_that_does_nothing_fails_the_trial(skill, tmp_path):
    _, checks = TRIAL["attempt"](skill, ScriptedModel("Done."), tmp_path)
    assert not all(checks.values())


@pytest.mark.parametrize("name", bundled_names())
def test_a_skill_follows_the_format_and_names_only_what_it_has(name, tmp_path):
    [skill] = load_skills(name, workspace=tmp_path, on_problem=pytest.fail)
    front = yaml.safe_load((skill.path / "SKILL.md").read_text(encoding="utf-8").split("---\n")[1])
    assert front["name"] == name and all(isinstance(value, str) for value in front["metadata"].values())
    assert set(re.findall(r"references/\w+\.md", skill.instructions)) == set(skill.files) != set()
    tools = {each.name for toolkit in skill.toolkits for each in toolkit}
    assert set(re.findall(r"\b[a-z]+(?:_[a-z]+)+\b", skill.instructions)) - {"generate_image"} <= tools


def test_the_sql_recipes_run(tmp_path):
    (tmp_path / "sales.csv").write_text(
        "day,region,amount\n2025-01-05,East,10\n2025-02-05,East,15\n2025-02-05,East,15\n"
    )
    [skill] = load_skills("data-analysis", workspace=tmp_path)
    recipes = re.findall(r"```sql\n(.*?)```", skill.files["references/sql.md"].read_text(encoding="utf-8"), re.DOTALL)
    query = skill.grant.kits["data"]["query_data"]
    ends = [float(query.invoke({"sql": sql}).artifacts[0].rows[-1][-1]) for sql in recipes]
    assert ends == [40, 0, 2, 200, 100, 15, pytest.approx(2.8868, abs=1e-3)]
