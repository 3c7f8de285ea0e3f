"""IPTC's accessibility fields in XMP, merged into a sidecar or into the photo itself."""

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import suppress
from itertools import groupby
from pathlib import Path

from tellwise.collection.formats.carrier import Changes, Fields, one_line
from tellwise.collection.formats.exiftool import ExifTool
from tellwise.collection.photo import Photo
from tellwise.collection.scan import Found, stem_of

PLACES = ("stem", "full-name", "embed")
"""photo.xmp, photo.jpg.xmp, or inside photo.jpg."""

_GROUPS = {
    "AltTextAccessibility": "XMP-iptcCore",
    "ExtDescrAccessibility": "XMP-iptcCore",
    "Description": "XMP-dc",
}
_ALT, _EXTENDED, _DESCRIPTION = _GROUPS
_SUBJECT, _KEYWORD = "XMP-dc:Subject", "keyword:"
# Never a RAW file, which only its maker's programs rewrite safely.
_EMBEDDABLE = re.compile(r"\.(jpe?g|jpe|jfif|a?png|webp|tiff?|hei[cf]|hif|avif|gif)$", re.I)
_NOT_IN_XML = re.compile("[\x00-\x1f\x7f\ufffe\uffff]")
_EMPTY_PACKET = (
    '<?xpacket begin="\ufeff" id="W5M0MpCehiHzreSzNTczkc9d"?>\n<x:xmpmeta xmlns:x="adobe:ns:meta/">'
    '<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"></rdf:RDF></x:xmpmeta>\n'
    '<?xpacket end="w"?>'
)


class Xmp:
    main_fields: tuple[str, ...] = (_ALT, _EXTENDED)

    def __init__(
        self, tool: ExifTool, place: str, *, description: bool = False, keywords: bool = False
    ) -> None:
        self._tool, self._place = tool, place
        self._description, self._keywords = description, keywords
        self.kind = f"xmp:{place}"
        self.options = "d" * description + "k" * keywords

    def paths(self, photo: Found) -> list[str]:
        if self._place == "full-name":
            return [f"{path}.xmp" for path in (photo.path, *photo.raws)]
        sidecar = f"{stem_of(photo.path)}.xmp"
        if self._place == "embed" and _EMBEDDABLE.search(photo.path):
            return [photo.path, sidecar] if photo.raws else [photo.path]
        return [sidecar]

    def read(self, file: Path) -> Fields:
        if _is_blank(file):
            return {}
        tags = (f"{group}:{name}*" for name, group in _GROUPS.items())
        values = self._tool.read(file, [*tags, _SUBJECT])
        texts = {name: values.get(name, "") for name in _GROUPS}
        # A description in any language is not an empty one.
        others = (text for name, text in values.items() if name.startswith(f"{_DESCRIPTION}-"))
        texts[_DESCRIPTION] = texts[_DESCRIPTION] or next(others, "")
        subjects = values.get("Subject", [])
        for keyword in subjects if isinstance(subjects, list) else [subjects]:
            texts[f"{_KEYWORD}{str(keyword).casefold()}"] = keyword
        return {name: str(text).encode() for name, text in texts.items() if str(text).strip()}

    def wanted(self, photo: Photo, present: Fields) -> Changes:
        caption = photo.caption or ""
        details = (caption and photo.description) or ""
        texts = {_ALT: caption, _EXTENDED: details}
        if self._description:
            texts[_DESCRIPTION] = caption
        if self._keywords:
            texts |= {name: "" for name in present if name.startswith(_KEYWORD)}
            texts |= {f"{_KEYWORD}{n.casefold()}": n for n in _nouns(f"{caption} {details}")}
        return {
            name: one_line(_NOT_IN_XML.sub(" ", text)).encode() or None
            for name, text in texts.items()
        }

    def write(self, file: Path, draft: Path, changes: Changes) -> None:
        if _is_blank(file):
            draft.write_text(_EMPTY_PACKET, "utf-8")
        else:
            shutil.copyfile(file, draft)
        self._tool.write(draft, _assignments(changes))
        if _EMBEDDABLE.search(file.name):
            status = file.stat()
            with suppress(OSError):  # Not every drive has extended attributes.
                shutil.copystat(file, draft)
            os.utime(draft, ns=(status.st_atime_ns, status.st_mtime_ns))


def _is_blank(file: Path) -> bool:
    return file.suffix == ".xmp" and not (file.exists() and file.stat().st_size)


def _assignments(changes: Changes) -> Iterator[tuple[str, str]]:
    for name, content in changes.items():
        if name.startswith(_KEYWORD):
            yield f"{_SUBJECT}{'+' if content else '-'}=", name.removeprefix(_KEYWORD)
        else:  # Without a language, ExifTool would delete the field's translations.
            yield f"{_GROUPS[name]}:{name}-x-default=", (content or b"").decode()


def _nouns(text: str) -> Iterator[str]:
    """Those that name something, in the singular. Nouns in a row are one: "tennis racket"."""
    from tellwise.language import wordnet
    from tellwise.language.tagging import Part, tag
    from tellwise.language.word_classes import COLOURS, FRAMING_NOUNS

    before = ""
    for is_noun, run in groupby(tag(text), lambda w: w.part is Part.NOUN and w.tag[0] == "N"):
        *modifiers, head = run
        if is_noun and head.lemma not in FRAMING_NOUNS:
            name = " ".join((*(word.lower for word in modifiers), head.lemma))
            # A hot dog is no dog, but a white horse is a horse.
            yield f"{before} {name}" if before and wordnet.is_noun(f"{before} {name}") else name
        is_modifier = head.part is Part.ADJECTIVE and head.lower not in COLOURS
        before = head.lower if is_modifier else ""
