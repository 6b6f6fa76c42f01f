"""Commands and terminal rendering."""

from toolglass.cli.root import main

__all__ = ["main"]
