"""Where data lives, and the other `TOOLGLASS_*` variables."""

import os
from pathlib import Path


def setting(name: str, default: str = "") -> str:
    """The value of `TOOLGLASS_<name>`, read anew each time."""
    return os.environ.get(f"TOOLGLASS_{name}", "").strip() or default


def home() -> Path:
    if chosen := setting("HOME"):
        return Path(chosen).expanduser().absolute()
    from platformdirs import user_data_path

    return user_data_path("toolglass", appauthor=False)
