"""Private. Readers of the public layouts of captioned photos, regions, objects and results."""

from tellwise.datasets.captions import read_captions
from tellwise.datasets.coco import read_boxes, read_instances, read_results
from tellwise.datasets.genome import read_attributes, read_regions
from tellwise.datasets.records import LabelledRegion, Photo, Reference, RegionPhoto

__all__ = [
    "LabelledRegion",
    "Photo",
    "Reference",
    "RegionPhoto",
    "read_attributes",
    "read_boxes",
    "read_captions",
    "read_instances",
    "read_regions",
    "read_results",
]
