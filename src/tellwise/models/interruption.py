"""Lets whoever runs a model end a long call between two of its steps."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar

_is_wanted: ContextVar[Callable[[], bool]] = ContextVar("is_wanted", default=lambda: False)


class Interrupted(BaseException):
    """Not an Exception, so that nothing on the way takes it for a failure."""


@contextmanager
def interrupted_when(condition: Callable[[], bool]) -> Iterator[None]:
    """Holds for this thread alone."""
    earlier = _is_wanted.set(condition)
    try:
        yield
    finally:
        _is_wanted.reset(earlier)


def current_condition() -> Callable[[], bool]:
    """For handing on to other threads."""
    return _is_wanted.get()


def checkpoint() -> None:
    """Call it only where the work so far can be thrown away."""
    if _is_wanted.get()():
        raise Interrupted
