import platform
import subprocess
import sys

import pytest

# Every 64th block stays, so that the freed ones lie inside the heap and not at its end.
SCRIPT = """
from pathlib import Path
from tellwise.memory import trim_heap

def pages():
    return int(Path("/proc/self/statm").read_text().split()[1])

kept = [b"x" * (50_000 + size) for size in range(2048)][63::64]
before = pages()
trim_heap()
print(pages() / before)
"""


@pytest.mark.skipif(platform.libc_ver()[0] != "glibc", reason="only glibc is asked to")
def test_freed_memory_goes_back_to_the_system():
    done = subprocess.run([sys.executable, "-c", SCRIPT], capture_output=True, check=True)
    assert float(done.stdout) < 0.7
