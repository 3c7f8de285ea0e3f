"""Clip art as shapes. Paint 0 is the body's color, 1 and 2 those of the two details."""

from typing import NamedTuple

from .canvas import Coords, ring


class Figure(NamedTuple):
    general: str
    details: tuple[str, str]
    palettes: list[str]
    shapes: list[tuple[str, int, Coords]]


FIGURES = {
    "house": Figure("building", ("a {} roof", "a {} door"), ["yellow red blue"], [
        ("box", 0, (24, 46, 76, 86)), ("poly", 1, (15, 46, 50, 14, 85, 46)),
        ("box", 2, (43, 62, 57, 86)), ("box", 1, (29, 54, 38, 64)), ("box", 1, (62, 54, 71, 64)),
    ]),
    "fish": Figure("animal", ("a {} tail", "a {} eye"), ["orange red black", "green blue black"], [
        ("poly", 1, (66, 50, 90, 30, 90, 70)), ("oval", 0, (12, 30, 74, 70)),
        ("oval", 2, (23, 43, 29, 49)), ("line", 2, (14, 55, 23, 57)),
    ]),
    "cat face": Figure("animal", ("{} eyes", "a {} nose"), ["orange green pink", "gray blue red"], [
        ("poly", 0, (22, 46, 23, 13, 47, 30)), ("poly", 0, (78, 46, 77, 13, 53, 30)),
        ("oval", 0, (18, 26, 82, 84)), ("oval", 1, (33, 44, 42, 55)), ("oval", 1, (58, 44, 67, 55)),
        ("poly", 2, (45, 60, 55, 60, 50, 67)), ("line", 2, (9, 58, 38, 64, 10, 72)),
        ("line", 2, (91, 58, 62, 64, 90, 72)), ("line", 2, (43, 73, 50, 67, 57, 73)),
    ]),
    "tree": Figure("thing", ("a {} trunk", "{} apples"), ["green brown red"], [
        ("box", 1, (44, 56, 56, 90)), ("oval", 0, (20, 10, 80, 66)), ("oval", 2, (32, 28, 39, 35)),
        ("oval", 2, (56, 22, 63, 29)), ("oval", 2, (52, 46, 59, 53)),
    ]),
    "sailboat": Figure("thing", ("two {} sails", "{} waves"), ["brown red blue"], [
        ("line", 0, (50, 12, 50, 66)), ("poly", 0, (16, 65, 84, 65, 72, 80, 28, 80)),
        ("poly", 1, (52, 14, 80, 60, 52, 60)), ("poly", 1, (48, 24, 48, 60, 24, 60)),
        ("line", 2, [v for i in range(11) for v in (10 + i * 8, 82 + i % 2 * 4)]),
    ]),
    "car": Figure("thing", ("{} wheels", "{} windows"), ["red black blue", "yellow black gray"], [
        ("poly", 0, (24, 49, 34, 30, 66, 30, 78, 49)), ("round", 0, (8, 48, 92, 67)),
        ("oval", 1, (19, 59, 35, 75)), ("oval", 1, (65, 59, 81, 75)),
        ("box", 2, (36, 35, 48, 46)), ("box", 2, (52, 35, 64, 46)),
    ]),
    "rocket": Figure("thing", ("{} fins", "a {} flame"), ["gray red orange", "blue green orange"], [
        ("poly", 2, (43, 72, 57, 72, 50, 94)), ("poly", 1, (39, 52, 25, 78, 39, 72)),
        ("poly", 1, (61, 52, 75, 78, 61, 72)),
        ("poly", 0, (39, 72, 39, 28, 50, 7, 61, 28, 61, 72)), ("oval", 1, (45, 33, 55, 43)),
    ]),
    "flower": Figure("thing", ("a {} center", "a {} stem"), ["pink yellow green"], [
        ("line", 2, (50, 50, 50, 92)), ("poly", 2, (50, 80, 58, 68, 72, 66, 64, 78)),
        *(("oval", 0, (x - 10, y - 10, x + 10, y + 10))
          for x, y in zip(*[iter(ring(50, 36, [17] * 6))] * 2, strict=True)),
        ("oval", 1, (40, 26, 60, 46)),
    ]),
    "sun": Figure("thing", ("{} rays", "two {} eyes"), ["yellow orange black"], [
        ("poly", 1, ring(50, 50, [42, 26] * 12)), ("oval", 0, (24, 24, 76, 76)),
        ("oval", 2, (39, 41, 44, 47)), ("oval", 2, (56, 41, 61, 47)),
        ("line", 2, (39, 57, 45, 63, 55, 63, 61, 57)),
    ]),
    "robot": Figure("thing", ("{} eyes", "{} arms"), ["gray red blue"], [
        ("line", 0, (50, 7, 50, 46)), ("round", 0, (35, 15, 65, 39)), ("box", 0, (31, 43, 69, 74)),
        ("box", 0, (37, 74, 46, 92)), ("box", 0, (54, 74, 63, 92)), ("oval", 1, (40, 22, 47, 29)),
        ("oval", 1, (53, 22, 60, 29)), ("box", 2, (23, 45, 31, 68)), ("box", 2, (69, 45, 77, 68)),
    ]),
    "ice cream": Figure("thing", ("a {} cone", "a {} cherry"), ["pink brown red"], [
        ("oval", 0, (30, 18, 70, 56)), ("poly", 1, (32, 47, 68, 47, 50, 93)),
        ("oval", 2, (45, 10, 55, 20)),
    ]),
}  # fmt: skip
