"""IPTC's accessibility fields in XMP, merged into a sidecar or into the photo itself."""

import os
import re
import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from tellwise.collection.export.formats.carrier import Changes, Fields, one_line
from tellwise.collection.export.formats.exiftool import ExifTool
from tellwise.collection.scan.walk import Found, stem_of
from tellwise.collection.store.photo import Photo

PLACES = ("stem", "full-name", "embed")
"""photo.xmp, photo.jpg.xmp, or inside photo.jpg."""

_GROUPS = {
    "AltTextAccessibility": "XMP-iptcCore",
    "ExtDescrAccessibility": "XMP-iptcCore",
    "Description": "XMP-dc",
}
_ALT, _EXTENDED, _DESCRIPTION = _GROUPS
_SUBJECT, _KEYWORD = "XMP-dc:Subject", "keyword:"
_XMP_TAGS = (*(f"{group}:{name}*" for name, group in _GROUPS.items()), _SUBJECT)
_OLDER_TAGS = ("IPTC:Caption-Abstract", "ImageDescription", "IPTC:Keywords", "EXIF:XPKeywords")
# What cameras put in every photo's ImageDescription.
_CAMERAS_OWN = re.compile(
    r"((olympus|konica minolta|minolta|samsung|sanyo|kodak) )?digital (still )?camera|sony dsc"
    r"|default|dcim[\\/].*",
    re.IGNORECASE,
)
# Never a RAW file, which only its maker's programs rewrite safely.
_EMBEDDABLE = re.compile(r"\.(jpe?g|jpe|jfif|a?png|webp|tiff?|hei[cf]|hif|avif|gif)$", re.I)
_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f\ufffe\uffff]")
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
        return {} if _is_blank(file) else dict(_in_xmp(self._tool.read(file, _XMP_TAGS)))

    def sources(self, photo: Found) -> list[str]:
        return [photo.path, *photo.raws]

    def read_source(self, file: Path) -> list[tuple[str, bytes]]:
        try:
            values = self._tool.read(file, [*_XMP_TAGS, *_OLDER_TAGS])
        except OSError:  # What ExifTool cannot open shows no caption in other programs either.
            return []
        return [*_in_xmp(values), *_in_older_tags(values)]

    def wanted(self, photo: Photo, present: Fields, inherited: Fields) -> Changes:
        caption = photo.caption or ""
        details = (caption and photo.description) or ""
        texts = {_ALT: caption, _EXTENDED: details}
        if self._description:
            texts[_DESCRIPTION] = caption
        tags = photo.tags if caption else ()
        if self._keywords and tags is not None:
            texts |= {name: "" for name in present if name.startswith(_KEYWORD)}
            texts |= {_keyword(tag): tag for tag in tags}
        changes = {name: one_line(_for_xml(text)).encode() or None for name, text in texts.items()}
        # Readers prefer XMP to IPTC and EXIF, and a sidecar to the photo, field by field.
        for name, content in inherited.items():
            if name != _ALT and (name in changes or (self._keywords and name.startswith(_KEYWORD))):
                changes[name] = content
        return changes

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


def _in_xmp(values: dict[str, Any]) -> Iterator[tuple[str, bytes]]:
    texts = {name: values.get(name, "") for name in _GROUPS}
    # A description in any language is not an empty one.
    others = (text for name, text in values.items() if name.startswith(f"{_DESCRIPTION}-"))
    texts[_DESCRIPTION] = texts[_DESCRIPTION] or next(others, "")
    texts |= {_keyword(each): each for each in _listed(values.get("Subject"))}
    return ((name, str(text).encode()) for name, text in texts.items() if str(text).strip())


def _in_older_tags(values: dict[str, Any]) -> Iterator[tuple[str, bytes]]:
    for tag in ("Caption-Abstract", "ImageDescription"):
        text = _for_xml(str(values.get(tag, ""))).strip()
        if text and not _CAMERAS_OWN.fullmatch(text):
            yield _DESCRIPTION, text.encode()
    for each in (*_listed(values.get("Keywords")), *str(values.get("XPKeywords", "")).split(";")):
        if keyword := _for_xml(each).strip():
            yield _keyword(keyword), keyword.encode()


def _listed(value: object) -> list[str]:
    return [] if value is None else list(map(str, value if isinstance(value, list) else [value]))


def _keyword(word: str) -> str:
    return f"{_KEYWORD}{word.casefold()}"


def _for_xml(text: str) -> str:
    return _NOT_IN_XML.sub(" ", text)


def _assignments(changes: Changes) -> Iterator[tuple[str, str]]:
    for name, content in changes.items():
        if name.startswith(_KEYWORD):
            yield f"{_SUBJECT}-=", name.removeprefix(_KEYWORD)
            if content:
                yield f"{_SUBJECT}+=", content.decode()
        else:  # Without a language, ExifTool would delete the field's translations.
            yield f"{_GROUPS[name]}:{name}-x-default=", (content or b"").decode()
