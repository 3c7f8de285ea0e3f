"""A second look at a small thing, through a crop that is encoded as an image of its own."""

from collections.abc import Sequence

from tellwise.boxes import widened
from tellwise.claims.clues import class_of
from tellwise.claims.parsing import Form, Statement
from tellwise.scene import Scene
from tellwise.vision.detection import distinct

_SURE = 0.8
_MARGIN = 0.25
# A larger thing is seen as well in the whole image.
_SMALL = 0.25
_OF_ONE_THING = (Form.THING, Form.QUALITY, Form.COLOUR, Form.MATERIAL)


def closer_look(scene: Scene, statement: Statement, others: Sequence[Statement]) -> Scene | None:
    """None unless the statement is about one small thing that the detector has boxed."""
    thing = statement.target or statement.about  # clothes are seen on their wearer
    if statement.form not in _OF_ONE_THING or not thing or thing.is_plural:
        return None
    sure = distinct(it for it in scene.detections if it.score >= _SURE)
    boxes = sorted((it.box for it in sure if it.label == class_of(thing)), key=lambda it: -it.area)
    namesakes = {it.about for it in others if it.about and class_of(it.about) == class_of(thing)}
    if not boxes or boxes[0].area > _SMALL or len(namesakes) > 1:
        return None
    return scene.cropped(widened(boxes[0], _MARGIN))
