"""Photos with their captions beside them, one a line, in dog.txt, dog.caption or dog.jpg.txt."""

from collections import defaultdict
from collections.abc import Collection
from pathlib import Path

from tellwise.datasets.fields import as_caption
from tellwise.datasets.problems import Problems
from tellwise.datasets.records import Entry, Reference
from tellwise.errors import DataError
from tellwise.images import IMAGE_SUFFIXES
from tellwise.tables import numbered_lines, read_text

_SIDECAR_SUFFIXES = (".txt", ".caption")
_NOT_SIDECARS = {"readme", "license", "licence", "notice", "credits"}


def sidecar_entries(folder: Path, images: Path, problems: Problems) -> list[Entry]:
    sidecars: defaultdict[Path, list[Path]] = defaultdict(list)
    for sidecar in _visible_files(folder, _SIDECAR_SUFFIXES):
        sidecars[sidecar.with_suffix("")].append(sidecar)
    entries, unclaimed = [], dict(sidecars)
    for photo in _visible_files(images, IMAGE_SUFFIXES):
        own = [f for stem in (photo.with_suffix(""), photo) for f in sidecars.get(stem, [])]
        for sidecar in own:
            unclaimed.pop(sidecar.with_suffix(""), None)
        lines = (line for f in own for _, line in numbered_lines(read_text(folder / f)))
        entries.append(Entry(photo.as_posix(), tuple(Reference(as_caption(t)) for t in lines)))
    if not any(entry.captions for entry in entries):
        raise DataError(
            f"{folder} has no captioned photo: expected metadata.jsonl, metadata.csv, or a .txt "
            "file named after each photo; any other caption file must be given by its own name"
        )
    for stem, files in unclaimed.items():
        if stem.name.lower() not in _NOT_SIDECARS:
            problems.missing_photo(f"the one for {files[0].as_posix()}")
    return entries


def _visible_files(folder: Path, suffixes: Collection[str]) -> list[Path]:
    """Relative to the folder, in the same order on every system."""
    files = (
        path.relative_to(folder)
        for path in folder.rglob("*")
        if path.suffix.lower() in suffixes and not path.is_dir()
    )
    visible = (file for file in files if not any(part.startswith(".") for part in file.parts))
    return sorted(visible, key=Path.as_posix)
