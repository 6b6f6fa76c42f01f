"""A command's environment. Only known-harmless variables pass, since a key can have any name."""

import os
import re
import sys
from pathlib import Path

from toolglass.core.secrets import is_secret_name, redact

_HARMLESS = re.compile(
    r"\w*PATH|(?:\w+_)?HOME|USER|LOGNAME|SHELL|LANG|LANGUAGE|LC_\w+|TZ|TMP|TEMP|TMPDIR|XDG_\w+|DISPLAY"
    r"|VIRTUAL_ENV|CONDA_(?:PREFIX|DEFAULT_ENV|EXE)|(?:PYENV_|DOTNET_|SDK|GO)ROOT|GOPROXY|NVM_DIR"
    r"|(?:HTTPS?|ALL|NO)_PROXY|SSL_CERT_(?:FILE|DIR)|\w+_CA_BUNDLE|(?:PIP|UV)_INDEX_URL"
    r"|GIT_(?:AUTHOR|COMMITTER)_(?:NAME|EMAIL)"
    # Windows programs do not start without these.
    r"|SYSTEM(?:ROOT|DRIVE)|WINDIR|COMSPEC|PATHEXT|OS|USER(?:NAME|PROFILE|DOMAIN)|HOMEDRIVE|(?:LOCAL)?APPDATA"
    r"|(?:COMMON)?PROGRAM(?:DATA|W6432|FILES(?:\(X86\))?)|PROCESSOR_ARCHITECTURE|NUMBER_OF_PROCESSORS|COMPUTERNAME",
    re.IGNORECASE,
)
_LOGIN_IN_URL = re.compile(r"://[^/]*@|^[^/:]*:[^/]*@")
_UNATTENDED = {
    "TERM": "dumb",
    "NO_COLOR": "1",
    "GIT_TERMINAL_PROMPT": "0",
    "PYTHONIOENCODING": "utf-8",
    "PYTHONUNBUFFERED": "1",  # or a program killed at the time limit takes its output with it
    "PYTHONDONTWRITEBYTECODE": "1",  # an edit that keeps a file's size and second would run the stale .pyc
}


def command_environment() -> dict[str, str]:
    passed = {
        name: value
        for name, value in os.environ.items()
        if _HARMLESS.fullmatch(name)
        and not is_secret_name(name)
        and not _LOGIN_IN_URL.search(value)
        and (name == "PATH" or redact(value) == value)
    }
    # Last, so that `python` is the user's own where there is one, and exists in any case.
    path = os.pathsep.join([passed.get("PATH") or os.defpath, str(Path(sys.executable).parent)])
    return passed | _UNATTENDED | {"PATH": path}
