"""One thread in front of the model, so that what a person is waiting for goes first."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, InvalidStateError
from contextlib import suppress
from enum import IntEnum
from typing import Any, NamedTuple, TypeVar

from tellwise.models.interruption import Interrupted, interrupted_when
from tellwise.studio.errors import BusyError

MOST_WAITING = 64
# The encoder cannot be interrupted, so the background leaves a gap for a person's next move.
_SECONDS_OF_QUIET = 2.0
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
    """Runs tasks by priority, then in order of arrival.

    At the engine's checkpoints a running task ends if it was cancelled, and gives way to a more
    urgent one, to start again afterwards.
    """

    def __init__(self) -> None:
        self._tasks: list[_Task] = []
        self._changed = threading.Condition()
        self._quiet_until = 0.0
        self._closed = False
        self._thread = threading.Thread(target=self._run, name="model", daemon=True)
        self._thread.start()

    @property
    def waiting(self) -> int:
        """With the one that is running."""
        with self._changed:
            return sum(not task.future.done() for task in self._tasks)

    @property
    def is_awaited(self) -> bool:
        """Whether a person is waiting for the model."""
        task = self._most_urgent()
        return task is not None and task.priority is not Priority.BACKGROUND

    def submit(self, priority: Priority, work: Callable[[], _Result]) -> Future[_Result]:
        future: Future[_Result] = Future()
        with self._changed:
            if priority is not Priority.BACKGROUND and self.waiting >= MOST_WAITING:
                raise BusyError(f"{MOST_WAITING} calls are waiting for the model; try again soon")
            if self._closed:
                future.cancel()
            self._tasks.append(_Task(priority, work, future))
            self._changed.notify()
        return future

    def stop(self) -> None:
        with self._changed:
            self._closed = True
            for task in self._tasks:
                task.future.cancel()
            self._changed.notify()

    def close(self) -> None:
        self.stop()
        self._thread.join(_SECONDS_TO_FINISH)

    def _run(self) -> None:
        while task := self._next():
            self._attempt(task)
            if task.priority is not Priority.BACKGROUND:
                self._quiet_until = time.monotonic() + _SECONDS_OF_QUIET

    def _attempt(self, task: _Task) -> None:
        """The future stays pending meanwhile, since a running one could not be cancelled."""
        with suppress(InvalidStateError):
            try:
                with interrupted_when(lambda: self._most_urgent() is not task):
                    result = task.work()
            except Interrupted:
                return
            except Exception as error:  # Raised where the result is taken.
                task.future.set_exception(error)
            else:
                task.future.set_result(result)

    def _most_urgent(self) -> _Task | None:
        with self._changed:
            self._tasks = [task for task in self._tasks if not task.future.done()]
            return min(self._tasks, key=lambda task: task.priority, default=None)

    def _next(self) -> _Task | None:
        with self._changed:
            while not self._closed:
                task, pause = self._most_urgent(), self._quiet_until - time.monotonic()
                if task and (task.priority is not Priority.BACKGROUND or pause <= 0):
                    return task
                self._changed.wait(pause if task else None)
            return None
