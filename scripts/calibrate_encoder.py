"""Measure the ranges that the int8 encoder ships with.

Usage: python -m scripts.calibrate_encoder IMAGE...

The shipped ones come from 13 COCO training photos and scikit-image's page, text and logo samples.
"""

import sys

from safetensors.numpy import save_file

from tellwise.images import load_image
from tellwise.models.engine.base import default_base
from tellwise.models.engine.openvino_backend.encoder import ENCODER_RANGES, measure_ranges


def main(paths: list[str]) -> None:
    base = default_base()
    ranges = measure_ranges(base, (base.pixels(load_image(path)) for path in paths))
    save_file(ranges, ENCODER_RANGES, metadata={"base": base.name})


if __name__ == "__main__":
    main(sys.argv[1:])
