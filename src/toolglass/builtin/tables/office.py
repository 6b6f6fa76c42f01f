"""What Word and Excel files have in common."""

import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from toolglass.core.errors import ToolError, ToolglassError
from toolglass.core.language import say

_MAX_UNPACKED_MB = 1000


@contextmanager
def reading(path: Path, kind: str) -> Iterator[None]:
    """Refuses an archive that unpacks to too much, and words the many errors of a damaged one."""
    try:
        if not path.stat().st_size:
            raise ToolError(say(f"{path.name} is empty (0 bytes).", f"{path.name} 是空文件（0 字节）。"))
        if zipfile.is_zipfile(path):
            with zipfile.ZipFile(path) as archive:
                if sum(part.file_size for part in archive.infolist()) > _MAX_UNPACKED_MB * 1_000_000:
                    raise ToolError(
                        say(
                            f"{path.name} unpacks to more than {_MAX_UNPACKED_MB} MB.",
                            f"{path.name} 解压后超过 {_MAX_UNPACKED_MB} MB。",
                        )
                    )
        yield
    except ToolglassError, PermissionError:
        raise
    except Exception as error:
        why = str(error).replace(str(path), path.name)[:200]
        raise ToolError(
            say(
                f"{path.name} is damaged, has a password, or is not in {kind} format ({why}).",
                f"{path.name} 已损坏、设有密码，或并非 {kind} 文件（{why}）。",
            )
        ) from None
