"""One thread in front of the model, so that what a person is waiting for goes first."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from enum import IntEnum
from typing import Any, NamedTuple, TypeVar

from tellwise.studio.errors import BusyError

MOST_WAITING = 64
# A call cannot be interrupted, so the background leaves a gap for the next move of a dial.
_SECONDS_OF_QUIET = 3.0
_SECONDS_TO_FINISH = 10.0

_Result = TypeVar("_Result")


class Priority(IntEnum):
    DIAL = 0
    EXPLANATION = 1
    SLOW = 2
    BACKGROUND = 3


class _Task(NamedTuple):
    priority: Priority
    work: Callable[[], Any]
    future: Future[Any]


class Worker:
    """Runs tasks by priority, then in order of arrival. A cancelled one never starts."""

    def __init__(self) -> None:
        self._waiting: list[_Task] = []
        self._changed = threading.Condition()
        self._quiet_until = 0.0
        self._closed = False
        self._thread = threading.Thread(target=self._run, name="model", daemon=True)
        self._thread.start()

    @property
    def waiting(self) -> int:
        with self._changed:
            return sum(not task.future.cancelled() for task in self._waiting)

    def submit(self, priority: Priority, work: Callable[[], _Result]) -> Future[_Result]:
        future: Future[_Result] = Future()
        with self._changed:
            if priority is not Priority.BACKGROUND and self.waiting >= MOST_WAITING:
                raise BusyError(f"{MOST_WAITING} calls are waiting for the model; try again soon")
            if self._closed:
                future.cancel()
            self._waiting.append(_Task(priority, work, future))
            self._changed.notify()
        return future

    def close(self) -> None:
        with self._changed:
            self._closed = True
            for task in self._waiting:
                task.future.cancel()
            self._changed.notify()
        self._thread.join(_SECONDS_TO_FINISH)

    def _run(self) -> None:
        while task := self._next():
            if not task.future.set_running_or_notify_cancel():
                continue
            try:
                task.future.set_result(task.work())
            except Exception as error:  # Raised where the result is taken.
                task.future.set_exception(error)
            if task.priority is not Priority.BACKGROUND:
                self._quiet_until = time.monotonic() + _SECONDS_OF_QUIET

    def _next(self) -> _Task | None:
        with self._changed:
            while not self._closed:
                self._waiting = [task for task in self._waiting if not task.future.cancelled()]
                task = min(self._waiting, key=lambda each: each.priority, default=None)
                pause = self._quiet_until - time.monotonic()
                if task and (task.priority is not Priority.BACKGROUND or pause <= 0):
                    self._waiting.remove(task)
                    return task
                self._changed.wait(pause if task else None)
            return None
