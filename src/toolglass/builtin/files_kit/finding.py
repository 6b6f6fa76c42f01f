"""Finding files by name and by content."""

import time
import unicodedata
from collections.abc import Iterator
from fnmatch import fnmatchcase
from pathlib import Path

from toolglass.builtin.files_kit.reading import OLD_OR_UNREAD, whole_text
from toolglass.builtin.paging import page_of
from toolglass.builtin.pdf import page_count, page_texts
from toolglass.builtin.workspace import Workspace
from toolglass.core.errors import ToolError, ToolglassError
from toolglass.core.language import say
from toolglass.core.secrets import redact
from toolglass.core.text import NotTextError

_MAX_MATCHES = 100
_SECONDS = 20
_AROUND = 100
_PAGES_AT_ONCE = 50


def listing(workspace: Workspace, path: str, pattern: str, page: int) -> str:
    folder = workspace.folder(path)
    wanted = _folded(pattern).replace("\\", "/").replace("**/", "")
    found = workspace.children(folder)
    if wanted:
        found = [
            file
            for file in workspace.walk(folder)
            if any(fnmatchcase(_folded(name), wanted) for name in (file.name, file.relative_to(folder).as_posix()))
        ]
    lines = [_name(workspace, file) + ("/" if file.is_dir() else f" ({file.stat().st_size:,} B)") for file in found]
    return page_of("\n".join(lines), page) or say("No files.", "没有文件。")


def search(workspace: Workspace, text: str, path: str) -> str:
    if not (wanted := _folded(text.strip())) or "\n" in wanted:
        raise ToolError(say("Give one line of text to look for.", "请给出要查找的一行文字。"))
    place = workspace.resolve(path)
    deadline = time.monotonic() + _SECONDS
    matches: list[str] = []
    unread: list[str] = []
    for file in workspace.walk(place) if place.is_dir() else [workspace.existing(path)]:
        name = _name(workspace, file)
        try:
            for where, line in _lines(file):
                if wanted in _folded(line):
                    matches.append(f"{name}:{where}: {_excerpt(line, wanted)}")
                if len(matches) >= _MAX_MATCHES or time.monotonic() > deadline:
                    stopped = say(
                        f"[Stopped early, in {name}. Narrow the text or the path.]",
                        f"[搜索在 {name} 处提前停止。请缩小文字或路径的范围。]",
                    )
                    return "\n".join([*matches, stopped])
        except (ToolglassError, OSError) as error:
            if file == place:
                raise
            if not isinstance(error, NotTextError) or file.suffix.lower() in (*OLD_OR_UNREAD, ".txt", ".csv"):
                unread.append(name)
    report = matches or [say("No matches.", "没有找到。")]
    if unread:
        names = ", ".join(unread[:10])
        report.append(
            say(f"[{len(unread)} could not be searched: {names}]", f"[{len(unread)} 个文件无法搜索：{names}]")
        )
    return "\n".join(report)


def _lines(file: Path) -> Iterator[tuple[str, str]]:
    if file.suffix.lower() != ".pdf":
        for number, line in enumerate(whole_text(file).split("\n"), 1):
            yield str(number), line
        return
    for first in range(1, page_count(file) + 1, _PAGES_AT_ONCE):
        for number, page in enumerate(page_texts(file, first, first + _PAGES_AT_ONCE - 1), first):
            for line in page.split("\n"):
                yield f"page {number}", line


def _excerpt(line: str, wanted: str) -> str:
    line = redact(line.strip())  # before the cut, which could leave half of a key
    if len(line) <= 3 * _AROUND:
        return line
    at = _folded(line).find(wanted)
    return f"…{line[max(at - _AROUND, 0) : at + len(wanted) + _AROUND]}…"


def _folded(text: str) -> str:
    return unicodedata.normalize("NFKC", text).casefold()


def _name(workspace: Workspace, file: Path) -> str:
    return file.relative_to(workspace.root).as_posix()
