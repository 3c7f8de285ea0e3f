"""Which files carry each photo's text, less those that two photos would share."""

import os
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from tellwise.collection.export.formats.carrier import Carrier
from tellwise.collection.scan.walk import Found, Listing, stem_of
from tellwise.collection.store.database import folded


class Place(NamedTuple):
    carrier: Carrier
    path: str


class Places:
    def __init__(self, folder: Path, listing: Listing, carriers: Sequence[Carrier]) -> None:
        self._listing, self._carriers = listing, carriers
        self.contested: dict[Place, list[str]] = {}
        """Each with the photos that want it."""
        namesakes = defaultdict(list)
        for photo in listing.photos.values() if carriers else ():
            namesakes[folded(stem_of(photo.path))].append(photo)
        for photos in namesakes.values():
            if len(photos) > 1:
                self._find_contests(folder, photos)

    def of(self, photo: str) -> list[Place]:
        places = self._wanted(self._listing.photos[photo])
        return [place for place in places if place not in self.contested]

    def _wanted(self, photo: Found) -> list[Place]:
        return [Place(each, path) for each in self._carriers for path in each.paths(photo)]

    def _find_contests(self, folder: Path, photos: list[Found]) -> None:
        name_of = folded if _ignores_case(folder / photos[0].path) else str
        wanting = defaultdict(list)
        for photo in photos:
            for place in self._wanted(photo):
                wanting[place.carrier, name_of(place.path)].append((place, photo.path))
        for rivals in wanting.values():
            if len(rivals) > 1:
                self.contested |= {place: [photo for _, photo in rivals] for place, _ in rivals}


def _ignores_case(file: Path) -> bool:
    try:
        return os.path.samefile(file, file.with_name(file.name.swapcase()))
    except OSError:
        return False
