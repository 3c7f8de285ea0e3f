"""Assemble a picture's six captions from its facts."""

import re
from collections.abc import Iterator
from itertools import combinations
from random import Random

from .facts import Facts

COLOR = re.compile(r"\[(\w+)\] ")
COLOR_COUNTS = {3: 0, 4: 1, 5: 3}


def _finish(phrase: str) -> str:
    # Fix articles outside the quote only.
    parts = phrase.split('"')
    parts[::2] = [re.sub(r"\ban? (?=[aeio])", "an ", part) for part in parts[::2]]
    text = '"'.join(parts)
    return f"{text[0].upper()}{text[1:]}."


def _colorings(phrase: str, count: int, leading: bool = False) -> Iterator[str]:
    """Yield each way of keeping `count` different color words, or only the first ones."""
    count -= phrase.count("<")
    if count < 0:
        return
    phrase = re.sub("[<>]", "", phrase)
    matches = list(COLOR.finditer(phrase))
    for kept in combinations(matches[:count] if leading else matches, count):
        if len({match[1] for match in kept}) == count:
            text = phrase
            for match in reversed(kept):
                text = f"{text[: match.start()]}{match[1]} {text[match.end() :]}"
            text = COLOR.sub("", text)
            # These read badly without their colors.
            if not re.search(r"\ba (plain )?background|with ones", text):
                yield _finish(re.sub(r"\b(with|has) letters", r"\1 large letters", text))


def _listed(items: list[str]) -> str:
    return " and ".join(items) if len(items) < 3 else f"{', '.join(items[:-1])}, and {items[-1]}"


def _specific(facts: Facts, least: int) -> Iterator[str]:
    """Yield phrases that hold the quote and at least `least` details."""
    grounds = [""]
    if facts.ground:
        grounds += [f" {on} [{facts.ground}] background" for on in ("on a", "against a plain")]
    for subject in facts.subjects:
        for count in range(least, len(facts.details) + 1):
            details = _listed(facts.details[:count])
            for ground in grounds:
                if not facts.quote:
                    yield f"{subject} with {details}{ground}" if count else subject + ground
                    continue
                for link in facts.links:
                    named = f'{subject} {link} "{facts.quote}"'
                    if not count:
                        yield named + ground
                        continue
                    verb = "has" if link.startswith("that") else "with"
                    yield f"{named} {verb} {details}{ground}"
                    if link == "that reads":
                        yield f'{subject} with {details} reads "{facts.quote}"'
                        if count == 1 and details.endswith("letters"):
                            yield f'{subject} with {details} that read "{facts.quote}"'
                    elif link == "titled" and "letters" not in details:
                        yield f'{subject} shows {details} under the title "{facts.quote}"{ground}'


def _candidates(facts: Facts, level: int | None) -> list[str]:
    if level is None:
        phrases = _specific(facts, 1 if facts.details else 0)
        # A screenshot's content matters more than its colors.
        counts = (0, 1, 2) if "screenshot" in facts.subjects[0] else (1, 2, 3)
        texts = [t for p in phrases for count in counts for t in _colorings(p, count, leading=True)]
    elif level in COLOR_COUNTS:
        texts = [t for p in _specific(facts, 0) for t in _colorings(p, COLOR_COUNTS[level])]
    else:
        subjects = facts.general if level == 1 else facts.simple
        texts = [_finish(f"{subject} {tail}") for subject in subjects for tail in facts.tails]
    low, high = (9, 17) if level is None else (6, 24)
    return sorted({text for text in texts if low <= len(text.split()) <= high})


def captions(facts: Facts, index: int, rng: Random) -> list[tuple[int | None, str]]:
    """Return two natural captions and four leveled ones, all different."""
    pools = {level: _candidates(facts, level) for level in (None, 1, 2, 3, 4, 5)}
    # A blank picture has no three colors to name.
    left_out = index % 5 + 1 if pools[5] else 5
    chosen: dict[str, int | None] = {}
    for level in (None, None, *(n for n in range(1, 6) if n != left_out)):
        pool = [text for text in pools[level] if text not in chosen]
        if not pool:
            raise ValueError(f"no level {level} caption fits {facts.subjects[0]!r}")
        # Draw the length first, so that short and long captions are equally likely.
        length = rng.choice(sorted({len(text.split()) for text in pool}))
        chosen[rng.choice([text for text in pool if len(text.split()) == length])] = level
    return [(level, text) for text, level in chosen.items()]
