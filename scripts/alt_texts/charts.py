"""Other titles for the real charts, which all come from one publisher with one style."""

import random

from scripts.alt_texts.words import LISTS
from tellwise.models.brief import Brief

_RARE_GENRES = ("chart", "chart", "pie chart", "table")


def retitled(genre: str, chance: random.Random) -> tuple[Brief, list[str]]:
    genre = chance.choice(_RARE_GENRES) if chance.random() < 0.3 else genre
    name = genre.capitalize()
    groups = chance.choice(LISTS["groups"]).split("|")
    countries = chance.sample(LISTS["countries"], chance.randint(3, 9))
    if chance.random() < 0.1:
        text = f'{name} with labels such as "{groups[0]}"^ and "{groups[1]}"'
        return Brief(genre, tuple(groups), tuple(chance.sample(groups, 3))), [text]
    if chance.random() < 0.35:
        title, unit = chance.choice(LISTS["measures"]).split("|")
        places = f"for countries such as {countries[0]} and {countries[1]}"
        texts = [f'{name} titled "{title}"^, with the subtitle "{unit}"^, {places}']
        large = title, unit, chance.choice(countries)
        return Brief(genre, (title, unit, *countries), large), texts
    title, subtitle, topic = chance.choice(LISTS["findings"]).split("|")
    source = chance.choice(LISTS["sources"]) if chance.random() < 0.7 else ""
    note = f"Source: Survey conducted {chance.choice(('Jan.', 'May', 'Oct.'))} 7-11, 2015."
    number = [f"Figure {chance.randint(1, 9)}"] if chance.random() < 0.15 else []
    labels = groups + (countries if chance.random() < 0.3 else [])
    printed = (*number, title, subtitle, *labels, note, *filter(None, [source]))
    large = (title, *chance.sample([*number, subtitle, *labels[:2]], 2))
    credit = f"^, from {source}" if source else ""
    texts = [
        f'{name} titled "{title}"{credit}~, with labels such as "{labels[0]}"^ and "{labels[1]}"',
        f"{name} of {topic}{credit}",
    ]
    return Brief(genre, printed, large), texts
