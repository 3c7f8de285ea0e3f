"""Covers, posters, memes and receipts, of which few are openly licensed: words over real pictures.

Their alt texts say only what is printed and what the real picture's own label says.
"""

import random
import subprocess
import textwrap
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache

from PIL import Image, ImageDraw, ImageFont, ImageOps

from scripts.alt_texts.words import LISTS
from tellwise.boxes import Box
from tellwise.vision.ocr import Line

_FAMILIES = ("DejaVu Sans:bold", "Liberation Serif", "URW Bookman", "URW Gothic", "P052:bold")
_MONOSPACED = ("Liberation Mono", "DejaVu Sans Mono", "Liberation Sans Narrow")
_PAPERS = ("#f3ead7", "#ffffff", "#14213d", "#111111", "#7a1f1f", "#1f4d3a", "#e8a33d")
_PORTRAIT = (320, 480)


@dataclass
class Sheet:
    """A picture, and the lines that have been set on it, as text recognition would give them."""

    picture: Image.Image
    chance: random.Random
    ink: str = "white"
    lines: list[Line] = field(default_factory=list)

    def letter(self, words: str, top: float, size: int, *, is_display: bool = False) -> float:
        """Centred, and returns the top of the next free line. Display type may vary by line."""
        chance, width = self.chance, self.picture.width
        words = words.upper() if chance.random() < 0.55 else words
        room = int(width / size / (0.78 if words.isupper() else 0.64))
        is_stacked = is_display and len(words) < 26 and chance.random() < 0.4
        family, leading = chance.choice(_FAMILIES), chance.choice((1.1, 1.2, 1.2, 1.7))
        for line in textwrap.wrap(words, 9 if is_stacked else room, break_long_words=False):
            own = round(size * (chance.uniform(0.6, 1.1) if is_stacked else 1))
            self.line(line, width / 2, top, _font(family, own), "ma")
            top += own * leading
        return top + 8

    def line(
        self, text: str, x: float, y: float, font: ImageFont.FreeTypeFont, anchor: str
    ) -> None:
        pen, (width, height) = ImageDraw.Draw(self.picture), self.picture.size
        outline = int(self.ink != "black" and font.size > 16)
        pen.text((x, y), text, self.ink, font, anchor, stroke_width=outline, stroke_fill="black")
        left, _, right, _ = pen.textbbox((x, y), text, font, anchor)
        tall = font.size * self.chance.uniform(1.1, 1.3) / height
        box = Box(left / width, y / height, (right - left) / width, tall)
        if box.bottom < 1.02:
            self.lines.append(Line(text, box, tall, 1.0))


Lettered = tuple[Sheet, str]


def cover(picture: Image.Image, subject: str, chance: random.Random) -> Lettered:
    title, author = chance.choice(LISTS["books"]).split("|")
    if chance.random() < 0.3:
        author = _somebody(chance)
    elif chance.random() < 0.15:
        author = author.split()[-1]
    sheet = Sheet(Image.new("RGB", _PORTRAIT, chance.choice(_PAPERS)), chance)
    sheet.ink = "black" if sheet.picture.convert("L").getpixel((0, 0)) > 128 else "white"
    first, second = chance.sample([title, author], 2)
    are_together = chance.random() < 0.5
    if chance.random() < 0.25:
        sheet.picture, sheet.ink = ImageOps.fit(picture, _PORTRAIT), "white"
    else:
        sheet.picture.paste(ImageOps.fit(picture, (320, 200)), (0, 235 if are_together else 140))
    top = sheet.letter(_blurb(chance), 6, 12) if chance.random() < 0.45 else 14
    top = sheet.letter(first, top, chance.randint(20, 38), is_display=True)
    top = sheet.letter(
        second, top if are_together else 345, chance.randint(18, 34), is_display=True
    )
    if chance.random() < 0.6:
        sheet.letter(_blurb(chance), max(top, 442), chance.randint(11, 15))
    return sheet, f'Book cover of "{title}"^ by {author}~, with {subject}'


def poster(picture: Image.Image, subject: str, chance: random.Random) -> Lettered:
    title = chance.choice(LISTS["shows"])
    height = chance.choice((380, 480))
    sheet = Sheet(ImageOps.pad(ImageOps.fit(picture, (320, height)), _PORTRAIT), chance)
    top = 8.0
    for _ in range(chance.choice((0, 0, 1, 2, 3))):
        top = sheet.letter(_somebody(chance), top, chance.randint(13, 20)) - 4
    if chance.random() < 0.5:
        top = sheet.letter(chance.choice(LISTS["taglines"]), top + 10, chance.randint(12, 18))
    sheet.ink = chance.choice(("white", "gold", "red"))
    top = sheet.letter(
        title, chance.choice((top, 300, 320)), chance.randint(26, 44), is_display=True
    )
    if chance.random() < 0.6:
        sheet.letter(chance.choice(LISTS["releases"]), max(top, 450), chance.randint(12, 18))
    return sheet, f'Poster for "{title}"~, with {subject}'


def meme(picture: Image.Image, subject: str, chance: random.Random) -> Lettered:
    above, below = chance.choice(LISTS["jokes"]).split("|")
    sheet = Sheet(ImageOps.fit(picture, (420, 380)), chance)
    for words, top in ((above, 8), (below, 315)):
        sheet.letter(words.upper(), top, 26)
    return sheet, f'Meme of {subject}^, with the words "{above}" and "{below}"'


def receipt(_: Image.Image, __: str, chance: random.Random) -> Lettered:
    shop, goods = chance.choice(LISTS["shops"]), chance.sample(LISTS["goods"], chance.randint(2, 5))
    prices = [chance.randint(80, 2500) / 100 for _ in goods]
    heading = [
        *(
            [chance.choice(("Welcome", "Copy", _somebody(chance).lower()))]
            * (chance.random() < 0.25)
        ),
        *textwrap.wrap(shop.upper() if chance.random() < 0.8 else shop, chance.choice((18, 30))),
        f"{chance.choice(('Co. No. ', 'Reg: ', ''))}{chance.randint(10000, 999999)}-K",
        *textwrap.wrap(chance.choice(LISTS["streets"]).upper(), 28),
        f"Tel: {chance.randint(100, 999)}-{chance.randint(1000, 9999)}",
        chance.choice(("TAX INVOICE", "RECEIPT", "CASH SALE", "Simplified Tax Invoice")),
    ]
    date = f"{chance.randint(10, 28)}/0{chance.randint(1, 9)}/20{chance.randint(10, 24)}"
    entries = [
        ("Date:", date),
        ("Cashier:", _somebody(chance).split()[0]),
        (chance.choice(("Item", "Description")), chance.choice(("Qty", "Amount", "Price"))),
        *((name, f"{price:.2f}") for name, price in zip(goods, prices, strict=True)),
        (chance.choice(("TOTAL", "Net Total:", "Total incl. tax")), f"{sum(prices):.2f}"),
        ("Cash", f"{sum(prices) // 10 * 10 + 10:.2f}"),
    ]
    paper = chance.choice(("#ffffff", "#f1efe8", "#e4e4e4", "#c9c7c4"))
    sheet = Sheet(Image.new("RGB", (310, 560), paper), chance, "black")
    family, top = chance.choice(_MONOSPACED), 24
    for line in heading:
        sheet.line(line, 155, top, _font(family, chance.choice((14, 15, 16))), "ma")
        top += 20
    for name, value in entries:
        top += 24
        font = _font(family, 19 if "total" in name.lower() and chance.random() < 0.5 else 14)
        sheet.line(name, 18, top, font, "la")
        sheet.line(value, 292, top, font, "ra")
    sheet.line(chance.choice(("THANK YOU", "Please come again")), 155, top + 40, font, "ma")
    sheet.picture = sheet.picture.rotate(
        chance.uniform(-1.5, 1.5), Image.Resampling.BICUBIC, fillcolor=paper
    )
    bought = f"{goods[0].lower()} and {goods[1].lower()}"
    return sheet, f"Receipt from {shop}^, listing items and a total~, including {bought}"


MAKERS: Sequence[tuple[str, Callable[[Image.Image, str, random.Random], Lettered], int]] = (
    ("book cover", cover, 190),
    ("poster", poster, 110),
    ("meme", meme, 18),
    ("receipt", receipt, 50),
)


def _somebody(chance: random.Random) -> str:
    first, last = (it.split("|")[1].split() for it in chance.sample(LISTS["books"], 2))
    return f"{first[0]} {last[-1]}"


def _blurb(chance: random.Random) -> str:
    return chance.choice(LISTS["blurbs"]).replace("NAME", _somebody(chance))


@cache
def _font(family: str, size: int) -> ImageFont.FreeTypeFont:
    file = subprocess.check_output(["fc-match", "--format=%{file}", family], text=True)
    return ImageFont.truetype(file, size)
