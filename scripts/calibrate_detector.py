"""Measure the ranges that the int8 detector ships with.

Usage: python -m scripts.calibrate_detector IMAGE...

The shipped ones come from 16 COCO training photos.
"""

import sys

from safetensors.numpy import load_file, save_file

from tellwise.images import load_image
from tellwise.vision.detector import DETR, working_copy
from tellwise.vision.networks.detr import DETECTOR_RANGES, backbone_of
from tellwise.vision.networks.resnet import measure_ranges


def main(paths: list[str]) -> None:
    backbone = backbone_of(load_file(DETR.folder() / "model.safetensors"))
    ranges = measure_ranges(backbone, (working_copy(load_image(path)) for path in paths))
    save_file(ranges, DETECTOR_RANGES, metadata={"model": DETR.name})


if __name__ == "__main__":
    main(sys.argv[1:])
