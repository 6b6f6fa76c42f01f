"""The workspace's rules, and the readers that every kit shares."""

import os
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from toolglass.builtin.paging import page_of
from toolglass.builtin.workspace import Workspace
from toolglass.core.errors import ConfigError, ToolError
from toolglass.core.secrets import Secret
from toolglass.core.text import decode

posix_only = pytest.mark.skipif(os.name == "nt", reason="needs links and POSIX permissions")


@pytest.fixture
def workspace(tmp_path):
    (tmp_path / "root" / "sub").mkdir(parents=True)
    (tmp_path / "outside.txt").write_text("outside")
    (tmp_path / "root" / ".env").write_text("hidden")
    (tmp_path / "root" / "a.txt").write_text("a")
    return Workspace(tmp_path / "root")


@pytest.mark.parametrize(
    "path",
    [
        *("../outside.txt", "sub/../../outside.txt", "..\\outside.txt", "../root2/a", "/outside.txt", ".."),
        *("C:\\a.txt", "C:a.txt", "\\\\server\\share\\a", "//server/share/a", "\\\\?\\C:\\a", "\\\\.\\pipe\\a"),
        *("a.txt:stream", "NUL", "sub/con.txt", "COM1", "a.txt.", "a.txt ", "a\0b", "x" * 2000),
        *(".env", "sub/../.env", ".git/config", "sub/.hidden"),
    ],
)
def test_paths_out_of_reach_are_refused(workspace, path):
    with pytest.raises(ToolError):
        workspace.resolve(path)
    assert not workspace.exists(path)


def test_ordinary_spellings_of_a_path_agree(workspace):
    for path in ("a.txt", "./a.txt", "sub/../a.txt", "sub\\..\\a.txt", workspace.root / "a.txt"):
        assert workspace.relative(workspace.existing(path)) == "a.txt"


@posix_only
def test_links_lead_only_to_places_in_reach(workspace):
    links = {"out": "..", "file": "../outside.txt", "new": "../new.txt", "env": ".env", "loop": "loop", "ok": "a.txt"}
    for name, target in links.items():
        (workspace.root / name).symlink_to(target)
    for path in ("out/outside.txt", "file", "new", "env", "loop", "loop/../file"):
        with pytest.raises(ToolError):
            workspace.write(path, b"x")
    assert [path.name for path in workspace.walk(workspace.root)] == ["a.txt", "ok"]
    assert (workspace.root.parent / "outside.txt").read_text() == "outside"


@posix_only
def test_a_pipe_is_not_a_file(workspace):
    os.mkfifo(workspace.root / "pipe")
    with pytest.raises(ToolError, match="not a file"):
        workspace.existing("pipe")


def test_any_resolved_path_is_inside(workspace):
    @given(st.lists(st.sampled_from(["..", ".", "/", "\\", "sub", "root", "a.txt", "C:", " ", ".env"]), max_size=8))
    def check(parts):
        if workspace.exists(path := "".join(parts)):
            assert workspace.relative(path) in (".", "sub", "a.txt")

    check()


def test_a_missing_file_names_its_neighbours(workspace):
    with pytest.raises(ToolError, match=r"Nearby: a\.txt, sub\."):
        workspace.existing("b.txt")
    with pytest.raises(ConfigError):
        Workspace(workspace.root / "nowhere")


def test_a_failed_write_leaves_the_old_file_and_nothing_else(workspace, monkeypatch):
    def full(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(ToolError, match="No space"):
        workspace.write("a.txt", b"new")
    assert workspace.existing("a.txt").read_text() == "a"
    assert sorted(path.name for path in workspace.root.iterdir()) == [".env", "a.txt", "sub"]


@posix_only
def test_a_replaced_file_keeps_its_permissions(workspace):
    workspace.existing("a.txt").chmod(0o700)
    assert workspace.write("a.txt", b"new").stat().st_mode & 0o777 == 0o700


@pytest.mark.parametrize("hard_links", [True, False])
def test_only_one_of_many_creators_wins(workspace, monkeypatch, hard_links):
    def unsupported(*_):
        raise PermissionError

    def create(number):
        try:
            return workspace.write("new.txt", b"%d" % number, overwrite=False) and [number]
        except ToolError:
            return []

    if not hard_links:
        monkeypatch.setattr(Path, "hardlink_to", unsupported)
    with ThreadPoolExecutor(8) as pool:
        (winner,) = (number for won in pool.map(create, range(16)) for number in won)
    assert workspace.existing("new.txt").read_text() == str(winner)


@given(st.text("ab\n", max_size=80), st.integers(2, 20))
def test_pages_add_up_to_the_text(text, size):
    pages = [page_of(text, size=size)]
    while "read on" in pages[-1]:
        pages.append(page_of(text, len(pages) + 1, size=size))
    assert "".join(page.partition("\n[Part")[0] for page in pages) == text
    with pytest.raises(ToolError):
        page_of(text, len(pages) + 1, size=size)


def test_a_key_is_not_split_between_pages():
    key = Secret("sk-0123456789abcdef")
    assert "sk-0" not in page_of("x" * 12 + key.value + "y" * 20, size=20)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gbk", "utf-16"])
@pytest.mark.parametrize(
    "text", ["", "张三", "品名,单价\n", "①,℃,★\n", "\x1b[31m红\x1b[0m", "a,1\n" * 3000 + "梨"], ids=len
)
def test_chinese_text_decodes(text, encoding):
    assert decode(text.encode(encoding)) == text


@given(st.text(st.characters(codec="utf-8", exclude_characters="\ufeff")), st.sampled_from(["utf-8", "utf-8-sig"]))
def test_utf8_is_never_taken_for_something_else(text, encoding):
    assert decode(text.encode(encoding)) == text


def test_western_text_decodes():
    assert decode("Müller;café;5 €\n".encode("cp1252")) == "Müller;café;5 €\n"
