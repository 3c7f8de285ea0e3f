"""The programs that some tests need. Without one they skip, unless pytest has --no-skips."""

import shutil
import subprocess
import sys
from functools import cache

import pytest

_COMMANDS = {
    "Chromium": (
        *("chromium", "chromium-browser", "google-chrome", "chrome"),
        "/Applications/Google Chrome.app/Contents/MacOS/Google Chrome",
        r"C:\Program Files\Google\Chrome\Application\chrome.exe",
    ),
    "ExifTool": ("exiftool",),
    # Windows has a `convert` of its own, for disks.
    "ImageMagick": ("magick",) if sys.platform == "win32" else ("magick", "convert"),
    "Java": ("java",),
    "LibreOffice": ("soffice", "/Applications/LibreOffice.app/Contents/MacOS/soffice"),
    "tiffcp": ("tiffcp",),
}


@cache
def _find(name):
    path = next(filter(None, map(shutil.which, _COMMANDS[name])), None)
    # Without Java, macOS still has a `java` that only fails.
    if (
        path
        and name == "Java"
        and subprocess.run([path, "-version"], capture_output=True).returncode
    ):
        return None
    return path


def require(name):
    return _find(name) or pytest.skip(f"needs {name}")
