"""GitHub Actions' workflow commands, which show a message beside a line of a pull request."""

import os
from pathlib import Path

_IN_MESSAGE = str.maketrans({"%": "%25", "\r": "%0D", "\n": "%0A"})
_IN_PROPERTY = _IN_MESSAGE | str.maketrans({":": "%3A", ",": "%2C"})


def annotation(level: str, page: Path, line: int | None, title: str, message: str) -> str:
    """level: "error", "warning" or "notice"."""
    # GitHub knows a file by its path in the repository, wherever the step runs.
    top, file = Path(os.environ.get("GITHUB_WORKSPACE") or Path.cwd()), Path(os.path.abspath(page))
    name = file.relative_to(top) if file.is_relative_to(top) else page
    properties = {"file": name.as_posix(), "line": line, "title": title}
    listed = (f"{key}={str(it).translate(_IN_PROPERTY)}" for key, it in properties.items() if it)
    return f"::{level} {','.join(listed)}::{message.translate(_IN_MESSAGE)}"
