"""The `files` kit: list, search, read, write and edit inside one workspace."""

from toolglass.builtin.files_kit.tools import files

__all__ = ["files"]
