"""A missing program skips its tests with the reason, and --no-skips makes that a failure."""

import subprocess
import sys
from pathlib import Path

TESTS = """
import pytest

@pytest.mark.needs("ExifTool")
def test_marked(): ...

def test_browser(browser): ...
"""


def test_no_skips_turns_each_kind_of_skip_into_a_failure(tmp_path):
    (tmp_path / "test_programs.py").write_text(TESTS)
    (tmp_path / "test_module.py").write_text("import pytest; pytest.importorskip('absent_module')")
    plugins = ("-p", "tests.skips", "-p", "tests.browser", "--disable-plugin-autoload")
    program = (
        "import sys, pytest, shutil; shutil.which = lambda _: None; pytest.main(sys.argv[1:]);"
        "pytest.main([*sys.argv[1:], '--no-skips', '--continue-on-collection-errors'])"
    )
    command = [sys.executable, "-c", program, *plugins, "-qrs", "--rootdir", tmp_path, tmp_path]
    said = subprocess.run(command, cwd=Path(__file__).parents[1], capture_output=True, text=True)
    lenient, _, strict = said.stdout.partition("3 skipped")
    assert "needs ExifTool" in lenient and "needs Chromium" in lenient
    assert "3 errors" in strict and "needs Chromium, but --no-skips is given" in strict
