"""Private. Readers of the public layouts of captioned photos, object labels and results."""

from tellwise.datasets.captions import read_captions
from tellwise.datasets.coco import read_instances, read_results
from tellwise.datasets.records import Photo, Reference

__all__ = ["Photo", "Reference", "read_captions", "read_instances", "read_results"]
