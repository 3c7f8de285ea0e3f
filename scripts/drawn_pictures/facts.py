"""What is true of a picture, as phrases that captions are assembled from."""

from dataclasses import dataclass

from PIL import Image

NUMBERS = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight"]


@dataclass(frozen=True)
class Facts:
    """Color words go in [brackets], so that a caption can keep or drop each one.

    A color word in <angle brackets> cannot be dropped.
    """

    subjects: list[str]  # "a [red] sign"
    details: list[str]  # follow "with"; the first is the main content
    ground: str  # background color; empty if there is no background
    general: list[str]  # level 1 subjects
    simple: list[str]  # level 2 subjects
    tails: list[str]  # endings for levels 1 and 2: general nouns only
    quote: str = ""
    links: tuple[str, ...] = ("titled",)  # join the subject to the quote


Picture = tuple[Image.Image, Facts]
