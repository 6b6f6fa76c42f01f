"""The tools of the `files` kit."""

import threading

from toolglass.builtin.files_kit import editing, finding, reading, writing
from toolglass.builtin.workspace import PathLike, Workspace
from toolglass.core.language import say
from toolglass.tools.context import Result
from toolglass.tools.decorator import tool
from toolglass.tools.toolkit import Toolkit


def files(root: PathLike) -> Toolkit:
    """Tools for the files under `root`, and no others."""
    workspace = Workspace(root)
    # Runs that share the kit must not undo each other's edits.
    changing = threading.Lock()

    @tool(
        read_only=True,
        label={"en": "List files", "zh": "列出文件"},
        reason={"en": "A model cannot see which files you have.", "zh": "模型看不到你有哪些文件。"},
    )
    def list_files(path: str = ".", pattern: str = "", page: int = 1) -> str:
        """List a folder of the workspace.

        Args:
            path: The folder.
            pattern: Such as *.csv, to find files by name in subfolders too.
        """
        return finding.listing(workspace, path, pattern, page)

    @tool(
        read_only=True,
        label={"en": "Search files", "zh": "搜索文件"},
        reason={
            "en": "Finding text in your files means opening them.",
            "zh": "要在你的文件里找内容，就得逐个打开查看。",
        },
    )
    def search_files(text: str, path: str = ".") -> str:
        """Find the lines that contain some text, in text, PDF, Word and Excel files.

        Args:
            text: Plain text, in any letter case.
            path: A folder or one file.
        """
        return finding.search(workspace, text, path)

    @tool(
        read_only=True,
        timeout=120,
        label={"en": "Read a file", "zh": "读取文件"},
        reason={
            "en": "A model knows nothing of a file until it is read.",
            "zh": "文件读出来之前，模型并不知道里面写了什么。",
        },
    )
    def read_file(path: str, page: int = 1, encoding: str = "") -> str:
        """Read a text, PDF, Word, Excel or CSV file.

        Args:
            page: Where to start in a PDF or a long file.
            encoding: Only if the text came out garbled, such as big5.
        """
        return reading.read_page(workspace.existing(path), page, encoding)

    # Approval hangs on an argument, not on a look at the disk, which could be out of date by the time of writing.
    @tool(
        sequential=True,
        needs_approval=lambda arguments: bool(arguments.get("overwrite")),
        label={"en": "Write a file", "zh": "写入文件"},
        reason={
            "en": "A model only produces text; a program has to save it.",
            "zh": "模型只能生成文字，保存成文件要靠程序。",
        },
    )
    def write_file(path: str, content: str, overwrite: bool = False) -> Result:
        """Create a text, Word, Excel or CSV file.

        Args:
            content: Markdown for .docx; CSV for .xlsx and .csv; otherwise the text itself.
            overwrite: Only to replace an existing file.
        """
        data = writing.encode(workspace.resolve(path).suffix.lower(), content)
        with changing:
            artifact = workspace.save(path, data, overwrite=overwrite)
        name = workspace.relative(path)
        return Result(say(f"Wrote {name} ({len(data)} bytes).", f"已写入 {name}（{len(data)} 字节）。"), [artifact])

    @tool(
        sequential=True,
        needs_approval=True,
        label={"en": "Edit a file", "zh": "修改文件"},
        reason={"en": "Only a program can change a file on disk.", "zh": "磁盘上的文件只能由程序来修改。"},
    )
    def edit_file(path: str, old: str, new: str) -> str:
        """Replace one piece of a text file.

        Args:
            old: The exact text, which must occur once.
            new: What to put in its place.
        """
        with changing:
            data, line = editing.replaced(workspace.existing(path), old, new)
            workspace.write(path, data)
        name = workspace.relative(path)
        return say(f"Changed {name} at line {line}.", f"已修改 {name} 第 {line} 行。")

    return Toolkit([list_files, search_files, read_file, write_file, edit_file], name="files")
