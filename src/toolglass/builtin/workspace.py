"""The one folder that tools may touch."""

import mimetypes
import os
import re
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path, PureWindowsPath

from toolglass.core.errors import ConfigError, ToolError
from toolglass.core.language import say
from toolglass.core.steps import Artifact

_MAX_PATH = 1024
_DEVICE = r"(?:con|prn|aux|nul|conin\$|conout\$|(?:com|lpt)[0-9¹²³]) *(?:\.|$)"
# What Windows takes for a device or a stream, or silently changes into another name.
_UNPORTABLE = re.compile(rf'^{_DEVICE}|[<>:"|?*\x00-\x1f]|[. ]$', re.IGNORECASE)

type PathLike = str | os.PathLike[str]


class Workspace:
    """Every method takes a path as a model wrote it, and raises `ToolError` if it is not allowed."""

    def __init__(self, root: PathLike) -> None:
        self.root = Path(root).expanduser().resolve()
        if root == "" or not self.root.is_dir():
            raise ConfigError(say(f"The workspace '{root}' is not a folder.", f"工作区“{root}”不是文件夹。"))

    def resolve(self, path: PathLike) -> Path:
        """The real place of a path, which need not exist yet."""
        written = os.fspath(path)
        if len(written) > _MAX_PATH or "\0" in written:
            raise _bad_name(written)
        given = Path(written.replace("\\", "/"))
        # Decided before the disk is asked: on Windows, merely looking at a UNC path connects to its host.
        if (given.anchor or PureWindowsPath(written).drive) and not given.is_relative_to(self.root):
            raise _outside(written)
        try:
            real = Path(os.path.realpath(self.root / given))
            if not real.is_relative_to(self.root):
                raise _outside(written)
            asked = (self.root / given).relative_to(self.root).parts
            names = [name for name in (*asked, *real.relative_to(self.root).parts) if name != ".."]
            if any(name.startswith(".") for name in names):
                raise ToolError(
                    say(
                        f"{written} is hidden: names that start with a dot are out of reach.",
                        f"{written} 是隐藏的：无法访问以点开头的文件或文件夹。",
                    )
                )
            if any(map(_UNPORTABLE.search, names)) and (os.name == "nt" or not real.exists()):
                raise _bad_name(written)
            # realpath gives up at a loop of links, and leaves the rest of the path unresolved.
            if any(place.is_symlink() for place in (real, *real.parents)):
                raise _outside(written)
        except OSError, ValueError:
            raise _bad_name(written) from None
        return real

    def exists(self, path: PathLike) -> bool:
        """False too for a path that is not allowed."""
        try:
            return self.resolve(path).exists()
        except ToolError:
            return False

    def existing(self, path: PathLike) -> Path:
        """An ordinary file that is there."""
        real = self.resolve(path)
        if real.is_file():
            return real
        if real.exists():
            raise ToolError(say(f"{path} is not a file.", f"{path} 不是文件。"))
        raise self._missing(path, real)

    def folder(self, path: PathLike) -> Path:
        real = self.resolve(path)
        if real.is_dir():
            return real
        if real.exists():
            raise ToolError(say(f"{path} is not a folder.", f"{path} 不是文件夹。"))
        raise self._missing(path, real)

    def relative(self, path: PathLike) -> str:
        """The path as a model should write it."""
        return self.resolve(path).relative_to(self.root).as_posix()

    def children(self, folder: Path) -> list[Path]:
        """The files and folders in reach directly inside a resolved folder, by name."""
        try:
            with os.scandir(folder) as entries:
                found = [
                    folder / entry.name
                    for entry in sorted(entries, key=lambda entry: entry.name)
                    if not entry.name.startswith(".") and self._in_reach(entry)
                ]
        except OSError:
            return []
        return found

    def walk(self, folder: Path) -> Iterator[Path]:
        """The files in reach under a resolved folder, nearest first."""
        folders, seen = [folder], {folder}
        for current in folders:
            for child in self.children(current):
                if not child.is_dir():
                    yield child
                elif not child.is_symlink() and (real := child.resolve()) not in seen:
                    seen.add(real)
                    folders.append(child)

    def write(self, path: PathLike, data: bytes, *, overwrite: bool = True) -> Path:
        """All of the data or none of it. Without `overwrite`, even a file that appears meanwhile is left alone."""
        target = self.resolve(path)
        if target.exists() and not target.is_file():
            raise ToolError(say(f"{path} is not a file.", f"{path} 不是文件。"))
        draft = target.with_name(f".toolglass-{os.urandom(8).hex()}")
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            with draft.open("xb") as file:
                if overwrite and target.exists():
                    target.open("r+b").close()  # a rename would replace even a read-only file
                    shutil.copymode(target, draft)
                file.write(data)
                file.flush()
                os.fsync(file.fileno())
            if not overwrite and not _claim(draft, target):
                raise ToolError(say(f"{path} already exists, and was not changed.", f"{path} 已存在，未作改动。"))
            draft.replace(target)
        except OSError as error:
            raise ToolError(
                say(f"Cannot write {path}: {error.strerror}.", f"无法写入 {path}：{error.strerror}。")
            ) from None
        finally:
            with suppress(OSError):
                draft.unlink()
        return target

    def save(self, path: PathLike, data: bytes, *, overwrite: bool) -> Artifact:
        """`write` for a tool with an `overwrite` parameter. Returns the file for the display."""
        if not overwrite and self.exists(path):
            raise ToolError(
                say(
                    f"{path} already exists. Choose another name, or pass overwrite=true to ask to replace it.",
                    f"{path} 已存在。请换一个名字，或传入 overwrite=true 申请覆盖。",
                )
            )
        name = self.write(path, data, overwrite=overwrite).name
        media_type = mimetypes.guess_type(name)[0] or "application/octet-stream"
        return Artifact("image" if media_type == "image/png" else "file", name, media_type, data)

    def _in_reach(self, entry: os.DirEntry[str]) -> bool:
        if entry.is_file(follow_symlinks=False):
            return True
        return self.exists(entry.path) and (entry.is_dir() or entry.is_file())

    def _missing(self, path: PathLike, real: Path) -> ToolError:
        nearest = next(folder for folder in real.parents if folder.is_dir())
        there = ", ".join(child.relative_to(self.root).as_posix() for child in self.children(nearest)[:20])
        return ToolError(
            say(f"{path} does not exist. Nearby: {there or 'nothing'}.", f"{path} 不存在。附近有：{there or '无'}。")
        )


def _claim(draft: Path, target: Path) -> bool:
    """Take a name that is still free, in one step."""
    try:
        try:
            target.hardlink_to(draft)
        except FileExistsError:
            raise
        except OSError:  # USB sticks and some shares have no hard links
            target.touch(exist_ok=False)
    except FileExistsError:
        return False
    return True


def _outside(path: str) -> ToolError:
    return ToolError(
        say(
            f"{path} is outside the workspace. Use a relative path, such as notes/a.txt.",
            f"{path} 在工作区之外。请使用相对路径，例如 notes/a.txt。",
        )
    )


def _bad_name(path: str) -> ToolError:
    return ToolError(say(f"{path[:100]!r} cannot be a file name.", f"{path[:100]!r} 不能用作文件名。"))
