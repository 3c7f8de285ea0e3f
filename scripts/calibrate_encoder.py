"""Measure the ranges that the int8 encoder ships with.

Usage: python -m scripts.calibrate_encoder [--quick] IMAGE...

The full encoder's come from 13 COCO training photos and scikit-image's page, text and logo samples.
`--quick` measures the encoder that `scripts.distil_encoder` makes.
"""

import argparse

from safetensors.numpy import save_file

from tellwise.images import load_image
from tellwise.models.engine.base import default_base
from tellwise.models.engine.openvino_backend import encoder
from tellwise.models.engine.quick import QUICK_UPDATE, quick_model


def main(arguments: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("images", nargs="+")
    parser.add_argument("--quick", action="store_true")
    options = parser.parse_args(arguments)
    base = quick_model(default_base()) if options.quick else default_base()
    if not base:
        raise SystemExit(f"{QUICK_UPDATE} is missing, or was made for another model")
    tiles = (base.pixels(load_image(path)) for path in options.images)
    file = encoder.QUICK_RANGES if options.quick else encoder.ENCODER_RANGES
    save_file(encoder.measure_ranges(base, tiles), file, metadata={"base": base.name})


if __name__ == "__main__":
    main()
