"""IAPR TC-12's annotations: an XML file a photo, such as annotations_complete_eng/00/25.eng."""

import html
import re
from pathlib import Path

from tellwise.datasets.problems import MalformedRowError, Problems
from tellwise.datasets.records import Entry, Reference

_LARGEST_FILE = 100_000  # bytes


def iapr_entries(folder: Path, problems: Problems) -> list[Entry]:
    """Photos are named as under IAPR's `images` folder: 00/25.jpg.

    The files mix UTF-8 with Latin-1, and an XML parser refuses some. So, as in Khurram et al., a
    description with any character beyond ASCII is left out, which makes the encoding not matter.
    """
    entries = []
    for path in sorted([*folder.glob("[!.]*.eng"), *folder.glob("[!.]*/[!.]*.eng")]):
        name = path.relative_to(folder)
        with problems.at(name.as_posix()):
            description = _description(path)
            captions = (Reference(description),) if description and description.isascii() else ()
            entries.append(Entry(name.with_suffix(".jpg").as_posix(), captions))
    return entries


def _description(path: Path) -> str:
    if not path.is_file() or path.stat().st_size > _LARGEST_FILE:
        raise MalformedRowError("not an annotation file")
    pattern = r"<DESCRIPTION\s*/>|<DESCRIPTION>([^<]*)</DESCRIPTION>"
    if not (found := re.search(pattern, path.read_text("latin-1"), re.IGNORECASE)):
        raise MalformedRowError("no <DESCRIPTION>")
    return " ".join(html.unescape(found[1] or "").split()).strip(" ;")
