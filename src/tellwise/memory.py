"""Gives the memory that the process has freed back to the system."""

import ctypes
import platform
from functools import cache


def trim_heap() -> None:
    """Or glibc keeps it: half a gigabyte, once pictures of many sizes have had their text read."""
    if glibc := _glibc():
        glibc.malloc_trim(0)


@cache
def _glibc() -> ctypes.CDLL | None:
    return ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None
