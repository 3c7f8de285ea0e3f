"""PP-OCR's two networks, read from the files in RapidOCR's wheel.

RapidOCR's own sessions are not used: they can download other models, and they would ignore
Tellwise's thread limits and its cache of compiled graphs.
"""

import importlib.metadata
from functools import cached_property
from pathlib import Path

import openvino as ov

from tellwise.arrays import Floats
from tellwise.errors import ModelError
from tellwise.graphs.prepare import prepared
from tellwise.graphs.requests import Requests

DETECTION, RECOGNITION = "PP-OCRv6_det_small", "PP-OCRv6_rec_small"


class Network:
    """One of them: [1, 3, height, width], blue first and from -1 to 1, to probabilities."""

    def __init__(self, name: str, role: str) -> None:
        package = importlib.metadata.distribution("rapidocr")
        self._file = Path(str(package.locate_file(f"rapidocr/models/{name}.onnx")))
        if not self._file.is_file():
            raise ModelError(f"{self._file} is missing; install Tellwise again")
        self._requests = Requests(
            prepared(f"{name} {package.version}", role, self._graph, half=True)
        )

    def __call__(self, pixels: Floats) -> Floats:
        with self._requests.borrowed() as request:
            output: Floats = request.infer([pixels])[0]
            return output

    @cached_property
    def characters(self) -> list[str]:
        """The recogniser's alphabet."""
        listed: str = self._graph().get_rt_info()["framework"]["character"].value
        return listed.splitlines()

    def _graph(self) -> ov.Model:
        return ov.Core().read_model(self._file)
