"""The files kit, on real files."""

import csv
import shutil
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime

import docx
import matplotlib
import openpyxl
import pytest
from docx.oxml import parse_xml
from matplotlib.backends.backend_pdf import PdfPages
from matplotlib.figure import Figure
from support.docs import run_examples

from toolglass import Agent
from toolglass.builtin.files_kit import files
from toolglass.builtin.pdf import page_texts, pdf_text
from toolglass.core.errors import ToolError
from toolglass.core.language import speaking
from toolglass.testing import ScriptedModel, call


@pytest.fixture
def kit(tmp_path):
    return files(tmp_path)


@pytest.fixture(scope="module")
def pdf(tmp_path_factory):
    """Twelve pages, of which the last is blank."""
    path = tmp_path_factory.mktemp("pdf") / "long.pdf"
    with matplotlib.rc_context({"pdf.use14corefonts": True, "font.weight": "medium"}), PdfPages(path) as document:
        for page in range(1, 13):
            figure = Figure(figsize=(8, 11))
            if page < 12:
                figure.text(0.1, 0.1, "\n".join([f"Chapter {page}.", *["Some words to fill a line of the page."] * 40]))
            document.savefig(figure)
    return path


def test_listing_and_search_skip_hidden_files(kit, tmp_path):
    (tmp_path / ".env").write_text("needle")
    (tmp_path / "sub").mkdir()
    (tmp_path / "sub" / "A.TXT").write_bytes("一\n大海捞 Needle".encode("gbk"))
    (tmp_path / "picture.bin").write_bytes(bytes(100) + b"needle")
    assert kit["list_files"]() == "picture.bin (106 B)\nsub/"
    assert kit["list_files"](pattern="**/*.txt") == "sub/A.TXT (16 B)"
    assert kit["search_files"]("needle") == "sub/A.TXT:2: 大海捞 Needle"


def test_search_reads_documents_and_admits_what_it_could_not(kit, tmp_path, pdf):
    shutil.copy(pdf, tmp_path)
    kit["write_file"]("a.docx", "See chapter 7.")
    kit["write_file"]("b.xlsx", "title\nchapter 7.")
    (tmp_path / "c.docx").write_text("not a Word file")
    assert kit["search_files"]("Chapter 7.").splitlines() == [
        "a.docx:1: See chapter 7.",
        "b.xlsx:3: chapter 7.",
        "long.pdf:page 7: Chapter 7.",
        "[1 could not be searched: c.docx]",
    ]
    assert "Stopped early" in kit["search_files"]("words")


@pytest.mark.parametrize("encoding", ["gbk", "utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("text", ["sku,品名,单价\n007,苹果,3.50\n", "sku;品名;单价;\r\n;;;\r\n007; 苹果;3.50;"])
def test_csv_reads_alike_however_it_was_saved(kit, tmp_path, encoding, text):
    (tmp_path / "a.csv").write_bytes(text.encode(encoding))
    assert kit["read_file"]("a.csv") == "sku,品名,单价\n007,苹果,3.50\n"


def test_the_encoding_can_be_given(kit, tmp_path):
    (tmp_path / "a.csv").write_bytes("品名,單價\n".encode("big5"))
    assert kit["read_file"]("a.csv", encoding="big5") == "品名,單價\n"
    for wrong, message in (("utf-8", "not all utf-8"), ("klingon", "Unknown encoding"), ("zlib", "Unknown encoding")):
        with pytest.raises(ToolError, match=message):
            kit["read_file"]("a.csv", encoding=wrong)


def test_a_pdf_is_read_from_any_page(kit, tmp_path, pdf):
    shutil.copy(pdf, tmp_path)
    assert kit["read_file"]("long.pdf").endswith("call again with page=8.]")
    rest = kit["read_file"]("long.pdf", page=8)
    assert rest.startswith("[Page 8 of 12]\nChapter 8.") and rest.endswith("a scanned picture.)")
    with pytest.raises(ToolError, match="pages 1 to 12"):
        kit["read_file"]("long.pdf", page=13)


def test_pdfs_are_read_from_many_threads(pdf):
    with ThreadPoolExecutor(8) as pool:
        found = list(pool.map(lambda page: page_texts(pdf.read_bytes(), page, page)[0], [*range(1, 12)] * 4))
    assert [text.partition("\n")[0] for text in found] == [f"Chapter {page}." for page in range(1, 12)] * 4
    assert pdf_text(pdf, 2, 3).count("[Page") == 2


@pytest.mark.parametrize("name", ["a.pdf", "a.docx", "a.xlsx", "a.doc", "a.png"])
def test_a_damaged_or_binary_file_is_named_as_such(kit, tmp_path, name):
    (tmp_path / name).write_bytes(bytes(200))
    with pytest.raises(ToolError, match=r"damaged|not a text file"):
        kit["read_file"](name)


def test_markdown_becomes_a_real_word_document(kit, tmp_path):
    text = "# 报告\n\n**增长**了\n\n- 甲\n\n1. 乙\n\n| 地 | 钱 |\n| --- | --- |\n| 华东 | a\\|b |\n\n<b>完</b>"
    (artifact,) = kit["write_file"]("out/报告.docx", text).artifacts
    assert (artifact.kind, artifact.data) == ("file", (tmp_path / "out" / "报告.docx").read_bytes())
    document = docx.Document(tmp_path / "out" / "报告.docx")
    assert [paragraph.style.name for paragraph in document.paragraphs[:3]] == ["Heading 1", "Normal", "List Bullet"]
    assert [run.text for run in document.paragraphs[1].runs if run.bold] == ["增长"]
    assert kit["read_file"]("out/报告.docx") == text.replace("**", "")


def test_word_is_read_with_its_tracked_changes_applied(kit, tmp_path):
    document = docx.Document()
    paragraph = document.add_paragraph("Pay ")
    space = 'xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
    paragraph._p.append(parse_xml(f"<w:del {space}><w:r><w:delText>100</w:delText></w:r></w:del>"))
    paragraph._p.append(parse_xml(f"<w:ins {space}><w:r><w:t>200</w:t></w:r></w:ins>"))
    document.sections[0].footer.paragraphs[0].text = "Draft"
    document.save(tmp_path / "a.docx")
    assert kit["read_file"]("a.docx") == "Pay 200\n\n[footer] Draft"


@pytest.mark.parametrize(
    "content",
    [
        "a,b,c,d,e,f\n=1+1,007,110101199003071234,-3.50,2024-01-31,#N/A",
        "|a|b|c|d|e|f|\n|--|--|--|--|--|--|\n| =1+1 | 007 | 110101199003071234 | -3.50 | 2024-01-31 | #N/A |",
    ],
)
def test_excel_cells_are_typed_and_never_formulas(kit, tmp_path, content):
    kit["write_file"]("a.xlsx", content)
    cells = openpyxl.load_workbook(tmp_path / "a.xlsx").active[2]
    assert [cell.value for cell in cells] == ["=1+1", "007", "110101199003071234", -3.5, datetime(2024, 1, 31), "#N/A"]
    assert "".join(cell.data_type for cell in cells) == "sssnds"


def test_csv_cells_are_never_formulas(kit, tmp_path):
    kit["write_file"]("a.csv", '名称,b,c,d,e\n=1+1,"\t@SUM(A1)",-2+3,-2.5,+x')
    assert (tmp_path / "a.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    rows = list(csv.reader((tmp_path / "a.csv").read_text("utf-8-sig").splitlines()))
    assert rows[1] == ["'=1+1", "'@SUM(A1)", "'-2+3", "-2.5", "'+x"]
    with pytest.raises(ToolError, match="formula"):
        kit["edit_file"]("a.csv", "-2.5", "=A1")


def test_what_cannot_be_written_is_refused(kit, tmp_path):
    with pytest.raises(ToolError, match=r"Cannot write \.pdf"):
        kit["write_file"]("a.pdf", "text")
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize("encoding", ["gbk", "utf-8", "utf-8-sig", "utf-16"])
def test_an_edit_keeps_encoding_and_line_ends(kit, tmp_path, encoding):
    (tmp_path / "a.txt").write_bytes("甲\r\n乙\r\n丙\r\n丁\n".encode(encoding))
    assert kit["edit_file"]("a.txt", "乙\n丙", "二\n\\1") == "Changed a.txt at line 2."
    assert (tmp_path / "a.txt").read_bytes() == "甲\r\n二\r\n\\1\r\n丁\n".encode(encoding)


@pytest.mark.parametrize(("old", "message"), [("aa", "more than once"), ("b", "not in the file"), ("", "empty")])
def test_an_unclear_edit_changes_nothing(kit, tmp_path, old, message):
    (tmp_path / "a.txt").write_text("aaa")
    with pytest.raises(ToolError, match=message):
        kit["edit_file"]("a.txt", old, "x")
    assert (tmp_path / "a.txt").read_text() == "aaa"


@pytest.mark.parametrize(("approve", "left"), [(None, "first"), (lambda _: True, "fourth")])
def test_only_changing_a_file_needs_approval(kit, tmp_path, approve, left):
    model = ScriptedModel(
        [
            call("write_file", path="a.txt", content="first"),
            call("write_file", path="a.txt", content="second"),
            call("write_file", path="a.txt", content="third", overwrite="true"),
            call("edit_file", path="a.txt", old="third", new="fourth"),
        ],
        "Done.",
    )
    run = Agent(model, tools=kit, approve=approve).run("Write.")
    assert [step.ok for step in run.steps if step.kind == "observation"] == [True, False, *[bool(approve)] * 2]
    assert (tmp_path / "a.txt").read_text() == left


def test_messages_come_in_chinese(kit):
    with speaking("zh"), pytest.raises(ToolError, match="工作区之外"):
        kit["read_file"]("../a.txt")


def test_the_manual(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    run_examples("docs/kits-files.md")
    printed = capsys.readouterr().out
    assert "华东,0.30" in printed and "007,12" in printed
    assert (tmp_path / "work" / "sales.png").exists()
