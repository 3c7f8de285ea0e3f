"""An instant stand-in for the Captioner. As a program, it is `tellwise` with that stand-in."""

import sys
import threading
import time
from itertools import product
from types import SimpleNamespace

from tellwise.boxes import Box
from tellwise.cli import main
from tellwise.images import load_image
from tellwise.models.interruption import checkpoint
from tellwise.ranking.rankers import best_of, open_ranker
from tellwise.request import BANDS, LEVELS, Request
from tellwise.results import (
    Candidate,
    Caption,
    Cell,
    Claim,
    Description,
    Explanation,
    Grid,
    Grounding,
    Region,
    Relation,
    Tag,
    Tags,
)

SUBJECTS = {1: "An animal", 2: "A pet", 3: "A cat", 4: "A grey cat", 5: "A striped cat"}
REST = "sits beside a ball and waits" + " and waits" * 15
OTHERS = ("sleeps", "naps on a rug", "rests in the sun", "looks up", "yawns", "stares", "plays")
# In shares of the sides. A unicorn is never there, nor is anything purple, or nine.
PLACES = {"cat": (0.1, 0.2, 0.4, 0.6), "ball": (0.6, 0.5, 0.3, 0.4), "unicorn": None}


class FakeCaptioner:
    """`calls` lists what was asked. While `gate` is clear, a call waits at a checkpoint."""

    def __init__(self, *_, **__):
        self.calls, self.looks, self.failure = [], 0, None
        self.gate = threading.Event()
        self.gate.set()

    def look(self, image):
        self.looks += 1
        return load_image(image)

    def caption(self, image, candidates=None, rank="learned", focus=None, ignore=None, **style):
        self._note("caption", image, candidates=candidates, focus=focus, ignore=ignore, **style)
        first = _caption(style, "A ball" if focus else None)
        if not candidates:
            return first
        others = [_measured(f"{SUBJECTS[first.level]} {each}.", first.level) for each in OTHERS]
        pool = [
            Candidate(
                **vars(each), score=0, evidence={"learned": -n / 99, "match": 0, "coverage": 0}
            )
            for n, each in enumerate([first, *others])
        ]
        return best_of(pool, open_ranker(rank), candidates)

    def stream(self, images, **choices):
        return (self.caption(image, **choices) for image in images)

    def grid(self, image, band=None, **style):
        self._note("grid", image, **style)
        bands = [tuple(map(int, band.split("-")))] if band else BANDS
        cells = (
            Cell(
                **vars(_caption({**style, "words": band, "imageability": level})),
                asked_words=band,
                asked_level=level,
            )
            for band, level in product(bands, LEVELS)
        )
        return Grid(tuple(cells))

    def explain(self, image, caption=None, method="attention", **style):
        self._note("explain", image)
        return _explained(str(caption or _caption(style)), image.size)

    def describe(self, image, boxes=None, upright=False, paragraph=False, **style):
        self._note("describe", image, **style)
        regions = tuple(
            Region(_box(name, image.size), name, 0.9, f"a {colour} {name}", (colour,))
            for name, colour in (("cat", "grey"), ("ball", "red"))
        )
        explained = _explained("A grey cat watches a red ball on the floor.", image.size)
        return Description(**vars(explained), regions=regions, relations=(Relation(0, "near", 1),))

    def tags(self, image, top=20, **style):
        self._note("tags", image, **style)
        names = [*filter(None, [style.get("prefix")]), "cat", "ball", "indoors"][:top]
        tags = tuple(Tag(name, 0.9) for name in names)
        return Tags(**vars(_measured(", ".join(names), 3)), tags=tags)

    def _note(self, kind, image, **asked):
        self.calls.append(SimpleNamespace(kind=kind, size=image.size, asked=asked))
        while not self.gate.is_set():
            checkpoint()
            time.sleep(0.01)
        if self.failure:
            raise self.failure


def _caption(style, subject=None):
    request = Request.of(**style)
    level = request.level or 3
    words = f"{request.prefix} {subject or SUBJECTS[level]} {REST}".split()
    return _measured(" ".join(words[: request.words[0] if request.words else 6]) + ".", level)


def _measured(text, level):
    return Caption(text, len(text.split()), level / 6, level, True)


def _box(name, size):
    return PLACES[name] and Box(*(share * size[n % 2] for n, share in enumerate(PLACES[name])))


def _explained(text, size):
    groundings = []
    for region, name in enumerate(PLACES):
        if (start := text.find(name)) >= 0:
            box, span = _box(name, size), (start, start + len(name))
            mask = box and (((box.x, box.y), (box.right, box.y), (box.x, box.bottom)),)
            figures = (0.9, True) if box else (0.01, False)
            groundings.append(
                Grounding(name, span, box and box.centre, box, mask, *figures, region=region)
            )
    groundings.sort(key=lambda each: each.span)
    claims = tuple(
        Claim(word, (start, start + len(word)), kind, 0.1, False)
        for word, kind in (("Nine", "count"), ("purple", "colour"))
        if (start := text.find(word)) >= 0
    )
    found = {"claims": claims}
    if "chart" in text:
        found |= {"kind": "chart", "printed": ("Cats by year", "<b>2019</b>")}
    return Explanation(**vars(_measured(text, 3)) | found, size=size, groundings=tuple(groundings))


if __name__ == "__main__":
    sys.modules["tellwise.captioner"] = SimpleNamespace(Captioner=FakeCaptioner)
    main()
