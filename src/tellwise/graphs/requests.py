"""Lets several threads run one compiled graph."""

from collections.abc import Iterator
from contextlib import contextmanager
from queue import LifoQueue

import openvino as ov


class Requests:
    """One request for each of a model's streams. They share its weights."""

    def __init__(self, model: ov.CompiledModel) -> None:
        streams = model.get_property("OPTIMAL_NUMBER_OF_INFER_REQUESTS")
        self.all = [model.create_infer_request() for _ in range(streams)]
        self._idle: LifoQueue[ov.InferRequest] = LifoQueue()
        for request in self.all:
            self._idle.put(request)

    @contextmanager
    def borrowed(self) -> Iterator[ov.InferRequest]:
        request = self._idle.get()
        try:
            yield request
        finally:
            self._idle.put(request)
