"""kohya's sidecars: the photo's stem, one line, UTF-8 without a BOM, never empty."""

from pathlib import Path

from tellwise.collection.export.formats.carrier import Changes, Fields, one_line, text_of
from tellwise.collection.scan.walk import Found, stem_of
from tellwise.collection.store.photo import Photo

_MOST_BYTES = 1_000_000


class TextSidecar:
    options = ""

    def __init__(self, kind: str) -> None:
        self.kind = kind
        self.main_fields: tuple[str, ...] = (kind,)

    def paths(self, photo: Found) -> list[str]:
        return [f"{stem_of(photo.path)}.{self.kind}"]

    def read(self, file: Path) -> Fields:
        with file.open("rb") as opened:
            content = opened.read(_MOST_BYTES + 1)
        if len(content) > _MOST_BYTES:
            raise OSError("it is over 1 MB, too large for a caption")
        return {} if text_of(content) == "" else {self.kind: content}

    def sources(self, photo: Found) -> list[str]:
        return []

    def read_source(self, file: Path) -> list[tuple[str, bytes]]:
        return []

    def wanted(self, photo: Photo, present: Fields, inherited: Fields) -> Changes:
        line = one_line(photo.caption or "")
        return {self.kind: f"{line}\n".encode() if line else None}

    def write(self, file: Path, draft: Path, changes: Changes) -> None:
        if content := changes[self.kind]:
            draft.write_bytes(content)
