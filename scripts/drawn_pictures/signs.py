"""Signs, posters, book covers, labels and logos with a few large words."""

from collections.abc import Iterator
from random import Random

from . import style
from .canvas import Canvas, ring
from .facts import Facts, Picture

TITLES = {
    "sign": [
        "Keep Left", "WET FLOOR", "Visitor Parking", "EXIT", "Please Ring the Bell", "Trail Closed",
        "FRESH EGGS", "Staff Only", "Quiet Zone", "DETOUR", "Room for Rent",
    ],
    "poster": [
        "Jazz Night", "SUMMER FAIR", "Plant More Trees", "Science Week", "VOTE TODAY",
        "Run for the River", "Open Mic Friday",
    ],
    "book cover": [
        "The Last Harbor", "Winter Letters", "A Map of Silence", "DEEP ORBIT", "Baking at Home",
        "Small Giants",
    ],
    "label": ["Wildflower Honey", "FRAGILE", "Sea Salt", "Handle With Care", "Cold Brew"],
    "logo": ["Northwind", "PIXEL FORGE", "Maple Studio", "Zentro", "Otter Labs", "KITE"],
}  # fmt: skip
EMBLEMS = {
    "star": [1, 0.42] * 5, "circle": [1] * 60, "triangle": [1] * 3, "diamond": [1, 0.7] * 2,
    "hexagon": [1] * 6,
}  # fmt: skip
TAILS = [
    "with some text on it",
    "that carries a short message",
    "with a brief message written in large text",
    "with large text that stands out and is easy to read",
    "that gives a little information in large text, set out so that it is easy to see",
    "where a short message is written in large, clear text that stands out from everything "
    "around it",
]


def _lines(title: str) -> str:
    words = title.split()
    half = (len(words) + 1) // 2
    return f"{' '.join(words[:half])}\n{' '.join(words[half:])}".strip()


def _picture(kind: str, title: str, rng: Random) -> Picture:
    faces, inks = rng.sample([style.DARK, style.LIGHT[:4]], 2)
    face = rng.choice(faces)
    ink, trim = rng.sample(inks, 2)
    font = rng.choice(style.TITLE_FONTS)
    details = [f"[{ink}] letters"]
    subjects = [f"a [{face}] {kind}"]
    ground = ""
    if kind in ("sign", "label"):
        # The wall goes unnamed: it would be mistaken for the color behind the words.
        wall = rng.choice([c for c in ("gray", "white", "beige", "blue") if c != face])
        canvas = Canvas(style.landscape(rng), wall, font)
        shape = rng.choice(["box", "round", "oval"])
        top, bottom = rng.randint(6, 14), rng.randint(74, 82)
        post = kind == "sign" and rng.random() < 0.5
        if post:
            canvas.shape("box", (47, 50, 53, 100), "black")
        else:
            top, bottom = top + 6, bottom + 6
        canvas.shape(shape, (6, top, 94, bottom), face)
        canvas.shape(shape, (8, top + 3, 92, bottom - 3), edge=trim, width=rng.randint(5, 10))
        size, room = (16, 58) if shape == "oval" else (21, 74)
        canvas.text((50, (top + bottom) / 2), _lines(title), size, ink, room=room)
        details += [f"a [{trim}] border", *(["a [black] post"] if post else [])]
        subjects.append(f"a [{face}] {'oval' if shape == 'oval' else 'rectangular'} {kind}")
    else:
        logo = kind == "logo"
        width, height = style.square(rng) if logo else style.portrait(rng)
        canvas = Canvas((width, height), face, font)
        emblem = rng.choice(list(EMBLEMS))
        text_y, emblem_y = rng.choice([(27, 69), (72, 31)])
        corners = ring(50, 0, [r * 23 for r in EMBLEMS[emblem]])
        corners[1::2] = [emblem_y + y * width / height for y in corners[1::2]]
        canvas.shape("poly", corners, trim)
        canvas.text((50, text_y), title if logo else _lines(title), 14, ink, room=80)
        details.append(f"a [{trim}] {emblem}")
        if logo:
            subjects, ground = ["a logo", "a simple logo"], face
        elif kind == "book cover":
            canvas.shape("box", (0, 0, 5, 100), trim)
            author = f"{rng.choice('AEJMRT')}. {rng.choice(['Okafor', 'Lind', 'Moreau', 'Sato'])}"
            canvas.text((50, 94), author, 3.5, ink)
        else:
            for y in (3, 97):
                canvas.line((0, y, 100, y), ink, 10)
            details.append("two horizontal stripes")
    noun = kind.split()[-1]
    return canvas.finish(), Facts(
        subjects, details, ground,
        general=["a design", "a simple design", "a picture", "a display"],
        simple=[f"a {noun}", f"a simple {noun}"],
        tails=TAILS,
        quote=title,
        links=("titled", "that reads") if kind == "book cover" else ("that reads", "that says"),
    )  # fmt: skip


def pictures(rng: Random) -> Iterator[Picture]:
    for kind, titles in TITLES.items():
        for title in titles:
            yield _picture(kind, title, rng)
