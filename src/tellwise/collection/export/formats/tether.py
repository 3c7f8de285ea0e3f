"""Run a program until standard input ends. Left to itself, ExifTool outlives a killed parent."""

import os
import signal
import subprocess
import sys

if __name__ == "__main__":
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    child = subprocess.Popen(sys.argv[1:], stdin=subprocess.PIPE)
    assert child.stdin
    os.closerange(1, 3)  # So that the parent's reading ends when the child does.
    try:
        for line in sys.stdin.buffer:
            child.stdin.write(line)
            child.stdin.flush()
    finally:
        child.kill()
        child.wait()
