import subprocess
import warnings

import pytest

from tests.programs import require


@pytest.fixture(autouse=True)
def no_noise(capfd):
    with warnings.catch_warnings():
        warnings.simplefilter("error")
        yield
    assert capfd.readouterr().err == ""


@pytest.fixture
def magick(tmp_path):
    """Runs ImageMagick in the test's folder."""
    program = require("ImageMagick")

    def run(*arguments):
        command = [program, *map(str, arguments)]
        done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr

    return run
