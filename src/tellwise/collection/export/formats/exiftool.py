"""One ExifTool process for a whole run."""

import json
import os
import re
import shutil
import subprocess
import sys
import threading
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from tellwise.collection.store.database import CollectionError

_TETHER = [sys.executable, "-I", "-S", str(Path(__file__).with_name("tether.py"))]
_OLDEST = 12.41  # IPTC's accessibility fields date from late 2021.
_SECONDS_A_FILE = 120
_HOW_TO_INSTALL = (
    "install it with `apt install libimage-exiftool-perl`, `brew install exiftool` or "
    "`winget install OliverBetz.ExifTool`, or from exiftool.org"
)


def is_installed() -> bool:
    return shutil.which("exiftool") is not None


class ExifTool:
    """Starts when first needed. Trouble with one file is an OSError."""

    def __init__(self) -> None:
        self._process: subprocess.Popen[bytes] | None = None

    def start(self) -> subprocess.Popen[bytes]:
        if self._process:
            return self._process
        if not (program := shutil.which("exiftool")):
            raise CollectionError(f"XMP needs ExifTool; {_HOW_TO_INSTALL}")
        process = self._process = subprocess.Popen(
            [*_TETHER, program, "-config", "", "-stay_open", "True", "-@", "-"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )
        with suppress(OSError, ValueError, IndexError):
            if float(self._run("-ver").split()[-1]) >= _OLDEST:
                return process
        self.close()
        raise CollectionError(f"XMP needs a working ExifTool {_OLDEST} or later; {_HOW_TO_INSTALL}")

    def close(self) -> None:
        if process := self._process:
            self._process = None
            _hang_up(process)
            process.wait()
            assert process.stdout
            process.stdout.close()

    def read(self, file: Path, tags: Iterable[str]) -> dict[str, Any]:
        """Values by tag name. Numbers stay text."""
        answer = self._run("-json", "-q", "-q", "-Error", *(f"-{tag}" for tag in tags), str(file))
        if not (found := re.search(r"^\[\{.*\}\]", answer, re.DOTALL | re.MULTILINE)):
            raise _refusal(answer)
        (values,) = json.loads(found[0], parse_int=str, parse_float=str)
        if "Error" in values:
            raise _refusal(values["Error"])
        return dict(values)

    def write(self, file: Path, assignments: Iterable[tuple[str, str]]) -> None:
        """Each is a tag with its operator, such as "XMP-dc:Subject+=", and a value."""
        # As character references, no value can start a line, and so an option, of its own.
        arguments = (f"-{tag}{re.sub(r'[^A-Za-z0-9]', _reference, v)}" for tag, v in assignments)
        answer = self._run("-overwrite_original", "-escapeHTML", *arguments, str(file))
        if not re.search(r"\b1 image files (updated|unchanged)", answer):
            raise _refusal(answer)

    def _run(self, *arguments: str) -> str:
        if any(re.search(r"[\r\n]", argument) for argument in arguments):
            raise OSError("ExifTool cannot take a path with a line break")
        process = self.start()
        assert process.stdin and process.stdout
        names = ("-charset", "filename=utf8") if os.name == "nt" else ()
        timer = threading.Timer(_SECONDS_A_FILE, _hang_up, [process])
        timer.daemon = True
        timer.start()
        try:
            with suppress(BrokenPipeError):
                process.stdin.write(os.fsencode("\n".join((*names, *arguments, "-execute1\n"))))
                process.stdin.flush()
            lines: list[bytes] = []
            for line in process.stdout:
                if line.rstrip() == b"{ready1}":
                    return b"".join(lines).decode(errors="replace")
                lines.append(line)
        finally:
            timer.cancel()
        self.close()
        raise OSError("ExifTool hung or crashed on it")


def _hang_up(process: subprocess.Popen[bytes]) -> None:
    assert process.stdin
    with suppress(OSError):
        process.stdin.close()


def _reference(match: re.Match[str]) -> str:
    return f"&#{ord(match[0])};"


def _refusal(answer: str) -> OSError:
    error = re.search(r"^Error: (.*)", answer, re.MULTILINE)
    cause = (error[1] if error else answer.strip().partition("\n")[0]).partition(" - ")[0]
    return OSError(f"ExifTool: {cause.strip() or 'no answer'}")
